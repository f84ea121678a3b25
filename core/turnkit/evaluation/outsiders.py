"""Contestants that are not recipes: the trivial baseline, and another tool's predictions."""

from collections.abc import Sequence

import numpy as np

from turnkit.chains import QUESTIONS, Chain
from turnkit.errors import InputError, some_of
from turnkit.evaluation.outcome import Outcome
from turnkit.files import PathLike
from turnkit.tables import read_records, spreadsheet_text

BASELINE = "baseline"


def _unprocessed(calls: np.ndarray, probabilities: np.ndarray) -> Outcome:
    return Outcome(["classifier"], calls[None], np.stack([probabilities, probabilities], dtype=np.float32))


def baseline(chains: Sequence[Chain]) -> Outcome:
    """The commoner answer everywhere, with its share as the probability.

    One share serves all folds: shares that differed by fold would rank residues, and give an AUC below a half.
    """
    answers = np.concatenate([chain.truth.answers for chain in chains])
    probabilities = np.tile((answers == 1).sum(axis=0) / np.maximum((answers >= 0).sum(axis=0), 1), (len(answers), 1))
    return _unprocessed(probabilities >= 0.5, probabilities)


def _parse(where: str, row: dict[str, str], questions: Sequence[str]) -> list[float]:
    """The calls, then their probabilities. A tool that gives none is scored on its calls."""
    try:
        calls = [float(row.get(name, "")) for name in questions]
        chances = [float((row.get(f"p_{name}") or row[name]).replace(",", ".")) for name in questions]
    except ValueError:
        calls = chances = [np.nan]
    if not (set(calls) <= {0, 1} and all(0 <= chance <= 1 for chance in chances)):
        raise InputError(f"{where}: calls must be 0 or 1, and probabilities from 0 to 1, for {', '.join(questions)}.")
    return calls + chances


def read_predictions(path: PathLike, chains: Sequence[Chain]) -> Outcome:
    """A file in the format of `turnkit predict`, which must cover every residue of these chains."""
    starts = np.cumsum([0, *map(len, chains)]).tolist()
    places = {
        name: (c, start) for c, start in zip(chains, starts, strict=False) for name in (spreadsheet_text(c.id), c.id)
    }
    questions: list[str] = []
    values = np.full((starts[-1], 2 * len(QUESTIONS)), np.nan, np.float32)
    for where, row in read_records(path, ("id", "position", "residue", "turn")):
        if row["id"] not in places:
            continue
        chain, start = places[row["id"]]
        questions = questions or [name.lower() for name in (QUESTIONS if row.get("i") else QUESTIONS[:1])]
        index = int(row["position"]) - 1 if row["position"].isdecimal() and len(row["position"]) < 10 else -1
        if not 0 <= index < len(chain) or row["residue"].upper() != chain.sequence[index]:
            raise InputError(f"{where}: {chain.id} has no {row['residue']} at position {row['position']}.")
        if not np.isnan(values[start + index, 0]):
            raise InputError(f"{where}: position {index + 1} of {chain.id} is there twice.")
        values[start + index, : 2 * len(questions)] = _parse(where, row, questions)
    if missing := [
        c.id for c, start in zip(chains, starts, strict=False) if np.isnan(values[start : start + len(c), 0]).any()
    ]:
        raise InputError(f"{path} lacks all or part of {len(missing):,} of the chains: {some_of(missing)}.")
    return _unprocessed(values[:, : len(questions)] == 1, values[:, len(questions) : 2 * len(questions)])
