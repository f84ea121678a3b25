"""The output formats by name."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from turnkit.errors import InputError, unknown_name
from turnkit.files import PathLike, write_whole
from turnkit.prediction import Prediction
from turnkit.writers.annotations import write_gff3, write_json
from turnkit.writers.figures import MAX_PLOTTED_RESIDUES, write_html, write_svg
from turnkit.writers.layout import Layout
from turnkit.writers.tabular import write_csv, write_debt, write_parquet, write_tsv, write_turns
from turnkit.writers.text import write_text


class Format(NamedTuple):
    write: Callable[[Iterable[Prediction], BinaryIO, Layout], None]
    extensions: tuple[str, ...]
    media_type: str
    most_residues: int | None = None


FORMATS = {
    "tsv": Format(write_tsv, (".tsv",), "text/tab-separated-values"),
    "turns": Format(write_turns, (".turns",), "text/tab-separated-values"),
    "text": Format(write_text, (".txt", ".text"), "text/plain"),
    "debt": Format(write_debt, (".debt",), "text/plain"),
    "json": Format(write_json, (".json",), "application/json"),
    "gff3": Format(write_gff3, (".gff3", ".gff"), "text/plain"),
    "csv": Format(write_csv, (".csv",), "text/csv"),
    "parquet": Format(write_parquet, (".parquet",), "application/vnd.apache.parquet"),
    "html": Format(write_html, (".html", ".htm"), "text/html", MAX_PLOTTED_RESIDUES),
    "svg": Format(write_svg, (".svg",), "image/svg+xml", MAX_PLOTTED_RESIDUES),
}
_NOT_WRITTEN = (".gz", ".zip", ".xlsx", ".xls", ".png", ".pdf")


def choose_format(name: str | None, path: PathLike | None = None, residues: int = 0) -> Format:
    """The format named, else the one for the path's extension, else TSV."""
    extension = Path(path or "").suffix.lower()
    if name is None and extension in _NOT_WRITTEN:
        raise InputError(f"turnkit writes no {extension} files. The formats are {', '.join(FORMATS)}.")
    name = name or next((key for key, known in FORMATS.items() if extension in known.extensions), "tsv")
    if name not in FORMATS:
        raise InputError(unknown_name("format", name, FORMATS))
    limit = FORMATS[name].most_residues
    if limit and residues > limit:
        raise InputError(f"{residues:,} residues are over the limit of {limit:,} for {name}. Plot fewer chains.")
    return FORMATS[name]


def write(
    predictions: Iterable[Prediction], path: PathLike, format: str | None = None, *, structure: bool = False
) -> None:
    """Write predictions to a file, in the format named or in that of its extension."""
    predictions = list(predictions)
    chosen = choose_format(format, path, sum(len(prediction.chain) for prediction in predictions))
    layout = Layout(structure=structure, observed=any(prediction.chain.labels for prediction in predictions))
    with write_whole(path) as stream:
        chosen.write(predictions, stream, layout)
