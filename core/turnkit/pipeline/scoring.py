"""A recipe's classifiers: fitting them, and making a first prediction from their scores."""

from collections.abc import Sequence

import numpy as np

from turnkit.chains import QUESTIONS, STATES
from turnkit.components.base import State
from turnkit.context import Context
from turnkit.errors import PluginError
from turnkit.pipeline.contract import checked_scores
from turnkit.prediction import Prediction
from turnkit.recipes.schema import Recipe
from turnkit.samples import Sample, Scores, Task
from turnkit.tracks import Track, cluster_columns


class Heads:
    def __init__(self, recipe: Recipe, context: Context, state: Sequence[State] | None = None) -> None:
        self._questions = QUESTIONS if recipe.types else QUESTIONS[:1]
        self._classifiers = [spec.build(context, state[i] if state else None) for i, spec in enumerate(recipe.heads())]

    @property
    def state(self) -> list[State]:
        return [classifier.state for classifier in self._classifiers]

    def fit(self, samples: Sequence[Sample]) -> "Heads":
        for index, classifier in enumerate(self._classifiers):
            classifier.fit(samples, [] if index else [Task.question(QUESTIONS[0])])
        return self

    def scores(self, sample: Sample) -> Scores:
        scores: Scores = {}
        for classifier in self._classifiers:
            scores = checked_scores(classifier, sample.chain, classifier.predict(sample)) | scores
        if missing := [question for question in self._questions if question not in scores]:
            raise PluginError(f"the classifier {classifier.name} gave no scores for the task {missing[0]!r}.")
        return scores

    def predict(self, sample: Sample) -> Prediction:
        scores = self.scores(sample)
        probabilities = np.stack([scores[name][:, 1] for name in self._questions], axis=1, dtype=np.float32).clip(0, 1)
        states, clusters = scores.get("structure"), scores.get("dihedral")
        for track in (held for held in sample.tracks.values() if isinstance(held, Track)):
            if states is None and track.kind == "structure":
                states = track.select(STATES)
            if clusters is None and "cluster1" in track.columns:
                clusters = track.select([c for c in cluster_columns(len(track.columns)) if c in track.columns])
        return Prediction(
            sample.chain,
            probabilities,
            probabilities >= 0.5,
            windows=scores.get("window"),
            structure=None if states is None else np.array(STATES, "S1")[states.argmax(axis=1)].tobytes().decode(),
            clusters=None if clusters is None else clusters.argmax(axis=1) + 1,
        )
