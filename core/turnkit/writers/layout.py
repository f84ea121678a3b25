"""What all writers are told, and the observed turns that they show beside predicted ones."""

from dataclasses import dataclass

import numpy as np

from turnkit.chains import TURN_LENGTH, UNKNOWN, WINDOW_CLASSES, Chain
from turnkit.errors import InputError
from turnkit.prediction import Prediction, Turn


@dataclass(frozen=True)
class Layout:
    caption: str = ""
    """Names the model and its accuracy."""
    structure: bool = False
    """Add predicted secondary structure and dihedral clusters."""
    observed: bool = False
    """Some chains come from structures."""
    colour: bool = False


def listed_turns(prediction: Prediction) -> tuple[Turn, ...]:
    if prediction.turns is None:
        raise InputError("this model lists no turns. End its recipe with the postprocessor `decode`, or use tsv.")
    return prediction.turns


def observed_turns(chain: Chain) -> list[Turn]:
    if chain.labels is None:
        return []
    windows = chain.labels.windows
    return [
        Turn(
            start + 1,
            start + TURN_LENGTH,
            chain.sequence[start : start + TURN_LENGTH],
            WINDOW_CLASSES[windows[start]],
            1,
        )
        for start in np.flatnonzero(windows > 0).tolist()
    ]


def observed_calls(chain: Chain) -> list[str]:
    """1 or 0 for each residue, and empty where it has no coordinates."""
    if chain.labels is None:
        return [""] * len(chain)
    return ["" if answer == UNKNOWN else str(answer) for answer in chain.labels.answers[:, 0].tolist()]


def side_columns(prediction: Prediction, layout: Layout) -> dict[str, list[str]]:
    """The per-residue columns that options add, as text. One that the model lacks is empty."""
    blank, columns = [""] * len(prediction.chain), {}
    if layout.structure:
        columns["structure"] = list(prediction.structure or blank)
        columns["cluster"] = blank if prediction.clusters is None else list(map(str, prediction.clusters.tolist()))
    if layout.observed:
        columns["observed"] = observed_calls(prediction.chain)
    return columns
