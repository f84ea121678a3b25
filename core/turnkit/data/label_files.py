"""Labels, folds and clusters from other people's text files."""

import re
from collections.abc import Iterator

import numpy as np

from turnkit.chains import TYPES, UNKNOWN, Chain, Labels
from turnkit.errors import InputError
from turnkit.files import PathLike, read_text
from turnkit.tables import read_records, split_table

_MARKS = dict.fromkeys("T1", 1) | dict.fromkeys(".-N0", 0) | {"?": UNKNOWN}
_HOW_HEADER = re.compile(r"\s*([0-9]{1,9})\s+(\S+)")


def _chain(where: str, name: str, sequence: str, marks: list[str], fold: str | None = None) -> Chain:
    sequence, *marks = ("".join(text.split()).upper() for text in (sequence, *marks))
    for text in marks:
        if len(text) != len(sequence):
            raise InputError(f"{where}: {name} has {len(sequence)} residues but {len(text)} labels.")
        if strange := set(text) - _MARKS.keys():
            raise InputError(
                f"{where}: {min(strange)!r} is not a label. Use T or 1 for yes; ., -, n or 0 for no; or ?."
            )
    answers = np.array([[_MARKS[mark] for mark in text] for text in marks], np.int8).T
    answers[answers[:, 0] == UNKNOWN] = UNKNOWN
    try:
        return Chain(name, sequence, Labels.from_answers(answers), fold)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def read_label_table(path: PathLike) -> Iterator[Chain]:
    """Columns `id`, `sequence` and `labels`; optionally `fold`, and all five of I, II, IV, VIII and NS."""
    for where, row in read_records(path, ("id", "sequence", "labels")):
        types = [row[name.lower()] for name in TYPES if name.lower() in row]
        if 0 < len(types) < len(TYPES):
            raise InputError(f"{path} needs all of the columns {', '.join(TYPES)}, or none of them.")
        yield _chain(where, row["id"], row["sequence"], [row["labels"], *types], row.get("fold") or None)


def read_how(path: PathLike) -> Iterator[Chain]:
    """Records of a line with length and id, then the sequence, then a label for each residue, both wrapped."""
    lines = ((number, line) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip())
    for number, line in lines:
        header = _HOW_HEADER.match(line)
        if not header:
            raise InputError(f"{path}, line {number}: a record must start with its length and id.")
        length, blocks = int(header[1]), ["", ""]
        for index in range(2):
            while len(blocks[index]) < length and (following := next(lines, None)):
                # Some writers end each line with a running count.
                blocks[index] += "".join(re.sub(r"\s+[0-9]+\s*$", "", following[1]).split())
        if any(len(block) != length for block in blocks):
            raise InputError(f"{path}, line {number}: {header[2]} does not have {length} residues and as many labels.")
        yield _chain(f"{path}, line {number}", header[2], blocks[0], blocks[1:])


def read_folds(path: PathLike) -> dict[str, str]:
    folds: dict[str, str] = {}
    for where, row in read_records(path, ("id", "fold")):
        fold = re.sub(r"[.,]0+$", "", row["fold"])
        if not fold or not row["id"]:
            raise InputError(f"{where}: a row needs both an id and a fold.")
        if folds.setdefault(row["id"], fold) != fold:
            raise InputError(f"{where}: {row['id']} is in two folds.")
    if not folds:
        raise InputError(f"{path} has a header, but lists no chain.")
    return folds


def read_clusters(path: PathLike) -> dict[str, str]:
    """Each member's cluster, from MMseqs2's two columns: representative and member."""
    clusters: dict[str, str] = {}
    for number, cells in split_table(read_text(path), str(path)):
        if len(cells) != 2:
            raise InputError(f"{path}, line {number}: expected two columns, the representative and the member.")
        if clusters.setdefault(cells[1], cells[0]) != cells[0]:
            raise InputError(f"{path}, line {number}: {cells[1]} is in two clusters.")
    return clusters
