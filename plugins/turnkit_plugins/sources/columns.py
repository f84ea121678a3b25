"""A choice of another track's columns."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from pydantic import Field

import turnkit
from turnkit import Chain, Columns, FeatureSource, RecipeError, Track, unknown_name


class ChooseColumns(FeatureSource):
    """Some columns of another track."""

    name = "columns"
    example_options = {"keep": ["A", "G"]}
    needs = ("any",)

    class Options(turnkit.Options):
        keep: list[str] = Field(min_length=1, description="Column names, in which * stands for any text")

    def _chosen(self, columns: Sequence[str]) -> tuple[str, ...]:
        chosen = []
        for pattern in self.options.keep:
            matches = [column for column in columns if column == pattern or fnmatchcase(column, pattern)]
            if not matches:
                raise RecipeError(unknown_name("column", pattern, columns[:50]))
            chosen += matches
        return tuple(dict.fromkeys(chosen))

    def columns(self, *inputs: Columns) -> Columns:
        return None if inputs[0] is None else self._chosen(inputs[0])

    def compute(self, chain: Chain, /, *tracks: Track) -> Track:
        chosen = self._chosen(tracks[0].columns)
        return Track(tracks[0].select(chosen), chosen)
