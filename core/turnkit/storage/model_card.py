"""What a model says about itself. It can be read without the model's weights or plugins."""

from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from turnkit.catalog import catalog
from turnkit.data.dataset import Dataset
from turnkit.errors import InputError, PluginError
from turnkit.recipes.schema import Recipe
from turnkit.storage.archive import DAMAGE, read_archive
from turnkit.storage.versions import MODEL_FORMAT, check_format


class _Plain(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Part(_Plain):
    role: str
    name: str
    version: str
    package: str


class Accuracy(_Plain):
    turn_mcc: float
    on: str
    """The data and protocol, as they complete "turn MCC 0.41 on ..."."""


def parts_of(recipe: Recipe) -> list[Part]:
    components = dict.fromkeys(spec.component for spec in recipe.components())
    return [
        # A plugin file is named without its folder, which is nobody else's business.
        Part(role=c.role, name=c.name, version=c.version, package=Path(catalog.get(c.role, c.name).package).name)
        for c in components
    ]


class ModelCard(_Plain):
    name: str
    description: str
    recipe: dict[str, Any]
    components: list[Part]
    inputs: list[str]
    seed: int
    trained_on: dict[str, Any]
    turnkit: str
    accuracy: Accuracy | None = None
    credit: str = ""

    @classmethod
    def of(cls, recipe: Recipe, dataset: Dataset, seed: int, inputs: list[str]) -> "ModelCard":
        return cls(
            name=recipe.name,
            description=recipe.description,
            recipe=recipe.dump(),
            components=parts_of(recipe),
            inputs=inputs,
            seed=seed,
            trained_on=dataset.summary(),
            turnkit=metadata.version("turnkit"),
        )

    @property
    def caption(self) -> str:
        measured = f"turn MCC {self.accuracy.turn_mcc:.2f} on {self.accuracy.on}" if self.accuracy else None
        return f"Model {self.name}: {measured or 'accuracy not measured (see turnkit evaluate)'}."

    def check_components(self) -> None:
        for part in self.components:
            needs = f"the model {self.name} needs the {part.role} {part.name} {part.version}, from {part.package}"
            try:
                installed = catalog.get(part.role, part.name).item.version
            except PluginError as error:
                how = (
                    f"Give it with --plugin {part.package}" if part.package.endswith(".py") else "Install that package"
                )
                raise PluginError(f"{needs}. {how}. Here, {error}") from None
            if installed.split(".")[0] != part.version.split(".")[0]:
                raise PluginError(f"{needs}, but version {installed} is installed. Install a match, or train it again.")


def damaged(path: Path, error: Exception) -> InputError:
    return InputError(
        f"{path} is not a turnkit model, or is damaged or incomplete ({str(error).partition(chr(10))[0]})."
    )


def read_card(path: Path) -> ModelCard:
    try:
        stored = read_archive(path, "card")
        check_format(path, stored["format"], MODEL_FORMAT)
        return ModelCard.model_validate(stored | {"name": path.stem})
    except InputError:
        raise
    except DAMAGE as error:
        raise damaged(path, error) from None


def registered_cards() -> list[ModelCard]:
    """The cards of all registered models that can be read."""
    cards = []
    for entry in catalog.entries("model"):
        with suppress(InputError):
            cards.append(read_card(entry.item))
    return cards


def announcement(card: ModelCard) -> str:
    """One line on a model, and on the most accurate registered one with the same inputs, measured in the same way."""
    if card.accuracy is None:
        return card.caption
    rivals = [
        (other.accuracy.turn_mcc, other.name)
        for other in registered_cards()
        if other.accuracy and other.accuracy.on == card.accuracy.on and set(other.inputs) == set(card.inputs)
    ]
    mcc, name = max(rivals, default=(0, ""))
    return card.caption + (f" More accurate: --model {name} ({mcc:.2f})." if mcc > card.accuracy.turn_mcc else "")
