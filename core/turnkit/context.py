"""The user's own settings for a run. None of them is ever read from a recipe or a model."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import platformdirs

from turnkit.files import PathLike
from turnkit.storage.cache import BACKBONES


def _default_cache() -> Path:
    return Path(os.environ.get("TURNKIT_CACHE") or platformdirs.user_cache_path("turnkit"))


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Context:
    inputs: Mapping[str, PathLike] = field(default_factory=dict)
    """`--input NAME=DIR`: files computed elsewhere."""
    commands: Mapping[str, str] = field(default_factory=dict)
    """`--run NAME=COMMAND`: a program that makes the input NAME."""
    blast_db: PathLike | None = None
    time_limit: float = 3600
    """Seconds that an outside program may take for one chain."""
    device: str = "auto"
    seed: int = 0
    threads: int = field(default_factory=_usable_cores)
    cache: Path = field(default_factory=_default_cache)
    plugin_files: Sequence[PathLike] = ()
    """`--plugin FILE`: plugins of one file each."""

    def __post_init__(self) -> None:
        from turnkit.catalog import catalog

        catalog.load_files(self.plugin_files)

    def graph_folder(self, key: str) -> Path:
        """Where a plugin may keep a language model converted for use, so that `turnkit cache` counts and clears it."""
        return Path(self.cache) / BACKBONES / f"{key}.graph"
