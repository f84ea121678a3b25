"""Sources that take another program's predictions, from its files or by running it."""

import shlex
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

import turnkit
from turnkit import (
    STATES,
    STRUCTURE_COLUMNS,
    UNKNOWN,
    Chain,
    Columns,
    Context,
    FileSource,
    InputError,
    Record,
    Track,
    mismatch,
    suffix,
)
from turnkit_plugins.parallel import in_parallel
from turnkit_plugins.parsing import parse_file
from turnkit_plugins.programs import find_program, query_folder, run, stamp
from turnkit_plugins.secondary.formats import ANGLE_COLUMNS, PARSERS, WITH_ANGLES


def agreement(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Whether the highest column is the true class, at each residue whose class is known."""
    return (predicted.argmax(axis=1) == truth)[truth != UNKNOWN]


class _Predicted(FileSource):
    """`--input NAME=DIR` gives the files. `--run NAME=COMMAND` makes those that are not given."""

    wanted: ClassVar[tuple[str, ...]]

    def __init__(self, options: Any, context: Context) -> None:
        super().__init__(options, context)
        self._runs = options.input in context.commands
        self._has_files = options.input in context.inputs
        self.cache = "always" if self._runs else "never"

    def columns(self, *inputs: Columns) -> Columns:
        return self.wanted

    def inputs(self) -> dict[str, str]:
        name = self.options.input
        return {name: f"{super().inputs()[name]}, or --run {name}='PROGRAM {{fasta}} {{out}}' to make them"}

    def supplied(self) -> bool:
        return self._has_files or self._runs

    def example_files(self, chain: Chain) -> dict[str, str]:
        rows = (
            f"{n} {r} {'H -60 -40 .2 .7' if r in 'AEKL' else 'C -90 140 .7 .2'} .1"
            for n, r in enumerate(chain.sequence, 1)
        )
        return {".spd33": "\n".join(["# SEQ SS Phi Psi P(C) P(H) P(E)", *rows])}

    def read(self, path: Path) -> list[Record]:
        return parse_file(path, PARSERS[suffix(path)])

    @cached_property
    def _command(self) -> list[str]:
        option = f"--run {self.options.input}"
        try:
            program, *words = shlex.split(self.context.commands[self.options.input])
        except ValueError as error:
            raise InputError(f"{option} is not a command: {error}.") from None
        if not any("{fasta}" in word for word in words):
            raise InputError(f"{option} needs {{fasta}} where the sequence's file goes.")
        # The program runs in a folder of its own, so the paths that the user typed are made absolute.
        words = [str(Path(word).absolute()) if Path(word).name and Path(word).exists() else word for word in words]
        return [find_program(program, f"Check {option}."), *words]

    def check(self, chains: Iterable[Chain]) -> None:
        if not self._runs:
            return super().check(chains)
        self.forget()
        for chain in chains:
            self.fingerprint(chain)
            if self._has_files:
                self.files.find(chain)

    def fingerprint(self, chain: Chain) -> Any:
        command = self._runs and [stamp(word) if Path(word).is_file() else word for word in self._command]
        return [self._has_files and self.files.fingerprint(chain), command]

    def _run(self, chain: Chain) -> Record:
        with query_folder(chain) as folder:
            words = [
                w.replace("{fasta}", str(folder / "query.fasta")).replace("{out}", str(folder)) for w in self._command
            ]
            run(words, chain.id, self.context.time_limit, folder)
            written = [path for ending in self.suffixes for path in sorted(folder.rglob("*")) if suffix(path) == ending]
            records = self.read(written[0]) if written else []
        reason = mismatch(chain, records[0]) if records else f"it wrote no {', '.join(self.suffixes)} file in {{out}}"
        if reason:
            raise InputError(f"--run {self.options.input} gave no prediction for {chain.id}: {reason}.")
        return records[0]

    def compute(self, chain: Chain, /, *tracks: Track) -> np.ndarray:
        runs = self._runs and not (self._has_files and self.files.find(chain))
        record = self._run(chain) if runs else self.files.get(chain)
        return Track(record.values, record.columns or ()).select(self.wanted)

    def compute_many(self, chains: Sequence[Chain], tracks: Iterable[Sequence[Track]]) -> Iterable[np.ndarray]:
        return in_parallel(self.compute, chains, self.context.threads if self._runs else 1)


class SecondaryStructure(_Predicted):
    """Three-state structure from PSIPRED, S4PRED, JNet, NetSurfP, SPIDER, Porter, reprof, or a plain format."""

    name = "secondary-structure"
    kind = "structure"
    suffixes = tuple(PARSERS)
    wanted = STRUCTURE_COLUMNS

    class Options(turnkit.Options):
        input: str = Field("psipred", description="The NAME in --input NAME=DIR or --run NAME=COMMAND")

    def agreement(self, chain: Chain, track: Track) -> dict[str, np.ndarray]:
        return {"q3": agreement(track.select(STATES), chain.truth.states)}


class PredictedAngles(_Predicted):
    """φ and ψ in degrees, as SPIDER or NetSurfP predicts them."""

    name = "angles"
    kind = "angles"
    suffixes = tuple(WITH_ANGLES)
    wanted = ANGLE_COLUMNS

    class Options(turnkit.Options):
        input: str = Field("spider", description="The NAME in --input NAME=DIR or --run NAME=COMMAND")
