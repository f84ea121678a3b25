"""Sending work to a Dask cluster. Its workers need turnkit, the same plugins, and the same paths to any inputs."""

import tempfile
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from turnkit.chains import Chain
from turnkit.context import Context
from turnkit.digests import digest
from turnkit.errors import InputError, require
from turnkit.pipeline.model import Model, batches
from turnkit.prediction import Prediction
from turnkit.progress_bars import progress
from turnkit.storage.model_file import load_model

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_opened: dict[str, Model] = {}


@contextmanager
def connect(address: str) -> Iterator[Any]:
    distributed = require("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, _WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"the Dask scheduler at {address} has no worker.") from None
        yield client


def portable(context: Context) -> Context:
    """The context for a worker: one thread, and paths that hold in another working folder."""
    database = context.blast_db
    return replace(
        context,
        threads=1,
        cache=Path(context.cache).absolute(),
        inputs={name: Path(path).absolute() for name, path in context.inputs.items()},
        plugin_files=[Path(path).absolute() for path in context.plugin_files],
        blast_db=Path(database).absolute()
        if database and list(Path(database).parent.glob(f"{Path(database).name}.p*"))
        else database,
    )


def _predict_batch(saved: bytes, key: str, chains: list[Chain], context: Context) -> list[Prediction]:
    model = _opened.get(key)
    if model is None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "model").write_bytes(saved)
            model = load_model(Path(folder, "model"), context)
        _opened.clear()
        _opened[key] = model
    return list(model.predict_checked(chains))


def predict_on_cluster(model: Model, chains: Collection[Chain], client: Any) -> Iterator[Prediction]:
    """What `model.predict` gives, in the same order, with a bounded number of batches in flight."""
    model.features.check(chains)
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model"))
        saved = Path(folder, "model").read_bytes()
    key, context = digest(saved, client.id), portable(model.context)
    (shared,) = client.scatter([saved], hash=False)
    most = 2 * sum(client.nthreads().values())

    def results() -> Iterator[Prediction]:
        running: deque[Any] = deque()
        for batch in batches(chains):
            running.append(client.submit(_predict_batch, shared, key, batch, context, pure=False))
            if len(running) > most:
                yield from running.popleft().result()
        while running:
            yield from running.popleft().result()

    return progress(results(), "Predicting", len(chains))
