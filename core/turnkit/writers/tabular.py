"""Formats with a row per residue or per turn."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from turnkit.chains import TYPES
from turnkit.prediction import Prediction
from turnkit.tables import spreadsheet_text
from turnkit.writers.layout import Layout, listed_turns, observed_turns, side_columns

COLUMNS = ("id", "position", "residue", "turn", "p_turn", "type", *TYPES, *(f"p_{name}" for name in TYPES))
_TYPED = "%d\t%s\t%d\t%.4f\t%s" + "\t%d" * len(TYPES) + "\t%.4f" * len(TYPES)
_UNTYPED = "%d\t%s\t%d\t%.4f" + "\t" * (1 + 2 * len(TYPES))
_ROWS_AT_ONCE = 5000


def _header(layout: Layout) -> list[str]:
    return [*COLUMNS, *(("structure", "cluster") * layout.structure), *(("observed",) * layout.observed)]


def _rows(prediction: Prediction, layout: Layout) -> Iterator[list[str]]:
    """Blocks of rows, each without its id."""
    side, types = list(side_columns(prediction, layout).values()), prediction.types
    pattern = (_TYPED if prediction.typed else _UNTYPED) + "\t%s" * len(side)
    for start in range(0, len(prediction.chain), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        residues = prediction.chain.sequence[rows]
        calls, probabilities = (
            prediction.calls[rows].T.astype(np.int8).tolist(),
            prediction.probabilities[rows].T.tolist(),
        )
        columns = [range(start + 1, start + len(residues) + 1), residues, calls[0], probabilities[0]]
        if prediction.typed:
            columns += [types[rows], *calls[1:], *probabilities[1:]]
        yield [pattern % row for row in zip(*columns, *(column[rows] for column in side), strict=True)]


def write_tsv(predictions: Iterable[Prediction], stream: BinaryIO, layout: Layout) -> None:
    stream.write(("\t".join(_header(layout)) + "\n").encode())
    for prediction in predictions:
        lead = f"{prediction.chain.id}\t"
        for rows in _rows(prediction, layout):
            stream.write((lead + f"\n{lead}".join(rows) + "\n").encode())


def write_csv(predictions: Iterable[Prediction], stream: BinaryIO, layout: Layout) -> None:
    stream.write((",".join(_header(layout)) + "\n").encode())
    for prediction in predictions:
        # Always quoted, since a spreadsheet that splits at semicolons would start a new cell inside the id.
        lead = '"' + spreadsheet_text(prediction.chain.id).replace('"', '""') + '",'
        for rows in _rows(prediction, layout):
            stream.write("".join(lead + row.replace("\t", ",") + "\n" for row in rows).encode())


def write_parquet(predictions: Iterable[Prediction], stream: BinaryIO, layout: Layout) -> None:
    import polars as pl

    kinds = dict.fromkeys(("id", "residue", "type", "structure"), pl.String) | {
        "position": pl.Int32,
        "cluster": pl.Int16,
    }
    schema = {name: kinds.get(name, pl.Float64 if name.startswith("p_") else pl.Int8) for name in _header(layout)}
    with tempfile.TemporaryDirectory() as folder:  # By way of a file, so that memory stays flat.
        text, table = Path(folder, "rows.tsv"), Path(folder, "rows.parquet")
        with text.open("wb") as rows:
            write_tsv(predictions, rows, layout)
        pl.scan_csv(text, separator="\t", quote_char=None, schema=schema, glob=False).sink_parquet(table)
        with table.open("rb") as written:
            shutil.copyfileobj(written, stream)


def write_turns(predictions: Iterable[Prediction], stream: BinaryIO, layout: Layout) -> None:
    header = "id\tstart\tend\tsequence\ttype\tprobability" + "\torigin" * layout.observed + "\n"
    for prediction in predictions:
        turns = [(turn, f"{turn.probability:.4f}", "predicted") for turn in listed_turns(prediction)]
        turns += [(turn, "", "observed") for turn in observed_turns(prediction.chain) if layout.observed]
        rows = (
            [prediction.chain.id, str(turn.start), str(turn.end), turn.sequence, turn.type or "", chance]
            + [origin] * layout.observed
            for turn, chance, origin in sorted(turns, key=lambda entry: entry[0].start)
        )
        stream.write((header + "".join("\t".join(row) + "\n" for row in rows)).encode())
        header = ""


def write_debt(predictions: Iterable[Prediction], stream: BinaryIO, layout: Layout) -> None:
    """The DEBT server's columns: residue, number, turn, I, II, IV, VIII, NS."""
    for prediction in predictions:
        calls = [list(map(str, column)) for column in prediction.calls.T.astype(int).tolist()]
        untyped = [[""] * len(prediction.chain)] * (0 if prediction.typed else len(TYPES))
        numbers = map(str, range(1, len(prediction.chain) + 1))
        columns = (prediction.chain.sequence, numbers, *calls, *untyped, *side_columns(prediction, layout).values())
        rows = ("\t".join(cell or "-" for cell in row) + "\n" for row in zip(*columns, strict=True))
        stream.write((f"# {prediction.chain.id}\n" + "".join(rows)).encode())
