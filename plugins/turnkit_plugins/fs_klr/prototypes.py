"""Prototypes by k-means, with outliers removed so that none of the few is spent on one."""

import numpy as np

from turnkit_plugins.clustering import k_means
from turnkit_plugins.rbf import Centres

_ROWS_PER_PROTOTYPE = 5
_FEWEST_ROWS = 10_000
_ROUNDS = 3


def choose_prototypes(rows: np.ndarray, count: int, outliers: float, seed: int) -> np.ndarray:
    """Cluster a sample, drop its farthest rows and those alone in a cluster, and cluster the rest."""
    rng = np.random.default_rng(seed)
    sample = rows[rng.permutation(len(rows))[: max(_FEWEST_ROWS, _ROWS_PER_PROTOTYPE * count)]]
    if len(sample) <= count:
        return sample
    centres = k_means(sample, sample[:count], seed, _ROUNDS)
    if outliers:
        distances = Centres(centres).squared_distances(sample)
        nearest, distance = distances.argmin(axis=1), distances.min(axis=1)
        shared = np.bincount(nearest, minlength=count) > 1
        typical = shared[nearest] & (distance <= np.quantile(distance, 1 - outliers))
        if typical.sum() > count:
            sample = sample[typical]
            centres[~shared] = sample[len(sample) - (~shared).sum() :]
    return k_means(sample, centres, seed, _ROUNDS)
