"""Jobs on disk, so that their links outlive the server. A job is a file of input, and later one of results."""

import logging
import re
import secrets
import time
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from turnkit.chains import Chain
from turnkit.errors import InputError, TurnkitError
from turnkit.files import write_whole
from turnkit.prediction import Prediction, Turn
from turnkit.storage.archive import DAMAGE, read_archive, write_archive
from turnkit.web.queues import Queues

logger = logging.getLogger("turnkit")

_ID = re.compile("[0-9a-f]{32}")
_DAY = 86_400


class JobStatus(BaseModel):
    id: str
    link: str
    model: str
    caption: str
    state: Literal["queued", "running", "done", "failed"]
    chains: int
    residues: int
    residues_done: int
    error: str | None
    expires: datetime


class NoSuchJob(InputError):
    def __init__(self) -> None:
        super().__init__("there is no such job. It may have expired.")


class Jobs:
    def __init__(self, folder: Path, queues: Queues, keep_days: float) -> None:
        self._folder, self._queues, self._keep_days = folder, queues, keep_days
        self._residues_done: dict[str, int] = {}
        self._unsaved_errors: dict[str, str] = {}
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _path(self, job: str, kind: str) -> Path:
        if not _ID.fullmatch(job):
            raise NoSuchJob
        return self._folder / f"{job}.{kind}"

    def _write(self, job: str, kind: str, **parts: Any) -> None:
        with write_whole(self._path(job, kind)) as stream:
            write_archive(stream, parts)

    def _read(self, job: str, kind: str, part: str) -> Any:
        try:
            return read_archive(self._path(job, kind), part)
        except DAMAGE:
            raise NoSuchJob from None

    def _chains(self, job: str) -> list[Chain]:
        return [Chain(*pair) for pair in self._read(job, "input", "chains")]

    def _remove(self, job: str) -> None:
        for kind in ("result", "input"):
            self._path(job, kind).unlink(missing_ok=True)

    def create(self, model: str, chains: Sequence[Chain]) -> JobStatus:
        job, residues = secrets.token_hex(16), sum(map(len, chains))
        about = {
            "model": model,
            "caption": self._queues.model(model).card.caption,
            "chains": len(chains),
            "residues": residues,
        }
        about["expires"] = time.time() + self._keep_days * _DAY
        self._write(job, "input", about=about, chains=[(chain.id, chain.sequence) for chain in chains])
        try:
            self._queues.submit(model, residues, partial(self._run, job, model))
        except InputError:
            self._remove(job)
            raise
        return self._status(job, about)

    def _run(self, job: str, model: str) -> None:
        def advance(residues: int) -> None:
            self._residues_done[job] += residues

        self._residues_done[job] = 0
        try:
            predictions = self._queues.predict(model, self._chains(job), advance)
            self._write(job, "result", error=None, predictions=[vars(own) | {"chain": None} for own in predictions])
        except (CancelledError, NoSuchJob):  # The next server takes it up, or it has expired.
            pass
        except Exception as error:
            self._fail(job, error)
        finally:
            del self._residues_done[job]
            if not self._path(job, "input").exists():
                self._remove(job)

    def _fail(self, job: str, error: Exception) -> None:
        message = str(error)
        if not isinstance(error, TurnkitError):
            logger.error("A job failed.", exc_info=error)
            message = getattr(error, "strerror", None) or "the server failed on this job. Its log has the cause."
        try:
            self._write(job, "result", error=message)
        except OSError:
            self._unsaved_errors[job] = message

    def _status(self, job: str, about: dict[str, Any]) -> JobStatus:
        progress, finished = self._residues_done.get(job), self._path(job, "result").exists()
        error = self._read(job, "result", "error") if finished else self._unsaved_errors.get(job)
        return JobStatus(
            id=job,
            link=f"/jobs/{job}",
            state="failed" if error else "done" if finished else "queued" if progress is None else "running",
            residues_done=about["residues"] if finished and not error else progress or 0,
            error=error,
            **about,
        )

    def status(self, job: str) -> JobStatus:
        about = self._read(job, "input", "about")
        if about["expires"] <= time.time():
            self._remove(job)
            raise NoSuchJob
        return self._status(job, about)

    def predictions(self, job: str) -> list[Prediction]:
        return [
            Prediction(**own | {"chain": chain, "turns": own["turns"] and tuple(Turn(*turn) for turn in own["turns"])})
            for chain, own in zip(self._chains(job), self._read(job, "result", "predictions"), strict=True)
        ]

    def sweep(self) -> list[JobStatus]:
        """Remove the jobs that have expired, and return the rest, oldest first."""
        kept = []
        for path in self._folder.glob("*.input"):
            with suppress(NoSuchJob):
                kept.append(self.status(path.stem))
        return sorted(kept, key=lambda status: status.expires)

    def resume(self) -> None:
        """Queue the jobs that an earlier server left unfinished."""
        for status in self.sweep():
            if status.state == "queued":
                try:
                    self._queues.submit(status.model, status.residues, partial(self._run, status.id, status.model))
                except InputError as error:
                    self._fail(status.id, error)
