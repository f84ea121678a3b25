"""The classifier `fs-klr`."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

import turnkit
from turnkit import Classifier, Sample, Scores, Task, stack_rows
from turnkit_plugins.fs_klr.kernel import KernelMatrix
from turnkit_plugins.fs_klr.prototypes import choose_prototypes
from turnkit_plugins.numerics import log_softmax
from turnkit_plugins.rbf import Centres, scale_gamma


class FsKlr(Classifier):
    """Fixed-size kernel logistic regression, binary or multinomial. All tasks share its prototypes and kernel."""

    name = "fs-klr"

    class Options(turnkit.Options):
        prototypes: int = Field(120, ge=1, le=10_000, description="How many k-means centres span the model")
        gamma: PositiveFloat | Literal["scale"] = Field("scale", description="The kernel is exp(−γ × squared distance)")
        penalty: PositiveFloat = Field(0.1, description="λ: the loss is summed log-loss + λ/2 × squared weights")
        outliers: float = Field(0.05, ge=0, le=0.5, description="The share of rows left out of the prototypes")
        tolerance: PositiveFloat = Field(1e-3, description="Stop after a step that lowers the loss per row by less")

    def fit(self, samples: Sequence[Sample], tasks: Sequence[Task]) -> None:
        from turnkit_plugins.fs_klr.fitting import fit_head

        options, seed = self.options, self.context.seed
        labels = np.stack([task.stacked(samples) for task in tasks])
        known = labels.max(axis=0) >= 0
        rows = stack_rows(samples, known)
        gamma = scale_gamma(rows) if options.gamma == "scale" else options.gamma
        prototypes = choose_prototypes(rows, options.prototypes, options.outliers, seed)
        if np.abs(prototypes).max() < np.finfo(np.float16).max:  # Any nearby point serves as well, at half the size.
            prototypes = prototypes.astype(np.float16)
        kernel, heads = KernelMatrix(rows, prototypes.astype(np.float32), gamma), {}
        for task, own in zip(turnkit.progress(tasks, "Fitting FS-KLR"), labels[:, known], strict=True):
            weights, offsets, _ = fit_head(kernel, own, task.classes, options.penalty, options.tolerance, seed)
            heads[task.name] = {"weights": weights, "offsets": offsets}
        self.state = {"prototypes": prototypes, "gamma": gamma, "heads": heads}

    @cached_property
    def _expansion(self) -> tuple[Centres, dict[float, np.ndarray]]:
        weights = np.hstack([head["weights"] for head in self.state["heads"].values()])
        return Centres(self.state["prototypes"].astype(np.float32)), {self.state["gamma"]: weights}

    def predict(self, sample: Sample) -> Scores:
        centres, weights = self._expansion
        (sums,), scores = centres.expansions(sample.matrix(), weights).values(), {}
        for name, head in self.state["heads"].items():
            own, sums = np.hsplit(sums, [len(head["offsets"])])
            scores[name] = np.exp(log_softmax(own + head["offsets"])).astype(np.float32)
        return scores
