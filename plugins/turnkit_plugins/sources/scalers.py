"""Sources that rescale another track."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

import turnkit
from turnkit import Chain, Columns, FeatureSource, Track
from turnkit_plugins.numerics import sigmoid


class Scale(FeatureSource):
    """A fixed rescaling: a tenth, as in DEBT, or the logistic function, as in FS-KLR."""

    name = "scale"
    needs = ("any",)

    class Options(turnkit.Options):
        method: Literal["tenth", "logistic", "none"] = Field("tenth", description="What to do to each value")
        factor: float = Field(1.0, description="Multiplies the result, to weigh this track against others")

    def columns(self, *inputs: Columns) -> Columns:
        return inputs[0]

    def compute(self, chain: Chain, /, *tracks: Track) -> Track:
        values: np.ndarray = tracks[0].values.astype(np.float32)
        if self.options.method != "none":
            values = values / 10 if self.options.method == "tenth" else sigmoid(values)
        return Track(values * self.options.factor, tracks[0].columns)


class Standardise(FeatureSource):
    """Each column to mean 0 and variance 1 over the training chains."""

    name = "standardise"
    needs = ("any",)
    fits_on_labels = False

    def columns(self, *inputs: Columns) -> Columns:
        return inputs[0]

    def fit(self, chains: Sequence[Chain], tracks: Sequence[Sequence[Track]]) -> None:
        values = np.concatenate([track.values for (track,) in tracks], dtype=np.float64)
        spread = values.std(axis=0)
        self.state = {"mean": values.mean(axis=0), "spread": np.where(spread > 1e-9, spread, 1)}

    def compute(self, chain: Chain, /, *tracks: Track) -> Track:
        return Track((tracks[0].values - self.state["mean"]) / self.state["spread"], tracks[0].columns)
