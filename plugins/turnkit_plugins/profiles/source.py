"""The feature source `pssm`."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from pydantic import Field

import turnkit
from turnkit import AMINO_ACIDS, Chain, Columns, Context, FileSource, InputFiles, Record, Track, suffix
from turnkit_plugins.blosum import blosum_rows
from turnkit_plugins.parallel import in_parallel
from turnkit_plugins.parsing import parse_file
from turnkit_plugins.profiles.formats import parse_alignment, parse_hhm, parse_mtx, parse_pssm
from turnkit_plugins.profiles.psiblast import PsiBlast
from turnkit_plugins.programs import stamp

_PARSERS = dict.fromkeys((".pssm", ".profile", ".blastpsimat", ".mat", ".txt"), parse_pssm)
_PARSERS |= {".mtx": parse_mtx, ".hhm": parse_hhm}
_ALIGNMENT_SUFFIXES = (".a3m", ".a2m", ".afa", ".aln", ".fasta", ".fa")
_NO_HIT = "No homologue was found, so these chains use their BLOSUM62 rows"


class Pssm(FileSource):
    """A sequence profile in half bits: from a file, from your alignment, or from a PSI-BLAST search.

    Where you give several of these, a chain uses the first that has it.
    """

    name = "pssm"
    kind = "profile"
    suffixes = tuple(_PARSERS)

    class Options(turnkit.Options):
        input: str = Field("pssm", description="The NAME in --input NAME=DIR for profiles")
        alignments: str = Field("alignment", description="The NAME in --input NAME=DIR for alignments")
        iterations: int = Field(3, ge=2, le=10, description="Rounds of a search")
        evalue: float = Field(0.001, gt=0, description="A search's cut-off, for reporting and for inclusion")

    def __init__(self, options: Any, context: Context) -> None:
        super().__init__(options, context)
        self._has_files = options.input in context.inputs
        self._has_alignments = options.alignments in context.inputs
        self._runs_psiblast = self._has_alignments or context.blast_db is not None
        self.cache = "always" if self._runs_psiblast else "never"

    def columns(self, *inputs: Columns) -> Columns:
        return tuple(AMINO_ACIDS)

    def inputs(self) -> dict[str, str]:
        return {
            self.options.input: f"--input {self.options.input}=DIR with a profile for each chain (.pssm from psiblast "
            f"-out_ascii_pssm, .mtx or .hhm), --input {self.options.alignments}=DIR with alignments, or --blast-db DB"
        }

    def supplied(self) -> bool:
        return self._has_files or self._runs_psiblast

    def example_files(self, chain: Chain) -> dict[str, str]:
        rows = zip(chain.sequence, blosum_rows(chain.sequence).astype(int).tolist(), strict=True)
        lines = (f"{n} {letter} {' '.join(map(str, row))}" for n, (letter, row) in enumerate(rows, 1))
        return {".pssm": "\n".join([" ".join(AMINO_ACIDS), *lines])}

    def read(self, path: Path) -> list[Record]:
        return parse_file(path, _PARSERS[suffix(path)])

    @cached_property
    def _alignments(self) -> InputFiles:
        folder = self.context.inputs[self.options.alignments]
        return InputFiles(folder, _ALIGNMENT_SUFFIXES, partial(parse_file, parse=parse_alignment))

    @cached_property
    def _psiblast(self) -> PsiBlast:
        return PsiBlast(self.context, self.options.iterations, self.options.evalue)

    def check(self, chains: Iterable[Chain]) -> None:
        self.forget()
        if not self._runs_psiblast:
            return self.files.check(chains)
        psiblast = self._psiblast
        left = (chain for chain in chains if not (self._has_files and self.files.find(chain)))
        if self.context.blast_db is None:
            return self._alignments.check(left)
        psiblast.check_database()
        for chain in left:  # A chain may go without a file, but a wrong file is still refused.
            if self._has_alignments:
                self._alignments.find(chain)

    def fingerprint(self, chain: Chain) -> Any:
        return [
            self._has_files and self.files.fingerprint(chain),
            self._has_alignments and self._alignments.fingerprint(chain),
            self._runs_psiblast and stamp(self._psiblast.program),
            self.context.blast_db is not None and self._psiblast.database_stamp,
        ]

    def compute(self, chain: Chain, /, *tracks: Track) -> Any:
        if not self._runs_psiblast or (self._has_files and self.files.find(chain)):
            return self.files.get(chain).values
        if self._has_alignments and (self.context.blast_db is None or self._alignments.find(chain)):
            profile = self._psiblast.from_alignment(chain, self._alignments.get(chain).values)
        else:
            profile = self._psiblast.search(chain)
        return Track(blosum_rows(chain.sequence), tuple(AMINO_ACIDS), note=_NO_HIT) if profile is None else profile

    def compute_many(self, chains: Sequence[Chain], tracks: Iterable[Sequence[Track]]) -> Iterable[Any]:
        return in_parallel(self.compute, chains, self.context.threads if self._runs_psiblast else 1)
