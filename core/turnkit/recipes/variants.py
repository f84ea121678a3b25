"""One recipe expanded into a grid of variants."""

import itertools
import json
from collections.abc import Mapping, Sequence
from typing import Any

from turnkit.errors import RecipeError
from turnkit.recipes.loading import load_recipe
from turnkit.recipes.schema import Recipe

MAX_VARIANTS = 1000
Space = Mapping[str, Sequence[Any]]


def grid(space: Space) -> list[dict[str, Any]]:
    settings = [
        dict(zip(space, values, strict=True))
        for values in itertools.islice(itertools.product(*space.values()), MAX_VARIANTS + 1)
    ]
    if not 0 < len(settings) <= MAX_VARIANTS:
        raise RecipeError(f"the values for {', '.join(space)} must make 1 to {MAX_VARIANTS:,} combinations.")
    return settings


def variant(recipe: Recipe, settings: Mapping[str, Any]) -> Recipe:
    """The recipe with these settings, named like `debt,windows.scaled=7`."""
    labels = (f"{path}={value if isinstance(value, str) else json.dumps(value)}" for path, value in settings.items())
    return load_recipe(recipe, {**settings, "name": ",".join([recipe.name, *labels])})
