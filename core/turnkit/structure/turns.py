"""The definition of a β-turn and its nine types: PROMOTIF's rule, less its use of authors' HELIX records."""

import numpy as np

from turnkit.chains import STATES, TURN_LENGTH, UNKNOWN, WINDOW_CLASSES, Labels
from turnkit.structure.backbone import Backbone

_MAX_DISTANCE = 6.95  # Å: under 7 after rounding to a tenth
_TOLERANCE, _ONE_ANGLE_TOLERANCE = 30, 40
#: φ(i+1), ψ(i+1), φ(i+2), ψ(i+2). The first match wins.
_IDEAL_ANGLES = {
    "I": (-60, -30, -90, 0),
    "I'": (60, 30, 90, 0),
    "II": (-60, 120, 80, 0),
    "II'": (60, -120, -80, 0),
    "VIa1": (-60, 120, -90, 0),
    "VIa2": (-120, 120, -60, 0),
    "VIII": (-60, -30, -120, 120),
    "VIb": (-135, 135, -75, 160),
}


def turn_types(angles: np.ndarray, cis_proline: np.ndarray) -> np.ndarray:
    """The index in `WINDOW_CLASSES` for each turn's four central angles, (turns, 4)."""
    deviation = np.abs((angles[:, None, :] - np.array(list(_IDEAL_ANGLES.values())) + 180) % 360 - 180)
    matches = (deviation <= _ONE_ANGLE_TOLERANCE).all(axis=2) & ((deviation > _TOLERANCE).sum(axis=2) <= 1)
    first = matches.argmax(axis=1)
    needs_cis = np.array([name in ("VIa1", "VIa2", "VIb") for name in _IDEAL_ANGLES])[first]
    classes = np.array([WINDOW_CLASSES.index(name) for name in _IDEAL_ANGLES])[first]
    return np.where(matches.any(axis=1) & (cis_proline | ~needs_cis), classes, WINDOW_CLASSES.index("IV"))


def span(backbone: Backbone, starts: np.ndarray) -> np.ndarray:
    """Cα(i)–Cα(i+3) in Å."""
    return np.linalg.norm(backbone.alpha_carbons[starts] - backbone.alpha_carbons[starts + 3], axis=-1)


def central_angles(backbone: Backbone, starts: np.ndarray) -> np.ndarray:
    return np.concatenate([backbone.angles[starts + 1], backbone.angles[starts + 2]], axis=-1)


def find_turns(backbone: Backbone) -> tuple[np.ndarray, np.ndarray]:
    """Each turn's first residue, as an index in the backbone, and its index in `WINDOW_CLASSES`."""
    i = np.arange(len(backbone.letters) - 3)
    is_turn = (backbone.segments[i] == backbone.segments[i + 3]) & (span(backbone, i) < _MAX_DISTANCE)
    is_turn &= ~backbone.helical[i + 1] & ~backbone.helical[i + 2]
    is_turn &= ~backbone.strand[i[:, None] + np.arange(TURN_LENGTH)].all(axis=1)
    starts = i[is_turn]
    cis_proline = backbone.cis & (np.array(list(backbone.letters)) == "P")
    return starts, turn_types(central_angles(backbone, starts), cis_proline[starts + 2])


def label(backbone: Backbone) -> Labels:
    """Labels along the full sequence."""
    length, positions = len(backbone.full_sequence), backbone.positions
    states = np.full(length, UNKNOWN)
    own = np.select([backbone.helical, backbone.strand], [STATES.index("H"), STATES.index("E")], STATES.index("C"))
    states[positions[backbone.complete]] = own[backbone.complete]
    angles = np.full((length, 2), np.nan)
    angles[positions] = backbone.angles.round(1)

    observed = np.r_[states != UNKNOWN, [False] * (TURN_LENGTH - 1)]
    windows = np.where(np.lib.stride_tricks.sliding_window_view(observed, TURN_LENGTH).all(axis=1), 0, UNKNOWN)
    starts, classes = find_turns(backbone)
    windows[positions[starts]] = classes
    return Labels.from_windows(windows, states, angles)
