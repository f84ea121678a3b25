"""A fitted recipe."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from turnkit.chains import Chain
from turnkit.components.postprocessors import Postprocessor
from turnkit.context import Context
from turnkit.files import PathLike
from turnkit.pipeline.contract import checked_prediction
from turnkit.pipeline.features import Features
from turnkit.pipeline.scoring import Heads
from turnkit.pipeline.track_store import TrackStore
from turnkit.prediction import Prediction
from turnkit.progress_bars import progress
from turnkit.recipes.schema import Recipe
from turnkit.samples import Sample
from turnkit.storage.model_card import ModelCard

_BATCH_RESIDUES = 20_000
_BATCH_CHAINS = 500


def batches(chains: Iterable[Chain]) -> Iterator[list[Chain]]:
    batch, residues = [], 0
    for chain in chains:
        batch.append(chain)
        residues += len(chain)
        if residues >= _BATCH_RESIDUES or len(batch) >= _BATCH_CHAINS:
            yield batch
            batch, residues = [], 0
    if batch:
        yield batch


@dataclass
class Model:
    card: ModelCard
    recipe: Recipe
    features: Features
    heads: Heads
    postprocessors: Sequence[Postprocessor]
    seen_sequences: Callable[[], Sequence[str]]
    """Every sequence whose labels had a part in fitting it. A saved model reads them only when asked."""

    @property
    def context(self) -> Context:
        return self.features.context

    def samples(self, chains: Iterable[Chain], store: TrackStore | None = None) -> Iterator[tuple[Chain, Sample]]:
        """Each chain with its sample, a batch at a time. Whoever passes a store trims its cache."""
        own = store or TrackStore(self.context, training=False)
        for batch in batches(chains):
            yield from zip(batch, self.features.samples(batch, own), strict=True)
        if store is None:
            own.cache.trim()

    def stages(self, sample: Sample) -> list[Prediction]:
        """The classifier's prediction, then the prediction after each postprocessor."""
        stages = [self.heads.predict(sample)]
        for postprocessor in self.postprocessors:
            stages.append(checked_prediction(postprocessor, stages[-1], postprocessor.apply(stages[-1])))
        return stages

    def predict(self, chains: Collection[Chain], *, bar: bool = True) -> Iterator[Prediction]:
        """Check every chain's inputs now, then predict one chain at a time as the results are read."""
        self.features.check(chains)
        return (
            progress(self.predict_checked(chains), "Predicting", len(chains)) if bar else self.predict_checked(chains)
        )

    def predict_checked(self, chains: Iterable[Chain]) -> Iterator[Prediction]:
        return (replace(self.stages(sample)[-1], chain=chain) for chain, sample in self.samples(chains))

    def save(self, path: PathLike) -> None:
        from turnkit.storage.model_file import write_model

        write_model(self, path)
