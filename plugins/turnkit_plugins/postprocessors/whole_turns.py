"""Turn calls in runs of at least four."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

import turnkit
from turnkit import TURN_LENGTH, Postprocessor, Prediction
from turnkit_plugins.postprocessors.held_out import by_question
from turnkit_plugins.postprocessors.threshold import Probability


def best_runs(gains: np.ndarray) -> np.ndarray:
    """The calls, in runs of four or more, whose gains have the highest sum."""
    length = len(gains)
    totals = np.r_[0, np.cumsum(gains, dtype=float)].tolist()
    best, run_start = [0.0] * (length + 1), [-1] * (length + 1)
    opening, opened_at = -np.inf, 0
    for end in range(TURN_LENGTH, length + 1):
        start = end - TURN_LENGTH
        if best[start] - totals[start] > opening:
            opening, opened_at = best[start] - totals[start], start
        if opening + totals[end] > best[end - 1]:
            best[end], run_start[end] = opening + totals[end], opened_at
        else:
            best[end] = best[end - 1]
    calls, end = np.zeros(length, bool), length
    while end > 0:
        if run_start[end] < 0:
            end -= 1
        else:
            calls[run_start[end] : end], end = True, run_start[end]
    return calls


class WholeTurns(Postprocessor):
    """Call turns in runs of four or more, so that p_turn − threshold, summed over the residues called, is highest."""

    name = "whole-turns"

    class Options(turnkit.Options):
        threshold: Probability | Literal["fit"] = Field("fit", description="`fit` takes the best for MCC out of fold")

    def learns(self) -> bool:
        return self.options.threshold == "fit"

    def fit(self, predictions: Sequence[Prediction]) -> None:
        _, truth, probabilities = next(by_question(predictions))
        self.state = {"threshold": turnkit.best_threshold(truth, probabilities)}

    def apply(self, prediction: Prediction) -> Prediction:
        calls = prediction.calls.copy()
        calls[:, 0] = best_runs(prediction.p_turn - self.state.get("threshold", self.options.threshold))
        # A chain that is too short for a turn has no chance of one either.
        return replace(prediction, calls=calls, probabilities=prediction.probabilities * (len(calls) >= TURN_LENGTH))
