"""A request's body as chains: FASTA, or an archive of FASTA files, read in memory and within limits."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any

from turnkit.chains import Chain
from turnkit.data.fasta import parse_fasta
from turnkit.data.spool import Spool
from turnkit.errors import InputError
from turnkit.files import decode
from turnkit.web.limits import Limits, TooLarge

_COMPRESSED: dict[bytes, Callable[[io.BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
    RuntimeError,
    ValueError,
)


class _Unpacker:
    def __init__(self, limits: Limits) -> None:
        self._limits, self._room, self._files = limits, limits.unpacked_bytes, 0

    def _read(self, stream: Any) -> bytes:
        content = stream.read(self._room + 1)
        if len(content) > self._room:
            raise TooLarge(f"the upload unpacks to more than the limit of {self._limits.unpacked_bytes:,} bytes.")
        return content

    def _plain(self, content: bytes, name: str) -> bytes:
        opener = next((opener for magic, opener in _COMPRESSED.items() if content.startswith(magic)), None)
        plain = self._read(opener(io.BytesIO(content))) if opener else content
        if plain.startswith(tuple(_COMPRESSED)):
            raise InputError(f"{name} is compressed twice.")
        return plain

    def _wanted(self, name: str) -> bool:
        self._files += 1
        if self._files > self._limits.files:
            raise TooLarge(f"the archive holds more than the limit of {self._limits.files:,} files.")
        # Archivers add hidden files of their own, and people add a README.
        return not PurePosixPath(name).name.upper().startswith((".", "README"))

    def _members(self, body: bytes, name: str) -> Iterator[tuple[str, bytes]]:
        if body.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(body)) as archive:
                for entry in archive.infolist():
                    if self._wanted(entry.filename) and not entry.is_dir():
                        # zipfile unpacks other methods without a bound.
                        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                            raise InputError(f"{name} uses an unusual compression. Make a plain zip or tar.gz file.")
                        yield entry.filename, self._read(archive.open(entry))
        elif (plain := self._plain(body, name))[257:262] == b"ustar" and b"\0" in plain[:257]:
            with tarfile.open(fileobj=io.BytesIO(plain), mode="r:") as tar:
                for member in tar:
                    if self._wanted(member.name) and member.isfile():
                        yield member.name, self._read(tar.extractfile(member))
        else:
            yield name, self._read(io.BytesIO(plain))

    def files(self, body: bytes, name: str) -> Iterator[tuple[str, bytes]]:
        try:
            for member, content in self._members(body, name):
                plain = self._plain(content, member)
                self._room = max(self._room - len(plain), 0)
                yield member, plain
        except InputError:
            raise
        except _DAMAGE as error:
            raise InputError(f"{name} is a damaged, incomplete or encrypted archive ({error}).") from None


def read_upload(body: bytes, name: str, limits: Limits, *, protein: bool = False) -> list[Chain]:
    spool = Spool()
    for member, content in _Unpacker(limits).files(body, name):
        with decode(io.BytesIO(content), member) as text:
            for chain in parse_fasta(text, member, protein=protein):
                spool.add([chain], member)
                if spool.residues > limits.residues or len(spool) > limits.chains:
                    raise TooLarge(
                        f"the input is over the limit of {limits.residues:,} residues or {limits.chains:,} chains. "
                        "Use the command line for more."
                    )
    if not len(spool):
        raise InputError(f"{name} holds no FASTA file.")
    return list(spool)
