"""A user's own per-residue features."""

from pathlib import Path

import numpy as np
from pydantic import Field

import turnkit
from turnkit import Chain, FileSource, InputError, Record, split_table, suffix
from turnkit_plugins.parsing import letters, numbers, parse_file

_BOOKKEEPING = ("id", "position", "residue")


def _is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return False
    return True


def parse_table(text: str) -> list[Record]:
    rows = split_table(text, "it")
    headed = any(cell.lower() in _BOOKKEEPING for cell in rows[0][1]) or not any(map(_is_number, rows[0][1]))
    header = rows.pop(0)[1] if headed else [str(number) for number in range(1, len(rows[0][1]) + 1)]
    own = {name.lower(): index for index, name in enumerate(header) if name.lower() in _BOOKKEEPING}
    features = [index for index in range(len(header)) if index not in own.values()]
    if not features or len(set(header)) < len(header) or "" in header:
        raise InputError("it needs at least one column of features, and a different name for each column.")
    chains: dict[str | None, list[tuple[int, list[str]]]] = {}
    for line, cells in rows:
        if len(cells) != len(header):
            raise InputError(f"line {line} has {len(cells)} cells, but the first row has {len(header)}.")
        chains.setdefault(cells[own["id"]] if "id" in own else None, []).append((line, cells))

    records = []
    for name, lines in chains.items():
        if "position" in own:
            order = numbers([(line, [cells[own["position"]]]) for line, cells in lines], 1)[:, 0]
            if (np.diff(np.sort(order)) != 1).any():
                raise InputError(f"the positions from line {lines[0][0]} on have a gap or a repeat.")
            lines = [lines[index] for index in order.argsort()]
        values = numbers([(line, [cells[index] for index in features]) for line, cells in lines], len(features))
        sequence = letters([(line, cells[own["residue"]]) for line, cells in lines]) if "residue" in own else None
        records.append(Record(values, sequence, tuple(header[index] for index in features), name))
    return records


def _read_array(path: Path) -> Record:
    try:
        values = np.load(path, mmap_mode="r", allow_pickle=False)
        if not isinstance(values, np.ndarray) or values.ndim not in (1, 2) or values.dtype.kind not in "biuf":
            raise ValueError("expected numbers, with a row per residue")
    except (ValueError, EOFError, SyntaxError) as error:
        raise InputError(f"{path} is not a usable NumPy array: {error}") from None
    if not np.isfinite(values).all():
        raise InputError(f"{path} has a value that is NaN or infinite.")
    return Record(np.array(values))


class Table(FileSource):
    """Your own features, a row per residue, from TSV, CSV or NumPy files.

    Columns named `id`, `position` and `residue` are optional. They are checked, and are not features.
    """

    name = "table"
    suffixes = (".npy", ".tsv", ".csv", ".txt")

    class Options(turnkit.Options):
        input: str = Field("table", description="The NAME in --input NAME=DIR")

    def example_files(self, chain: Chain) -> dict[str, str]:
        return {".tsv": "residue\tcharge\n" + "".join(f"{r}\t{(r in 'KR') - (r in 'DE')}\n" for r in chain.sequence)}

    def read(self, path: Path) -> list[Record]:
        return [_read_array(path)] if suffix(path) == ".npy" else parse_file(path, parse_table)
