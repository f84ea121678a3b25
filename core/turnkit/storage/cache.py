"""Costly results on disk, under a key of everything that they depend on. A cache that fails only costs time."""

import logging
import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from turnkit.errors import InputError
from turnkit.files import write_whole
from turnkit.storage.archive import DAMAGE, read_archive, write_archive

logger = logging.getLogger("turnkit")

DEFAULT_LIMIT_GB = 20.0
#: turnkit's own folders in the cache: it never removes anything else there.
TRACKS, BACKBONES = "tracks", "backbones"
_ENTRIES = "??/*.entry"
_ABANDONED_SECONDS = 3600


def size_limit() -> int:
    text = os.environ.get("TURNKIT_CACHE_GB") or DEFAULT_LIMIT_GB
    try:
        return int(float(text) * 1e9)
    except (ValueError, OverflowError):
        raise InputError(f"TURNKIT_CACHE_GB is {text!r}, not a number of gigabytes.") from None


@dataclass(frozen=True)
class Usage:
    files: int
    bytes: int


class Cache:
    def __init__(self, root: Path) -> None:
        self.root = Path(root)
        self._limit = size_limit()
        self._written = 0
        self._failed = False

    def _path(self, key: str) -> Path:
        return self.root / TRACKS / key[:2] / f"{key}.entry"

    def touch(self, key: str) -> bool:
        """Mark an entry as used just now, and say whether it is there."""
        path = self._path(key)
        with suppress(OSError):
            os.utime(path)
        return os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises where the folder cannot be read.

    def get(self, key: str) -> Any:
        """The entry, or None where it is absent or damaged."""
        try:
            return read_archive(self._path(key), "entry") if self.touch(key) else None
        except DAMAGE:
            return None

    def put(self, key: str, entry: Any) -> bool:
        """Store an entry if it can be, and say whether it was."""
        if self._failed or self._written >= self._limit:
            return False
        path = self._path(key)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with write_whole(path, durable=False) as stream:
                write_archive(stream, {"entry": entry}, compress=False)
                self._written += stream.tell()
        except OSError as error:
            self._failed = True
            logger.warning("The cache %s cannot be written (%s). Going on without it.", self.root, error.strerror)
        return not self._failed

    def _files(self, folder: str, pattern: str) -> list[tuple[float, int, Path]]:
        found = []
        for path in (self.root / folder).glob(pattern):
            with suppress(OSError):  # Another process may be trimming too.
                status = path.stat()
                found.append((status.st_mtime, status.st_size, path))
        return found

    def trim(self) -> None:
        """After writing, remove the entries that were used longest ago, down to the size limit."""
        if not self._written:
            return
        self._written, total = 0, 0
        abandoned = time.time() - _ABANDONED_SECONDS
        doomed = [path for changed, _, path in self._files(TRACKS, "??/.*.partial") if changed < abandoned]
        for _, size, path in sorted(self._files(TRACKS, _ENTRIES), reverse=True):
            total += size
            if total > self._limit:
                doomed.append(path)
        for path in doomed:
            with suppress(OSError):
                path.unlink()

    def usage(self) -> dict[str, Usage]:
        found = {TRACKS: self._files(TRACKS, _ENTRIES), BACKBONES: self._files(BACKBONES, "*.graph/*")}
        return {name: Usage(len(files), sum(size for _, size, _ in files)) for name, files in found.items()}

    def clear(self) -> None:
        for _, _, path in self._files(TRACKS, _ENTRIES) + self._files(TRACKS, "??/.*.partial"):
            path.unlink(missing_ok=True)
        for folder in (self.root / BACKBONES).glob("*.graph"):
            shutil.rmtree(folder)
