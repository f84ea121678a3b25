"""Running a recipe's folds here, in worker processes or on a cluster, and keeping each one that finishes."""

import secrets
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

from turnkit.context import Context
from turnkit.data.dataset import fingerprint
from turnkit.digests import digest
from turnkit.evaluation.outcome import Outcome, run_model
from turnkit.evaluation.protocols import Fold, Protocol
from turnkit.evaluation.tuning import candidates, tune_and_fit
from turnkit.files import write_whole
from turnkit.pipeline.cluster import portable
from turnkit.pipeline.features import Features
from turnkit.pipeline.track_store import TrackStore
from turnkit.progress_bars import progress
from turnkit.recipes.loading import load_recipe
from turnkit.recipes.schema import Recipe
from turnkit.storage.archive import DAMAGE, read_archive, write_archive

_worker_stores: dict[str, TrackStore] = {}


def _run_fold(recipe: Recipe, fold: Fold, context: Context, store: TrackStore) -> Outcome:
    started = time.perf_counter()
    model, settings = tune_and_fit(recipe, fold.train, context, store)
    fit_seconds = time.perf_counter() - started
    outcome = run_model(model, fold.test, store)
    return replace(outcome, seconds={"fit": fit_seconds} | outcome.seconds, settings=dict(settings))


def _in_worker(run: str, table: dict[str, Any], index: int, fold: Fold, context: Context) -> tuple[int, Outcome]:
    context = replace(context)  # Making a context loads its plugin files into this process.
    store = _worker_stores.get(run)
    if store is None:
        _worker_stores.clear()
        store = _worker_stores[run] = TrackStore(context, training=True)
    outcome = _run_fold(load_recipe(table), fold, context, store)
    store.cache.trim()
    return index, outcome


class FoldRunner:
    def __init__(self, protocol: Protocol, context: Context, folder: Path | None, jobs: int, client: Any) -> None:
        self._protocol, self._context, self._folder, self._jobs, self._client = protocol, context, folder, jobs, client
        self.store = TrackStore(context, training=True)
        self._run = secrets.token_hex()
        self._data = fingerprint(protocol.chains)

    def _key(self, recipe: Recipe) -> str:
        """Everything that a fold's result depends on, the contents of input files too."""
        parts: list[Any] = [metadata.version("turnkit"), self._context.seed, self._data]
        for _, candidate in candidates(recipe, self._context.seed):
            sources = Features(candidate, self._context).sources.values()
            files = [[source.fingerprint(chain.unlabelled()) for chain in self._protocol.chains] for source in sources]
            code = [(spec.component.version, spec.component.code_digest) for spec in candidate.components()]
            parts.append(digest(candidate.dump() | {"name": "", "description": ""}, code, files))
        return digest(parts, recipe.tune.folds)

    def _compute(self, recipe: Recipe, indices: Sequence[int]) -> Iterator[tuple[int, Outcome]]:
        folds, context = self._protocol.folds, self._context
        if self._client is None:
            Features(recipe, context).warm(self._protocol.chains, self.store)
        if self._client is None and self._jobs == 1:
            yield from ((index, _run_fold(recipe, folds[index], context, self.store)) for index in indices)
            return
        threads = 1 if self._client else max(1, context.threads // self._jobs)
        table, context = recipe.model_dump(mode="json"), replace(portable(context), threads=threads)
        work = [(self._run, table, index, folds[index], context) for index in indices]
        if self._client:
            from distributed import as_completed

            futures = [self._client.submit(_in_worker, *own, pure=False) for own in work]
            yield from (future.result() for future in as_completed(futures, loop=self._client.loop))
        else:
            from joblib import Parallel, delayed, parallel_config

            with parallel_config("loky", inner_max_num_threads=threads), warnings.catch_warnings():
                # joblib replaces a worker that has grown, between folds, which loses nothing. A crash still raises.
                warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
                pool = Parallel(self._jobs, return_as="generator_unordered", batch_size=1, max_nbytes=None)
                yield from pool(delayed(_in_worker)(*own) for own in work)

    def run(self, recipe: Recipe) -> list[Outcome]:
        """An outcome for each fold: saved ones where an earlier run finished them, and the rest computed."""
        key, done = self._key(recipe), {}
        names = [
            f"{digest(key, [chain.id for chain in fold.test], len(fold.train))}.fold" for fold in self._protocol.folds
        ]
        if self._folder:
            for index, name in enumerate(names):
                with suppress(*DAMAGE):
                    done[index] = Outcome(**read_archive(self._folder / name, "outcome"))
        if left := [index for index in range(len(names)) if index not in done]:
            for index, outcome in progress(self._compute(recipe, left), f"Folds of {recipe.name}", len(left)):
                done[index] = outcome
                if self._folder:
                    with write_whole(self._folder / names[index]) as stream:
                        write_archive(stream, {"outcome": vars(outcome)}, compress=False)
        return [done[index] for index in range(len(names))]
