"""Feature selection by information gain and χ²."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

import turnkit
from turnkit import UNKNOWN, ClassifierSpec, Sample, Scores, Task, stack_rows
from turnkit_plugins.classifiers.wrapper import Wrapper

_BINS = 10
_MOST_ROWS = 100_000


def relevance(rows: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's information gain in bits, and its χ², with its values cut at their deciles."""
    classes, gains, chis = labels.max() + 1, [], []
    for column in np.ascontiguousarray(rows.T):
        edges = np.unique(np.quantile(column, np.arange(_BINS + 1) / _BINS, method="lower"))
        counts = np.bincount(np.searchsorted(edges, column) * classes + labels, minlength=len(edges) * classes)
        joint = counts.reshape(-1, classes) / len(labels)
        apart = np.outer(joint.sum(axis=1), joint.sum(axis=0))
        gains.append((joint[joint > 0] * np.log2(joint[joint > 0] / apart[joint > 0])).sum())
        chis.append(len(labels) * (np.square(joint - apart)[apart > 0] / apart[apart > 0]).sum())
    return np.array(gains), np.array(chis)


class Select(Wrapper):
    """Pass on only the inputs that say most about the first task, which is `turn`."""

    name = "select"
    example_options = {"classifier": "fs-klr", "keep": 10}
    needs_features = True

    class Options(turnkit.Options):
        classifier: ClassifierSpec = Field(description="What reads the inputs that are kept")
        keep: int = Field(90, ge=1, description="How many inputs")
        by: Literal["information-gain", "chi2", "both"] = Field("both", description="`both` adds the two ranks")

    def fit(self, samples: Sequence[Sample], tasks: Sequence[Task]) -> None:
        labels = tasks[0].stacked(samples)
        used = np.zeros(len(labels), bool)
        used[np.random.default_rng(self.context.seed).permutation(np.flatnonzero(labels != UNKNOWN))[:_MOST_ROWS]] = (
            True
        )
        gain, chi2 = (
            np.argsort(np.argsort(-own, stable=True)) for own in relevance(stack_rows(samples, used), labels[used])
        )
        ranks = {"information-gain": gain, "chi2": chi2, "both": gain + chi2}[self.options.by]
        kept = np.sort(np.argsort(ranks, stable=True)[: self.options.keep])
        self.fit_inner([_narrowed(sample, kept) for sample in samples], tasks, kept=kept)

    def predict(self, sample: Sample) -> Scores:
        return self.inner.predict(_narrowed(sample, self.state["kept"]))


def _narrowed(sample: Sample, kept: np.ndarray) -> Sample:
    return replace(Sample.of(sample.chain, (sample.matrix()[:, kept], 1)), teacher=sample.teacher)
