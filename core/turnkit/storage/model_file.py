"""A model as one archive: its card, its components' states, and the sequences that it was fitted on."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from turnkit.catalog import catalog
from turnkit.context import Context
from turnkit.files import PathLike, write_whole
from turnkit.pipeline.features import Features
from turnkit.pipeline.model import Model
from turnkit.pipeline.scoring import Heads
from turnkit.recipes.loading import load_recipe
from turnkit.storage.archive import DAMAGE, read_archive, write_archive
from turnkit.storage.model_card import damaged, read_card
from turnkit.storage.versions import MODEL_FORMAT


def write_model(model: Model, path: PathLike) -> None:
    state = {
        "features": model.features.state,
        "heads": model.heads.state,
        "postprocessors": [postprocessor.state for postprocessor in model.postprocessors],
    }
    card = {"format": MODEL_FORMAT, **model.card.model_dump(mode="json")}
    with write_whole(path) as stream:
        write_archive(stream, {"card": card, "state": state, "sequences": model.seen_sequences()})


def _part(path: Path, name: str) -> Any:
    try:
        return read_archive(path, name)
    except DAMAGE as error:
        raise damaged(path, error) from None


def load_model(name_or_path: PathLike, context: Context | None = None) -> Model:
    """A registered model by name, or a saved one."""
    path = catalog.locate("model", name_or_path)
    card = read_card(path)
    card.check_components()
    context = replace(context or Context(), seed=card.seed)
    recipe, state = load_recipe(card.recipe | {"name": card.name}), _part(path, "state")
    return Model(
        card,
        recipe,
        Features(recipe, context, state["features"]),
        Heads(recipe, context, state["heads"]),
        [spec.build(context, own) for spec, own in zip(recipe.postprocess, state["postprocessors"], strict=True)],
        lambda: _part(path, "sequences"),
    )
