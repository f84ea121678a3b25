"""The penalised negative log-likelihood of logistic regression on a kernel matrix, binary or multinomial."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import dtrsv

from turnkit_plugins.fs_klr.kernel import KernelMatrix

_SAMPLED_ROWS_PER_COLUMN = 3
_FEWEST_SAMPLED_ROWS = 3000


class Objective:
    """Weights are (columns, outputs): one output for two classes, else one a class. A label below 0 doesn't count.

    Per-row values are kept as (outputs, rows), so that sums over a few classes run along contiguous memory.
    """

    def __init__(self, kernel: KernelMatrix, labels: np.ndarray, classes: int, strength: float, seed: int) -> None:
        self._kernel, self._penalty, self._rng = kernel, strength * kernel.penalty, np.random.default_rng(seed)
        self._binary = classes == 2
        self._counts = (labels >= 0).astype(kernel.dtype)
        self._targets = (np.arange(1 if self._binary else 0, classes)[:, None] == labels).astype(kernel.dtype)
        self.rows = int((labels >= 0).sum())

    def start(self) -> np.ndarray:
        weights = np.zeros((len(self._penalty), len(self._targets)))
        shares = self._targets.sum(axis=1, dtype=float) / self.rows
        weights[-1] = np.log(shares / (1 - shares)) if self._binary else np.log(shares) - np.log(shares).mean()
        return weights

    def evaluate(self, weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The value, the gradient, and each row's probabilities (zero for rows that don't count)."""
        gradient = self._penalty @ weights
        value, narrow = 0.5 * float(np.vdot(weights, gradient)), weights.T.astype(self._kernel.dtype)
        probabilities = np.empty_like(self._targets)
        for span, block in self._kernel.blocks():
            scores, targets, counts = narrow @ block.T, self._targets[:, span], self._counts[span]
            peak = np.maximum(scores[0], 0) if self._binary else scores.max(axis=0)
            odds = np.exp(scores - peak)
            total = odds.sum(axis=0) + (np.exp(-peak) if self._binary else 0)
            value += float(((peak + np.log(total)) * counts - (scores * targets).sum(axis=0)).sum(dtype=float))
            probabilities[:, span] = odds * (counts / total)
            gradient += ((probabilities[:, span] - targets) @ block).T
        return value, gradient, probabilities

    def curvature(self, probabilities: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """The Hessian times a direction."""
        product, narrow = self._penalty @ direction, direction.T.astype(self._kernel.dtype)
        for span, block in self._kernel.blocks():
            own = probabilities[:, span]
            moved = own * (narrow @ block.T)
            product += ((moved - own * moved.sum(axis=0)) @ block).T
        return product

    def _sampled_hessian(self, curvatures: np.ndarray) -> np.ndarray:
        """One output's Hessian, from rows drawn in proportion to their curvature."""
        wanted = max(_FEWEST_SAMPLED_ROWS, _SAMPLED_ROWS_PER_COLUMN * len(self._penalty))
        chance = np.minimum(curvatures * (wanted / max(curvatures.sum(dtype=float), 1e-30)), 1)
        drawn = np.flatnonzero(self._rng.random(len(chance)) < chance)
        block = self._kernel.take(drawn) * np.sqrt(curvatures[drawn] / chance[drawn], dtype=self._kernel.dtype)[:, None]
        hessian = (block.T @ block).astype(float)
        # Rounding in the product must not make the sum indefinite.
        hessian[np.diag_indices_from(hessian)] += 1e-9 + 10 * np.finfo(block.dtype).eps * np.trace(hessian[:-1, :-1])
        return hessian + self._penalty

    def preconditioner(self, probabilities: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """An approximate inverse of the Hessian, with a block for each output."""
        # NumPy and SciPy each have their own BLAS threads, which spin against each other when calls alternate.
        # So NumPy factors, and SciPy does only the triangular solves, which use no threads.
        uppers = [np.linalg.cholesky(self._sampled_hessian(own * (1 - own))).T for own in probabilities]

        def solve(residual: np.ndarray) -> np.ndarray:
            columns = [dtrsv(upper, dtrsv(upper, own, trans=1)) for upper, own in zip(uppers, residual.T, strict=True)]
            solved = np.stack(columns, axis=1)
            # Moving every class alike changes no probability, and the optimum has no such part.
            return solved if self._binary else solved - solved.mean(axis=1, keepdims=True)

        return solve
