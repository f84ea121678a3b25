"""Running a program that the user has installed: with no shell, and a time limit."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from turnkit import Chain, InputError


def find_program(name: str, advice: str) -> str:
    found = shutil.which(name)
    if found is None:
        raise InputError(f"the program {name} was not found. {advice}")
    return str(Path(found).absolute())


def stamp(path: str | Path) -> list[str | int]:
    """What tells that a program or database has changed, where hashing it would take too long."""
    status = Path(path).stat()
    return [str(Path(path).resolve()), status.st_size, status.st_mtime_ns]


@contextmanager
def query_folder(chain: Chain) -> Iterator[Path]:
    """A temporary folder with `query.fasta`. The chain's id, being the user's text, is not in it."""
    with tempfile.TemporaryDirectory(prefix="turnkit-") as folder:
        (Path(folder) / "query.fasta").write_text(f">query\n{chain.sequence}\n")
        yield Path(folder)


def run(
    words: Sequence[str],
    what: str,
    time_limit: float,
    folder: Path | None = None,
    settings: Mapping[str, str] | None = None,
) -> str:
    """Run a program to its end, and return its standard output."""
    name = Path(words[0]).name
    with subprocess.Popen(
        words,
        cwd=folder,
        env={**os.environ, **(settings or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    ) as process:
        try:
            output, complaints = process.communicate(timeout=time_limit)
        except subprocess.TimeoutExpired:
            _kill_tree(process.pid)
            raise InputError(f"{name} took over {time_limit:g} s on {what}. Raise --time-limit.") from None
    if process.returncode:
        raise InputError(f"{name} failed on {what} with status {process.returncode}: {complaints.strip()[-400:]}")
    return output


def _kill_tree(pid: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in [*parent.children(recursive=True), parent]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
