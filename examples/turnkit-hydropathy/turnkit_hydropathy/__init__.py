"""Windowed hydropathy, as a feature source for turnkit."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

import turnkit

#: Kyte & Doolittle (1982), in the order of turnkit.AMINO_ACIDS.
SCALE = (
    1.8,
    -4.5,
    -3.5,
    -3.5,
    2.5,
    -3.5,
    -3.5,
    -0.4,
    -3.2,
    4.5,
    3.8,
    -3.9,
    1.9,
    2.8,
    -1.6,
    -0.8,
    -0.7,
    -0.9,
    -1.3,
    4.2,
)
HYDROPATHY = dict(zip(turnkit.AMINO_ACIDS, SCALE, strict=True))


@turnkit.feature("hydropathy", columns=["mean", "moment"])
def hydropathy(
    sequence: str, reach: Annotated[int, Field(ge=0, description="Residues to each side")] = 5
) -> np.ndarray:
    """The mean hydropathy around each residue, and its moment at a helix's 100° a residue."""
    values = np.array([HYDROPATHY.get(letter, 0.0) for letter in sequence]) / 4.5
    windows = turnkit.windowed(values[:, None], 2 * reach + 1)
    around_helix = np.exp(1j * np.radians(100) * np.arange(2 * reach + 1))
    return np.c_[windows.mean(axis=1), np.abs((windows * around_helix).mean(axis=1))]


@turnkit.hookimpl
def turnkit_feature_sources() -> list[type[turnkit.FeatureSource]]:
    return [hydropathy]


@turnkit.hookimpl
def turnkit_recipes() -> list[Path]:
    return list(Path(__file__).parent.glob("*.toml"))
