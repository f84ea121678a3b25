"""Choosing a recipe's options by cross-validation on training chains, and training with the choice."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from turnkit.chains import Chain
from turnkit.context import Context
from turnkit.data.dataset import Dataset
from turnkit.data.loading import DatasetLike, load_dataset
from turnkit.errors import RecipeError, TurnkitError
from turnkit.evaluation.measures import mcc
from turnkit.evaluation.outcome import Outcome, run_model
from turnkit.evaluation.protocols import cross_validation
from turnkit.evaluation.scorer import Scorer
from turnkit.pipeline.features import Features
from turnkit.pipeline.model import Model
from turnkit.pipeline.track_store import TrackStore
from turnkit.pipeline.training import fit
from turnkit.progress_bars import progress
from turnkit.recipes.loading import RecipeLike, load_recipe
from turnkit.recipes.schema import Recipe
from turnkit.recipes.variants import Space, grid


@dataclass(frozen=True)
class Tuned:
    recipe: Recipe
    """The winner, which has no space left to search."""
    trials: list[tuple[dict[str, Any], float]]
    """Each setting with its cross-validated turn MCC, best first. The best is optimistic, having been chosen."""


def candidates(recipe: Recipe, seed: int) -> list[tuple[dict[str, Any], Recipe]]:
    """The checked variants that the recipe's `[tune]` asks for. Without a space, that is the recipe itself."""
    settings = grid(recipe.tune.space)
    if recipe.tune.trials and recipe.tune.trials < len(settings):
        settings = [
            settings[i] for i in sorted(np.random.default_rng(seed).permutation(len(settings))[: recipe.tune.trials])
        ]
    return [(own, load_recipe(recipe, {**own, "tune": False})) for own in settings]


def refuse_teacher(recipe: Recipe, seed: int) -> None:
    for _, candidate in candidates(recipe, seed):
        if teacher := candidate.training.teacher:
            raise RecipeError(
                f"{candidate.name} learns from the model {teacher}, which may have seen the test chains' "
                "labels, so it cannot be cross-validated. Drop the teacher with --set training.teacher=false."
            )


def check_inputs(recipe: Recipe, chains: Sequence[Chain], context: Context, tested: Sequence[Chain] = ()) -> None:
    """Refuse, before the long work, a recipe that cannot be fitted on `chains` or cannot predict `tested`."""
    variants = [own for _, own in candidates(recipe, context.seed)]
    for spec in {str(spec.dump()): spec for own in variants for spec in own.components()}.values():
        try:
            spec.build(context).check_fit(chains)
        except TurnkitError as error:
            raise type(error)(f"{recipe.name}: {error}") from None
    for own in {str(own.dump()["tracks"]): own for own in variants}.values():
        Features(own, context).check([*chains, *tested])


def _search(recipe: Recipe, dataset: Dataset, context: Context, store: TrackStore) -> Tuned:
    refuse_teacher(recipe, context.seed)
    options = candidates(recipe, context.seed)
    protocol = cross_validation(dataset, context, recipe.tune.folds)
    scorer, scores = Scorer(protocol.tested, context.seed), []
    for _, candidate in progress(options, "Tuning"):
        parts = [run_model(fit(candidate, fold.train, context, store), fold.test, store) for fold in protocol.folds]
        scores.append(float(mcc(scorer.chain_counts(Outcome.join(parts)).sum(axis=0))))
    order = np.argsort(np.negative(scores), kind="stable")
    return Tuned(options[order[0]][1], [(options[index][0], scores[index]) for index in order])


def tune(recipe: RecipeLike, data: DatasetLike, space: Space | None = None, *, context: Context | None = None) -> Tuned:
    """Search `space`, together with the recipe's own `[tune]` space, for the best turn MCC."""
    context, recipe = context or Context(), load_recipe(recipe)
    recipe = load_recipe(
        recipe, {"tune.space": recipe.tune.space | {path: list(v) for path, v in (space or {}).items()}}
    )
    if not recipe.tune.space:
        raise RecipeError(f"{recipe.name} has nothing to tune. Give --vary PATH=A,B,C or a [tune.space] in the recipe.")
    refuse_teacher(recipe, context.seed)
    dataset = load_dataset(data)
    check_inputs(recipe, dataset.chains, context)
    with TrackStore(context, training=True) as store:
        return _search(recipe, dataset, context, store)


def tune_and_fit(
    recipe: Recipe, dataset: Dataset, context: Context, store: TrackStore
) -> tuple[Model, Mapping[str, Any]]:
    """A model, and the settings that inner folds chose for it if its recipe tunes itself."""
    if not recipe.tune.space:
        return fit(recipe, dataset, context, store), {}
    tuned = _search(recipe, dataset, context, store)
    return fit(tuned.recipe, dataset, context, store), tuned.trials[0][0]


def train(recipe: RecipeLike, data: DatasetLike, *, context: Context | None = None) -> Model:
    """Fit a recipe, given by name, file or dict, on a data set."""
    context, recipe, dataset = context or Context(), load_recipe(recipe), load_dataset(data)
    check_inputs(recipe, dataset.chains, context)
    with TrackStore(context, training=True) as store:
        return tune_and_fit(recipe, dataset, context, store)[0]
