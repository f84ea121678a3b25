"""The papers' state-flip rules. Each rule sees the result of the one before, and beyond an end is non-turn."""

from dataclasses import replace

import numpy as np
from pydantic import Field

import turnkit
from turnkit import TURN_LENGTH, Postprocessor, Prediction, runs


def _runs_of(calls: np.ndarray, length: int) -> list[tuple[int, int]]:
    return [(start, end) for start, end in runs(calls) if end - start == length]


class _Flip(Postprocessor):
    class Options(turnkit.Options):
        types: bool = Field(True, description="Filter each type's calls too")

    def last_rules(self, calls: np.ndarray, probabilities: np.ndarray) -> None:
        raise NotImplementedError

    def apply(self, prediction: Prediction) -> Prediction:
        filtered = prediction.calls.copy()
        for index in range(filtered.shape[1] if self.options.types else 1):
            calls = filtered[:, index]
            calls[1:-1] |= calls[:-2] & calls[2:]
            for start, _ in _runs_of(calls, 1):
                calls[start] = False
            if len(calls) < TURN_LENGTH:
                calls[:] = False
            self.last_rules(calls, prediction.probabilities[:, index])
        return replace(prediction, calls=filtered)


class FlipDebt(_Flip):
    """DEBT's rules, in order: tnt → ttt, ntn → nnn, nttn → nnnn, ntttn → ttttt."""

    name = "flip-debt"

    def last_rules(self, calls: np.ndarray, probabilities: np.ndarray) -> None:
        for start, end in _runs_of(calls, 2):
            calls[start:end] = False
        for start, end in _runs_of(calls, 3):
            calls[max(start - 1, 0) : end + 1] = True


class FlipKlr(_Flip):
    """FS-KLR's rules, in order: tnt → ttt, ntn → nnn, nttn → tttt, and ntttn gains its likelier neighbour."""

    name = "flip-klr"

    def last_rules(self, calls: np.ndarray, probabilities: np.ndarray) -> None:
        for start, end in _runs_of(calls, 2):
            calls[max(start - 1, 0) : end + 1] = True
        for start, end in _runs_of(calls, 3):
            neighbours = [position for position in (start - 1, end) if 0 <= position < len(calls)]
            calls[max(neighbours, key=lambda position: probabilities[position])] = True
