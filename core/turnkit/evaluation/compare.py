"""Recipes head to head, on the same folds."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from turnkit.context import Context
from turnkit.data.dataset import Dataset
from turnkit.data.loading import DatasetLike, load_dataset
from turnkit.errors import InputError, TurnkitError
from turnkit.evaluation import protocols
from turnkit.evaluation.comparison import Comparison, summarise
from turnkit.evaluation.fold_runner import FoldRunner
from turnkit.evaluation.outcome import Outcome
from turnkit.evaluation.outsiders import BASELINE, baseline, read_predictions
from turnkit.evaluation.tuning import check_inputs, refuse_teacher
from turnkit.files import PathLike, stem, suffix
from turnkit.pipeline.cluster import connect
from turnkit.recipes.loading import RecipeLike, load_recipe
from turnkit.recipes.schema import Recipe
from turnkit.recipes.variants import Space, grid, variant

logger = logging.getLogger("turnkit")


def _contestants(
    entries: Sequence[RecipeLike], settings: Mapping[str, Any] | None, vary: Space | None
) -> tuple[dict[str, Recipe], dict[str, PathLike]]:
    recipes, files = [], []
    for entry in entries:
        if not isinstance(entry, Recipe | Mapping) and suffix(entry) in (".tsv", ".csv"):
            # An earlier comparison's NAME/predictions.tsv enters as NAME.
            files.append((Path(entry).resolve().parent.name if stem(entry) == "predictions" else stem(entry), entry))
        else:
            recipes += [variant(load_recipe(entry, settings), own) for own in grid(vary or {})]
    names = [BASELINE, *(recipe.name for recipe in recipes), *(name for name, _ in files)]
    if repeated := [name for name, count in Counter(map(str.casefold, names)).items() if count > 1]:
        raise InputError(f"two contestants are named {repeated[0]!r}. Rename a file, or set `name` in its recipe.")
    return {recipe.name: recipe for recipe in recipes}, dict(files)


def _protocol(
    dataset: Dataset, test: Dataset | None, folds: int | None, leave_one_out: bool, context: Context
) -> protocols.Protocol:
    if (test is not None) + (folds is not None) + leave_one_out > 1:
        raise InputError("choose one of --test, --folds and --leave-one-out.")
    if test is not None:
        return protocols.fixed_split(dataset, test, context)
    return (
        protocols.leave_one_out(dataset, context)
        if leave_one_out
        else protocols.cross_validation(dataset, context, folds)
    )


def _split(outcome: Outcome, protocol: protocols.Protocol) -> list[Outcome]:
    cuts = np.cumsum([sum(map(len, fold.test)) for fold in protocol.folds])[:-1]
    pieces = zip(np.split(outcome.calls, cuts, axis=1), np.split(outcome.probabilities, cuts, axis=1), strict=True)
    return [replace(outcome, calls=calls, probabilities=probabilities) for calls, probabilities in pieces]


def compare(
    contestants: Sequence[RecipeLike],
    data: DatasetLike,
    output: PathLike | None = None,
    *,
    settings: Mapping[str, Any] | None = None,
    vary: Space | None = None,
    folds: int | None = None,
    test: DatasetLike | None = None,
    leave_one_out: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
    context: Context | None = None,
) -> Comparison:
    """Cross-validate recipes, beside a baseline and any other tools' predictions (.tsv or .csv files).

    With `output`, the results and a report go in that folder, and a second run takes up the folds that it finds there.
    A recipe that fails is listed in `results["failures"]`, and the others go on.
    """
    context, dataset = context or Context(), load_dataset(data)
    recipes, files = _contestants(contestants, settings, vary)
    held_out = None if test is None else load_dataset(test)
    for recipe in recipes.values():
        refuse_teacher(recipe, context.seed)
        check_inputs(recipe, dataset.chains, context, held_out.chains if held_out else ())
    if output is not None and Path(output).exists() and not Path(output).is_dir():
        raise InputError(f"{output} is a file, and a comparison needs a folder.")
    protocol = _protocol(dataset, held_out, folds, leave_one_out, context)
    by_fold = {name: _split(read_predictions(path, protocol.tested), protocol) for name, path in files.items()}

    failures = {}
    with connect(scheduler) if scheduler else nullcontext() as client:
        saved_folds = None if output is None else Path(output, ".folds")
        if saved_folds:
            saved_folds.mkdir(parents=True, exist_ok=True)
        runner = FoldRunner(protocol, context, saved_folds, jobs, client)
        with runner.store:
            for name, recipe in recipes.items():
                try:
                    by_fold[name] = runner.run(recipe)
                except Exception as error:
                    known = isinstance(error, TurnkitError | OSError)
                    failures[name] = str(error) if known else f"{type(error).__name__}: {error}"
                    logger.error("%s failed: %s", name, failures[name], exc_info=not known)
    by_fold[BASELINE] = _split(baseline(protocol.tested), protocol)

    comparison = summarise(dataset, protocol, by_fold, recipes, failures, context.seed)
    if output is not None:
        from turnkit.report.files import write_comparison

        write_comparison(comparison, Path(output))
    return comparison
