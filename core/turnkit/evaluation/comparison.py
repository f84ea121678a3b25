"""The results of a comparison, as data."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import numpy as np

from turnkit.data.dataset import Dataset
from turnkit.digests import digest
from turnkit.evaluation.differences import divisive_chains, paired_differences
from turnkit.evaluation.outcome import Outcome
from turnkit.evaluation.outsiders import BASELINE
from turnkit.evaluation.protocols import Protocol
from turnkit.evaluation.scorer import RESAMPLES, Scorer
from turnkit.prediction import Prediction
from turnkit.recipes.schema import Recipe
from turnkit.storage.model_card import parts_of

_LIBRARIES = ("turnkit", "numpy", "scipy", "scikit-learn", "onnxruntime", "pyhmmer")
_OWN_FILES = ("figures", "results.json", "report.html", "table.csv", "table.md")


def folder_name(name: str) -> str:
    """A contestant's name where it is safe as a folder's, and else a safe one that stays distinct."""
    safe = re.sub(r"[^\w.,=+-]|^[.-]", "_", name)[:100]
    return safe if safe == name and name and name.lower() not in _OWN_FILES else f"{safe}-{digest(name)[:6]}"


@dataclass(frozen=True)
class Comparison:
    results: dict[str, Any]
    """What results.json holds."""
    outcomes: Mapping[str, Outcome]
    """By name, best first."""
    scorer: Scorer

    def predictions(self, name: str) -> Iterator[Prediction]:
        """A contestant's out-of-fold predictions."""
        outcome, start = self.outcomes[name], 0
        for chain in self.scorer.chains:
            rows = slice(start, start := start + len(chain))
            yield Prediction(chain, outcome.probabilities[-1, rows], outcome.calls[-1, rows])


def summarise(
    dataset: Dataset,
    protocol: Protocol,
    by_fold: Mapping[str, Sequence[Outcome]],
    recipes: Mapping[str, Recipe],
    failures: Mapping[str, str],
    seed: int,
) -> Comparison:
    scorer = Scorer(protocol.tested, seed)
    bounds = np.cumsum([0] + [sum(map(len, fold.test)) for fold in protocol.folds]).tolist()
    outcomes = {name: Outcome.join(parts) for name, parts in by_fold.items()}
    entries: dict[str, dict[str, Any]] = {}
    for name, outcome in outcomes.items():
        folds = [
            {"fold": fold.name, **scorer.point(outcome, -1, rows), "before": scorer.point(outcome, 0, rows)}
            | {"seconds": part.seconds, "settings": part.settings}
            for fold, part, rows in zip(protocol.folds, by_fold[name], map(slice, bounds, bounds[1:]), strict=True)
        ]
        recipe = recipes.get(name)
        entries[name] = scorer.summary(outcome) | {
            "folds": folds,
            "folder": folder_name(name),
            "recipe": recipe and recipe.dump(),
            "components": [part.model_dump() for part in parts_of(recipe)] if recipe else [],
        }
    ranking = sorted(entries, key=lambda name: -entries[name]["turn"]["mcc"])
    ranked = {name: outcomes[name] for name in ranking}
    results = {
        "data": Dataset(dataset.name, protocol.tested).summary() | {"fingerprint": dataset.fingerprint},
        "protocol": protocol.description,
        "seed": seed,
        "resamples": RESAMPLES,
        "versions": {library: metadata.version(library) for library in _LIBRARIES},
        "ranking": ranking,
        "recipes": {name: entries[name] for name in ranking},
        "differences": paired_differences(ranked, scorer),
        "divisive_chains": divisive_chains({name: own for name, own in ranked.items() if name != BASELINE}, scorer),
        "failures": dict(failures),
        "folds": {fold.name: [chain.id for chain in fold.test] for fold in protocol.folds},
    }
    return Comparison(results, ranked, scorer)
