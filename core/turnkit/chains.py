"""A protein chain, and what a structure says about its residues."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from turnkit.errors import InputError

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
MAX_RESIDUES = 100_000
TURN_LENGTH = 4

Question = Literal["turn", "I", "II", "IV", "VIII", "NS"]
QUESTIONS: tuple[str, ...] = get_args(Question)
TYPES = QUESTIONS[1:]
WINDOW_CLASSES = ("none", "I", "I'", "II", "II'", "VIa1", "VIa2", "VIII", "VIb", "IV")
STATES = ("H", "E", "C")
UNKNOWN = -1

#: (window class, question): whether a window of that class puts its four residues in that question's "yes".
WINDOW_ANSWERS = np.array(
    [
        [name != "none" and question in ("turn", name if name in TYPES else "NS") for question in QUESTIONS]
        for name in WINDOW_CLASSES
    ]
)

_NOT_A_RESIDUE = re.compile("[^A-Z]")
_CODES = np.full(128, len(AMINO_ACIDS), np.intp)
_CODES[list(AMINO_ACIDS.encode())] = range(len(AMINO_ACIDS))
_CODES[[ord("U"), ord("O")]] = AMINO_ACIDS.index("C"), AMINO_ACIDS.index("K")


@dataclass(frozen=True, eq=False)
class Labels:
    """Arrays with a row per residue. `UNKNOWN`, or NaN for angles, stands where nothing was observed."""

    answers: np.ndarray
    """(length, 6) int8: 0 or 1 for each of `QUESTIONS`."""
    windows: np.ndarray
    """(length,) int8: the index in `WINDOW_CLASSES` of the window that starts here."""
    states: np.ndarray
    """(length,) int8: the index in `STATES`."""
    angles: np.ndarray
    """(length, 2) float32: φ and ψ in degrees."""

    @classmethod
    def from_answers(cls, answers: np.ndarray) -> "Labels":
        """Labels that hold `turn` alone, (length, 1), or all six answers."""
        length, given = answers.shape
        padded = np.full((length, len(QUESTIONS)), UNKNOWN, np.int8)
        padded[:, :given] = answers
        unknown = np.full(length, UNKNOWN, np.int8)
        return cls(padded, unknown, unknown, np.full((length, 2), np.nan, np.float32))

    @classmethod
    def from_windows(cls, windows: np.ndarray, states: np.ndarray, angles: np.ndarray) -> "Labels":
        """Labels of a structure, in which a residue is observed where its state is known."""
        starts = WINDOW_ANSWERS[np.maximum(windows, 0)]
        answers = starts.copy()
        for offset in range(1, TURN_LENGTH):
            answers[offset:] |= starts[:-offset]
        known = np.where((states == UNKNOWN)[:, None], UNKNOWN, answers)
        return cls(known.astype(np.int8), windows.astype(np.int8), states.astype(np.int8), angles.astype(np.float32))

    @property
    def observed(self) -> np.ndarray:
        return self.answers[:, 0] != UNKNOWN


@dataclass(frozen=True, eq=False)
class Chain:
    """A named sequence in capital letters. Chains of a data set also have labels, and perhaps a fold and a family."""

    id: str
    sequence: str
    labels: Labels | None = None
    fold: str | None = None
    family: str | None = None
    """Homologous chains share a family, and a family is never split between training and testing."""

    def __post_init__(self) -> None:
        if not self.id.isprintable() or "\ufffd" in self.id or not self.id:
            raise InputError(f"the id {self.id!r} is empty, or has a control character or bytes that are not UTF-8.")
        if not 0 < len(self.sequence) <= MAX_RESIDUES:
            raise InputError(f"{self.id} has {len(self.sequence):,} residues; a chain has 1 to {MAX_RESIDUES:,}.")
        if bad := _NOT_A_RESIDUE.search(self.sequence):
            raise InputError(f"{self.id}, position {bad.start() + 1}: {bad[0]!r} is not a residue's capital letter.")
        if self.labels is not None and len(self.labels.answers) != len(self.sequence):
            raise InputError(f"{self.id} has {len(self.sequence)} residues but {len(self.labels.answers)} labels.")

    def __len__(self) -> int:
        return len(self.sequence)

    @property
    def codes(self) -> np.ndarray:
        """Each residue's index in `AMINO_ACIDS`. U counts as C, O as K, and any other letter is 20."""
        return _CODES[np.frombuffer(self.sequence.encode(), np.uint8)]

    @property
    def truth(self) -> Labels:
        """The labels, which a chain has only while something is fitted or scored."""
        if self.labels is None:
            raise InputError(f"{self.id} has no labels: they exist in `fit` only, never at prediction.")
        return self.labels

    def unlabelled(self) -> "Chain":
        return self if self.labels is None else replace(self, labels=None, fold=None)


def runs(flags: Sequence[bool] | np.ndarray) -> list[tuple[int, int]]:
    """The start and end (exclusive) of each run of true values."""
    edges = np.flatnonzero(np.diff(np.concatenate([[0], np.asarray(flags, np.int8), [0]]))).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
