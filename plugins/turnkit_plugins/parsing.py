"""Shared by the readers of other programs' files."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from turnkit import InputError, Record, read_text

#: The cells of each line, with its number.
Rows = Sequence[tuple[int, Sequence[str]]]

_DECIMAL_COMMA = re.compile(r"[-+]?[0-9]*,[0-9]+([eE][-+]?[0-9]+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")


def parse_file(path: Path, parse: Callable[[str], list[Record]]) -> list[Record]:
    """Run a parser on a file's text, with the file's name in front of its complaints."""
    text = read_text(path)
    try:
        return parse(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _numbers_by_row(rows: Rows, width: int) -> np.ndarray:
    commas = [(line, cell) for line, cells in rows for cell in cells if "," in cell]
    if commas and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        line, cell = commas[0]
        raise InputError(f"line {line}: the comma in {cell} may be a decimal mark or may group thousands. Use points.")
    values = np.empty((len(rows), width))
    for index, (line, cells) in enumerate(rows):
        if len(cells) != width:
            raise InputError(f"line {line} has {len(cells)} values where {width} are expected.")
        try:
            values[index] = [float(c.replace(",", ".") if commas and _DECIMAL_COMMA.fullmatch(c) else c) for c in cells]
        except ValueError as error:
            raise InputError(f"line {line}: {str(error).rpartition(': ')[2][:40]} is not a number.") from None
    return values


def numbers(rows: Rows, width: int) -> np.ndarray:
    """(rows, width) finite numbers from numbered rows of cells. A decimal comma counts as a point."""
    try:
        values = np.array([cells for _, cells in rows], float).reshape(len(rows), width)
    except ValueError:
        values = _numbers_by_row(rows, width)
    if not (usable := (np.abs(values) < 1e30).all(axis=1)).all():
        raise InputError(f"line {rows[int(usable.argmin())][0]} has a value that is missing, infinite or too large.")
    return values.astype(np.float32)


def letters(rows: Sequence[tuple[int, str]]) -> str:
    """A sequence from numbered cells of one letter each."""
    for line, cell in rows:
        if not (len(cell) == 1 and cell.isascii() and cell.isalpha()):
            raise InputError(f"line {line}: {cell[:20]!r} is not one letter.")
    return "".join(cell for _, cell in rows).upper()


def fasta_blocks(text: str) -> list[tuple[str, list[str]]]:
    """The id and the other lines of each record that starts with `>`."""
    blocks: list[tuple[str, list[str]]] = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.startswith(">"):
            blocks.append((next(iter(line[1:].split()), ""), []))
        elif line and not line.startswith("#"):
            if not blocks:
                raise InputError(f"line {number} stands above the first '>' header.")
            blocks[-1][1].append("".join(line.split()))
    return blocks
