"""Measures of outcomes on one set of chains, with intervals from a bootstrap over chains that all outcomes share."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from turnkit.chains import QUESTIONS, UNKNOWN, Chain
from turnkit.evaluation.measures import confusion, count_measures, mcc, measures, rank_measures
from turnkit.evaluation.outcome import Outcome

RESAMPLES = 2000
# Resampled AUC and average precision use this many levels of probability. The point values use them all.
_LEVELS = 256


def interval(resampled: np.ndarray) -> list[float] | None:
    defined = resampled[np.isfinite(resampled)]
    return np.percentile(defined, [2.5, 97.5]).tolist() if len(defined) else None


class Scorer:
    def __init__(self, chains: Sequence[Chain], seed: int) -> None:
        self.chains, self._seed = chains, seed
        self.answers = np.concatenate([chain.truth.answers for chain in chains])
        self._owner = np.repeat(np.arange(len(chains)), [len(chain) for chain in chains])

    @cached_property
    def _draws(self) -> np.ndarray:
        """(resamples, chains): how often each chain is drawn."""
        count = len(self.chains)
        return (
            np.random.default_rng(self._seed)
            .multinomial(count, np.full(count, 1 / count), RESAMPLES)
            .astype(np.float32)
        )

    def _questions(self, outcome: Outcome, rows: slice) -> Iterator[tuple[int, np.ndarray]]:
        for index in range(outcome.calls.shape[2]):
            known = np.flatnonzero(self.answers[rows, index] != UNKNOWN) + (rows.start or 0)
            if len(known):
                yield index, known

    def _by_chain(self, rows: np.ndarray, bins: np.ndarray, count: int) -> np.ndarray:
        table = np.bincount(self._owner[rows] * count + bins, minlength=len(self.chains) * count)
        return table.reshape(len(self.chains), count).astype(np.float32)

    def chain_counts(self, outcome: Outcome, question: int = 0) -> np.ndarray:
        """(chains, 4): TP, FP, FN, TN after the postprocessors."""
        rows = np.flatnonzero(self.answers[:, question] != UNKNOWN)
        return self._by_chain(rows, 2 * ~outcome.calls[-1, rows, question] + (1 - self.answers[rows, question]), 4)

    def resampled_mcc(self, outcome: Outcome, question: int = 0) -> np.ndarray:
        return mcc(self._draws @ self.chain_counts(outcome, question))

    def point(self, outcome: Outcome, stage: int = -1, rows: slice = slice(None)) -> dict[str, dict[str, Any]]:
        """Each question's measures, at the first stage (0) or the last (−1)."""
        return {
            QUESTIONS[index]: measures(
                self.answers[known, index],
                outcome.calls[stage, known, index],
                outcome.probabilities[stage, known, index],
            )
            for index, known in self._questions(outcome, rows)
        }

    def _intervals(self, outcome: Outcome, question: int, rows: np.ndarray) -> dict[str, list[float] | None]:
        falling = -outcome.probabilities[-1, rows, question]
        level = np.searchsorted(np.quantile(falling, np.arange(1, _LEVELS) / _LEVELS), falling)
        by_level = self._draws @ self._by_chain(rows, 2 * level + self.answers[rows, question], 2 * _LEVELS)
        resampled = count_measures(self._draws @ self.chain_counts(outcome, question))
        resampled |= rank_measures(by_level[:, 1::2].astype(float), by_level[:, ::2].astype(float))
        return {name: interval(values) for name, values in resampled.items()}

    def summary(self, outcome: Outcome) -> dict[str, Any]:
        """All that is reported of one method: `turn.mcc`, `turn.interval.mcc`, `before.turn.mcc` and so on."""
        summary: dict[str, Any] = self.point(outcome)
        stages: list[dict[str, Any]] = [{"after": name, "mcc": {}} for name in outcome.stages]
        for index, rows in self._questions(outcome, slice(None)):
            summary[QUESTIONS[index]]["interval"] = self._intervals(outcome, index, rows)
            for stage, calls in zip(stages, outcome.calls, strict=True):
                stage["mcc"][QUESTIONS[index]] = float(mcc(confusion(self.answers[rows, index], calls[rows, index])))
        return summary | {
            "before": self.point(outcome, 0),
            "stages": stages,
            "tracks": {name: 100 * right / total for name, (right, total) in outcome.agreement.items() if total},
            "seconds": outcome.seconds,
        }
