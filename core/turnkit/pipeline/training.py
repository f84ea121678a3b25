"""Fitting a recipe, so that whatever learns from predictions sees only out-of-fold ones."""

from collections.abc import Sequence
from dataclasses import replace

from turnkit.components.postprocessors import Postprocessor
from turnkit.context import Context
from turnkit.data.dataset import Dataset
from turnkit.data.splits import hold_out, make_folds
from turnkit.pipeline.contract import checked_prediction
from turnkit.pipeline.features import Features
from turnkit.pipeline.model import Model
from turnkit.pipeline.scoring import Heads
from turnkit.pipeline.track_store import TrackStore
from turnkit.prediction import Prediction
from turnkit.progress_bars import progress
from turnkit.recipes.schema import Recipe
from turnkit.samples import Sample
from turnkit.storage.model_card import ModelCard
from turnkit.storage.model_file import load_model


def _held_out_predictions(heads: Heads, samples: Sequence[Sample], held: Sequence[bool]) -> list[Prediction]:
    heads.fit([sample for sample, is_held in zip(samples, held, strict=True) if not is_held])
    return [
        replace(heads.predict(sample.unlabelled()), chain=sample.chain)
        for sample, is_held in zip(samples, held, strict=True)
        if is_held
    ]


def _taught(samples: list[Sample], teacher: Model, store: TrackStore) -> list[Sample]:
    lessons = progress(teacher.samples([sample.chain for sample in samples], store), "Asking the teacher", len(samples))
    return [
        replace(sample, teacher=teacher.heads.scores(own)) for sample, (_, own) in zip(samples, lessons, strict=True)
    ]


def _applied(postprocessor: Postprocessor, prediction: Prediction) -> Prediction:
    blind = replace(prediction, chain=prediction.chain.unlabelled())
    return replace(checked_prediction(postprocessor, blind, postprocessor.apply(blind)), chain=prediction.chain)


def fit(recipe: Recipe, dataset: Dataset, context: Context, store: TrackStore) -> Model:
    """Fit the recipe as it stands, on chains whose inputs have been checked."""
    chains = dataset.chains
    teacher = load_model(recipe.training.teacher, context) if recipe.training.teacher else None
    features, heads = Features(recipe, context), Heads(recipe, context)
    postprocessors = [spec.build(context) for spec in recipe.postprocess]
    samples = features.fit(chains, store)
    if teacher:
        samples = _taught(samples, teacher, store)

    predictions: list[Prediction] = []
    if not any(postprocessor.learns() for postprocessor in postprocessors):
        heads.fit(samples)
    elif recipe.training.holdout:
        predictions = _held_out_predictions(heads, samples, hold_out(chains, recipe.training.holdout, context).tolist())
    else:
        folds = make_folds(chains, recipe.training.folds, context)
        for fold in progress(range(recipe.training.folds), "Inner folds"):
            predictions += _held_out_predictions(Heads(recipe, context), samples, (folds == fold).tolist())
        heads.fit(samples)

    for index, postprocessor in enumerate(postprocessors):
        if postprocessor.learns():
            postprocessor.fit(predictions)
        if any(later.learns() for later in postprocessors[index + 1 :]):
            predictions = [_applied(postprocessor, prediction) for prediction in predictions]

    seen = list(dict.fromkeys([*(chain.sequence for chain in chains), *(teacher.seen_sequences() if teacher else [])]))
    card = ModelCard.of(recipe, dataset, context.seed, list(features.inputs()))
    return Model(card, recipe, features, heads, postprocessors, lambda: seen)
