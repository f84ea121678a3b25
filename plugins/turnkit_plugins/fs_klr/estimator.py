"""FS-KLR as a plain scikit-learn estimator."""

import warnings
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cholesky, solve_triangular
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from turnkit_plugins.fs_klr.fitting import fit_head
from turnkit_plugins.fs_klr.kernel import KernelMatrix, prototype_gram
from turnkit_plugins.fs_klr.prototypes import choose_prototypes
from turnkit_plugins.numerics import log_softmax
from turnkit_plugins.rbf import Centres, scale_gamma

_FLOATS = [np.float64, np.float32]


class FixedSizeKLR(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Logistic regression, binary or multinomial, on the Nyström map of an RBF kernel at k-means prototypes.

    It minimises the summed log-loss plus `penalty` / 2 times the squared weights, so `penalty` is 1 / C of
    `LogisticRegression`. `outliers` is the share of rows left out of the prototypes, and `tol` the decrease in
    loss per row below which it stops. It works in the precision of X: float32 is twice as fast.
    """

    def __init__(
        self,
        prototypes: int = 120,
        gamma: float | str = "scale",
        penalty: float = 0.1,
        outliers: float = 0.05,
        tol: float = 1e-4,
        max_iter: int = 100,
        random_state: Any = 0,
    ) -> None:
        self.prototypes = prototypes
        self.gamma = gamma
        self.penalty = penalty
        self.outliers = outliers
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        check_scalar(self.prototypes, "prototypes", Integral, min_val=1)
        check_scalar(self.outliers, "outliers", Real, min_val=0, max_val=0.5)
        for name in ("penalty", "tol", *(["gamma"] if self.gamma != "scale" else [])):
            check_scalar(getattr(self, name), name, Real, min_val=0, include_boundaries="neither")
        rows, targets = validate_data(self, X, y, dtype=_FLOATS)
        check_classification_targets(targets)
        self.classes_, labels = np.unique(targets, return_inverse=True)
        seed = int(check_random_state(self.random_state).randint(2**31))
        self.gamma_ = scale_gamma(rows) if self.gamma == "scale" else float(self.gamma)
        self.prototypes_ = choose_prototypes(rows, self.prototypes, self.outliers, seed)
        kernel = KernelMatrix(rows, self.prototypes_, self.gamma_)
        self.dual_coef_, self.intercept_, self.n_iter_ = fit_head(
            kernel, labels, len(self.classes_), self.penalty, self.tol, seed, self.max_iter
        )
        if self.n_iter_ == self.max_iter:
            warnings.warn("FS-KLR used all of max_iter.", ConvergenceWarning, stacklevel=2)
        return self

    def _rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=_FLOATS, reset=False)

    def nystroem_map(self, X: ArrayLike) -> np.ndarray:
        """The features on which this is plain logistic regression."""
        rows = self._rows(X)
        root = cholesky(prototype_gram(self.prototypes_, self.gamma_), lower=True)
        return solve_triangular(root, Centres(self.prototypes_).kernel(rows, self.gamma_).T, lower=True).T

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        rows = self._rows(X)
        scores = Centres(self.prototypes_).expansions(rows, {self.gamma_: self.dual_coef_})[self.gamma_]
        return np.exp(log_softmax(scores + self.intercept_))

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
