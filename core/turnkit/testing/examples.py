"""Made-up chains and tracks on which to try a component."""

import numpy as np

from turnkit.chains import AMINO_ACIDS, STATES, UNKNOWN, WINDOW_CLASSES, Chain, Labels
from turnkit.tracks import STRUCTURE_COLUMNS, Track, cluster_columns, structure_values

_ANGLES = np.array([[-62, -42], [-120, 130], [60, 30]])


def labelled(name: str, sequence: str, rng: np.random.Generator) -> Chain:
    """A chain with made-up labels, in which most windows with P, G or N second are turns."""
    favoured = np.isin(list(sequence[1:] + "A"), list("PGN")) & (rng.random(len(sequence)) < 0.7)
    windows = np.where(favoured, rng.integers(1, len(WINDOW_CLASSES), len(sequence)), 0)
    windows[-3:] = UNKNOWN
    states = Chain(name, sequence).codes % len(STATES)
    labels = Labels.from_windows(windows, states, _ANGLES[states] + rng.normal(0, 15, (len(sequence), 2)))
    return Chain(name, sequence, labels, family=name)


def example_chains(count: int = 24, seed: int = 0) -> list[Chain]:
    """Random chains of 40 to 70 residues, with made-up labels that can be learned."""
    rng = np.random.default_rng(seed)
    sequences = ("".join(rng.choice(list(AMINO_ACIDS), rng.integers(40, 71))) for _ in range(count))
    return [labelled(f"example{seed}-{index}", sequence, rng) for index, sequence in enumerate(sequences)]


def awkward_chains() -> list[Chain]:
    sequences = ("M", "NG", "PGN", "NPDG", "MXBZJUOKPGA", "XXXXXX")
    return [labelled(f"awkward-{sequence}", sequence, np.random.default_rng(0)) for sequence in sequences]


def example_track(kind: str, chain: Chain) -> Track:
    """A track of a kind, which depends on the sequence alone."""
    scores = np.random.default_rng(0).integers(-4, 8, (len(AMINO_ACIDS) + 1, len(AMINO_ACIDS)))[chain.codes]
    columns: tuple[str, ...] = tuple(AMINO_ACIDS)
    if kind == "structure":
        scores, columns = structure_values(np.exp(scores[:, : len(STATES)])), STRUCTURE_COLUMNS
    elif kind == "angles":
        scores, columns = scores[:, :2] * 22, ("phi", "psi")
    elif kind == "dihedral":
        scores, columns = np.eye(7)[chain.codes % 7], cluster_columns(7)
    values = scores.astype(np.float32)
    values.flags.writeable = False
    return Track(values, columns, "profile" if kind == "any" else kind)
