"""A track: one chain's per-residue array, with named columns and a kind."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from turnkit.chains import STATES
from turnkit.errors import InputError

#: The first columns of every track of the kind "structure": the state as 0/1, its confidence, and probabilities.
STRUCTURE_COLUMNS = (*STATES, "confidence", *(f"p_{state}" for state in STATES))


@dataclass(frozen=True, eq=False)
class Track:
    values: np.ndarray
    """(length, columns)"""
    columns: tuple[str, ...]
    kind: str = "features"
    note: str = ""
    """Something that the user must be told about this chain's track, even when it comes from the cache."""

    def select(self, columns: Sequence[str]) -> np.ndarray:
        if missing := [column for column in columns if column not in self.columns]:
            raise InputError(f"a {self.kind} track lacks the column {missing[0]!r}.")
        return self.values[:, [self.columns.index(column) for column in columns]]


def structure_values(
    probabilities: np.ndarray, states: np.ndarray | None = None, confidence: np.ndarray | None = None
) -> np.ndarray:
    """`STRUCTURE_COLUMNS` from (length, 3) scores in the order H, E, C.

    Unless given, the state is the likeliest, and its confidence is PSIPRED's: its lead over the next, cut to a tenth.
    """
    probabilities = probabilities / np.maximum(probabilities.sum(axis=1, keepdims=True), 1e-9)
    if states is None:
        states = probabilities.argmax(axis=1)
    if confidence is None:
        ranked = np.sort(probabilities, axis=1)
        confidence = np.minimum(np.floor(10 * (ranked[:, 2] - ranked[:, 1])), 9) / 10
    return np.c_[np.eye(len(STATES))[states], confidence, probabilities].astype(np.float32)


def cluster_columns(count: int) -> tuple[str, ...]:
    """The names of 0/1 columns for dihedral clusters."""
    return tuple(f"cluster{number}" for number in range(1, count + 1))


def windowed(values: np.ndarray, size: int) -> np.ndarray:
    """(length, size × columns): each row with its neighbours, first to last. Rows beyond the ends are zero."""
    if size == 1:
        return values
    length, width = values.shape
    padded = np.zeros((length + size - 1, width), values.dtype)
    padded[size // 2 : size // 2 + length] = values
    return np.lib.stride_tricks.sliding_window_view(padded.ravel(), size * width)[::width]
