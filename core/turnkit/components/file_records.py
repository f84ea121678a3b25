"""What an input file holds, parsed once for each content that it has."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from turnkit.data.fasta import FASTA_SUFFIXES, read_fasta
from turnkit.digests import digest
from turnkit.errors import InputError
from turnkit.files import stem, suffix

_LARGE_FILE = 1_000_000
_REMEMBERED_BYTES = 50_000_000
_BYTES_BESIDE_VALUES = 1000


@dataclass(frozen=True, eq=False)
class Record:
    """One chain's part of a file."""

    values: np.ndarray
    sequence: str | None = None
    columns: tuple[str, ...] | None = None
    id: str | None = None


#: A file's records by id, with all of them under None.
ById = dict[str | None, list[Record]]


class _Parsed:
    """A file is needed once to check it and once to use it, by every recipe of a comparison."""

    def __init__(self) -> None:
        self.by_key: dict[Hashable, ById] = {}
        self._bytes = 0

    def keep(self, key: Hashable, records: ById) -> None:
        size = sum(record.values.nbytes + _BYTES_BESIDE_VALUES for record in records[None])
        if self._bytes + size > _REMEMBERED_BYTES:
            self.by_key, self._bytes = {}, 0
        if size <= _REMEMBERED_BYTES:
            self.by_key[key] = records
            self._bytes += size


_parsed = _Parsed()


class FileRecords:
    """A record with no sequence takes that of the FASTA file beside it, among `files`.

    `reader` is equal only where `read` does the same.
    """

    def __init__(self, files: Sequence[Path], read: Callable[[Path], list[Record]], reader: object) -> None:
        self._read, self._reader = read, reader
        self._fastas = {(path.parent, stem(path)): path for path in files if suffix(path) in FASTA_SUFFIXES}
        self._last: tuple[Hashable, ById] = None, {}
        self._large: tuple[object, str] = None, ""

    def _version(self, path: Path) -> str:
        """A hash of a file. One that holds a proteome is read again only when its size or times change."""
        status = path.stat()
        if status.st_size < _LARGE_FILE:
            return digest(path.read_bytes())
        stamp, large = (path, status.st_size, status.st_mtime_ns, status.st_ctime_ns), self._large
        if large[0] != stamp:
            large = self._large = stamp, digest(path.read_bytes())
        return large[1]

    def _beside(self, path: Path) -> Path:
        return self._fastas.get((path.parent, stem(path)), path) if self._fastas else path

    def versions(self, path: Path) -> list[str]:
        """All that the file's records depend on, found without parsing it."""
        return [self._version(own) for own in dict.fromkeys([path, self._beside(path)])]

    def _parse(self, path: Path) -> ById:
        records, beside = self._read(path), self._beside(path)
        if not records:
            raise InputError(f"{path} has no residues.")
        if beside != path and len(records) == 1 and records[0].sequence is None:
            sequence = read_fasta(beside, protein=True)[0].sequence
            if len(sequence) != len(records[0].values):
                raise InputError(f"{path} and {beside} differ in length.")
            records = [replace(records[0], sequence=sequence)]
        by_id: ById = {None: records}
        for record in records:
            record.values.flags.writeable = False
            by_id.setdefault(record.id or "", []).append(record)
        return by_id

    def of(self, path: Path) -> ById:
        key, last = (self._reader, path, *self.versions(path)), self._last
        records = last[1] if last[0] == key else _parsed.by_key.get(key)
        if records is None:
            records = self._parse(path)
            _parsed.keep(key, records)
        self._last = key, records
        return records
