"""Components and recipes described as plain data, for listings and for editors."""

import inspect
from typing import Any

from turnkit.catalog import COMPONENT_HOOKS, Entry, catalog
from turnkit.components.classifiers import TypeHead
from turnkit.components.sources import FeatureSource
from turnkit.context import Context
from turnkit.recipes.schema import Recipe


def _type_name(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(_type_name(option) for option in schema["anyOf"] if option.get("type") != "null")
    if choices := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
        return " or ".join(f'"{choice}"' for choice in choices)
    return schema.get("x-component") or {"object": "table", "array": "list"}.get(
        schema.get("type", ""), schema.get("type", "any")
    )


def describe_component(entry: Entry) -> dict[str, Any]:
    component, schema = entry.item, entry.item.Options.model_json_schema()
    if issubclass(component, FeatureSource):
        needs, gives = (
            [f"a track of the kind {kind}" for kind in component.needs],
            f"a track of the kind {component.kind}",
        )
        needs += ["files, by --input"] * ("input" in schema["properties"]) + ["training chains"] * component.learns()
    elif entry.role == "classifier":
        needs = ["windows over tracks"] * component.needs_features + ["training chains"]
        gives = "probabilities for the types" if issubclass(component, TypeHead) else "probabilities for each task"
    else:
        needs, gives = ["a prediction"], "a prediction"
    return {
        "name": entry.name,
        "role": entry.role,
        "package": entry.package,
        "version": component.version,
        "summary": component.summary(),
        "description": inspect.cleandoc(component.__doc__ or ""),
        "needs": needs or ["the sequence"],
        "gives": gives,
        "options": {
            name: {
                "type": _type_name(option),
                "required": name in schema.get("required", ()),
                "default": option.get("default"),
                "description": option.get("description", ""),
            }
            for name, option in schema["properties"].items()
        },
    }


def describe_recipe(recipe: Recipe) -> dict[str, Any]:
    """The resolved recipe, the width of each input (None where files decide it), and the files that it needs."""
    shapes, sources = recipe.shapes(), [recipe.tracks[name].build(Context()) for name in recipe.order()]
    counts = {name: len(shapes[name].columns or ()) or None for name in recipe.windows}
    inputs = {
        name: {"kind": shapes[name].kind, "columns": count, "window": size, "width": count and count * size}
        for (name, size), count in zip(recipe.windows.items(), counts.values(), strict=True)
    }
    return {
        "name": recipe.name,
        "description": recipe.description,
        "recipe": recipe.dump(),
        "inputs": inputs,
        "width": sum((count or 0) * recipe.windows[name] for name, count in counts.items())
        if all(counts.values())
        else None,
        "files": {name: how for source in sources for name, how in source.inputs().items()},
    }


def _definition(role: str) -> str:
    return role.replace(" ", "-")


def _linked(value: Any) -> Any:
    """The schema with a link in place of each component. Nothing is required, since a recipe may inherit it."""
    if isinstance(value, list):
        return [_linked(item) for item in value]
    if not isinstance(value, dict):
        return value
    linked = {
        key: _linked(item)
        for key, item in value.items()
        if key != "x-component" and not (key == "required" and isinstance(item, list))
    }
    return linked | ({"$ref": f"#/definitions/{_definition(value['x-component'])}"} if "x-component" in value else {})


def recipe_schema() -> dict[str, Any]:
    """A JSON Schema for recipes, with the options of every installed component."""
    schema = Recipe.model_json_schema(ref_template="#/definitions/{model}")
    definitions = schema.pop("$defs")
    for role in COMPONENT_HOOKS:
        entries, cases = catalog.entries(role), []
        shared: dict[str, Any] = {"use": {"enum": [entry.name for entry in entries]}}
        if role == FeatureSource.role:
            shared["from"] = {"type": ["string", "array"], "description": "The track or tracks that it reads"}
        for entry in entries:
            own = entry.item.Options.model_json_schema(ref_template=f"#/definitions/{entry.name}.{{model}}")
            definitions |= {f"{entry.name}.{name}": item for name, item in own.pop("$defs", {}).items()}
            own |= {"title": entry.name, "description": entry.item.summary(), "properties": shared | own["properties"]}
            chosen = {"properties": {"use": {"const": entry.name}}, "not": {"propertyNames": {"not": {"const": "use"}}}}
            cases.append({"if": chosen | {"type": "object"}, "then": own})
        table = {"type": "object", "properties": shared, "allOf": cases}
        definitions[_definition(role)] = {"anyOf": [table, shared["use"], {"const": False}]}
    removable = definitions["Training"]["properties"]
    removable |= {name: {"anyOf": [item, {"const": False}]} for name, item in removable.items()}
    schema["properties"]["windows"]["additionalProperties"] = {
        "anyOf": [{"type": "integer", "minimum": 1}, {"const": False}]
    }
    schema["properties"]["extends"] = {
        "type": "string",
        "description": "A recipe's name, or a .toml file beside this one",
    }
    return _linked({"$schema": "http://json-schema.org/draft-07/schema#", **schema, "definitions": definitions})
