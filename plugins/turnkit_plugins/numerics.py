"""Small formulas that prediction needs without the start-up cost of SciPy."""

import numpy as np

_EDGE = 1e-6


def sigmoid(values: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * values)


def logit(probabilities: np.ndarray) -> np.ndarray:
    inside = np.clip(probabilities, _EDGE, 1 - _EDGE)
    return np.log(inside / (1 - inside))


def log_softmax(values: np.ndarray) -> np.ndarray:
    shifted = values - values.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def fit_platt(scores: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """The slope and offset that make sigmoid(slope × score + offset) a calibrated probability."""
    from sklearn.linear_model import LogisticRegression

    if len(np.unique(truth)) < 2 or np.ptp(scores) == 0:
        return 0.0, float(logit((truth.sum() + 1) / (len(truth) + 2)))
    fitted = LogisticRegression(C=100).fit(scores[:, None].astype(np.float64), truth)
    return float(fitted.coef_[0, 0]), float(fitted.intercept_[0])
