"""One way to fit and run a component of any role, so that each check is written once."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from turnkit.chains import QUESTIONS, WINDOW_CLASSES, Chain
from turnkit.components.base import Component, State
from turnkit.components.classifiers import Classifier, TypeHead
from turnkit.components.file_source import FileSource
from turnkit.components.postprocessors import Postprocessor
from turnkit.components.sources import FeatureSource
from turnkit.components.specs import Spec
from turnkit.context import Context
from turnkit.errors import InputError, PluginError
from turnkit.pipeline.contract import as_track, checked_prediction, checked_scores
from turnkit.prediction import Prediction
from turnkit.recipes.schema import TrackShape
from turnkit.samples import Sample, Task
from turnkit.testing.examples import awkward_chains, example_chains, example_track
from turnkit.tracks import Track

Output = list[np.ndarray]


def _inputs(source: FeatureSource, chain: Chain) -> list[Track]:
    return [example_track(kind, chain) for kind in source.needs]


def _sample(chain: Chain) -> Sample:
    track = example_track("profile", chain)
    return Sample(chain, {"example": replace(track, values=track.values / 10)}, {"example": 3})


def _prediction(chain: Chain) -> Prediction:
    scores = (example_track("profile", chain).values + 4.5) / 12
    probabilities, windows = scores[:, : len(QUESTIONS)], scores[:, : len(WINDOW_CLASSES)]
    arrays = probabilities, probabilities >= 0.5, windows / windows.sum(axis=1, keepdims=True)
    for array in arrays:
        array.flags.writeable = False
    return Prediction(chain, *arrays)


class Harness:
    def __init__(self, spec: Spec[Any], context: Context, folder: Path) -> None:
        self._spec, self._context = spec, context
        self.training, self.new, self.awkward = example_chains(), example_chains(6, seed=1), awkward_chains()
        component = self.build()
        if isinstance(component, FileSource) and not component.supplied():
            for chain in (*self.training, *self.new, *self.awkward):
                files = component.example_files(chain)
                if not files:
                    raise InputError(
                        f"{component.name} reads files. Give it a method `example_files` to be checked on."
                    )
                for extension, text in files.items():
                    (folder / f"{chain.id}{extension}").write_text(text, encoding="utf-8")
            self._context = replace(context, inputs={**context.inputs, component.options.input: folder})

    def build(self, state: State | None = None) -> Component:
        return self._spec.build(self._context, state)

    def fit(self) -> Component:
        component, chains = self.build(), self.training
        if isinstance(component, FeatureSource):
            visible = chains if component.fits_on_labels else [chain.unlabelled() for chain in chains]
            component.fit(visible, [_inputs(component, chain) for chain in chains])
        elif isinstance(component, Classifier):
            component.fit([_sample(chain) for chain in chains], [Task.question("turn")])
        elif isinstance(component, Postprocessor) and component.learns():
            component.fit([_prediction(chain) for chain in chains])
        return component

    def run(self, component: Component, chains: Sequence[Chain], *, with_labels: bool = False) -> list[Output]:
        """Each chain's output as arrays, after the checks that every real run makes."""
        chains = chains if with_labels else [chain.unlabelled() for chain in chains]
        if isinstance(component, FeatureSource):
            inputs = [_inputs(component, chain) for chain in chains]
            columns = component.columns(*(track.columns for track in inputs[0]))
            results = zip(chains, component.compute_many(chains, inputs), strict=True)
            return [[as_track(component, *pair, TrackShape(component.kind, columns)).values] for pair in results]
        if isinstance(component, Classifier):
            scores = [checked_scores(component, chain, component.predict(_sample(chain))) for chain in chains]
            if missing := set(QUESTIONS if isinstance(component, TypeHead) else QUESTIONS[:1]) - scores[0].keys():
                raise PluginError(
                    f"it gave no scores for {min(missing)!r}. Return an array for each task, by its name."
                )
            return [list(own.values()) for own in scores]
        assert isinstance(component, Postprocessor)
        after = [checked_prediction(component, before, component.apply(before)) for before in map(_prediction, chains)]
        return [[own.calls, own.probabilities, np.array(repr(own.turns))] for own in after]
