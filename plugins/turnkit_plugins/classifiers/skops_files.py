"""scikit-learn estimators as bytes that are safe to open."""

from typing import Any

import numpy as np

from turnkit import InputError

_TREE, _PREDICTOR = "sklearn.tree._tree.Tree", "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"
#: Beyond what skops trusts: classes that only hold numbers, and two whose indices `_check_trees` checks.
_TRUSTED = [
    _TREE,
    _PREDICTOR,
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace",
    "sklearn.gaussian_process.kernels.ConstantKernel",
    "sklearn.gaussian_process.kernels.Product",
    "sklearn.gaussian_process.kernels.RBF",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
]


def _check_nodes(left: np.ndarray, right: np.ndarray, feature: np.ndarray, splits: np.ndarray, width: int) -> None:
    children, parents = np.stack([left, right])[:, splits], np.flatnonzero(splits)
    inside = (children > parents).all() and (children < len(left)).all()
    if not (len(left) and inside and (feature[splits] >= 0).all() and (feature[splits] < width).all()):
        raise InputError("the model holds a decision tree whose indices are out of range.")


def _check_trees(value: Any, width: int) -> None:
    """scikit-learn follows a tree's indices without bounds checks."""
    kind = f"{type(value).__module__}.{type(value).__name__}"
    if kind == _TREE:
        _check_nodes(value.children_left, value.children_right, value.feature, value.children_left != -1, width)
    elif kind == _PREDICTOR:
        nodes = value.nodes
        if nodes["is_categorical"].any():
            raise InputError("boosted trees with categorical features cannot be saved or opened safely.")
        _check_nodes(nodes["left"], nodes["right"], nodes["feature_idx"], nodes["is_leaf"] == 0, width)
    elif isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        for item in value:
            _check_trees(item, width)
    elif isinstance(value, dict):
        _check_trees(list(value.values()), width)
    elif kind.startswith("sklearn.") and hasattr(value, "__dict__"):
        _check_trees(vars(value), min(width, getattr(value, "n_features_in_", width)))


def dumps(estimator: Any) -> bytes:
    import skops.io

    content = skops.io.dumps(estimator)
    _refuse_untrusted(content)
    return content


def _refuse_untrusted(content: bytes) -> None:
    import skops.io

    if untrusted := set(skops.io.get_untrusted_types(data=content)) - set(_TRUSTED):
        raise InputError(f"the estimator holds {', '.join(sorted(untrusted))}, which cannot be opened safely.")


def loads(content: bytes, width: int) -> Any:
    import skops.io

    _refuse_untrusted(content)
    estimator = skops.io.loads(content, trusted=_TRUSTED)
    _check_trees(estimator, width)
    return estimator
