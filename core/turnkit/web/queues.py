"""Running predictions in the background. Each model has a queue for short jobs and another for long ones."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from turnkit.catalog import catalog
from turnkit.chains import Chain
from turnkit.context import Context
from turnkit.errors import InputError, TurnkitError, unknown_name
from turnkit.pipeline.model import Model
from turnkit.prediction import Prediction
from turnkit.storage.model_file import load_model
from turnkit.web.limits import Limits, QueueFull

T = TypeVar("T")


def runnable_models(context: Context) -> dict[str, Model]:
    """The registered models whose plugins, inputs and downloads are all here."""
    models = {}
    for entry in catalog.entries("model"):
        with suppress(TurnkitError):
            model = load_model(catalog.get("model", entry.name).item, context)
            if all(source.supplied() for source in model.features.sources.values()):
                models[entry.name] = model
    return models


class Queues:
    def __init__(self, models: dict[str, Model], limits: Limits) -> None:
        self.models, self._limits = models, limits
        self._pools = {(name, short): ThreadPoolExecutor(1) for name in models for short in (True, False)}
        self._unfinished: Counter[tuple[str, bool]] = Counter()
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def model(self, name: str) -> Model:
        if name not in self.models:
            raise InputError(unknown_name("model on this server", name, self.models))
        return self.models[name]

    def predict(
        self, name: str, chains: Sequence[Chain], on_progress: Callable[[int], None] | None = None
    ) -> list[Prediction]:
        predictions = []
        for prediction in self.model(name).predict(chains):
            if self._closing.is_set():
                raise CancelledError
            predictions.append(prediction)
            if on_progress:
                on_progress(len(prediction.chain))
        return predictions

    def submit(self, name: str, residues: int, work: Callable[[], T]) -> Future[T]:
        self.model(name)
        queue = name, residues <= self._limits.short_residues
        with self._lock:
            if self._unfinished[queue] >= self._limits.queue:
                raise QueueFull(f"the queue is at its limit of {self._limits.queue} jobs. Try again later.")
            self._unfinished[queue] += 1

        def counted() -> T:
            try:
                return work()
            finally:
                with self._lock:
                    self._unfinished[queue] -= 1

        return self._pools[queue].submit(counted)

    def close(self) -> None:
        self._closing.set()
        for pool in self._pools.values():
            pool.shutdown(cancel_futures=True)
