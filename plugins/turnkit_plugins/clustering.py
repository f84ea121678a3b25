"""k-means that gives the same centres on every run."""

import warnings

import numpy as np


def k_means(rows: np.ndarray, start: np.ndarray | int, seed: int, rounds: int = 100) -> np.ndarray:
    """Centres, from given ones or from the best of three seeded starts with that many."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    fresh = isinstance(start, int)
    model = KMeans(
        start if isinstance(start, int) else len(start),
        init="k-means++" if fresh else start,
        n_init=3 if fresh else 1,
        max_iter=rounds,
        random_state=seed,
    )
    # With more threads, sums are added in the order in which the threads finish.
    with threadpool_limits(1, "openmp"), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(rows).cluster_centers_
