"""From a name or a TOML file, through `extends` and `--set`, to a checked recipe."""

import copy
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from turnkit.catalog import catalog
from turnkit.components.specs import describe_problems
from turnkit.errors import RecipeError, unknown_name
from turnkit.files import PathLike, read_text
from turnkit.recipes.schema import Recipe

RecipeLike = Recipe | Mapping[str, Any] | PathLike


def _merge(base: Any, change: Any) -> Any:
    """Tables merge key by key, unless the change names another component. Anything else is replaced."""
    if not (isinstance(base, dict) and isinstance(change, dict)) or change.get("use", base.get("use")) != base.get(
        "use"
    ):
        return change
    return base | {key: _merge(base.get(key), value) for key, value in change.items()}


def _read(name_or_path: PathLike, seen: tuple[Path, ...] = ()) -> dict[str, Any]:
    path = catalog.locate("recipe", name_or_path)
    if path.resolve() in seen:
        raise RecipeError(f"{path} extends itself.")
    try:
        table = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise RecipeError(f"{path} is not valid TOML: {error}.") from None
    return _extend({"name": path.stem} | table, path.parent, (*seen, path.resolve()))


def _extend(table: dict[str, Any], folder: Path, seen: tuple[Path, ...]) -> dict[str, Any]:
    parent = table.pop("extends", None)
    if parent is None:
        return table
    if not isinstance(parent, str):
        raise RecipeError(f"{table.get('name', 'recipe')}: `extends` is one recipe's name or file.")
    base = _read(folder / parent if parent.lower().endswith(".toml") else parent, seen)
    return _merge(base | {"name": "recipe", "description": ""}, table)


def _assign(table: dict[str, Any], path: str, value: Any) -> None:
    *parents, last = path.split(".")
    node: Any = table
    try:
        for key in parents:
            key_or_index: Any = int(key) if isinstance(node, list) else key
            child = node[key_or_index] if isinstance(node, list) else node.get(key) or {}
            node[key_or_index] = node = {"use": child} if isinstance(child, str) else child
        if isinstance(node, list):
            node[int(last)] = value
            return
        if last == "use" and node.get("use") != value:  # The old component's options mean nothing to the new one.
            for key in node.keys() - {"from"}:
                del node[key]
        node[last] = value
    except (ValueError, IndexError, TypeError, AttributeError):
        raise RecipeError(f"cannot set {path}: the recipe has no such place. Lists count from 0.") from None


def _without_removed(table: dict[str, Any]) -> dict[str, Any]:
    """`false` removes an inherited section, track, window or training setting."""
    kept = {key: value for key, value in table.items() if value is not False}
    for section in ("tracks", "windows", "training"):
        if isinstance(kept.get(section), dict):
            kept[section] = {key: value for key, value in kept[section].items() if value is not False}
    return kept


def load_recipe(recipe: RecipeLike, settings: Mapping[str, Any] | None = None) -> Recipe:
    """A recipe by name, file or dict. `settings` changes it by path, as `--set` does: `{"turn.C": 2}`."""
    if isinstance(recipe, Recipe):
        if not settings:
            return recipe
        table = recipe.model_dump(mode="json")
    elif isinstance(recipe, Mapping):
        table = _extend(copy.deepcopy(dict(recipe)), Path(), ())
    else:
        table = _read(recipe)
    for path, value in (settings or {}).items():
        _assign(table, path, copy.deepcopy(value))
    name = table.get("name", "recipe")
    if unknown := table.keys() - Recipe.model_fields.keys():
        raise RecipeError(f"recipe {name}: {unknown_name('key', min(unknown), [*Recipe.model_fields, 'extends'])}")
    try:
        return Recipe.model_validate(_without_removed(table))
    except ValidationError as error:
        raise RecipeError(f"recipe {name}: {describe_problems(error)}") from None


def parse_value(text: str) -> Any:
    """A value as typed on the command line: TOML where it reads as TOML, else text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def _without_none(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_none(item) for key, item in value.items() if item is not None}
    return [_without_none(item) for item in value] if isinstance(value, list) else value


def to_toml(recipe: Recipe) -> str:
    """The resolved recipe, without its name, which comes from its file."""
    table = recipe.dump() | {"name": None} | ({} if recipe.tune.space else {"tune": None})
    return tomli_w.dumps(_without_none(table))
