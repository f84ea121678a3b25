"""From probabilities to calls."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

import turnkit
from turnkit import Postprocessor, Prediction, Question, best_threshold
from turnkit_plugins.postprocessors.held_out import by_question

Probability = Annotated[float, Field(ge=0, le=1)]


class Threshold(Postprocessor):
    """Call each residue whose probability reaches a threshold: a given one, or the best for MCC out of fold."""

    name = "threshold"

    class Options(turnkit.Options):
        value: Probability | Literal["fit"] = Field("fit", description="The threshold for every question")
        per_question: dict[Question, Probability] = Field({}, description="Thresholds that take its place")

    def learns(self) -> bool:
        return self.options.value == "fit"

    def fit(self, predictions: Sequence[Prediction]) -> None:
        self.state = {question: best_threshold(truth, own) for question, truth, own in by_question(predictions)}

    def apply(self, prediction: Prediction) -> Prediction:
        chosen = self.state | self.options.per_question
        thresholds = np.array(
            [chosen.get(question, self.options.value) for question in prediction.questions], np.float32
        )
        return replace(prediction, calls=prediction.probabilities >= thresholds)
