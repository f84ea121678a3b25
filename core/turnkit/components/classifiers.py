"""The classifier: it learns tasks from samples, and scores one chain at a time."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from turnkit.chains import TYPES, UNKNOWN, Chain
from turnkit.components.base import Component, State
from turnkit.progress_bars import progress
from turnkit.samples import Sample, Scores, Task, stack_rows


class Classifier(Component):
    """It gets all its tasks at once, so that they can share work."""

    role = "classifier"
    needs_features: ClassVar[bool] = True
    """False for a classifier that reads the sequence itself, so that its recipe may have no windows."""

    def fit(self, samples: Sequence[Sample], tasks: Sequence[Task]) -> None:
        """Learn, and assign the result to `self.state`."""
        raise NotImplementedError

    def predict(self, sample: Sample) -> Scores:
        """For each task by name, (length, classes) probabilities. The sample's chain has no labels."""
        raise NotImplementedError


class RowClassifier(Classifier):
    """A classifier of single rows, fitted anew for each task. Give `fit_rows` and `predict_rows`."""

    def fit_rows(self, rows: np.ndarray, labels: np.ndarray, classes: int) -> State:
        """Return what was learned. `labels` run from 0 to `classes` − 1, and each of them occurs."""
        raise NotImplementedError

    def predict_rows(self, learned: State, rows: np.ndarray) -> np.ndarray:
        """(rows, classes) probabilities."""
        raise NotImplementedError

    def fit(self, samples: Sequence[Sample], tasks: Sequence[Task]) -> None:
        state = {}
        for task in progress(tasks, f"Fitting {self.name}"):
            labels = task.stacked(samples)
            known = labels != UNKNOWN
            seen, compact = np.unique(labels[known], return_inverse=True)
            learned = self.fit_rows(stack_rows(samples, known), compact, len(seen)) if len(seen) > 1 else None
            state[task.name] = {"classes": task.classes, "seen": seen, "learned": learned}
        self.state = state

    def predict(self, sample: Sample) -> Scores:
        rows, scores = sample.matrix(), {}
        for name, head in self.state.items():
            scores[name] = np.zeros((len(rows), head["classes"]), np.float32)
            scores[name][:, head["seen"]] = 1 if head["learned"] is None else self.predict_rows(head["learned"], rows)
        return scores


class TypeHead(Classifier):
    """A classifier that adds the five type tasks to those it is given, and passes all to its option `classifier`.

    It goes in a recipe's `[types]`. With no `classifier` of its own it takes over the one in `[turn]`.
    """

    needs_features = False

    def check_fit(self, chains: Sequence[Chain]) -> None:
        for name in TYPES:
            Task.question(name).check(chains)
