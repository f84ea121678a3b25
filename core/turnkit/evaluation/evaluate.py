"""Scoring a trained model on chains that it has not seen."""

import logging
from collections.abc import Sequence
from typing import Any

from turnkit.chains import Chain
from turnkit.context import Context
from turnkit.data.dataset import Dataset
from turnkit.data.loading import DatasetLike, load_dataset
from turnkit.data.splits import unrelated
from turnkit.errors import InputError
from turnkit.evaluation.outcome import run_model
from turnkit.evaluation.scorer import Scorer
from turnkit.files import PathLike
from turnkit.pipeline.model import Model
from turnkit.pipeline.track_store import TrackStore
from turnkit.storage.model_file import load_model

logger = logging.getLogger("turnkit")


def unseen(dataset: Dataset, seen: Sequence[str], context: Context) -> list[Chain]:
    chains = unrelated(dataset.chains, seen, context)
    reason = "the same as, part of, or homologous to a training chain"
    if not chains:
        raise InputError(f"all {len(dataset):,} chains of {dataset.name} are {reason}, so none is left to score.")
    logger.info("Left out %d of %d chains as %s.", len(dataset) - len(chains), len(dataset), reason)
    return chains


def evaluate(
    model: Model | PathLike, data: DatasetLike, *, keep_related: bool = False, context: Context | None = None
) -> dict[str, Any]:
    """Every measure, with intervals. Chains related to the model's training chains are left out, unless kept."""
    model = model if isinstance(model, Model) else load_model(model, context)
    dataset, context = load_dataset(data), context or model.context
    model.features.check(dataset.chains)
    chains = dataset.chains if keep_related else unseen(dataset, model.seen_sequences(), context)
    with TrackStore(context, training=True) as store:
        outcome = run_model(model, chains, store)
    return {
        "model": model.card.name,
        "data": Dataset(dataset.name, chains).summary(),
        "left_out": len(dataset) - len(chains),
        "related_kept": keep_related,
    } | Scorer(chains, context.seed).summary(outcome)
