"""A recipe's features as a table, for a notebook."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from turnkit.chains import QUESTIONS, Chain
from turnkit.context import Context
from turnkit.data.loading import DatasetLike, load_dataset
from turnkit.errors import InputError
from turnkit.pipeline.features import Features
from turnkit.pipeline.track_store import TrackStore
from turnkit.recipes.loading import RecipeLike, load_recipe
from turnkit.samples import Sample

if TYPE_CHECKING:
    import polars as pl

MAX_EXPORTED_VALUES = 1_000_000_000


def _values(sample: Sample, tracks: bool) -> tuple[np.ndarray, list[str]]:
    if not tracks:
        return sample.matrix(), sample.columns()
    own = {name: sample.track(name) for name in sample.tracks}
    names = [f"{name}.{column}" for name, track in own.items() for column in track.columns]
    return np.concatenate([track.values for track in own.values()], axis=1, dtype=np.float32), names


def _table(samples: Sequence[Sample], chains: Sequence[Chain], tracks: bool) -> "pl.DataFrame":
    import polars as pl

    names, lengths = _values(samples[0], tracks)[1], [len(chain) for chain in chains]
    if len(names) * sum(lengths) > MAX_EXPORTED_VALUES:
        raise InputError(f"{sum(lengths):,} × {len(names):,} values are over the limit of {MAX_EXPORTED_VALUES:,}.")
    columns = {
        "id": pl.Series([chain.id for chain in chains]).gather(np.repeat(np.arange(len(chains)), lengths)),
        "position": pl.Series(np.concatenate([np.arange(1, length + 1) for length in lengths])),
        "residue": pl.Series(list("".join(chain.sequence for chain in chains))),
    }
    if all(chain.labels for chain in chains):
        answers = np.concatenate([chain.truth.answers for chain in chains])
        columns |= {name: pl.Series(own).replace(-1, None) for name, own in zip(QUESTIONS, answers.T, strict=True)}
    values = np.concatenate([_values(sample, tracks)[0] for sample in samples])
    return pl.DataFrame(columns).hstack(pl.from_numpy(values, names, orient="row"))


def features(
    recipe: RecipeLike,
    chains: Sequence[Chain] = (),
    *,
    data: DatasetLike | None = None,
    tracks: bool = False,
    context: Context | None = None,
) -> "pl.DataFrame":
    """The classifier's inputs, or with `tracks` every track unwindowed, with a row per residue.

    Sources that learn are fitted on `data`. Without `chains`, the rows are `data`'s own, labelled and out of fold.
    """
    context = context or Context()
    built, store = Features(load_recipe(recipe), context), TrackStore(context, training=True)
    learners = [name for name, source in built.sources.items() if source.learns()]
    if not built.sources:
        raise InputError(f"{built.recipe.name} has no tracks: its classifier reads the sequence itself.")
    if data is None and (learners or not chains):
        raise InputError(
            f"the track {learners[0]} learns: give --data to fit it on." if learners else "give FASTA or --data."
        )
    training = load_dataset(data).chains if data is not None and (learners or not chains) else []
    built.check([*training, *chains])
    samples = built.fit(training, store) if training else []
    table = _table(built.samples(chains, store) if chains else samples, chains or training, tracks)
    store.cache.trim()
    return table
