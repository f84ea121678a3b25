"""The commands for writing plugins: plugin new, plugin check and features."""

import logging
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

import turnkit
from turnkit.cli.options import AsJson, Limit, Settings, parse_settings, with_context
from turnkit.cli.output import destination, print_json
from turnkit.context import Context
from turnkit.data.spool import Spool
from turnkit.errors import InputError
from turnkit.files import check_writable
from turnkit.tables import spreadsheet_text

logger = logging.getLogger("turnkit")


def new_plugin(
    name: Annotated[str, Argument(metavar="NAME", help="Lower-case letters, digits and hyphens.")],
    kind: Annotated[Literal["feature", "classifier", "postprocessor"], Option(help="What it is.")] = "feature",
    output: Annotated[Path | None, Option("--output", "-o", metavar="DIR", help="By default, ./NAME.")] = None,
) -> None:
    """Write a plugin package that works: a component, a recipe that uses it, and a test."""
    from turnkit.scaffold import write_package

    folder = write_package(name, kind, output)
    print(f"Wrote {folder}. Its README.md has the three commands that install, check and measure it.")


@with_context
def check_plugin(
    context: Context,
    name: Annotated[str, Argument(metavar="NAME", help="A name from `turnkit plugins`.")],
    settings: Annotated[
        list[str] | None, Option("--set", metavar="OPTION=VALUE", help="An option of the component.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Test a component against the contract."""
    from turnkit.testing import run_checks

    problems = run_checks(name, parse_settings(settings), context)
    if as_json:
        print_json(problems)
    else:
        for check, problem in problems.items():
            print(f"FAILED  {check}: {problem}" if problem else f"passed  {check}")
    if any(problems.values()):
        raise Exit(1)


@with_context
def features(
    context: Context,
    recipe: Annotated[str, Argument(metavar="RECIPE", help="A name from `turnkit recipes`, or a TOML file.")],
    files: Annotated[list[str] | None, Argument(metavar="[FASTA...]", help="By default, the chains of --data.")] = None,
    data: Annotated[
        str | None, Option(metavar="DATASET", help="Labelled chains, on which sources that learn are fitted.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help=".parquet, .tsv or .csv.")] = None,
    tracks: Annotated[bool, Option("--tracks", help="Every track as it is, not the classifier's windows.")] = False,
    settings: Settings = None,
    limit: Limit = None,
) -> None:
    """Export a recipe's features with their names, a row per residue."""
    import polars as pl

    extension = output.suffix.lower() if output else ".tsv"
    if extension not in (".parquet", ".tsv", ".csv"):
        raise InputError(f"cannot write {output}: features go in a .parquet, .tsv or .csv file.")
    if output:
        check_writable(output, *(files or ()), *filter(None, [data]))
    loaded, dataset = turnkit.load_recipe(recipe, parse_settings(settings)), data and turnkit.load_dataset(data)
    if dataset and limit:
        dataset = dataset.part(limit, context.seed)
    chains = list(Spool.of_files(files)) if files else []
    table = turnkit.features(loaded, chains, data=dataset or None, tracks=tracks, context=context)
    with destination(output) as stream:
        if extension == ".parquet":
            table.write_parquet(stream)
        elif extension == ".csv":
            safe = table.with_columns(
                pl.col("id").replace({name: spreadsheet_text(name) for name in table["id"].unique()})
            )
            safe.rename(spreadsheet_text).write_csv(stream, quote_style="non_numeric")
        else:
            table.write_csv(stream, separator="\t", quote_style="never")
