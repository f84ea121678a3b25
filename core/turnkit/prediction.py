"""One chain's result."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from turnkit.chains import QUESTIONS, TYPES, Chain


class Turn(NamedTuple):
    """Four residues. `start` and `end` count from 1, and both are in the turn."""

    start: int
    end: int
    sequence: str
    type: str | None
    probability: float


@dataclass(frozen=True, eq=False)
class Prediction:
    """A postprocessor makes a changed copy with `dataclasses.replace`."""

    chain: Chain
    probabilities: np.ndarray
    """(length, 6) for the six `QUESTIONS`, or (length, 1) for `turn` alone."""
    calls: np.ndarray
    """Booleans of the same shape."""
    windows: np.ndarray | None = None
    """(length, 10): the probability of each of `WINDOW_CLASSES` for the window that starts here."""
    turns: tuple[Turn, ...] | None = None
    structure: str | None = None
    """Predicted secondary structure, H, E or C for each residue."""
    clusters: np.ndarray | None = None
    """Each residue's predicted dihedral cluster, from 1."""

    @property
    def questions(self) -> tuple[str, ...]:
        return QUESTIONS[: self.probabilities.shape[1]]

    @property
    def typed(self) -> bool:
        return self.probabilities.shape[1] > 1

    @property
    def turn(self) -> np.ndarray:
        return self.calls[:, 0]

    @property
    def p_turn(self) -> np.ndarray:
        return self.probabilities[:, 0]

    @property
    def types(self) -> list[str]:
        """Each residue's likeliest type: `-` outside turns, and empty without a type head."""
        if not self.typed:
            return [""] * len(self.chain)
        return np.where(self.turn, np.array(TYPES)[self.probabilities[:, 1:].argmax(axis=1)], "-").tolist()
