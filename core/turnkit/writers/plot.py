"""The geometry of a chain's plot: rows of residues, each under its curve and over its turns."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from turnkit.chains import TYPES, runs
from turnkit.prediction import Prediction, Turn
from turnkit.writers.layout import Layout, observed_turns

#: From Okabe and Ito's palette, which readers with colour blindness can tell apart.
COLOURS = {"I": "#0072b2", "II": "#d55e00", "IV": "#6b7280", "VIII": "#008a65", "NS": "#b3568c"}
CELL, LEFT, RIGHT, CURVE, LANE = 12, 70, 16, 54, 15
_ROW_RESIDUES = 80
_FEWEST_COLUMNS = 50
_OVERVIEW_FROM = 400


class Bar(NamedTuple):
    x: int
    y: int
    width: int
    colour: str
    label: str
    title: str


@dataclass
class Row:
    top: int
    width: int
    curve: str
    letters: list[tuple[int, str, bool]]
    ticks: list[tuple[int, int]]
    called: list[tuple[int, int]]
    bars: list[Bar] = field(default_factory=list)
    captions: list[tuple[int, str]] = field(default_factory=list)
    notes: list[tuple[int, int, str]] = field(default_factory=list)
    height: int = CURVE + 34


@dataclass
class Plot:
    id: str
    summary: str
    width: int
    height: int
    rows: list[Row]
    overview: list[Bar]


def colour_of(turn: Turn) -> str:
    return "#374151" if turn.type is None else COLOURS[turn.type if turn.type in TYPES else "NS"]


def _in_lanes(turns: list[Turn]) -> list[tuple[Turn, int]]:
    """Overlapping turns go in separate lanes."""
    ends: list[int] = []
    placed = []
    for turn in turns:
        lane = next((index for index, end in enumerate(ends) if end < turn.start), len(ends))
        ends[lane : lane + 1] = [turn.end]
        placed.append((turn, lane))
    return placed


def _add_turns(row: Row, caption: str, turns: list[Turn], start: int, end: int) -> None:
    placed = _in_lanes([turn for turn in turns if turn.end > start and turn.start <= end])
    row.captions.append((row.height + 10, caption))
    for turn, lane in placed:
        first, last = max(turn.start - 1, start), min(turn.end, end)
        chance = f", probability {turn.probability:.2f}" if caption == "predicted" else ""
        title = f"{turn.sequence} {turn.start}–{turn.end}" + (f", type {turn.type}" if turn.type else "") + chance
        label = (turn.type or "") if last - first > 1 else ""
        row.bars.append(
            Bar(
                (first - start) * CELL + 1,
                row.height + lane * LANE,
                (last - first) * CELL - 2,
                colour_of(turn),
                label,
                title,
            )
        )
    row.height += LANE * (1 + max((lane for _, lane in placed), default=0)) + 3


def _add_notes(row: Row, caption: str, notes: list[str]) -> None:
    row.captions.append((row.height + 10, caption))
    row.notes += [(index * CELL + CELL // 2, row.height + 10, note) for index, note in enumerate(notes)]
    row.height += LANE - 2


def _row(prediction: Prediction, start: int, end: int, top: int) -> Row:
    heights = (CURVE * (1 - prediction.p_turn[start:end])).tolist()
    points = [
        (0, heights[0]),
        *((i * CELL + CELL // 2, y) for i, y in enumerate(heights)),
        (len(heights) * CELL, heights[-1]),
    ]
    calls = prediction.turn[start:end]
    return Row(
        top=top,
        width=(end - start) * CELL,
        curve=" ".join(f"{x},{y:.1f}" for x, y in points),
        letters=[
            (i * CELL + CELL // 2, letter, calls[i]) for i, letter in enumerate(prediction.chain.sequence[start:end])
        ],
        ticks=[((n - start) * CELL - CELL // 2, n) for n in range(start + 1, end + 1) if n % 10 == 0 or n == 1],
        called=[(first * CELL, (last - first) * CELL) for first, last in runs(calls)],
    )


def plot(prediction: Prediction, layout: Layout) -> Plot:
    chain, turns, observed = prediction.chain, list(prediction.turns or ()), observed_turns(prediction.chain)
    columns = min(max(len(chain), _FEWEST_COLUMNS), _ROW_RESIDUES)
    overview = []
    if len(chain) >= _OVERVIEW_FROM:
        xs = np.linspace(0, columns * CELL, len(chain) + 1).round().astype(int).tolist()
        overview = [Bar(xs[t.start - 1], 0, max(xs[t.end] - xs[t.start - 1], 1), colour_of(t), "", "") for t in turns]
    rows, top = [], 74 if overview else 36
    for start in range(0, len(chain), _ROW_RESIDUES):
        end = min(start + _ROW_RESIDUES, len(chain))
        row = _row(prediction, start, end, top)
        if prediction.turns is not None:
            _add_turns(row, "predicted", turns, start, end)
        if layout.observed and chain.labels is not None:
            unseen = np.flatnonzero(~chain.labels.observed[start:end]).tolist()
            row.notes += [(index * CELL + CELL // 2, row.height + 10, "?") for index in unseen]
            _add_turns(row, "observed", observed, start, end)
        if layout.structure and prediction.structure:
            _add_notes(row, "structure", list(prediction.structure[start:end].replace("C", "·")))
        if layout.structure and prediction.clusters is not None:
            _add_notes(row, "cluster", [str(number) for number in prediction.clusters[start:end]])
        rows.append(row)
        top += row.height + 16
    count = "" if prediction.turns is None else f"{len(turns):,} turn{'s' * (len(turns) != 1)}, "
    summary = f"{len(chain):,} residues, {count}{prediction.turn.mean():.0%} of residues in turns"
    return Plot(chain.id, summary, LEFT + columns * CELL + RIGHT, top, rows, overview)
