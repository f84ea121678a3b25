"""The keys of a recipe, and every check that can be made before work starts."""

import graphlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from turnkit.components.base import Options
from turnkit.components.classifiers import TypeHead
from turnkit.components.sources import ANY_KIND, Columns
from turnkit.components.specs import ClassifierSpec, PostprocessorSpec, SourceSpec, Spec
from turnkit.context import Context
from turnkit.errors import unknown_name

MAX_WINDOW = 101


@dataclass(frozen=True)
class TrackSpec(SourceSpec):
    """A feature source, and the tracks that it reads."""

    reads: tuple[str, ...] = ()

    @classmethod
    def parse(cls, table: Any) -> Self:
        if not isinstance(table, dict):
            return super().parse(table)
        reads = table.get("from", [])
        reads = [reads] if isinstance(reads, str) else reads
        if not isinstance(reads, list) or not all(isinstance(name, str) for name in reads):
            raise ValueError("`from` is a track's name, or a list of names")
        return replace(super().parse({key: value for key, value in table.items() if key != "from"}), reads=tuple(reads))

    def dump(self) -> dict[str, Any]:
        return {"use": self.component.name} | ({"from": list(self.reads)} if self.reads else {}) | super().dump()


class Training(Options):
    folds: int = Field(default=3, ge=2, description="Inner folds, for sources and postprocessors that learn")
    holdout: float | None = Field(
        default=None,
        gt=0,
        le=0.5,
        description="Fit postprocessors on this share of chains, which the classifier skips",
    )
    teacher: str | None = Field(default=None, description="A model whose scores a network also learns from")


class Tuning(Options):
    space: dict[str, list[Any]] = Field(default={}, description="For each path, as in --set, the values to try")
    folds: int = Field(default=3, ge=2)
    trials: int | None = Field(default=None, ge=1, description="Try this many settings at random, not the whole grid")


@dataclass(frozen=True)
class TrackShape:
    kind: str
    columns: Columns


class Recipe(Options):
    name: str = "recipe"
    description: str = ""
    tracks: dict[str, TrackSpec] = Field({}, description="Feature sources, by the name of the track that each makes")
    windows: dict[str, int] = Field(
        {}, description="The tracks that the classifier reads, and how many residues of each"
    )
    turn: ClassifierSpec
    types: ClassifierSpec | None = None
    postprocess: list[PostprocessorSpec] = []
    training: Training = Training()
    tune: Tuning = Tuning()

    @field_validator("windows")
    @classmethod
    def _windows_are_odd(cls, windows: dict[str, int]) -> dict[str, int]:
        for name, size in windows.items():
            if size % 2 == 0 or not 1 <= size <= MAX_WINDOW:
                raise ValueError(f"{name} = {size}, but a window is an odd number from 1 to {MAX_WINDOW}")
        return windows

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        references = [("windows", name) for name in self.windows]
        references += [(f"tracks.{name}.from", read) for name, spec in self.tracks.items() for read in spec.reads]
        for place, name in references:
            if name not in self.tracks:
                raise ValueError(f"{place}: {unknown_name('track', name, self.tracks)}")
        self.shapes()
        if self.types and not issubclass(self.types.component, TypeHead):
            raise ValueError(f"types: {self.types.component.name} is not a type head, such as one-vs-rest")
        parts = [part.component for head in self.heads() for part in head.walk()]
        if any(issubclass(part.component, TypeHead) for part in self.turn.walk()):
            raise ValueError("turn: a type head belongs under [types]")
        if not self.windows and any(part.needs_features for part in parts):
            raise ValueError("windows: name at least one track for the classifier to read")
        return self

    def order(self) -> list[str]:
        """The tracks that the windows need, each after those that it reads."""
        needed, ordered = set(self.windows), self._sorted_tracks()
        for name in reversed(ordered):
            if name in needed:
                needed.update(self.tracks[name].reads)
        return [name for name in ordered if name in needed]

    def _sorted_tracks(self) -> list[str]:
        try:
            return list(graphlib.TopologicalSorter({name: s.reads for name, s in self.tracks.items()}).static_order())
        except graphlib.CycleError as error:
            raise ValueError(f"tracks: a cycle, {' -> '.join(error.args[1])}") from None

    def shapes(self) -> dict[str, TrackShape]:
        shapes: dict[str, TrackShape] = {}
        for name in self._sorted_tracks():
            spec = self.tracks[name]
            source, inputs = spec.build(Context()), [shapes[read] for read in spec.reads]
            if len(inputs) != len(source.needs):
                wanted = f"tracks of the kinds: {', '.join(source.needs)}" if source.needs else "no track"
                raise ValueError(f"tracks.{name}.from: {source.name} reads {wanted}, but {len(inputs)} given")
            for read, shape, kind in zip(spec.reads, inputs, source.needs, strict=True):
                if kind not in (ANY_KIND, shape.kind):
                    raise ValueError(f"tracks.{name}.from: {source.name} needs a {kind} track; {read} is {shape.kind}")
            kind = source.output_kind(*(shape.kind for shape in inputs))
            columns = source.columns(*(shape.columns for shape in inputs))
            shapes[name] = TrackShape(kind, None if columns is None else tuple(columns))
        return shapes

    def heads(self) -> list[ClassifierSpec]:
        """The classifiers to fit. The first is given the task `turn`."""
        if self.types is None:
            return [self.turn]
        if dict(self.types.options).get("classifier") is not None:
            return [self.turn, self.types]
        return [replace(self.types, options=self.types.options.model_copy(update={"classifier": self.turn}))]

    def components(self) -> Iterator[Spec[Any]]:
        specs: list[Spec[Any]] = [*(self.tracks[name] for name in self.order()), *self.heads(), *self.postprocess]
        for spec in specs:
            yield from spec.walk()

    def dump(self) -> dict[str, Any]:
        """The recipe with every default filled in and no unused track, as plain data."""
        resolved, used = self.model_dump(mode="json"), self.order()
        return resolved | {"tracks": {name: table for name, table in resolved["tracks"].items() if name in used}}
