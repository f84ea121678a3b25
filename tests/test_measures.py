import numpy as np
import pytest
from sklearn import metrics

from turnkit.evaluation.differences import holm, paired_differences
from turnkit.evaluation.measures import measures
from turnkit.evaluation.outcome import Outcome
from turnkit.evaluation.scorer import Scorer


def test_measures_match_scikit_learn():
    rng = np.random.default_rng(0)
    truth = rng.random(3000) < 0.25
    chances = (0.3 * truth + 0.7 * rng.random(3000)).round(2)
    calls = chances > 0.5
    expected = {
        "mcc": metrics.matthews_corrcoef(truth, calls),
        "qtotal": 100 * metrics.accuracy_score(truth, calls),
        "qpred": 100 * metrics.precision_score(truth, calls),
        "qobs": 100 * metrics.recall_score(truth, calls),
        "specificity": 100 * metrics.recall_score(~truth, ~calls),
        "s": 100 * metrics.cohen_kappa_score(truth, calls),
        "auc": metrics.roc_auc_score(truth, chances),
        "ap": metrics.average_precision_score(truth, chances),
    }
    assert {name: measures(truth, calls, chances)[name] for name in expected} == pytest.approx(expected)


def test_calibration_error_and_undefined_measures():
    found = measures(np.zeros(4, int), np.zeros(4, bool), np.array([0.25, 0.25, 0.25, 0.65]))
    assert (found["ece"], found["mcc"], found["auc"]) == (pytest.approx(0.35), 0, None)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.5]) == pytest.approx([0.04, 0.09, 0.09, 0.5])


def noisy(scorer, noise, rng):
    chances = (scorer.answers[:, :1] == 1) * 0.3 + 0.35 + rng.normal(0, noise, (len(scorer.answers), 1))
    return Outcome(["classifier"], (chances > 0.5)[None], np.stack([chances.clip(0, 1)] * 2))


def test_equal_methods_are_rarely_told_apart_and_unequal_ones_are(small):
    scorer, rng = Scorer(small.chains, 0), np.random.default_rng(0)

    def real(other):
        return paired_differences({"a": noisy(scorer, 0.2, rng), "b": noisy(scorer, other, rng)}, scorer)[0]["real"]

    assert sum(real(0.2) for _ in range(100)) <= 12
    assert all(real(0.3) for _ in range(10))


def test_intervals_hold_the_point_value_and_unobserved_residues_do_not_count(small):
    scorer = Scorer(small.chains, 0)
    outcome = noisy(scorer, 0.2, np.random.default_rng(0))
    summary = scorer.summary(outcome)["turn"]
    assert all(low < summary[name] < high for name, (low, high) in summary["interval"].items())
    unobserved = scorer.answers[:, 0] == -1
    assert unobserved.any()
    outcome.calls[:, unobserved] = True
    assert scorer.summary(outcome)["turn"] == summary
