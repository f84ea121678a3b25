"""Hydrogen bonds, helices and strands after Kabsch & Sander (1983), with no residue-by-residue matrix.

Unlike the DSSP program, which keeps each donor's two strongest bonds, every bond under the cut-off counts.
"""

import itertools

import numpy as np
from scipy.spatial import KDTree

from turnkit.errors import InputError
from turnkit.structure.backbone import helical_residues

_COUPLING = 0.084 * 332  # kcal Å / mol
_BOND_ENERGY = -0.5
_REACH = 9.0  # Å between α-carbons, past which no bond is possible
_MOST_NEIGHBOURS = 100
_LONG_BULGE, _SHORT_BULGE = 5, 2


class HydrogenBonds:
    """The backbone bonds of a model, from `atoms` (residues, 4, 3) in the order N, Cα, C, O."""

    def __init__(self, atoms: np.ndarray, segments: np.ndarray, proline: np.ndarray) -> None:
        self._segments = segments
        nitrogen, alpha, carbon, oxygen = atoms.transpose(1, 0, 2)
        carbonyl = np.roll(carbon - oxygen, 1, axis=0)
        donates = (np.diff(segments, prepend=-1) == 0) & ~proline

        present = np.flatnonzero(np.isfinite(atoms).all(axis=(1, 2)))
        tree = KDTree(alpha[present])
        if np.isfinite(tree.query(tree.data[::50], [_MOST_NEIGHBOURS], distance_upper_bound=_REACH)[0]).any():
            raise InputError("its residues lie on top of one another, so these are not the coordinates of one model.")
        pairs = present[tree.query_pairs(_REACH, output_type="ndarray")]
        acceptor, donor = np.concatenate([pairs, pairs[:, ::-1]]).T
        possible = donates[donor] & (donor != acceptor + 1)
        acceptor, donor = acceptor[possible], donor[possible]

        def closeness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            return 1 / np.linalg.norm(first[acceptor] - second[donor], axis=1)

        with np.errstate(divide="ignore", invalid="ignore"):
            hydrogen = nitrogen + carbonyl / np.linalg.norm(carbonyl, axis=1, keepdims=True)
            energy = closeness(oxygen, nitrogen) + closeness(carbon, hydrogen)
            energy -= closeness(oxygen, hydrogen) + closeness(carbon, nitrogen)
        bonded = _COUPLING * energy < _BOND_ENERGY
        self._acceptors, self._donors = acceptor[bonded], donor[bonded]
        self._bonds = self._key(self._acceptors, self._donors)

    def _key(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        # The margin keeps an index just past either end from naming another pair.
        return first * (len(self._segments) + 4 * _LONG_BULGE) + second

    def _bond(self, acceptor: np.ndarray, donor: np.ndarray) -> np.ndarray:
        return np.isin(self._key(acceptor, donor), self._bonds)

    def _unbroken(self, first: np.ndarray, last: np.ndarray) -> np.ndarray:
        inside = (np.minimum(first, last) >= 0) & (np.maximum(first, last) < len(self._segments))
        return inside & (self._segments.take(first, mode="clip") == self._segments.take(last, mode="clip"))

    def helical(self) -> np.ndarray:
        i = np.arange(len(self._segments))
        return helical_residues({n: self._bond(i, i + n) & self._unbroken(i, i + n) for n in (3, 4, 5)})

    def strand(self) -> np.ndarray:
        """Residues in a ladder of two or more bridges, its bulges included."""
        a, d = self._acceptors, self._donors
        candidates = np.concatenate([np.c_[a, d], np.c_[a + 1, d], np.c_[a + 1, d - 1]])
        i, j = np.unique(np.sort(candidates, axis=1), axis=0).T
        possible = (j - i >= 3) & self._unbroken(i - 1, i + 1) & self._unbroken(j - 1, j + 1)
        i, j = i[possible], j[possible]
        bond = self._bond
        parallel = (bond(i - 1, j) & bond(j, i + 1)) | (bond(j - 1, i) & bond(i, j + 1))
        antiparallel = ~parallel & ((bond(i, j) & bond(j, i)) | (bond(i - 1, j + 1) & bond(j - 1, i + 1)))
        return self._ladders(i[parallel], j[parallel], 1) | self._ladders(i[antiparallel], j[antiparallel], -1)

    def _ladders(self, i: np.ndarray, j: np.ndarray, direction: int) -> np.ndarray:
        strand = np.zeros(len(self._segments), bool)
        bridges = self._key(i, j)
        for step_i, step_j in itertools.product(range(1, _LONG_BULGE + 1), range(_LONG_BULGE + 1)):
            if min(step_i, step_j) <= _SHORT_BULGE:
                next_i, next_j = i + step_i, j + direction * step_j
                linked = np.isin(self._key(next_i, next_j), bridges)
                linked &= self._unbroken(i, next_i) & self._unbroken(j, next_j)
                strand[i[linked, None] + np.arange(step_i + 1)] = True
                strand[j[linked, None] + direction * np.arange(step_j + 1)] = True
        return strand
