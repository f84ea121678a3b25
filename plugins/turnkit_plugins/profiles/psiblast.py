"""Profiles from NCBI's psiblast."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from turnkit import Chain, Context, InputError, mismatch
from turnkit_plugins.parsing import parse_file
from turnkit_plugins.profiles.formats import parse_pssm
from turnkit_plugins.programs import find_program, query_folder, run, stamp

_ADVICE = "Install BLAST+ (the Debian package is ncbi-blast+), or give ready profiles with --input."
_OPENING_SECONDS = 600
# BLAST+ otherwise reports each run to NCBI.
_PRIVATE = {"BLAST_USAGE_REPORT": "false"}


class PsiBlast:
    def __init__(self, context: Context, iterations: int, evalue: float) -> None:
        self._context, self._iterations, self._evalue = context, iterations, evalue
        self.program = find_program("psiblast", _ADVICE)

    @cached_property
    def _database(self) -> str:
        name = str(self._context.blast_db)
        folder, base = Path(name).parent, Path(name).name
        is_here = folder.is_dir() and any(file.startswith(f"{base}.") for file in os.listdir(folder))  # noqa: PTH208
        # BLAST takes a blank for the start of another database's name, unless the name is in quotes.
        return f'"{Path(name).absolute()}"' if is_here else name

    def check_database(self) -> str:
        """BLAST's description of the database, which must open."""
        words = [find_program("blastdbcmd", _ADVICE), "-db", self._database, "-dbtype", "prot", "-info"]
        try:
            return run(words, "the database", _OPENING_SECONDS, settings=_PRIVATE)
        except InputError as error:
            given = Path(str(self._context.blast_db))
            folder = given if given.is_dir() else given.parent
            nearby = [str(path.with_suffix("")) for ending in ("pal", "pin") for path in folder.glob(f"*.{ending}")]
            found = f" That folder has: {', '.join(nearby[:3])}." if nearby else ""
            raise InputError(
                f"--blast-db {given} is not a protein BLAST database.{found} Make one with "
                f"`makeblastdb -in FASTA -dbtype prot`. {error}"
            ) from None

    @cached_property
    def database_stamp(self) -> list[object]:
        info = self.check_database()
        volumes = re.findall(r"^\t(.+)$", info.partition("Volumes:")[2], re.MULTILINE)
        return [info, [stamp(f"{volume}.psq") for volume in volumes]]

    def _profile(self, chain: Chain, folder: Path, arguments: Sequence[str]) -> np.ndarray | None:
        if set(chain.sequence) <= set("XUO"):
            return None  # BLAST stops with an error on a query that it can score nowhere.
        words = [self.program, *arguments, "-out_ascii_pssm", "query.pssm", "-out", "hits.txt", "-outfmt", "6"]
        run(words, chain.id, self._context.time_limit, folder, _PRIVATE)
        written = folder / "query.pssm"
        if not written.exists() or not written.stat().st_size:
            return None
        (record,) = parse_file(written, parse_pssm)
        if reason := mismatch(chain, record):
            raise InputError(f"psiblast's profile is not for {chain.id}: {reason}.")
        return record.values

    def search(self, chain: Chain) -> np.ndarray | None:
        """The profile of the last round, or None where nothing was hit."""
        cutoffs = ["-evalue", str(self._evalue), "-inclusion_ethresh", str(self._evalue)]
        arguments = ["-query", "query.fasta", "-db", self._database, "-num_iterations", str(self._iterations), *cutoffs]
        with query_folder(chain) as folder:
            return self._profile(chain, folder, arguments)

    def from_alignment(self, chain: Chain, columns: np.ndarray) -> np.ndarray | None:
        """The profile of an alignment, or None where it holds the query alone."""
        rows = [row.tobytes().decode() for row in columns.T if (row != ord("-")).any()]
        if len(rows) < 2:
            return None
        with query_folder(chain) as folder:
            (folder / "aligned.fasta").write_text("".join(f">row{n}\n{row}\n" for n, row in enumerate(rows)))
            return self._profile(chain, folder, ["-in_msa", "aligned.fasta", "-subject", "query.fasta"])
