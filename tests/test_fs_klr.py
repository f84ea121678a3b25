import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import check_estimator

from turnkit_plugins.fs_klr import kernel
from turnkit_plugins.fs_klr.estimator import FixedSizeKLR
from turnkit_plugins.fs_klr.prototypes import choose_prototypes


def problem(classes):
    return make_classification(1500, 12, n_informative=6, n_classes=classes, flip_y=0.1, random_state=0)


def test_it_is_a_scikit_learn_estimator():
    results = check_estimator(FixedSizeKLR(prototypes=20), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(("dtype", "tol", "within"), [(np.float64, 1e-12, 1e-5), (np.float32, 1e-6, 3e-3)])
def test_its_optimum_is_logistic_regressions_on_the_same_map(classes, dtype, tol, within):
    rows, labels = problem(classes)
    ours = FixedSizeKLR(prototypes=40, penalty=0.05, tol=tol).fit(rows.astype(dtype), labels)
    mapped = ours.nystroem_map(rows)
    theirs = LogisticRegression(C=20, solver="newton-cholesky", tol=1e-12).fit(mapped, labels)
    np.testing.assert_allclose(ours.predict_proba(rows), theirs.predict_proba(mapped), atol=within)


def test_blocks_past_the_memory_budget_change_nothing(monkeypatch):
    rows, labels = problem(3)
    monkeypatch.setattr(kernel, "_BLOCK_BYTES", 50_000)
    stored = FixedSizeKLR(prototypes=30).fit(rows, labels)
    monkeypatch.setattr(kernel, "_STORED_BYTES", 100_000)
    np.testing.assert_array_equal(FixedSizeKLR(prototypes=30).fit(rows, labels).dual_coef_, stored.dual_coef_)


def test_no_prototype_is_spent_on_an_outlier():
    rows = np.random.default_rng(0).normal(size=(1000, 5))
    rows[:5] = 1000 * np.eye(5)
    assert np.abs(choose_prototypes(rows, 20, 0, 0)).max() > 100
    assert np.abs(choose_prototypes(rows, 20, 0.05, 0)).max() < 5
