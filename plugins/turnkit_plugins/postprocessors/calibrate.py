"""Calibration of probabilities."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from turnkit import Postprocessor, Prediction
from turnkit_plugins.numerics import fit_platt, logit, sigmoid
from turnkit_plugins.postprocessors.held_out import by_question


class Calibrate(Postprocessor):
    """Platt scaling of each question's log-odds, fitted on out-of-fold predictions. It leaves the calls alone."""

    name = "calibrate"

    def fit(self, predictions: Sequence[Prediction]) -> None:
        fitted = [fit_platt(logit(probabilities), truth) for _, truth, probabilities in by_question(predictions)]
        self.state = {"sigmoids": np.array(fitted, np.float32).T}

    def apply(self, prediction: Prediction) -> Prediction:
        slopes, offsets = self.state["sigmoids"]
        return replace(prediction, probabilities=sigmoid(slopes * logit(prediction.probabilities) + offsets))
