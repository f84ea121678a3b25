"""The routes for browsers."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse, HTMLResponse

from turnkit.api import DEFAULT_MODEL
from turnkit.pipeline.model import batches
from turnkit.templating import render
from turnkit.web.api import finished
from turnkit.web.jobs import Jobs
from turnkit.web.limits import Limits
from turnkit.web.queues import Queues
from turnkit.writers.figures import render_chains
from turnkit.writers.formats import FORMATS
from turnkit.writers.layout import Layout


def page_routes(queues: Queues, jobs: Jobs, limits: Limits) -> APIRouter:
    router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)

    @router.get("/")
    @router.get("/jobs/{job}")
    def page() -> str:
        cards = [model.card for model in queues.models.values()]
        return render("server.html", cards=cards, default=DEFAULT_MODEL, limits=limits, formats=FORMATS)

    @router.get("/page.js")
    def script() -> FileResponse:
        return FileResponse(Path(__file__).with_name("page.js"), media_type="text/javascript")

    @router.get("/jobs/{job}/plots")
    def plots(job: str, start: Annotated[int, Query(ge=0)] = 0, structure: bool = False) -> HTMLResponse:
        """One batch of chains, so that a large job doesn't stall the browser."""
        layout = Layout(finished(jobs, job).caption, structure)
        rest = jobs.predictions(job)[start:]
        count = len(next(batches(prediction.chain for prediction in rest), []))
        return HTMLResponse(
            render_chains("chains.html", rest[:count], layout), headers={"Next-Start": str(start + count)}
        )

    return router
