"""Finding each chain's record among the files that `--input NAME=DIR` names."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from turnkit.chains import AMINO_ACIDS, Chain
from turnkit.components.file_records import FileRecords, Record
from turnkit.errors import InputError, some_of
from turnkit.files import PathLike, files_in, stem, suffix

_RARE_TO_X = str.maketrans("BJZUO", "XXXXX")


def _plain(sequence: str) -> str:
    return sequence.translate(_RARE_TO_X)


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
    Two of these share what they have parsed if their `reader` is equal, or without one, their `read`.
    """

    def __init__(
        self, root: PathLike, suffixes: Sequence[str], read: Callable[[Path], list[Record]], reader: object = None
    ) -> None:
        self._root, self._suffixes = Path(root), list(suffixes)
        if not self._root.exists():
            raise InputError(f"the input {root} does not exist.")
        files = files_in(self._root) if self._root.is_dir() else [self._root]
        self._records = FileRecords(files, read, reader or read)
        self._ranks = {path: suffixes.index(ending) for path in files if (ending := suffix(path)) in suffixes}
        self._files = sorted(self._ranks, key=self._ranks.__getitem__)
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in self._files:
            self._by_stem[stem(path)].append(path)
        self._unreadable: list[str] = []

    @cached_property
    def _by_content(self) -> dict[tuple[str, str], list[Path]]:
        index = defaultdict(list)
        for path in self._files:
            try:
                for record in self._records.of(path)[None]:
                    index["id", record.id or ""].append(path)
                    index["sequence", _plain(record.sequence or "")].append(path)
            except InputError as error:  # It may be some other file, and matters only if a chain goes without.
                self._unreadable.append(str(error))
        return index

    def _paths(self, chain: Chain) -> tuple[list[Path], bool]:
        """The chain's files in the richest format, and whether they name it, and so must be its own."""
        named = self._by_stem.get(chain.id) or self._by_content.get(("id", chain.id), [])
        paths = named or self._by_content.get(("sequence", _plain(chain.sequence)), [])
        return [path for path in dict.fromkeys(paths) if self._ranks[path] == self._ranks[paths[0]]], bool(named)

    def fingerprint(self, chain: Chain) -> object:
        """What decides the chain's record, found without parsing it."""
        return chain.id, [(suffix(path), self._records.versions(path)) for path in self._paths(chain)[0]]

    def find(self, chain: Chain) -> Record | None:
        found: list[tuple[Path, Record]] = []
        paths, named = self._paths(chain)
        for path in paths:
            records = self._records.of(path)
            own = records.get(chain.id) or records[None]
            fitting = [record for record in own if not mismatch(chain, record) and (record.sequence or len(own) == 1)]
            if named and not fitting:
                reason = mismatch(chain, own[0]) or "none of its records has that id"
                raise InputError(f"{path} is not for the chain {chain.id}: {reason}.")
            found += [(path, record) for record in fitting]
        if named and any(not np.array_equal(record.values, found[0][1].values) for _, record in found[1:]):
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
