"""The classifier `network`."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field, PositiveFloat

import turnkit
from turnkit import STATES, UNKNOWN, Chain, Classifier, Sample, Scores, Task, require
from turnkit_plugins.onnx_session import open_session
from turnkit_plugins.secondary.dihedrals import assign_clusters, on_torus, round_clusters

#: The centres (φ, ψ) of the bins of the side task `dihedral`. They are fixed, so every network means the same by them.
DIHEDRAL_BINS = (
    (-62, -42),
    (-65, -20),
    (-95, 0),
    (-105, -45),
    (-120, 130),
    (-150, 160),
    (-65, 140),
    (-95, 165),
    (-110, 70),
    (57, 38),
    (88, 0),
    (80, -160),
)
_BINS = round_clusters(on_torus(np.array(DIHEDRAL_BINS)))
_SIDE_TASKS = (
    Task("structure", len(STATES), lambda chain: chain.truth.states),
    Task("dihedral", len(DIHEDRAL_BINS), lambda chain: assign_clusters(_BINS, chain.truth.angles)),
)
_CHUNK = 4096
Share = Annotated[float, Field(ge=0, lt=1)]


class Network(Classifier):
    """A residual network of dilated convolutions over whole chains. PyTorch trains it, and ONNX Runtime runs it."""

    name = "network"
    example_options = {"width": 16, "epochs": 2, "batch": 512}

    class Options(turnkit.Options):
        width: int = Field(96, ge=1, le=4096, description="Channels")
        dilations: list[Annotated[int, Field(ge=1, le=128)]] = Field(
            [1, 2, 4, 8, 1, 2], description="One for each block"
        )
        reach: int = Field(2, ge=0, le=8, description="A convolution reads this many steps to each side")
        members: int = Field(1, ge=1, le=32, description="Networks trained side by side and averaged")
        dropout: Share = Field(0.15, description="Dropout inside each block")
        input_dropout: Share = Field(0.0, description="Dropout of single inputs")
        residue_dropout: Share = Field(0.0, description="Dropout of all of a residue's inputs")
        epochs: int = Field(10, ge=1, description="Passes over the training chains")
        batch: int = Field(4096, ge=16, description="Residues in a step")
        learning_rate: PositiveFloat = Field(0.003, description="AdamW's peak rate")
        weight_decay: float = Field(0.1, ge=0, description="AdamW's decay")
        side_weight: float = Field(0.5, ge=0, description="Weight of structure and φ/ψ bins, where the data has them")
        teacher_weight: float = Field(0.7, ge=0, le=1, description="The teacher's share in a target, if there is one")

    def check_fit(self, chains: Sequence[Chain]) -> None:
        require("torch", "train", "Training a network")

    def fit(self, samples: Sequence[Sample], tasks: Sequence[Task]) -> None:
        from turnkit_plugins.network.training import train

        weights = dict.fromkeys(tasks, 1.0)
        for side in _SIDE_TASKS if self.options.side_weight else ():
            is_new = side.name not in [task.name for task in tasks]
            if is_new and any((side.labels(sample.chain) != UNKNOWN).any() for sample in samples):
                weights[side] = self.options.side_weight
        self.state = {"tasks": {task.name: task.classes for task in weights}} | train(
            samples, weights, self.options, self.context
        )

    @cached_property
    def _session(self) -> Any:
        from turnkit_plugins.network.graph import build_graph

        return open_session(build_graph(self.state, self.options.dilations, self.options.reach), threads=1)

    def predict(self, sample: Sample) -> Scores:
        inputs, margin = sample.matrix(None), self.options.reach * sum(self.options.dilations)
        pieces = []
        for start in range(0, len(inputs), _CHUNK):  # With its margins, a piece gives what the whole chain would.
            before = min(start, margin)
            piece = inputs[start - before : start + _CHUNK + margin].astype(np.float32, copy=False)
            pieces.append(self._session.run(None, {"inputs": piece[None]})[0][0, before : before + _CHUNK])
        bounds = np.cumsum(list(self.state["tasks"].values()))[:-1]
        return dict(zip(self.state["tasks"], np.hsplit(np.concatenate(pieces), bounds), strict=True))
