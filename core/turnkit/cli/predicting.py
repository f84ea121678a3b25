"""The commands for sequences and structures: predict, assign and serve."""

import logging
import os
import sys
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnkit.api import DEFAULT_MODEL
from turnkit.catalog import catalog
from turnkit.cli.options import Scheduler, SkipInvalid, with_context
from turnkit.cli.output import destination
from turnkit.context import Context
from turnkit.data.fasta import reject
from turnkit.data.spool import Spool
from turnkit.errors import InputError, require
from turnkit.files import check_writable
from turnkit.pipeline.cluster import connect, predict_on_cluster
from turnkit.progress_bars import progress
from turnkit.storage.model_card import announcement
from turnkit.storage.model_file import load_model
from turnkit.structure import assign as structures
from turnkit.writers.formats import FORMATS, choose_format
from turnkit.writers.layout import Layout

logger = logging.getLogger("turnkit")

Output = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write here, not to standard output.")]


@with_context
def predict(
    context: Context,
    files: Annotated[list[str], Argument(metavar="FASTA...", help="FASTA or structure files; - is standard input.")],
    model: Annotated[str, Option("--model", "-m", metavar="NAME|PATH", help="See `turnkit models`.")] = DEFAULT_MODEL,
    format_name: Annotated[
        str | None, Option("--format", "-f", help=f"{', '.join(FORMATS)}. By default, -o's extension, else tsv.")
    ] = None,
    output: Output = None,
    structure: Annotated[
        bool, Option("--structure", help="Add predicted secondary structure and dihedral clusters.")
    ] = False,
    skip_invalid: SkipInvalid = False,
    protein: Annotated[bool, Option("--protein", help="Take sequences of A, C, G, T, U and N as protein.")] = False,
    scheduler: Scheduler = None,
) -> None:
    """Predict β-turns and their types."""
    output = None if str(output) == "-" else output
    on_terminal = output is None and sys.stdout.isatty()
    if choose_format(format_name, output) is FORMATS["parquet"] and on_terminal:
        raise InputError("Parquet is binary. Give -o FILE.")
    if output:
        check_writable(output, *files, catalog.locate("model", model))
    loaded = load_model(model, context)
    chains = Spool.of_files(files, protein=protein, skip_invalid=skip_invalid)
    chosen = choose_format(format_name, output, chains.residues)
    layout = Layout(loaded.card.caption, structure, chains.has_labels, on_terminal and not os.environ.get("NO_COLOR"))
    with connect(scheduler) if scheduler else nullcontext() as client:
        predictions = (
            predict_on_cluster(loaded, chains, client) if client else loaded.predict(chains, bar=not on_terminal)
        )
        logger.info("%s", announcement(loaded.card))
        if (context.inputs or context.commands or context.blast_db) and not loaded.features.inputs():
            logger.warning("It reads the sequence alone, and none of --input, --run or --blast-db. See --model.")
        with destination(output) as stream:  # The first result comes before any output, header included.
            chosen.write(chain([next(predictions)], predictions), stream, layout)


def assign(
    paths: Annotated[
        list[Path], Argument(metavar="STRUCTURE...", help="PDB, mmCIF or DSSP files, or folders of them.")
    ],
    output: Output = None,
    skip_invalid: SkipInvalid = False,
) -> None:
    """List the turns observed in structures."""
    files = structures.structure_files(paths)
    if output:
        check_writable(output, *files)
    rows: list[tuple[object, ...]] = [structures.ObservedTurn._fields]
    for path in progress(files, "Assigning"):
        try:
            rows += structures.assign(path)
        except InputError as error:
            reject(str(error), skip_invalid)
    with destination(output) as stream:
        stream.writelines(("\t".join(map(str, row)) + "\n").encode(errors="replace") for row in rows)


@with_context
def serve(
    context: Context,
    port: Annotated[int, Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    host: Annotated[
        str, Option(help="The address to listen on. Any other opens the server, which has no log-in.")
    ] = "127.0.0.1",
    jobs_dir: Annotated[Path | None, Option(help="Where jobs are kept. By default, in your data folder.")] = None,
    keep_days: Annotated[float, Option(min=0, help="Days until a job expires.")] = 7,
) -> None:
    """Serve the web page and its API."""
    require("fastapi", "web", "turnkit serve")
    require("uvicorn", "web", "turnkit serve")
    from turnkit.web.server import run_server

    run_server(context, host, port, jobs_dir, keep_days)
