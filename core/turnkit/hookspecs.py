"""The hooks that a plugin package fills. It names its module in the `turnkit` entry-point group."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    from turnkit.components.classifiers import Classifier
    from turnkit.components.postprocessors import Postprocessor
    from turnkit.components.sources import FeatureSource

hookspec = pluggy.HookspecMarker("turnkit")
hookimpl = pluggy.HookimplMarker("turnkit")


@hookspec
def turnkit_feature_sources() -> Iterable[type["FeatureSource"]]:
    """Classes that turn chains, and other tracks, into a track."""
    raise NotImplementedError


@hookspec
def turnkit_classifiers() -> Iterable[type["Classifier"]]:
    """Classes that learn to score residues."""
    raise NotImplementedError


@hookspec
def turnkit_postprocessors() -> Iterable[type["Postprocessor"]]:
    """Classes that turn a prediction into a new one."""
    raise NotImplementedError


@hookspec
def turnkit_recipes() -> Iterable[Path]:
    """TOML recipes, each named by its file's stem."""
    raise NotImplementedError


@hookspec
def turnkit_models() -> Iterable[Path]:
    """Saved models, each named by its file's stem."""
    raise NotImplementedError


@hookspec
def turnkit_datasets() -> Iterable[Path]:
    """Saved data sets, each named by its file's stem."""
    raise NotImplementedError
