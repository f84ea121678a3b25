"""A baseline in the manner of Chou and Fasman."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

import turnkit
from turnkit import AMINO_ACIDS, UNKNOWN, Chain, Classifier, Sample, Scores, Task
from turnkit_plugins.numerics import log_softmax

_LETTERS = len(AMINO_ACIDS) + 2  # Any other residue, and beyond the chain's end.


class Propensity(Classifier):
    """Positional propensities: the product of how much each residue, at its offset, favours each class.

    Under the `multinomial` head the default offsets are a turn's four positions. It reads no track.
    """

    name = "propensity"
    needs_features = False

    class Options(turnkit.Options):
        offsets: list[int] = Field([-1, 0, 1, 2], min_length=1, description="The neighbours that count")
        smoothing: float = Field(20.0, gt=0, description="Pseudocounts, spread as the residues are overall")

    def _neighbours(self, chain: Chain) -> np.ndarray:
        positions = np.arange(len(chain))[:, None] + self.options.offsets
        inside = (positions >= 0) & (positions < len(chain))
        return np.where(inside, chain.codes.take(positions, mode="clip"), _LETTERS - 1)

    def fit(self, samples: Sequence[Sample], tasks: Sequence[Task]) -> None:
        neighbours, state = np.concatenate([self._neighbours(sample.chain) for sample in samples]), {}
        for task in tasks:
            labels = task.stacked(samples)
            known = labels != UNKNOWN
            cells = (neighbours[known] * task.classes + labels[known, None]).T
            counts = np.stack([np.bincount(own, minlength=_LETTERS * task.classes) for own in cells])
            counts = counts.reshape(len(cells), _LETTERS, task.classes)
            overall = (counts.sum(axis=2, keepdims=True) + 1) / (known.sum() + _LETTERS)
            sizes = counts[0].sum(axis=0)
            shares = (counts + self.options.smoothing * overall) / (sizes + self.options.smoothing)
            state[task.name] = {"prior": np.log(sizes + 0.5), "propensities": np.log(shares / overall)}
        self.state = state

    def predict(self, sample: Sample) -> Scores:
        cells = np.arange(len(self.options.offsets)), self._neighbours(sample.chain)
        return {
            name: np.exp(log_softmax(table["prior"] + table["propensities"][cells].sum(axis=1)))
            for name, table in self.state.items()
        }
