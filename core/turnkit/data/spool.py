"""All of a command's sequences, checked and then kept on disk, so that memory stays flat and no output is partial."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator

from turnkit.chains import Chain
from turnkit.data.fasta import iter_fasta, reject
from turnkit.errors import InputError, TurnkitError
from turnkit.files import PathLike
from turnkit.progress_bars import progress
from turnkit.structure.assign import is_structure, read_structure


class Spool(Collection[Chain]):
    """Chains with distinct ids, in the order in which they came. It can be read any number of times."""

    def __init__(self, *, skip_invalid: bool = False) -> None:
        self._skip_invalid = skip_invalid
        self._table = sqlite3.connect("", check_same_thread=False)  # An empty name is a temporary file.
        self._table.execute("CREATE TABLE chains (id TEXT UNIQUE, sequence TEXT)")
        self._labelled: dict[str, Chain] = {}
        self._count = 0
        self.residues = 0

    @classmethod
    def of_files(cls, paths: Iterable[PathLike], *, protein: bool = False, skip_invalid: bool = False) -> "Spool":
        """From FASTA files, and from structures, whose chains keep their labels."""
        spool = cls(skip_invalid=skip_invalid)
        for path in paths:
            if not is_structure(path):
                fasta = iter_fasta(path, protein=protein, skip_invalid=skip_invalid)
                spool.add(progress(fasta, "Checking input"), str(path))
                continue
            try:
                spool.add(read_structure(path), str(path))
            except InputError as error:
                reject(str(error), skip_invalid)
        if not len(spool):
            raise InputError("no valid record is left to predict.")
        return spool

    def add(self, chains: Iterable[Chain], name: str) -> None:
        for chain in chains:
            try:
                self._table.execute("INSERT INTO chains VALUES (?, ?)", (chain.id, chain.sequence))
            except sqlite3.IntegrityError:
                problem = f"{name}: duplicate id {chain.id!r}. The first word of each header must be unique."
                reject(problem, self._skip_invalid)
                continue
            except sqlite3.OperationalError as error:
                raise TurnkitError(f"cannot keep the sequences in a temporary file: {error}. See TMPDIR.") from None
            if chain.labels is not None:
                self._labelled[chain.id] = chain
            self._count += 1
            self.residues += len(chain)

    @property
    def has_labels(self) -> bool:
        return bool(self._labelled)

    def __contains__(self, chain: object) -> bool:
        return isinstance(chain, Chain) and any(own.id == chain.id for own in self)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Chain]:
        for name, sequence in self._table.execute("SELECT id, sequence FROM chains ORDER BY rowid"):
            yield self._labelled.get(name) or Chain(name, sequence)

    def __del__(self) -> None:
        self._table.close()
