"""Checks of what components return, so that a plugin's mistake is named and never becomes a wrong result."""

from dataclasses import replace
from typing import Any

import numpy as np

from turnkit.chains import Chain
from turnkit.components.base import Component
from turnkit.errors import PluginError
from turnkit.prediction import Prediction
from turnkit.recipes.schema import TrackShape
from turnkit.samples import Scores
from turnkit.tracks import Track

_ROUNDING = 1e-3


def _breach(component: Component, chain: Chain, problem: str) -> PluginError:
    return PluginError(f"the {component.role} {component.name}, on {chain.id} ({len(chain)} residues), {problem}")


def as_track(source: Component, chain: Chain, result: Any, shape: TrackShape) -> Track:
    values = np.asarray(result.values if isinstance(result, Track) else result)
    values = values[:, None] if values.ndim == 1 else values
    if values.dtype.kind not in "biuf" or values.ndim != 2 or len(values) != len(chain) or not values.size:
        problem = (
            f"gave {values.dtype} of shape {values.shape}. Return a number, or a row of numbers, for each residue."
        )
        raise _breach(source, chain, problem)
    own = result if isinstance(result, Track) else Track(values, tuple(shape.columns or ()))
    columns = own.columns or tuple(str(number) for number in range(1, values.shape[1] + 1))
    if len(columns) != values.shape[1]:
        raise _breach(source, chain, f"gave {values.shape[1]} columns but names {len(columns)}. Make them agree.")
    values = values if values.dtype == np.float16 else values.astype(np.float32)
    if not np.isfinite(values).all():
        position = np.isfinite(values).all(axis=1).argmin() + 1
        raise _breach(source, chain, f"gave NaN or infinity at position {position}. Give a number there, such as 0.")
    values.flags.writeable = False  # Folds and recipes share one array.
    return replace(own, values=values, columns=columns, kind=shape.kind)


def _are_probabilities(values: np.ndarray) -> bool:
    return bool(values.min() >= -_ROUNDING and values.max() <= 1 + _ROUNDING)


def checked_scores(classifier: Component, chain: Chain, scores: Any) -> Scores:
    if not isinstance(scores, dict):
        raise _breach(classifier, chain, "gave no dict. Return an array for each task, by the task's name.")
    for name, values in scores.items():
        if np.ndim(values) != 2 or len(values) != len(chain) or np.shape(values)[1] < 2:
            problem = f"gave the shape {np.shape(values)} for {name}. Return a row per residue, a column per class."
            raise _breach(classifier, chain, problem)
        if not _are_probabilities(values):
            raise _breach(classifier, chain, f"gave NaN, or values outside 0..1, for {name}. Return probabilities.")
    return scores


def checked_prediction(postprocessor: Component, before: Prediction, after: Any) -> Prediction:
    chain, shape = before.chain, before.probabilities.shape
    if not isinstance(after, Prediction) or not after.probabilities.shape == after.calls.shape == shape:
        problem = f"gave no Prediction with probabilities and calls of the shape {shape}. Use dataclasses.replace."
        raise _breach(postprocessor, chain, problem)
    if after.calls.dtype != bool or not _are_probabilities(after.probabilities):
        raise _breach(postprocessor, chain, "gave calls that are not booleans, or probabilities outside 0..1.")
    return after
