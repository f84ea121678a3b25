"""The measures, pooled over residues. Those from counts take any array whose last axis is TP, FP, FN, TN."""

import numpy as np

_CALIBRATION_BINS = 10


def confusion(truth: np.ndarray, calls: np.ndarray) -> np.ndarray:
    return np.bincount(2 * ~calls.astype(bool) + ~truth.astype(bool), minlength=4)


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom != 0)


def mcc(counts: np.ndarray) -> np.ndarray:
    """Matthews' correlation from TP, FP, FN, TN; 0 where a row or column of the table is empty."""
    tp, fp, fn, tn = np.moveaxis(np.asarray(counts, float), -1, 0)
    return _ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


def count_measures(counts: np.ndarray) -> dict[str, np.ndarray]:
    """MCC, and the papers' percentages."""
    tp, fp, fn, tn = np.moveaxis(np.asarray(counts, float), -1, 0)
    total = tp + fp + fn + tn
    by_chance = _ratio((tp + fp) * (tp + fn) + (tn + fp) * (tn + fn), total)
    return {
        "mcc": mcc(counts),
        "qtotal": 100 * _ratio(tp + tn, total),
        "qpred": 100 * _ratio(tp, tp + fp),
        "qobs": 100 * _ratio(tp, tp + fn),
        "specificity": 100 * _ratio(tn, tn + fp),
        "s": 100 * _ratio(tp + tn - by_chance, total - by_chance),
    }


def level_counts(truth: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct probabilities, highest first, and how many positives and negatives have each."""
    levels, level = np.unique(-probabilities, return_inverse=True)
    positives = np.bincount(level, truth, len(levels))
    return -levels, positives, np.bincount(level, minlength=len(levels)) - positives


def rank_measures(positives: np.ndarray, negatives: np.ndarray) -> dict[str, np.ndarray]:
    """AUC and average precision from counts by level, highest first. They are NaN where a class is absent."""
    hits, alarms = positives.cumsum(axis=-1), negatives.cumsum(axis=-1)
    with np.errstate(invalid="ignore", divide="ignore"):
        return {
            "auc": (negatives * (hits - positives / 2)).sum(axis=-1) / (hits[..., -1] * alarms[..., -1]),
            "ap": (positives * _ratio(hits, hits + alarms)).sum(axis=-1) / hits[..., -1],
        }


def reliability(truth: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each of ten equal bins that is not empty: the mean probability, the observed share, and the count."""
    bins = np.minimum((probabilities * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    counts = np.bincount(bins)
    used = counts > 0
    return (
        np.bincount(bins, probabilities)[used] / counts[used],
        np.bincount(bins, truth)[used] / counts[used],
        counts[used],
    )


def measures(truth: np.ndarray, calls: np.ndarray, probabilities: np.ndarray) -> dict[str, float | None]:
    """Every measure for one yes/no question. None stands for one that is not defined."""
    predicted, observed, counts = reliability(truth, probabilities)
    found = count_measures(confusion(truth, calls)) | rank_measures(*level_counts(truth, probabilities)[1:])
    found["ece"] = np.average(np.abs(predicted - observed), weights=counts)
    return {name: float(value) if np.isfinite(value) else None for name, value in found.items()}


def best_threshold(truth: np.ndarray, probabilities: np.ndarray) -> float:
    """The cut with the highest MCC, midway between two probabilities. Where no cut beats chance it is 0.5."""
    levels, positives, negatives = level_counts(truth, probabilities)
    tp, fp = positives.cumsum(), negatives.cumsum()
    scores = mcc(np.stack([tp, fp, tp[-1] - tp, fp[-1] - fp], axis=1))
    best = scores.argmax()
    return float(levels[best : best + 2].mean()) if scores[best] > 0 else 0.5
