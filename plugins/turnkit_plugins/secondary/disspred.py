"""Secondary structure and dihedral clusters from a profile, after DISSPred as DEBT describes it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import Field, field_validator

import turnkit
from turnkit import (
    STATES,
    STRUCTURE_COLUMNS,
    UNKNOWN,
    Chain,
    Classifier,
    ClassifierSpec,
    Columns,
    FeatureSource,
    InputError,
    Sample,
    Scores,
    Task,
    Track,
    cluster_columns,
    structure_values,
)
from turnkit_plugins.secondary.dihedrals import Method, assign_clusters, fit_clusters
from turnkit_plugins.secondary.predicted import agreement
from turnkit_plugins.sources.residues import one_hot

# The profile is brought to this spread, whatever its units, so that it and the probabilities fed back both count.
_PROFILE_SPREAD = 0.3
# A residue's angles depend most on its nearest neighbours, which a kernel over the whole window would drown.
_CENTRE_WINDOW, _CENTRE_WEIGHT = 3, 1.5
_DEFAULT_CLASSIFIER = {"use": "fs-klr", "prototypes": 800, "penalty": 0.3}


class DissPred(FeatureSource):
    """Three-state structure and a dihedral cluster for each residue, learned from a profile.

    Each round after the first also reads the last round's probabilities for both, so that each informs the other.
    """

    name = "disspred"
    example_options = {"classifier": {"use": "fs-klr", "prototypes": 20}, "rounds": 2}
    kind = "structure"
    needs = ("profile",)
    cache = "training"

    class Options(turnkit.Options):
        classifier: Annotated[ClassifierSpec, Field(default=_DEFAULT_CLASSIFIER, description="Any classifier")]
        clusters: int = Field(7, ge=0, description="How many dihedral clusters; 0 for structure alone")
        method: Method = Field("k-means", description="How the clusters are found")
        rounds: int = Field(3, ge=1, le=10, description="How many classifiers in a row")
        window: int = Field(13, ge=1, le=101, description="Residues of the profile that each reads")
        feedback: int = Field(15, ge=1, le=101, description="Residues of the last round's output that each reads")
        centre: bool = Field(True, description="Read the three central residues again, with their identities")

        @field_validator("window", "feedback")
        @classmethod
        def _odd(cls, size: int) -> int:
            if size % 2 == 0:
                raise ValueError("a window is an odd number")
            return size

    def columns(self, *inputs: Columns) -> Columns:
        clusters = cluster_columns(self.options.clusters)
        return (*STRUCTURE_COLUMNS, *clusters, *(f"p_{name}" for name in clusters))

    def for_inner_fold(self) -> Self:
        inner = super().for_inner_fold()
        inner.state = {"shared_clusters": self.state["clusters"]}  # So that cluster 3 is one region in every fold.
        return inner

    def _sample(self, chain: Chain, profile: np.ndarray, last: Scores) -> Sample:
        inputs = [(profile, self.options.window), *((scores, self.options.feedback) for scores in last.values())]
        if self.options.centre:
            inputs.append((np.c_[_CENTRE_WEIGHT * profile, one_hot(chain)], _CENTRE_WINDOW))
        return Sample.of(chain, *inputs)

    def check_fit(self, chains: Sequence[Chain]) -> None:
        if all((chain.truth.states == UNKNOWN).all() for chain in chains):
            raise InputError(
                "disspred learns secondary structure, which these labels lack. Build the data set from structures, "
                "or take the structure from another program, as klr-tuned does."
            )

    def fit(self, chains: Sequence[Chain], tracks: Sequence[Sequence[Track]]) -> None:
        options, clusters = self.options, self.state.get("shared_clusters")
        tasks = [Task("structure", len(STATES), lambda chain: chain.truth.states)]
        if options.clusters:
            angles = np.concatenate([chain.truth.angles for chain in chains])
            clusters = clusters or fit_clusters(angles, options.clusters, options.method, self.context.seed)
            tasks.append(
                Task("dihedral", options.clusters, lambda chain: assign_clusters(clusters, chain.truth.angles))
            )
        scale = _PROFILE_SPREAD / (float(np.concatenate([track.values for (track,) in tracks]).std(dtype=float)) or 1)
        profiles = [track.values * np.float32(scale) for (track,) in tracks]

        rounds: list[Classifier] = []
        samples = [self._sample(chain, profile, {}) for chain, profile in zip(chains, profiles, strict=True)]
        for _ in turnkit.progress(range(options.rounds), "Rounds of disspred"):
            if rounds:
                samples = [
                    self._sample(sample.chain, profile, rounds[-1].predict(sample.unlabelled()))
                    for sample, profile in zip(samples, profiles, strict=True)
                ]
            rounds.append(options.classifier.build(self.context))
            rounds[-1].fit(samples, tasks)
        self.state = {"clusters": clusters, "scale": scale, "rounds": [classifier.state for classifier in rounds]}

    @cached_property
    def _rounds(self) -> list[Classifier]:
        return [self.options.classifier.build(self.context, state) for state in self.state["rounds"]]

    def compute(self, chain: Chain, /, *tracks: Track) -> np.ndarray:
        profile = tracks[0].values * np.float32(self.state["scale"])
        scores: Scores = {}
        for classifier in self._rounds:
            scores = classifier.predict(self._sample(chain, profile, scores))
        values = structure_values(scores["structure"])
        if not self.options.clusters:
            return values
        return np.c_[values, np.eye(self.options.clusters)[scores["dihedral"].argmax(axis=1)], scores["dihedral"]]

    def agreement(self, chain: Chain, track: Track) -> dict[str, np.ndarray]:
        found = {"q3": agreement(track.select(STATES), chain.truth.states)}
        if self.options.clusters:
            truth = assign_clusters(self.state["clusters"], chain.truth.angles)
            found["cluster_accuracy"] = agreement(track.select(cluster_columns(self.options.clusters)), truth)
        return found
