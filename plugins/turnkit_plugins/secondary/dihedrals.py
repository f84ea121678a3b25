"""Clusters of φ/ψ. Angles are periodic, so they are clustered as points (cos φ, cos ψ, sin φ, sin ψ) on a torus."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field

import turnkit
from turnkit import UNKNOWN, Chain, Columns, FeatureSource, InputError, State, Track, cluster_columns
from turnkit_plugins.clustering import k_means

Method = Literal["k-means", "em"]
_MOST_ROWS = 30_000


def on_torus(angles: np.ndarray) -> np.ndarray:
    radians = np.radians(angles.astype(float))
    return np.c_[np.cos(radians), np.sin(radians)]


def round_clusters(centres: np.ndarray) -> State:
    """Clusters in which a point belongs to the nearest centre."""
    return {"means": centres, "whiteners": np.tile(np.eye(4), (len(centres), 1, 1)), "bias": np.zeros(len(centres))}


def fit_clusters(angles: np.ndarray, count: int, method: Method, seed: int) -> State:
    """Clusters of (rows, 2) angles, numbered from the largest down."""
    known = angles[np.isfinite(angles).all(axis=1)]
    if len(known) < count:
        raise InputError(
            f"{count} dihedral clusters need φ/ψ, which the training data lacks. Build it from structures."
        )
    known = np.random.default_rng(seed).permutation(known)[:_MOST_ROWS]
    clusters = round_clusters(k_means(on_torus(known), count, seed))
    if method == "em":
        from sklearn.mixture import GaussianMixture

        mixture = GaussianMixture(count, means_init=clusters["means"], reg_covar=1e-3, random_state=seed)
        whiteners = mixture.fit(on_torus(known)).precisions_cholesky_
        bias = np.log(mixture.weights_) + np.linalg.slogdet(whiteners)[1]
        clusters = {"means": mixture.means_, "whiteners": whiteners, "bias": bias}
    order = np.argsort(-np.bincount(assign_clusters(clusters, known), minlength=count), kind="stable")
    return {name: values[order] for name, values in clusters.items()}


def assign_clusters(clusters: State, angles: np.ndarray) -> np.ndarray:
    """Each row's cluster, from 0, or `UNKNOWN` where an angle is."""
    offsets = (on_torus(angles) - clusters["means"][:, None]) @ clusters["whiteners"]
    likeliest = (clusters["bias"][:, None] - 0.5 * np.square(offsets).sum(axis=2)).argmax(axis=0)
    return np.where(np.isfinite(angles).all(axis=1), likeliest, UNKNOWN)


class DihedralClusters(FeatureSource):
    """The cluster of each residue's predicted φ/ψ, as 0/1 columns."""

    name = "dihedral-clusters"
    kind = "dihedral"
    needs = ("angles",)
    fits_on_labels = False

    class Options(turnkit.Options):
        clusters: int = Field(7, ge=2, description="How many clusters")
        method: Method = Field("k-means", description="k-means, or a Gaussian mixture fitted by EM")

    def columns(self, *inputs: Columns) -> Columns:
        return cluster_columns(self.options.clusters)

    def fit(self, chains: Sequence[Chain], tracks: Sequence[Sequence[Track]]) -> None:
        angles = np.concatenate([track.values for (track,) in tracks])
        self.state = fit_clusters(angles, self.options.clusters, self.options.method, self.context.seed)

    def compute(self, chain: Chain, /, *tracks: Track) -> np.ndarray:
        return np.eye(self.options.clusters)[assign_clusters(self.state, tracks[0].values)]
