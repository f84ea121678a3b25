"""The routes under /api."""

import asyncio
import io
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel

from turnkit.api import DEFAULT_MODEL
from turnkit.chains import Chain
from turnkit.prediction import Prediction
from turnkit.storage.model_card import Accuracy
from turnkit.web.jobs import Jobs, JobStatus
from turnkit.web.limits import Limits, TooLarge
from turnkit.web.queues import Queues
from turnkit.web.uploads import read_upload
from turnkit.writers.formats import FORMATS, Format, choose_format
from turnkit.writers.layout import Layout


class Problem(BaseModel):
    detail: str


class ModelEntry(BaseModel):
    name: str
    description: str
    accuracy: Accuracy | None


def _problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    meanings = {400: "Bad input", 404: "No such job", 409: "No result", 413: "Past a limit", 429: "The queue is full"}
    return {status: {"model": Problem, "description": meanings[status]} for status in statuses}


_BODY = {
    "requestBody": {
        "required": True,
        "description": "FASTA text, gzipped or not, or a zip or tar archive of FASTA files",
        "content": {kind: {"schema": {"type": "string"}} for kind in ("text/plain", "application/octet-stream")},
    }
}
_RESULT: dict[int | str, dict[str, Any]] = {200: {"content": {known.media_type: {} for known in FORMATS.values()}}}
ModelName = Annotated[str, Query(description="A name from /api/models")]
Structure = Annotated[bool, Query(description="Add predicted secondary structure and dihedral clusters")]


def _format(name: Annotated[str, Query(alias="format", json_schema_extra={"enum": [*FORMATS]})] = "tsv") -> Format:
    return choose_format(name)


Chosen = Annotated[Format, Depends(_format)]


def _response(predictions: Sequence[Prediction], chosen: Format, layout: Layout) -> Response:
    content = io.BytesIO()
    chosen.write(predictions, content, layout)
    download = f'attachment; filename="turnkit{chosen.extensions[0]}"'
    return Response(content.getvalue(), media_type=chosen.media_type, headers={"Content-Disposition": download})


def finished(jobs: Jobs, job: str) -> JobStatus:
    status = jobs.status(job)
    if status.state != "done":
        raise HTTPException(409, status.error or f"the job is {status.state}.")
    return status


def api_routes(queues: Queues, jobs: Jobs, limits: Limits) -> APIRouter:
    router = APIRouter(prefix="/api")

    async def upload(
        request: Request,
        name: Annotated[str, Query(max_length=255, description="The file's name, for messages")] = "stdin",
        protein: Annotated[bool, Query(description="Take sequences of A, C, G, T, U and N as protein")] = False,
    ) -> list[Chain]:
        too_large, body = TooLarge(f"the upload is over the limit of {limits.upload_bytes:,} bytes."), bytearray()
        if int(request.headers.get("content-length", 0)) > limits.upload_bytes:
            raise too_large
        async for piece in request.stream():
            body += piece
            if len(body) > limits.upload_bytes:
                raise too_large
        return await run_in_threadpool(read_upload, bytes(body), name, limits, protein=protein)

    @router.get("/models")
    def models() -> list[ModelEntry]:
        """The models that can run on this server."""
        cards = (model.card for model in queues.models.values())
        return [ModelEntry(name=card.name, description=card.description, accuracy=card.accuracy) for card in cards]

    @router.get("/limits")
    def stated_limits() -> Limits:
        """What this server accepts, and how long it keeps a job."""
        return limits

    @router.post("/predict", response_class=Response, responses=_RESULT | _problems(400, 413, 429), openapi_extra=_BODY)
    async def predict(
        chains: Annotated[list[Chain], Depends(upload)],
        chosen: Chosen,
        model: ModelName = DEFAULT_MODEL,
        structure: Structure = False,
    ) -> Response:
        """Wait for what `turnkit predict` would write. Nothing is kept."""
        layout = Layout(queues.model(model).card.caption, structure)
        work = queues.submit(
            model, sum(map(len, chains)), lambda: _response(queues.predict(model, chains), chosen, layout)
        )
        return await asyncio.shield(asyncio.wrap_future(work))

    @router.post("/jobs", status_code=202, responses=_problems(400, 413, 429), openapi_extra=_BODY)
    def create_job(chains: Annotated[list[Chain], Depends(upload)], model: ModelName = DEFAULT_MODEL) -> JobStatus:
        """Start a job. Anyone with its id can read it until it expires."""
        return jobs.create(model, chains)

    @router.get("/jobs/{job}", responses=_problems(404))
    def job_status(job: str) -> JobStatus:
        """A job's state and progress."""
        return jobs.status(job)

    @router.get("/jobs/{job}/result", response_class=Response, responses=_RESULT | _problems(400, 404, 409))
    def job_result(job: str, chosen: Chosen, structure: Structure = False) -> Response:
        """A finished job's result, in any format."""
        layout = Layout(finished(jobs, job).caption, structure)
        return _response(jobs.predictions(job), chosen, layout)

    return router
