"""A data set: labelled chains with distinct ids."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from turnkit.chains import QUESTIONS, Chain
from turnkit.digests import digest
from turnkit.errors import InputError, some_of
from turnkit.files import PathLike


def fingerprint(chains: Iterable[Chain]) -> str:
    """A hash of the chains' sequences, labels and grouping, in order."""
    return digest([(c.id, c.sequence, c.fold, c.family, c.labels and vars(c.labels)) for c in chains])


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    chains: Sequence[Chain]

    def __post_init__(self) -> None:
        if not any(chain.labels is not None and chain.labels.observed.any() for chain in self.chains):
            raise InputError(f"{self.name} has no labelled residue.")
        if repeated := [name for name, count in Counter(chain.id for chain in self.chains).items() if count > 1]:
            raise InputError(f"{self.name} has duplicate ids: {some_of(repeated)}.")
        for group in ("fold", "family"):
            without = [chain.id for chain in self.chains if getattr(chain, group) is None]
            if 0 < len(without) < len(self.chains):
                raise InputError(f"{self.name} gives a {group} to some chains, but not to {some_of(without)}.")

    def __len__(self) -> int:
        return len(self.chains)

    def __iter__(self) -> Iterator[Chain]:
        return iter(self.chains)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.chains)

    def part(self, count: int, seed: int = 0) -> "Dataset":
        """So many chains, drawn at random and kept in order."""
        if count >= len(self):
            return self
        chosen = np.sort(np.random.default_rng(seed).choice(len(self), count, replace=False))
        return Dataset(f"{self.name} ({count:,} chains of it)", [self.chains[index] for index in chosen])

    def summary(self) -> dict[str, Any]:
        answers = np.concatenate([chain.truth.answers for chain in self.chains])
        return {
            "name": self.name,
            "chains": len(self),
            "residues": int((answers[:, 0] >= 0).sum()),
            "shares": {
                question: float(column[column >= 0].mean())
                for question, column in zip(QUESTIONS, answers.T, strict=True)
                if (column >= 0).any()
            },
            "folds": len({chain.fold for chain in self.chains} - {None}),
            "fingerprint": self.fingerprint,
        }

    def save(self, path: PathLike) -> None:
        from turnkit.storage.dataset_file import write_dataset

        write_dataset(self, path)
