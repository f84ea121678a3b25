"""The RBF kernel by blocked matrix products."""

import numpy as np

# A block of this size stays in the processor's cache between the product, the exponential and the sum.
_BLOCK_ROWS, _BLOCK_CENTRES = 256, 2048


class Centres:
    """Support vectors or prototypes, laid out so that one product gives every squared distance to them."""

    def __init__(self, centres: np.ndarray) -> None:
        # Distances between centred points lose less in single precision.
        self._mean = centres.mean(axis=0)
        centred = centres - self._mean
        self._augmented = np.c_[2 * centred, -np.square(centred).sum(axis=1), -np.ones(len(centres), centres.dtype)]

    def __len__(self) -> int:
        return len(self._augmented)

    def _augment(self, rows: np.ndarray) -> np.ndarray:
        centred = rows - self._mean
        return np.c_[centred, np.ones(len(rows), centred.dtype), np.einsum("ij,ij->i", centred, centred)]

    def squared_distances(self, rows: np.ndarray) -> np.ndarray:
        return -(self._augment(rows) @ self._augmented.T)

    def kernel(self, rows: np.ndarray, gamma: float) -> np.ndarray:
        exponents = (self._augment(rows) * gamma) @ self._augmented.T
        return np.exp(exponents, out=exponents)

    def expansions(self, rows: np.ndarray, weights: dict[float, np.ndarray]) -> dict[float, np.ndarray]:
        """For each γ, kernel(rows) @ its (centres, outputs) weights. All share one pass over the distances."""
        sums = {gamma: np.zeros((len(rows), own.shape[1])) for gamma, own in weights.items()}
        last = list(weights)[-1]
        for top in range(0, len(rows), _BLOCK_ROWS):
            block = (self._augment(rows[top : top + _BLOCK_ROWS]) * last).T
            for left in range(0, len(self), _BLOCK_CENTRES):
                exponents = self._augmented[left : left + _BLOCK_CENTRES] @ block
                for gamma, own in weights.items():
                    kernel = exponents if gamma == last else exponents * (gamma / last)
                    part = own[left : left + _BLOCK_CENTRES].T @ np.exp(kernel, out=kernel)
                    sums[gamma][top : top + _BLOCK_ROWS] += part.T
        return sums


def scale_gamma(rows: np.ndarray) -> float:
    """γ at which the kernel between two typical rows is 1/e: one over twice the columns' summed variance."""
    spread = float(rows[:: max(1, len(rows) // 10_000)].var(axis=0, dtype=float).sum())
    return 0.5 / spread if spread else 1.0
