"""The base of feature sources that read files computed elsewhere."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from turnkit.chains import Chain
from turnkit.components.file_records import Record
from turnkit.components.input_files import InputFiles
from turnkit.components.sources import FeatureSource
from turnkit.errors import InputError
from turnkit.tracks import Track


class FileSource(FeatureSource):
    """Give `suffixes`, `read`, and an option `input`: the NAME in `--input NAME=DIR`."""

    suffixes: ClassVar[tuple[str, ...]]
    """The extensions that it reads, richest format first."""

    def read(self, path: Path) -> list[Record]:
        """A record for each chain in the file. They are reused, so let them depend on the file and options only."""
        raise NotImplementedError

    def example_files(self, chain: Chain) -> dict[str, str]:
        """For `turnkit plugin check`: a made-up file for this chain, as its extension and text."""
        return {}

    def inputs(self) -> dict[str, str]:
        name = self.options.input
        return {name: f"--input {name}=DIR, with a file for each chain ({', '.join(self.suffixes)})"}

    def supplied(self) -> bool:
        return self.options.input in self.context.inputs

    @cached_property
    def files(self) -> InputFiles:
        name = self.options.input
        if name not in self.context.inputs:
            raise InputError(f"the input {name!r} is missing. Give {self.inputs()[name]}.")
        return InputFiles(self.context.inputs[name], self.suffixes, self.read, (type(self), repr(self.options)))

    def check(self, chains: Iterable[Chain]) -> None:
        self.forget()  # The folder may have changed since the last run.
        self.files.check(chains)

    def fingerprint(self, chain: Chain) -> Any:
        return self.files.fingerprint(chain)

    def compute(self, chain: Chain, /, *tracks: Track) -> Any:
        record = self.files.get(chain)
        return record.values if record.columns is None else Track(record.values, record.columns)
