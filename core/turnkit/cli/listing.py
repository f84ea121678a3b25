"""The commands that show what is installed: recipes, models, plugins, data sets and the cache."""

import json
import logging
from dataclasses import asdict
from typing import Annotated, Any

from typer import Argument, Option

from turnkit.catalog import COMPONENT_HOOKS, catalog
from turnkit.cli.options import AsJson, PluginFiles, Settings, parse_settings
from turnkit.cli.output import print_json, print_table
from turnkit.context import Context
from turnkit.data.loading import load_dataset
from turnkit.errors import InputError, TurnkitError
from turnkit.recipes.describe import describe_component, describe_recipe, recipe_schema
from turnkit.recipes.loading import load_recipe, to_toml
from turnkit.storage.cache import Cache, size_limit
from turnkit.storage.model_card import ModelCard, read_card
from turnkit.storage.model_file import load_model

logger = logging.getLogger("turnkit")

Name = Annotated[str | None, Argument(metavar="[NAME]", help="Show this one in full.")]


def _each(role: str, describe: Any) -> list[Any]:
    """Describe every entry. One that is broken is reported, and doesn't hide the rest."""
    described = []
    for entry in catalog.entries(role):
        try:
            described.append(describe(entry.item))
        except TurnkitError as error:
            logger.warning("The %s %s, from %s, cannot be used: %s", role, entry.name, entry.package, error)
    return described


def recipes(
    name: Name = None,
    schema: Annotated[bool, Option("--schema", help="Print the JSON Schema for recipes.")] = False,
    settings: Settings = None,
    plugin: PluginFiles = None,
    as_json: AsJson = False,
) -> None:
    """List recipes, or show one resolved, with its inputs."""
    catalog.load_files(plugin or ())
    if schema:
        return print_json(recipe_schema())
    if name is None:
        listed = _each("recipe", lambda path: describe_recipe(load_recipe(path)))
        rows = [[own["name"], ", ".join(own["files"]) or "sequence", own["description"]] for own in listed]
        return print_json(listed) if as_json else print_table([["Recipe", "Needs", "What"], *rows])
    recipe = load_recipe(name, parse_settings(settings))
    described = describe_recipe(recipe)
    if as_json:
        return print_json(described)
    print(to_toml(recipe))  # The rest is comments, so that the whole can be saved as a recipe.
    for track, own in described["inputs"].items():
        print(f"# {track}: {own['window']} residues × {own['columns'] or '?'} columns = {own['width'] or '?'} inputs")
    print(f"# In all: {'as many as your files give' if described['width'] is None else described['width']} inputs")
    print("\n".join(f"# Needs {how}" for how in described["files"].values()) or "# Needs no file but the sequences")


def _model_row(card: ModelCard) -> list[str]:
    accuracy = f"{card.accuracy.turn_mcc:.3f} on {card.accuracy.on}" if card.accuracy else "not measured"
    return [card.name, ", ".join(card.inputs) or "sequence", accuracy, card.description]


def models(
    name: Name = None,
    download: Annotated[bool, Option("--download", help="Fetch all that the model needs to run offline.")] = False,
    plugin: PluginFiles = None,
    as_json: AsJson = False,
) -> None:
    """List trained models, or show one."""
    if name is None:
        if download:
            raise InputError("--download needs a model's name.")
        cards = _each("model", read_card)
        rows = [["Model", "Needs", "Turn MCC", "What"], *map(_model_row, cards)]
        return print_json([card.model_dump() for card in cards]) if as_json else print_table(rows)
    if download:
        for source in load_model(name, Context(plugin_files=plugin or ())).features.sources.values():
            source.download()
        return logger.info("%s is ready to run offline.", name)
    card = read_card(catalog.locate("model", name))
    if as_json:
        return print_json(card.model_dump())
    data = card.trained_on
    print(card.caption, card.description, sep="\n")
    print(
        f"Trained on {data['name']} ({data['chains']:,} chains, {data['residues']:,} residues), with seed {card.seed}."
    )
    print(f"Needs: {', '.join(card.inputs) or 'the sequence alone'}.", card.credit, sep="\n")
    print("Components:", ", ".join(f"{part.name} {part.version} ({part.package})" for part in card.components))
    print("Recipe:", json.dumps(card.recipe, indent=2, ensure_ascii=False))


def plugins(name: Name = None, plugin: PluginFiles = None, as_json: AsJson = False) -> None:
    """List feature sources, classifiers and postprocessors, or show one with its options."""
    catalog.load_files(plugin or ())
    if name is None:
        for problem in catalog.problems():
            logger.warning("%s", problem)
        listed = [describe_component(entry) for entry in catalog.entries(*COMPONENT_HOOKS)]
        rows = [[own["name"], own["role"], own["package"], own["summary"]] for own in listed]
        return print_json(listed) if as_json else print_table([["Name", "Role", "From", "What"], *rows])
    own = describe_component(catalog.component(name))
    if as_json:
        return print_json(own)
    print(f"{own['name']} {own['version']}: a {own['role']} from {own['package']}\n\n{own['description']}\n")
    print(f"Needs: {'; '.join(own['needs'])}\nGives: {own['gives']}\n")
    rows = [
        [
            key,
            option["type"],
            "(required)" if option["required"] else json.dumps(option["default"]),
            option["description"],
        ]
        for key, option in own["options"].items()
    ]
    return print_table([["Option", "Type", "Default", "What"], *rows]) if rows else print("It has no options.")


def datasets(name: Name = None, as_json: AsJson = False) -> None:
    """List the named data sets, or describe one."""
    listed = [load_dataset(name).summary()] if name else _each("data set", lambda path: load_dataset(path).summary())
    rows = [
        [d["name"], f"{d['chains']:,}", f"{d['residues']:,}", f"{d['shares']['turn']:.1%}", str(d["folds"] or "–")]
        for d in listed
    ]
    header = ["Data set", "Chains", "Residues", "In turns", "Own folds"]
    return print_json(listed) if as_json else print_table([header, *rows], numbers=True)


def cache(clear: Annotated[bool, Option("--clear", help="Empty it.")] = False, as_json: AsJson = False) -> None:
    """Show the cache of tracks and converted language models."""
    own = Cache(Context().cache)
    if clear:
        own.clear()
    usage = own.usage()
    if as_json:
        return print_json({"path": str(own.root), "limit": size_limit()} | {k: asdict(v) for k, v in usage.items()})
    print(f"{own.root}; tracks are limited to {size_limit() / 1e9:g} GB (TURNKIT_CACHE, TURNKIT_CACHE_GB).")
    print_table(
        [["", "Files", "MB"], *([k, f"{v.files:,}", f"{v.bytes / 1e6:,.1f}"] for k, v in usage.items())], numbers=True
    )
