"""The files in a comparison's folder."""

import base64
import csv
import io
import json
import re
from pathlib import Path

from turnkit.evaluation.comparison import Comparison
from turnkit.evaluation.outsiders import BASELINE
from turnkit.files import write_text, write_whole
from turnkit.report import tables
from turnkit.report.figures import FIGURES, draw
from turnkit.tables import spreadsheet_text
from turnkit.templating import render
from turnkit.writers.layout import Layout
from turnkit.writers.tabular import write_tsv


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_|\[\]<>&])", r"\\\1", text)


def markdown(rows: tables.Rows) -> str:
    header, *body = ("| " + " | ".join(map(_escaped, row)) + " |\n" for row in rows)
    return header + "|---|" + "---:|" * (len(rows[0]) - 1) + "\n" + "".join(body)


def _csv(rows: tables.Rows) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([spreadsheet_text(name), *cells] for name, *cells in rows)
    return text.getvalue()


def _page(comparison: Comparison, figures: dict[str, str]) -> str:
    results = comparison.results
    details = {
        "MCC by type": tables.type_table(results),
        "What the postprocessors add": tables.stage_table(results),
        "Turn MCC by fold": tables.fold_table(results),
        "Tracks that are predictions themselves": tables.track_table(results),
        "Chains on which the methods differ most, by turn MCC": tables.chain_table(results),
    }
    return render(
        "report.html",
        results=results,
        ranking=tables.ranking_table(results),
        verdicts=tables.verdicts(results),
        pairs=tables.pair_table(results),
        figures=[
            (FIGURES[name][0], "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode())
            for name, svg in figures.items()
        ],
        details=[(title, rows) for title, rows in details.items() if len(rows) > 1],
    )


def write_comparison(comparison: Comparison, folder: Path) -> None:
    results = comparison.results
    write_text(folder / "results.json", json.dumps(results, indent=1) + "\n")
    for name, entry in results["recipes"].items():
        if name != BASELINE:
            (folder / entry["folder"]).mkdir(exist_ok=True)
            with write_whole(folder / entry["folder"] / "predictions.tsv") as stream:
                write_tsv(comparison.predictions(name), stream, Layout())
    write_text(folder / "table.csv", _csv(tables.flat_table(results)))
    shown = [markdown(rows) for rows in (tables.ranking_table(results), tables.type_table(results)) if len(rows) > 1]
    write_text(
        folder / "table.md", "\n".join(shown) + "\n" + "".join(f"- {_escaped(s)}\n" for s in tables.verdicts(results))
    )
    figures = {name: draw(name, comparison) for name in FIGURES}
    (folder / "figures").mkdir(exist_ok=True)
    for name, svg in figures.items():
        write_text(folder / "figures" / f"{name}.svg", svg)
    write_text(folder / "report.html", _page(comparison, figures))
