"""Chains longer than ESM-2's context, as overlapping windows."""

import itertools
from typing import NamedTuple

import numpy as np

from turnkit_plugins.esm.checkpoint import MAX_TOKENS

WINDOW = MAX_TOKENS - 2
_LEAST_OVERLAP = 256


class Window(NamedTuple):
    read: slice
    """The residues that the model reads."""
    keep: slice
    """Those of them, counted from the window's start, that it answers for."""


def plan_windows(length: int) -> list[Window]:
    """Evenly spaced windows. Each residue is kept from exactly one: the one in which it is most central."""
    count = 1 + max(0, -(-(length - WINDOW) // (WINDOW - _LEAST_OVERLAP)))
    starts = np.linspace(0, max(0, length - WINDOW), count).round().astype(int).tolist()
    cuts = [0, *((first + second + WINDOW) // 2 for first, second in itertools.pairwise(starts)), length]
    return [
        Window(slice(start, start + WINDOW), slice(begin - start, end - start))
        for start, begin, end in zip(starts, cuts, cuts[1:], strict=False)
    ]
