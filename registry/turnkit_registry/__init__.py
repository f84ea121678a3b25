"""turnkit's named recipes, trained models and data sets."""

from pathlib import Path

import turnkit

_HERE = Path(__file__).parent


@turnkit.hookimpl
def turnkit_recipes() -> list[Path]:
    return list(_HERE.glob("recipes/*.toml"))


@turnkit.hookimpl
def turnkit_models() -> list[Path]:
    return list(_HERE.glob("models/*.turnkit"))


@turnkit.hookimpl
def turnkit_datasets() -> list[Path]:
    return list(_HERE.glob("datasets/*.parquet"))
