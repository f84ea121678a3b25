"""Paired differences in MCC, and which of them are more than noise."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from turnkit.chains import QUESTIONS
from turnkit.evaluation.measures import mcc
from turnkit.evaluation.outcome import Outcome
from turnkit.evaluation.scorer import Scorer, interval

SIGNIFICANCE = 0.05
# With fewer chains, resampling them says little about other chains.
FEWEST_CHAINS = 10
_CHAINS_SHOWN = 10


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1).tolist()


def _p_value(difference: float, resampled: np.ndarray) -> float:
    """Two-sided, from the bootstrap's standard error. A count of resamples could not go low enough to be adjusted."""
    spread = float(resampled.std())
    return math.erfc(abs(difference) / spread / math.sqrt(2)) if spread else float(difference == 0)


def paired_differences(ranked: Mapping[str, Outcome], scorer: Scorer) -> list[dict[str, Any]]:
    """Each pair, in the order of the ranking, for each question. p-values are adjusted within a question."""
    differences = []
    for index, question in enumerate(QUESTIONS):
        names = [name for name, outcome in ranked.items() if index < outcome.calls.shape[2]]
        if not (scorer.answers[:, index] >= 0).any():
            continue
        scores = {name: float(mcc(scorer.chain_counts(ranked[name], index).sum(axis=0))) for name in names}
        resampled = {name: scorer.resampled_mcc(ranked[name], index) for name in names}
        pairs = [
            (a, b, scores[a] - scores[b], resampled[a] - resampled[b]) for a, b in itertools.combinations(names, 2)
        ]
        p_values = [_p_value(difference, spread) for _, _, difference, spread in pairs]
        differences += [
            {"question": question, "a": a, "b": b, "difference": difference, "interval": interval(spread), "p": p}
            | {"p_adjusted": adjusted, "real": adjusted < SIGNIFICANCE and len(scorer.chains) >= FEWEST_CHAINS}
            for (a, b, difference, spread), p, adjusted in zip(pairs, p_values, holm(p_values), strict=True)
        ]
    return differences


def divisive_chains(outcomes: Mapping[str, Outcome], scorer: Scorer) -> list[dict[str, Any]]:
    """The chains on which the methods' turn MCC differs most, weighted so that short chains don't crowd the list."""
    if len(outcomes) < 2:
        return []
    scores = np.array([mcc(scorer.chain_counts(outcome)) for outcome in outcomes.values()])
    spread = np.ptp(scores, axis=0) * np.sqrt([chain.truth.observed.sum() for chain in scorer.chains])
    return [
        {
            "id": scorer.chains[i].id,
            "length": len(scorer.chains[i]),
            "mcc": dict(zip(outcomes, scores[:, i].tolist(), strict=True)),
        }
        for i in np.argsort(-spread, kind="stable")[:_CHAINS_SHOWN]
        if spread[i]
    ]
