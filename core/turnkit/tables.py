"""Tables as people save them, with tabs, commas or semicolons, and cells that a spreadsheet keeps as text."""

import csv
from collections.abc import Iterator, Sequence

from turnkit.errors import InputError
from turnkit.files import PathLike, read_text

Row = tuple[int, list[str]]

_LONGEST_CELL = 1_000_000


def split_table(text: str, name: str, required: Sequence[str] = ()) -> list[Row]:
    """Numbered rows of trimmed cells, from the first line that holds every required column name.

    The separator is the first of tab, semicolon and comma on that line; with none of them, blanks.
    Empty rows and `#` comments above that line are passed over.
    """
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    lines = text.split("\n")
    try:
        for start, line in enumerate(lines):
            if line.startswith("sep=") or (line.startswith("#") and not required):
                continue
            separator = next((mark for mark in "\t;," if mark in line), None)
            header = next(_rows([line], separator, start), None)
            if header and {column.lower() for column in required} <= {cell.lower() for cell in header[1]}:
                return list(_rows(lines[start:], separator, start))
    except csv.Error as error:
        raise InputError(f"{name} is not a readable table: {error}.") from None
    wanted = f"header row with the columns {', '.join(required)}" if required else "rows"
    raise InputError(f"{name} has no {wanted}.")


def _rows(lines: list[str], separator: str | None, start: int) -> Iterator[Row]:
    split = csv.reader(lines, delimiter=separator, skipinitialspace=True) if separator else map(str.split, lines)
    for number, row in enumerate(split, start + 1):
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def read_records(path: PathLike, required: Sequence[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row's place, for messages, and its cells by lower-case column name."""
    (_, header), *rows = split_table(read_text(path), str(path), required)
    columns = [cell.lower() for cell in header]
    if repeated := [column for column in columns if column and columns.count(column) > 1]:
        raise InputError(f"{path} has more than one column named {repeated[0]!r}.")
    for number, cells in rows:
        if len(cells) > len(columns):
            raise InputError(f"{path}, line {number}: {len(cells)} cells under {len(columns)} column names.")
        if cells != header:
            yield f"{path}, line {number}", dict(zip(columns, cells + [""] * (len(columns) - len(cells)), strict=True))


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet would take for a formula, behind the apostrophe that keeps it text."""
    return f"'{text}" if text.lstrip('" ').startswith(("=", "+", "-", "@", "\t", "\r")) else text
