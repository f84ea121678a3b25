"""Encodings of the sequence itself."""

import numpy as np

from turnkit import AMINO_ACIDS, Chain, Columns, FeatureSource, Track
from turnkit_plugins.blosum import blosum_rows


def one_hot(chain: Chain) -> np.ndarray:
    return chain.codes[:, None] == np.arange(len(AMINO_ACIDS))


class OneHot(FeatureSource):
    """A 0/1 column for each amino acid. U counts as C and O as K; B, J, X and Z are all zeros."""

    name = "one-hot"

    def columns(self, *inputs: Columns) -> Columns:
        return tuple(AMINO_ACIDS)

    def compute(self, chain: Chain, /, *tracks: Track) -> np.ndarray:
        return one_hot(chain)


class Blosum62(FeatureSource):
    """Each residue's row of BLOSUM62: the profile of one sequence."""

    name = "blosum62"
    kind = "profile"

    def columns(self, *inputs: Columns) -> Columns:
        return tuple(AMINO_ACIDS)

    def compute(self, chain: Chain, /, *tracks: Track) -> np.ndarray:
        return blosum_rows(chain.sequence)
