"""What a classifier sees: chains with their tracks, and the tasks to learn."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from turnkit.chains import QUESTIONS, UNKNOWN, Chain
from turnkit.errors import InputError
from turnkit.tracks import Track, windowed

#: For each task by name, one chain's class probabilities, (length, classes).
Scores = dict[str, np.ndarray]
#: A track, or a way to fetch one that is too large to keep in memory for every chain.
HeldTrack = Track | Callable[[], Track]


@dataclass(frozen=True, eq=False)
class Sample:
    """One chain with its tracks, and the window over each track that the classifier reads."""

    chain: Chain
    tracks: Mapping[str, HeldTrack]
    windows: Mapping[str, int]
    teacher: Scores | None = None

    @classmethod
    def of(cls, chain: Chain, *windowed_values: tuple[np.ndarray, int]) -> "Sample":
        """A sample from plain arrays, each with its window, for a component that feeds a classifier itself."""
        tracks = {
            f"input{index}": Track(values, tuple(map(str, range(values.shape[1]))))
            for index, (values, _) in enumerate(windowed_values)
        }
        return cls(chain, tracks, {name: size for name, (_, size) in zip(tracks, windowed_values, strict=True)})

    def unlabelled(self) -> "Sample":
        """The sample as it would come at prediction."""
        return Sample(self.chain.unlabelled(), self.tracks, self.windows)

    def track(self, name: str) -> Track:
        held = self.tracks[name]
        return held if isinstance(held, Track) else held()

    def matrix(self, dtype: type | None = np.float32) -> np.ndarray:
        """(length, inputs): every window, side by side. With no `dtype`, half-precision tracks stay so."""
        parts = [windowed(self.track(name).values, size) for name, size in self.windows.items()]
        return np.concatenate(parts, axis=1, dtype=dtype) if parts else np.zeros((len(self.chain), 0), np.float32)

    def columns(self) -> list[str]:
        """The matrix's column names, such as `pssm[-4].A`."""
        return [
            f"{name}[{offset:+}].{column}"
            for name, size in self.windows.items()
            for offset in range(-(size // 2), size // 2 + 1)
            for column in self.track(name).columns
        ]


@dataclass(frozen=True, eq=False)
class Task:
    """Something to learn: a class for each residue, from 0 up, or `UNKNOWN` where there is nothing to learn from."""

    name: str
    classes: int
    labels: Callable[[Chain], np.ndarray]

    @classmethod
    def question(cls, name: str) -> "Task":
        """One of the six yes/no `QUESTIONS`."""
        return cls(name, 2, lambda chain: chain.truth.answers[:, QUESTIONS.index(name)])

    def check(self, chains: Iterable[Chain]) -> None:
        """Refuse chains that have no labels for this task."""
        if all((self.labels(chain) == UNKNOWN).all() for chain in chains):
            raise InputError(
                f"the training chains have no labels for {self.name!r}. Build the data set from structures, "
                "or use a recipe that does not learn it (`--set types=false` drops the type head)."
            )

    def stacked(self, samples: Sequence[Sample]) -> np.ndarray:
        self.check(sample.chain for sample in samples)
        return np.concatenate([self.labels(sample.chain) for sample in samples]).astype(np.intp)


def stack_rows(samples: Sequence[Sample], keep: np.ndarray | None = None) -> np.ndarray:
    """The samples' matrices, one under another, without the rows where `keep` is false."""
    bounds = np.cumsum([0] + [len(sample.chain) for sample in samples])
    keep = np.ones(bounds[-1], bool) if keep is None else keep
    rows, filled = np.empty((keep.sum(), len(samples[0].columns())), np.float32), 0
    for sample, start, end in zip(samples, bounds[:-1], bounds[1:], strict=True):
        if count := keep[start:end].sum():
            rows[filled : filled + count] = sample.matrix()[keep[start:end]]
            filled += count
    return rows
