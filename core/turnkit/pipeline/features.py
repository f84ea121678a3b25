"""A recipe's feature sources, run in order to make the samples that a classifier reads."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from turnkit.chains import Chain
from turnkit.components.base import State
from turnkit.components.sources import FeatureSource
from turnkit.context import Context
from turnkit.data.dataset import fingerprint
from turnkit.data.splits import make_folds
from turnkit.digests import digest
from turnkit.errors import InputError, some_of, unknown_name
from turnkit.pipeline.track_store import Keyed, TrackStore, Upstream, identity
from turnkit.progress_bars import progress
from turnkit.recipes.schema import Recipe
from turnkit.samples import Sample
from turnkit.tracks import Track


class Features:
    def __init__(self, recipe: Recipe, context: Context, state: State | None = None) -> None:
        self.recipe, self.context = recipe, context
        self._shapes = recipe.shapes()
        states = state["sources"] if state else {}
        self.sources = {name: recipe.tracks[name].build(context, states.get(name)) for name in recipe.order()}
        #: The columns of the tracks that only the user's files can name, as first seen.
        self._columns: dict[str, list[str]] = dict(state["columns"]) if state else {}

    @property
    def state(self) -> State:
        return {"sources": {name: source.state for name, source in self.sources.items()}, "columns": self._columns}

    def inputs(self) -> dict[str, str]:
        return {name: how for source in self.sources.values() for name, how in source.inputs().items()}

    def check(self, chains: Collection[Chain]) -> None:
        """Refuse, with every cause at once, chains whose inputs are missing or wrong."""
        problems = []
        for source in self.sources.values():
            try:
                source.check(chain.unlabelled() for chain in chains)
            except InputError as error:
                problems.append(str(error))
        if problems:
            unused = [name for name in self.context.inputs if name not in self.inputs()]
            hint = [f"Also, {unknown_name('input of it', name, self.inputs())}" for name in unused[:1]]
            raise InputError(f"{self.recipe.name}: " + "\n".join([*dict.fromkeys(problems), *hint]))

    def samples(self, chains: Sequence[Chain], store: TrackStore) -> list[Sample]:
        """Samples of new chains, without their labels."""
        return self._run([chain.unlabelled() for chain in chains], store, fit=False)

    def fit(self, chains: Sequence[Chain], store: TrackStore) -> list[Sample]:
        """Fit the sources that learn. The samples hold out-of-fold tracks, which look like those of new chains."""
        return self._run(chains, store, fit=True)

    def warm(self, chains: Sequence[Chain], store: TrackStore) -> None:
        """Compute the tracks that depend on nothing learned, so that every fold finds them."""
        tracks: dict[str, list[Keyed]] = {}
        for name, source in self.sources.items():
            if not source.learns() and all(read in tracks for read in self.recipe.tracks[name].reads):
                tracks[name] = store.tracks(source, self._shapes[name], chains, self._upstream(name, tracks, chains))

    def _upstream(self, name: str, tracks: Mapping[str, list[Keyed]], chains: Sequence[Chain]) -> Upstream:
        return [[tracks[read][index] for read in self.recipe.tracks[name].reads] for index in range(len(chains))]

    def _run(self, chains: Sequence[Chain], store: TrackStore, *, fit: bool) -> list[Sample]:
        tracks: dict[str, list[Keyed]] = {}
        for name, source in self.sources.items():
            upstream = self._upstream(name, tracks, chains)
            if fit and source.learns():
                _fit_source(
                    source, chains if source.fits_on_labels else [c.unlabelled() for c in chains], upstream, store
                )
            if fit and source.learns() and source.fits_on_labels:
                tracks[name] = self._out_of_fold(name, chains, upstream, store)
            else:
                tracks[name] = store.tracks(source, self._shapes[name], chains, upstream)
            if self._shapes[name].columns is None:
                tracks[name] = [self._aligned(name, *pair) for pair in zip(chains, tracks[name], strict=True)]
        return [
            Sample(chain, {name: own[index].held for name, own in tracks.items()}, self.recipe.windows)
            for index, chain in enumerate(chains)
        ]

    def _aligned(self, name: str, chain: Chain, item: Keyed) -> Keyed:
        if not isinstance(item.held, Track):
            return item
        track = item.held
        expected = self._columns.setdefault(name, list(track.columns))
        if list(track.columns) == expected:
            return item
        if sorted(track.columns) != sorted(expected):
            raise InputError(
                f"the track {name} has the columns {some_of(track.columns)} for {chain.id}, "
                f"but {some_of(expected)} for the training chains."
            )
        reordered = replace(track, values=track.select(expected), columns=tuple(expected))
        return replace(item, key=digest(item.key, expected), held=reordered)

    def _out_of_fold(self, name: str, chains: Sequence[Chain], upstream: Upstream, store: TrackStore) -> list[Keyed]:
        folds = make_folds(chains, self.recipe.training.folds, self.context)
        tracks: dict[int, Keyed] = {}
        for fold in progress(range(self.recipe.training.folds), f"Inner folds of {name}"):
            train, held = np.flatnonzero(folds != fold).tolist(), np.flatnonzero(folds == fold).tolist()
            inner = self.sources[name].for_inner_fold()
            _fit_source(inner, [chains[i] for i in train], [upstream[i] for i in train], store)
            found = store.tracks(inner, self._shapes[name], [chains[i] for i in held], [upstream[i] for i in held])
            tracks.update(zip(held, found, strict=True))
        return [tracks[index] for index in range(len(chains))]


def _fit_source(source: FeatureSource, chains: Sequence[Chain], upstream: Upstream, store: TrackStore) -> None:
    """Fit, unless another recipe has fitted the same source on the same chains and tracks."""
    inputs = [[item.key for item in own] for own in upstream]
    files = [source.fingerprint(chain.unlabelled()) for chain in chains]
    key = digest("fit", identity(source), source.context.seed, fingerprint(chains), inputs, files)
    if source.cache != "never" and (state := store.cache.get(key)) is not None:
        source.state = state
        return
    source.fit(chains, [[item.track for item in own] for own in upstream])
    if source.cache != "never":
        store.cache.put(key, source.state)
