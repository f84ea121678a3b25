"""The features that the FS-KLR paper draws from one structure predictor."""

import numpy as np

from turnkit import STATES, Chain, Columns, FeatureSource, Track, windowed

_SHARE_WINDOW = 7


class StructurePatterns(FeatureSource):
    """The FS-KLR paper's 19 features: the state, its confidence, 12 three-residue patterns, and each state's share.

    In a pattern X is any other state, or beyond the chain's end. Shares are of seven residues.
    """

    name = "structure-patterns"
    needs = ("structure",)

    def columns(self, *inputs: Columns) -> Columns:
        patterns = [f"{left}{state}{right}" for state in STATES for left in (state, "X") for right in (state, "X")]
        return (*STATES, "confidence", *patterns, *(f"share_{state}" for state in STATES))

    def compute(self, chain: Chain, /, *tracks: Track) -> np.ndarray:
        states = tracks[0].select(STATES)
        before, _, after = np.split(windowed(states, 3), 3, axis=1)
        patterns = [left * states * right for left in (before, 1 - before) for right in (after, 1 - after)]
        shares = windowed(states, _SHARE_WINDOW).reshape(len(chain), _SHARE_WINDOW, -1).mean(axis=1)
        return np.c_[
            states, tracks[0].select(["confidence"]), np.stack(patterns, axis=2).reshape(len(chain), -1), shares
        ]
