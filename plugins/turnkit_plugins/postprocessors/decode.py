"""From runs of turn residues to a list of four-residue turns."""

from dataclasses import replace

import numpy as np

from turnkit import TURN_LENGTH, TYPES, WINDOW_CLASSES, Postprocessor, Prediction, Turn, runs
from turnkit_plugins.numerics import logit


def _cheapest_cover(costs: list[float]) -> list[int]:
    """The windows, first and last among them, that leave no residue between them uncovered at the least cost."""
    totals, previous = [costs[0]], [-1]
    for index in range(1, len(costs)):
        previous.append(min(range(max(index - TURN_LENGTH, 0), index), key=totals.__getitem__))
        totals.append(totals[previous[-1]] + costs[index])
    chosen = [len(costs) - 1]
    while chosen[-1]:
        chosen.append(previous[chosen[-1]])
    return chosen[::-1]


class Decode(Postprocessor):
    """List the four-residue turns that best cover each run of four or more. It changes no call.

    With window probabilities, a turn has one of nine types and its window's probability. Without, it has one of
    five and the mean p_turn of its residues.
    """

    name = "decode"

    def apply(self, prediction: Prediction) -> Prediction:
        spans = [(start, end) for start, end in runs(prediction.turn) if end - start >= TURN_LENGTH]
        if not spans:
            return replace(prediction, turns=())
        if prediction.windows is None:
            means = np.lib.stride_tricks.sliding_window_view(prediction.probabilities, TURN_LENGTH, axis=0).mean(axis=2)
            probabilities, types, names = means[:, 0], means[:, 1:], TYPES
            costs = -np.log(np.maximum(probabilities, 1e-6))
        else:
            probabilities, types, names = 1 - prediction.windows[:, 0], prediction.windows[:, 1:], WINDOW_CLASSES[1:]
            costs = -logit(probabilities)
        starts = [
            start + i for start, end in spans for i in _cheapest_cover(costs[start : end - TURN_LENGTH + 1].tolist())
        ]
        sequence = prediction.chain.sequence
        turns = (
            Turn(
                start + 1,
                start + TURN_LENGTH,
                sequence[start : start + TURN_LENGTH],
                names[types[start].argmax()] if types.size else None,
                float(probabilities[start]),
            )
            for start in starts
        )
        return replace(prediction, turns=tuple(turns))
