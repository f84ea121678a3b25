"""The kernel between rows and prototypes: the Nyström map before its whitening, which moves into the penalty."""

from collections.abc import Iterator

import numpy as np

from turnkit_plugins.rbf import Centres

_JITTER = 1e-6
# A block is multiplied twice in each pass, the second time from the processor's cache.
_BLOCK_BYTES = 4_000_000
_STORED_BYTES = 1_500_000_000


def prototype_gram(prototypes: np.ndarray, gamma: float) -> np.ndarray:
    exact = prototypes.astype(np.float64)
    return Centres(exact).kernel(exact, gamma) + _JITTER * np.eye(len(exact))


class KernelMatrix:
    """(rows, prototypes + 1), ending in a column of ones. Blocks past a memory budget are computed anew in each pass.

    Columns are centred, which the intercept makes up for, because single precision would lose their small differences.
    """

    def __init__(self, rows: np.ndarray, prototypes: np.ndarray, gamma: float) -> None:
        self._rows, self._centres, self._gamma = rows, Centres(prototypes), gamma
        self.dtype = rows.dtype
        self.means = self._centres.kernel(rows[:: max(1, len(rows) // 2000)], gamma).mean(axis=0)
        #: αᵀ penalty α is the squared norm of the weights on the Nyström map. The intercept is free.
        self.penalty = np.pad(prototype_gram(prototypes, gamma), (0, 1))
        row_bytes = rows.itemsize * (len(prototypes) + 1)
        step = max(1, _BLOCK_BYTES // row_bytes)
        self._spans = [slice(start, start + step) for start in range(0, len(rows), step)]
        # One allocation, which the system can back with huge pages. Many small ones cost more than the products do.
        kept = self._spans[: _STORED_BYTES // _BLOCK_BYTES]
        self._stored = np.empty((min(len(rows), len(kept) * step), len(prototypes) + 1), self.dtype)
        for span in kept:
            self._stored[span] = self.take(span)

    def take(self, which: slice | np.ndarray) -> np.ndarray:
        kernel = self._centres.kernel(self._rows[which], self._gamma)
        block = np.empty((len(kernel), len(self.means) + 1), self.dtype)
        np.subtract(kernel, self.means, out=block[:, :-1])
        block[:, -1] = 1
        return block

    def blocks(self) -> Iterator[tuple[slice, np.ndarray]]:
        for span in self._spans:
            yield span, self._stored[span] if span.start < len(self._stored) else self.take(span)
