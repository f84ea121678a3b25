"""One head of FS-KLR, as the estimator and the plugin both fit it."""

import numpy as np

from turnkit_plugins.fs_klr.kernel import KernelMatrix
from turnkit_plugins.fs_klr.newton import minimise
from turnkit_plugins.fs_klr.objective import Objective

_NEVER = -30.0  # The score of a class that training never saw.


def fit_head(
    kernel: KernelMatrix,
    labels: np.ndarray,
    classes: int,
    strength: float,
    tolerance: float,
    seed: int,
    most_steps: int = 100,
) -> tuple[np.ndarray, np.ndarray, int]:
    """(prototypes, classes) weights and (classes,) offsets, whose softmax is the probabilities; and the steps taken."""
    seen = np.unique(labels[labels >= 0])
    weights, offsets, steps = np.zeros((len(kernel.means), classes)), np.full(classes, _NEVER), 0
    offsets[seen] = 0
    if len(seen) > 1:
        compact = np.where(labels >= 0, np.searchsorted(seen, labels), -1)
        fitted, steps = minimise(Objective(kernel, compact, len(seen), strength, seed), tolerance, most_steps)
        outputs = seen[-fitted.shape[1] :]
        weights[:, outputs], offsets[outputs] = fitted[:-1], fitted[-1] - kernel.means @ fitted[:-1]
    return weights.astype(kernel.dtype), offsets, steps
