"""The application, and the server that runs it."""

import asyncio
import ipaddress
import logging
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse

from turnkit.context import Context
from turnkit.errors import InputError, TurnkitError
from turnkit.web.api import api_routes
from turnkit.web.jobs import Jobs, NoSuchJob
from turnkit.web.limits import Limits, QueueFull, TooLarge
from turnkit.web.pages import page_routes
from turnkit.web.queues import Queues, runnable_models

logger = logging.getLogger("turnkit")

_SWEEP_SECONDS = 3600
_STATUS: dict[type, int] = {NoSuchJob: 404, TooLarge: 413, QueueFull: 429}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _foreign(request: Request, loopback: bool) -> bool:
    """Whether another site's page sent this through the user's browser, directly or by a name that points here."""
    host, origin = request.headers.get("host", ""), request.headers.get("origin")
    try:
        renamed = loopback and not _is_loopback(urlsplit(f"//{host}").hostname or "")
        return renamed or (origin is not None and urlsplit(origin).netloc != host)
    except ValueError:
        return True


def create_app(queues: Queues, folder: Path, limits: Limits, *, loopback: bool = True) -> FastAPI:
    jobs = Jobs(folder, queues, limits.keep_days)

    async def sweep() -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            await asyncio.to_thread(jobs.sweep)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        jobs.resume()
        sweeper = asyncio.create_task(sweep())
        yield
        sweeper.cancel()
        queues.close()

    # FastAPI's own documentation pages load scripts from other hosts.
    app = FastAPI(
        title="turnkit", version=metadata.version("turnkit"), lifespan=lifespan, docs_url=None, redoc_url=None
    )
    app.include_router(api_routes(queues, jobs, limits))
    app.include_router(page_routes(queues, jobs, limits))

    @app.exception_handler(TurnkitError)
    def refuse(request: Request, error: Exception) -> Response:
        return JSONResponse({"detail": str(error)}, _STATUS.get(type(error), 400))

    @app.middleware("http")
    async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        if _foreign(request, loopback):
            return JSONResponse({"detail": "requests from other sites, or by another host name, are refused."}, 403)
        response = await proceed(request)
        response.headers.update(_HEADERS)
        return response

    return app


def run_server(context: Context, host: str, port: int, folder: Path | None, keep_days: float) -> None:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from None
    limits = Limits(keep_days=keep_days)
    queues = Queues(runnable_models(context), limits)
    app = create_app(
        queues, folder or platformdirs.user_data_path("turnkit") / "jobs", limits, loopback=_is_loopback(host)
    )
    logger.info("Serving %s at http://%s:%d", ", ".join(queues.models), f"[{host}]" if ":" in host else host, port)
    # An access log would hold the jobs' secret links.
    uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
