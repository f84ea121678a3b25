"""What the definition of a turn needs to know of a chain, whichever kind of file it came from."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Backbone:
    """One chain's residues that have coordinates. Every array has a row per residue."""

    name: str
    letters: str
    numbers: list[str]
    complete: np.ndarray
    """Whether N, Cα, C and O are all there."""
    segments: np.ndarray
    """A number that grows at each chain break."""
    alpha_carbons: np.ndarray
    angles: np.ndarray
    """φ and ψ in degrees, NaN beside a break."""
    cis: np.ndarray
    """Whether the peptide bond before the residue is cis."""
    helical: np.ndarray
    strand: np.ndarray
    full_sequence: str
    """The sequence with its unobserved residues, where the file gives them."""
    positions: np.ndarray
    """Each residue's index in `full_sequence`."""


def helical_residues(turn_starts: dict[int, np.ndarray]) -> np.ndarray:
    """For each n, where residues k−1 and k both start an n-turn, k..k+n−1 are helical."""
    helical = np.zeros(len(turn_starts[4]), bool)
    for span, starts in turn_starts.items():
        firsts = np.flatnonzero(starts[:-1] & starts[1:]) + 1
        helical[np.minimum(firsts[:, None] + np.arange(span), len(helical) - 1)] = True
    return helical
