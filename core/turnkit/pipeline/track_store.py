"""Computing each track once: from memory, from the cache on disk, or from its source."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from turnkit.chains import Chain
from turnkit.components.sources import FeatureSource
from turnkit.components.specs import Spec
from turnkit.context import Context
from turnkit.digests import digest
from turnkit.errors import some_of
from turnkit.pipeline.contract import as_track
from turnkit.progress_bars import progress
from turnkit.recipes.schema import TrackShape
from turnkit.samples import HeldTrack
from turnkit.storage.cache import Cache
from turnkit.tracks import Track

logger = logging.getLogger("turnkit")


@dataclass(frozen=True)
class Keyed:
    """A chain's track under a hash of everything that it depends on."""

    key: str
    held: HeldTrack
    fitted: bool
    """Whether it depends on something learned, and so serves one fold only."""

    @property
    def track(self) -> Track:
        return self.held if isinstance(self.held, Track) else self.held()


Upstream = Sequence[Sequence[Keyed]]


def identity(source: FeatureSource) -> str:
    parts = Spec(type(source), source.options).walk()
    return digest([(part.dump(), part.component.version, part.component.code_digest) for part in parts], source.state)


class TrackStore:
    """`training` keeps tracks for the folds and recipes to come. Without it, memory stays flat."""

    def __init__(self, context: Context, *, training: bool) -> None:
        self.cache = Cache(context.cache)
        self._training = training
        self._memory: dict[str, HeldTrack] = {}
        self._keys: dict[tuple[str, ...], str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        self.cache.trim()

    def tracks(
        self, source: FeatureSource, shape: TrackShape, chains: Sequence[Chain], upstream: Upstream
    ) -> list[Keyed]:
        """The source's track for each chain. `upstream` holds each chain's input tracks."""
        chains, base = [chain.unlabelled() for chain in chains], identity(source)
        fitted = source.learns() or any(item.fitted for inputs in upstream[:1] for item in inputs)
        found, known = (self._memory, self._keys) if self._training and not fitted else ({}, {})
        keys = []
        for chain, items in zip(chains, upstream, strict=True):
            # Every fold then has the track that the first one had, and no file is read again to find it.
            asked = (base, chain.id, chain.sequence, *(item.key for item in items))
            if known.get(asked) not in found:
                known[asked] = digest(base, chain.sequence, source.fingerprint(chain), [item.key for item in items])
            keys.append(known[asked])
        new = {key: index for index, key in enumerate(keys) if key not in found}
        streamed = source.bulky and self._training
        notes: dict[str, list[str]] = defaultdict(list)

        def keep(index: int, track: Track | None, on_disk: bool) -> None:
            if track is None or (streamed and on_disk):
                found[keys[index]] = partial(self._fetch, keys[index], source, shape, chains[index], upstream[index])
            else:
                found[keys[index]] = track
            if track is not None and track.note:
                notes[track.note].append(chains[index].id)

        missing = []
        for key, index in new.items():
            if source.cache != "never" and streamed and self.cache.touch(key):
                keep(index, None, on_disk=True)
            elif source.cache != "never" and (track := self._read(key, shape)):
                keep(index, track, on_disk=True)
            else:
                missing.append(index)

        if missing:
            stores = source.cache == "always" or (source.cache == "training" and self._training)
            inputs = ([item.track for item in upstream[index]] for index in missing)
            results = source.compute_many([chains[index] for index in missing], inputs)
            shown = (
                progress(missing, f"Computing {source.name}") if self._training or source.cache != "never" else missing
            )
            for index, result in zip(shown, results, strict=True):
                track = as_track(source, chains[index], result, shape)
                keep(index, track, on_disk=stores and self._write(keys[index], track, shape))
        for note, ids in notes.items():
            logger.warning("%s: %s", note, some_of(ids, len(ids)))
        return [Keyed(key, found[key], fitted) for key in keys]

    def _write(self, key: str, track: Track, shape: TrackShape) -> bool:
        columns = None if track.columns == shape.columns else track.columns
        return self.cache.put(key, {"values": track.values, "columns": columns, "note": track.note})

    def _read(self, key: str, shape: TrackShape) -> Track | None:
        entry = self.cache.get(key)
        if entry is None:
            return None
        entry["values"].flags.writeable = False
        return Track(entry["values"], tuple(entry["columns"] or shape.columns or ()), shape.kind, entry["note"])

    def _fetch(
        self, key: str, source: FeatureSource, shape: TrackShape, chain: Chain, inputs: Sequence[Keyed]
    ) -> Track:
        """A streamed track, computed again if its entry has gone or is damaged."""
        track = self._read(key, shape)
        if track is None:
            (result,) = source.compute_many([chain], [[item.track for item in inputs]])
            track = as_track(source, chain, result, shape)
            self._write(key, track, shape)
        return track
