"""A method's results on labelled chains, before and after each of its postprocessors."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from turnkit.chains import Chain
from turnkit.pipeline.model import Model
from turnkit.pipeline.track_store import TrackStore
from turnkit.progress_bars import progress


@dataclass
class Outcome:
    """Plain data, so that it can be saved and sent between processes. Residues are in the order of the chains."""

    stages: list[str]
    calls: np.ndarray
    """(stages, residues, questions)"""
    probabilities: np.ndarray
    """(2, residues, questions): before and after the postprocessors."""
    agreement: dict[str, list[int]] = field(default_factory=dict)
    """For tracks that are predictions, such as `local.q3`: the residues right, and the residues in all."""
    seconds: dict[str, float] = field(default_factory=dict)
    settings: dict[str, object] = field(default_factory=dict)
    """What a recipe that tunes itself chose."""

    @classmethod
    def join(cls, parts: Sequence["Outcome"]) -> "Outcome":
        return cls(
            parts[0].stages,
            np.concatenate([part.calls for part in parts], axis=1),
            np.concatenate([part.probabilities for part in parts], axis=1),
            {name: np.sum([part.agreement[name] for part in parts], axis=0).tolist() for name in parts[0].agreement},
            {name: sum(part.seconds[name] for part in parts) for name in parts[0].seconds},
        )


def run_model(model: Model, chains: Sequence[Chain], store: TrackStore) -> Outcome:
    started = time.perf_counter()
    calls, probabilities = [], []
    agreement: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2, int))
    for chain, sample in progress(model.samples(chains, store), "Predicting", len(chains)):
        stages = model.stages(sample)
        calls.append(np.stack([stage.calls for stage in stages]))
        probabilities.append(np.stack([stages[0].probabilities, stages[-1].probabilities], dtype=np.float32))
        for name, source in model.features.sources.items():
            if not source.bulky:
                for measure, right in source.agreement(chain, sample.track(name)).items():
                    agreement[f"{name}.{measure}"] += right.sum(), len(right)
    return Outcome(
        ["classifier", *(postprocessor.name for postprocessor in model.postprocessors)],
        np.concatenate(calls, axis=1),
        np.concatenate(probabilities, axis=1),
        {name: counts.tolist() for name, counts in agreement.items()},
        {"predict": time.perf_counter() - started},
    )
