"""Finding each chain's record among the files that `--input NAME=DIR` names."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from turnkit.chains import AMINO_ACIDS, Chain
from turnkit.data.fasta import FASTA_SUFFIXES, read_fasta
from turnkit.digests import digest
from turnkit.errors import InputError, some_of
from turnkit.files import PathLike, files_in, stem, suffix

_LARGE_FILE = 1_000_000
_RARE_TO_X = str.maketrans("BJZUO", "XXXXX")


def _plain(sequence: str) -> str:
    return sequence.translate(_RARE_TO_X)


@dataclass(frozen=True, eq=False)
class Record:
    """One chain's part of a file."""

    values: np.ndarray
    sequence: str | None = None
    columns: tuple[str, ...] | None = None
    id: str | None = None


def _same_residue(ours: str, theirs: str) -> bool:
    # Programs write X, or the parent residue, for a letter that they don't know.
    return ours == theirs or (ours not in AMINO_ACIDS and theirs in {"U": "XC", "O": "XK"}.get(ours, "X"))


def mismatch(chain: Chain, record: Record) -> str | None:
    """Why a record is not this chain's, if it isn't."""
    if len(record.values) != len(chain):
        return f"it has {len(record.values)} residues, and the chain {len(chain)}"
    if record.sequence is not None and record.sequence != chain.sequence:
        for position, (ours, theirs) in enumerate(zip(chain.sequence, record.sequence, strict=True), 1):
            if not _same_residue(ours, theirs):
                return f"it has {theirs} at position {position}, and the chain {ours}"
    return None


class InputFiles:
    """A file is matched by its stem being the id, else by the id or the sequence inside, and is always checked.

    `suffixes` lists the formats, richest first. A record with no sequence takes that of a FASTA file beside it.
    """

    def __init__(self, root: PathLike, suffixes: Sequence[str], read: Callable[[Path], list[Record]]) -> None:
        self._root, self._suffixes, self._read = Path(root), list(suffixes), read
        if not self._root.exists():
            raise InputError(f"the input {root} does not exist.")
        files = files_in(self._root) if self._root.is_dir() else [self._root]
        self._fastas = {(path.parent, stem(path)): path for path in files if suffix(path) in FASTA_SUFFIXES}
        self._files = sorted((path for path in files if suffix(path) in suffixes), key=self._rank)
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in self._files:
            self._by_stem[stem(path)].append(path)
        self._last: tuple[object, dict[str | None, list[Record]]] = None, {}
        self._large: tuple[object, str] = None, ""
        self._unreadable: list[str] = []

    def _rank(self, path: Path) -> int:
        return self._suffixes.index(suffix(path))

    def _version(self, path: Path) -> str:
        """A hash of a file. One that holds a proteome is read again only when its size or times change."""
        status = path.stat()
        stamp = (path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if status.st_size < _LARGE_FILE:
            return digest(path.read_bytes())
        if self._large[0] != stamp:
            self._large = stamp, digest(path.read_bytes())
        return self._large[1]

    def _beside(self, path: Path) -> Path:
        return self._fastas.get((path.parent, stem(path)), path)

    def _versions(self, path: Path) -> list[str]:
        return [self._version(own) for own in dict.fromkeys([path, self._beside(path)])]

    def _records(self, path: Path) -> dict[str | None, list[Record]]:
        """A file's records by id, with all of them under None."""
        version, last = (path, self._versions(path)), self._last
        if last[0] == version:
            return last[1]
        records, beside = self._read(path), self._beside(path)
        if not records:
            raise InputError(f"{path} has no residues.")
        if beside != path and len(records) == 1 and records[0].sequence is None:
            sequence = read_fasta(beside, protein=True)[0].sequence
            if len(sequence) != len(records[0].values):
                raise InputError(f"{path} and {beside} differ in length.")
            records = [replace(records[0], sequence=sequence)]
        by_id: dict[str | None, list[Record]] = {None: records}
        for record in records:
            by_id.setdefault(record.id or "", []).append(record)
        self._last = version, by_id
        return by_id

    @cached_property
    def _by_content(self) -> dict[tuple[str, str], list[Path]]:
        index = defaultdict(list)
        for path in self._files:
            try:
                for record in self._records(path)[None]:
                    index["id", record.id or ""].append(path)
                    index["sequence", _plain(record.sequence or "")].append(path)
            except InputError as error:  # It may be some other file, and matters only if a chain goes without.
                self._unreadable.append(str(error))
        return index

    def _paths(self, chain: Chain) -> tuple[list[Path], bool]:
        """The chain's files in the richest format, and whether they name it, and so must be its own."""
        named = self._by_stem.get(chain.id) or self._by_content.get(("id", chain.id), [])
        paths = named or self._by_content.get(("sequence", _plain(chain.sequence)), [])
        return [path for path in dict.fromkeys(paths) if self._rank(path) == self._rank(paths[0])], bool(named)

    def fingerprint(self, chain: Chain) -> object:
        """What decides the chain's record, found without parsing it."""
        return chain.id, [(suffix(path), self._versions(path)) for path in self._paths(chain)[0]]

    def find(self, chain: Chain) -> Record | None:
        found: list[tuple[Path, Record]] = []
        paths, named = self._paths(chain)
        for path in paths:
            records = self._records(path)
            own = records.get(chain.id) or records[None]
            fitting = [record for record in own if not mismatch(chain, record) and (record.sequence or len(own) == 1)]
            if named and not fitting:
                reason = mismatch(chain, own[0]) or "none of its records has that id"
                raise InputError(f"{path} is not for the chain {chain.id}: {reason}.")
            found += [(path, record) for record in fitting]
        if named and any(not np.array_equal(record.values, found[0][1].values) for _, record in found):
            raise InputError(f"{some_of([str(path) for path, _ in found])} are all for {chain.id}, and differ.")
        return found[0][1] if found else None

    def get(self, chain: Chain) -> Record:
        record = self.find(chain)
        if record is None:
            raise self._missing([chain.id])
        return record

    def check(self, chains: Iterable[Chain]) -> None:
        if missing := [chain.id for chain in chains if self.find(chain) is None]:
            raise self._missing(missing)

    def _missing(self, ids: list[str]) -> InputError:
        unreadable = f" Not readable: {self._unreadable[0]}" if self._unreadable else ""
        return InputError(
            f"{self._root} has no file for {len(ids):,} chain{'s' * (len(ids) > 1)}: {some_of(ids, 20)}. A file "
            f"({', '.join(self._suffixes)}) is found by its name being the id, or by the sequence inside.{unreadable}"
        )
