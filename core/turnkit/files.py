"""Reading users' text files, and writing files that appear whole or not at all."""

import gzip
import io
import os
import secrets
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, BinaryIO, TextIO, cast

from turnkit.errors import InputError

PathLike = str | os.PathLike[str]

MAX_TEXT_BYTES = 200_000_000
_GZIP_MAGIC = b"\x1f\x8b"


@contextmanager
def decode(stream: IO[bytes], name: str) -> Iterator[TextIO]:
    """A byte stream, gzipped or not, as UTF-8 text with any line ends."""
    buffered = io.BufferedReader(cast(io.RawIOBase, stream))
    try:
        plain = gzip.open(buffered) if buffered.peek(2)[:2] == _GZIP_MAGIC else buffered  # noqa: SIM115
        if b"\0" in plain.peek(256)[:256]:
            raise InputError(f"{name} is binary or UTF-16, not plain text. Save it as UTF-8 text.")
        # Bytes that are not UTF-8 are harmless in descriptions and remarks. Parsers refuse them elsewhere.
        yield io.TextIOWrapper(plain, encoding="utf-8-sig", errors="replace")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{name} is a damaged or incomplete gzip file ({error}).") from None


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Open a user's text file. `-` is standard input."""
    with ExitStack() as stack:
        try:
            stream = sys.stdin.buffer if str(path) == "-" else stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}.") from None
        yield stack.enter_context(decode(stream, str(path)))


def read_text(path: PathLike) -> str:
    pieces: list[str] = []
    with open_text(path) as text:
        while piece := text.read(1_000_000):
            pieces.append(piece)
            if len(pieces) * 1_000_000 > MAX_TEXT_BYTES:
                raise InputError(f"{path} is over the limit of {MAX_TEXT_BYTES // 1_000_000} MB of text.")
    return "".join(pieces)


def _without_gz(path: PathLike) -> Path:
    name = Path(Path(path).name or "unnamed")
    return Path(name.stem) if name.suffix.lower() == ".gz" else name


def suffix(path: PathLike) -> str:
    """The lower-case extension that tells the format: `.pdb` for `1ABC.PDB.gz`."""
    return _without_gz(path).suffix.lower()


def stem(path: PathLike) -> str:
    """The file's name without its format's extension and `.gz`."""
    return _without_gz(path).stem


def files_in(folder: Path) -> list[Path]:
    """Every file in or below a folder, less hidden ones such as `._x` from macOS."""
    depth = len(folder.parts)
    shown = (path for path in folder.rglob("*") if not any(part.startswith(".") for part in path.parts[depth:]))
    return sorted(filter(Path.is_file, shown), key=lambda path: path.parts)


def check_writable(path: PathLike, *inputs: PathLike) -> None:
    """Refuse, before the long work, an output that cannot be written or that would replace an input."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"cannot write {path}: it is a folder.")
    if target.is_file() and any(Path(other).is_file() and target.samefile(other) for other in inputs):
        raise InputError(f"{path} is an input too. Choose another name for the output.")
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {target.parent} does not exist.")
    if not os.access(target if target.exists() else target.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied.")


@contextmanager
def write_whole(path: PathLike, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Write beside `path`, and put the file in its place only once it is complete."""
    if Path(path).exists() and not Path(path).is_file():  # A pipe or device must not be replaced.
        with Path(path).open("wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    partial = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as stream:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with write_whole(path) as stream:
        stream.write(text.encode())
