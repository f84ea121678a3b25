"""The output of secondary-structure predictors, read as `STRUCTURE_COLUMNS`, then φ and ψ where the file has them."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from turnkit import STATES, STRUCTURE_COLUMNS, InputError, Record, split_table, structure_values
from turnkit_plugins.parsing import Rows, fasta_blocks, letters, numbers

ANGLE_COLUMNS = ("phi", "psi")
_STATE_OF = dict.fromkeys("HGI", 0) | dict.fromkeys("EB", 1) | dict.fromkeys("CL-TS.", 2)
_CONFIDENCE_OF = {str(digit): digit / 10 for digit in range(10)}


def _states(text: Sequence[str]) -> np.ndarray:
    if strange := [state for state in text if state.upper() not in _STATE_OF]:
        raise InputError(f"{strange[0][:20]!r} is not a state. Expected H, E, or C or - for coil.")
    return np.array([_STATE_OF[state.upper()] for state in text], int)


def _confidence(digits: Sequence[str]) -> np.ndarray:
    if strange := [digit for digit in digits if digit not in _CONFIDENCE_OF]:
        raise InputError(f"{strange[0][:20]!r} is not a confidence from 0 to 9.")
    return np.array([_CONFIDENCE_OF[digit] for digit in digits])


def _record(
    sequence: str | None,
    states: np.ndarray | None,
    confidence: np.ndarray | None = None,
    probabilities: np.ndarray | None = None,
    angles: np.ndarray | None = None,
    name: str | None = None,
) -> Record:
    lengths = {len(part) for part in (sequence, states, confidence, probabilities, angles) if part is not None}
    if len(lengths) != 1 or 0 in lengths:
        raise InputError(f"its sequence, states and scores must have one length, above 0, but have {sorted(lengths)}.")
    if probabilities is None:
        assert states is not None and confidence is not None
        # The probabilities whose lead is in the middle of the confidence's tenth, with the other two states equal.
        lead = confidence[:, None] + 0.05
        probabilities = (1 - lead) / len(STATES) + lead * np.eye(len(STATES))[states]
    if (probabilities < 0).any():
        raise InputError("it has a probability below zero.")
    values = structure_values(probabilities, states, confidence)
    if angles is None:
        return Record(values, sequence, STRUCTURE_COLUMNS, name)
    return Record(np.c_[values, angles], sequence, STRUCTURE_COLUMNS + ANGLE_COLUMNS, name)


def _from_rows(rows: Rows, columns: Mapping[str, int]) -> list[Record]:
    """Records from a row per residue. `columns` places `residue`, H, E, C and perhaps `state`, `id`, φ and ψ."""
    chains: dict[str | None, list[tuple[int, Sequence[str]]]] = {}
    for line, cells in rows:
        if len(cells) <= max(columns.values()):
            raise InputError(f"line {line} has too few columns for a structure prediction.")
        name = next(iter(cells[columns["id"]].lstrip(">").split()), "") if "id" in columns else None
        chains.setdefault(name, []).append((line, cells))

    def pick(own: Rows, names: Sequence[str]) -> np.ndarray:
        return numbers([(line, [cells[columns[name]] for name in names]) for line, cells in own], len(names))

    return [
        _record(
            letters([(line, cells[columns["residue"]]) for line, cells in own]),
            _states([cells[columns["state"]] for _, cells in own]) if "state" in columns else None,
            probabilities=pick(own, STATES),
            angles=pick(own, ANGLE_COLUMNS) if "phi" in columns else None,
            name=name,
        )
        for name, own in chains.items()
    ]


def _lines(text: str) -> list[tuple[int, list[str]]]:
    return [(number, line.split()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def _fixed_columns(text: str, columns: Mapping[str, int]) -> list[Record]:
    return _from_rows([(number, words) for number, words in _lines(text) if not words[0].startswith("#")], columns)


def _named(rows: Rows, names: Mapping[str, str]) -> list[Record]:
    """The rows below a header, whose names (`a|b` for either) decide the order of the columns."""
    for start, (_, cells) in enumerate(rows):
        header = [cell.lower() for cell in cells]
        columns = {key: header.index(name) for key in names for name in names[key].split("|") if name in header}
        if len(columns) == len(names):
            return _from_rows([row for row in rows[start + 1 :] if row[1] != cells], columns)
    raise InputError(f"it has no header with the columns {', '.join(names.values())}.")


def _named_columns(text: str, names: Mapping[str, str]) -> list[Record]:
    return _named(_lines(text), names)


def parse_netsurfp_csv(text: str) -> list[Record]:
    names = {"id": "id", "residue": "seq", "state": "q3", "phi": "phi", "psi": "psi"}
    names |= {state: f"p[q3_{state.lower()}]" for state in STATES}
    return _named(split_table(text, "it", list(names.values())), names)


def parse_netsurfp_json(text: str) -> list[Record]:
    try:
        loaded = json.loads(text)
        return [
            _record(
                letters([(1, letter) for letter in entry["seq"]]),
                _states(entry["q3"]),
                probabilities=numbers([(1, list(map(str, row))) for row in entry["q3_prob"]], len(STATES)),
                angles=numbers([(1, list(map(str, pair))) for pair in zip(entry["phi"], entry["psi"], strict=True)], 2),
                name=next(iter(entry.get("desc", "").lstrip(">").split()), None),
            )
            for entry in (loaded if isinstance(loaded, list) else [loaded])
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"this is not NetSurfP's JSON ({error}).") from None


def parse_horiz(text: str) -> list[Record]:
    confidence, states, sequence = (
        "".join(re.findall(rf"^[ \t]*{label}:[ \t]*(\S+)", text, re.MULTILINE | re.IGNORECASE))
        for label in ("Conf", "Pred", "AA")
    )
    return [_record(sequence.upper(), _states(states), _confidence(confidence))]


def parse_jnet(text: str) -> list[Record]:
    rows: dict[str, tuple[int, list[str]]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        label, _, cells = line.rpartition(":")
        rows.setdefault(
            label.partition(";")[0].strip().lower(), (number, re.sub(r"\s", "", cells).rstrip(",").split(","))
        )
    if "jnetpred" not in rows or "jnetconf" not in rows:
        raise InputError("this is not JNet's output: it lacks the row jnetpred or JNETCONF.")
    states = _states(rows["jnetpred"][1])
    scores = [rows[label] for state in STATES if (label := f"jnetprop{state.lower()}") in rows]
    probabilities = numbers(scores, len(states)).T if len(scores) == len(STATES) else None
    sequence = "".join(rows["align1"][1]).upper() if "align1" in rows else None
    return [_record(sequence, states, _confidence(rows["jnetconf"][1]), probabilities)]


def parse_plain(text: str) -> list[Record]:
    """For any other predictor: `>id`, then the sequence, the states and confidence digits, each wrapped or not."""
    records = []
    for name, lines in fasta_blocks(text):
        body = "".join(lines)
        length, rest = divmod(len(body), 3)
        if rest or not body[2 * length :].isdigit():
            raise InputError(f"record {name!r} needs a sequence, states and confidence digits, all of one length.")
        sequence, states, digits = body[:length], body[length : 2 * length], body[2 * length :]
        records.append(_record(sequence.upper(), _states(states), _confidence(digits), name=name))
    return records


_psipred = partial(_fixed_columns, columns={"residue": 1, "state": 2, "C": 3, "H": 4, "E": 5})
_spider = partial(
    _named_columns,
    names={"residue": "aa|seq", "state": "ss", "H": "p(h)", "E": "p(e)", "C": "p(c)", "phi": "phi", "psi": "psi"},
)

#: By extension, richest first.
WITH_ANGLES: dict[str, Callable[[str], list[Record]]] = {
    ".csv": parse_netsurfp_csv,
    ".json": parse_netsurfp_json,
    ".spd33": _spider,
    ".spd3": _spider,
}
PARSERS: dict[str, Callable[[str], list[Record]]] = {
    ".ss2": _psipred,
    **WITH_ANGLES,
    ".txt": partial(_fixed_columns, columns={"residue": 1, "id": 2, "H": 7, "E": 8, "C": 9}),
    ".ss3": partial(_named_columns, names={"residue": "aa", "state": "ss", "H": "helix", "E": "sheet", "C": "coil"}),
    ".concise": parse_jnet,
    ".jnet": parse_jnet,
    ".reprof": partial(_named_columns, names={"residue": "aa", "state": "phel", "H": "ph", "E": "pe", "C": "pl"}),
    ".ss": _psipred,
    ".horiz": parse_horiz,
    ".states": parse_plain,
}
