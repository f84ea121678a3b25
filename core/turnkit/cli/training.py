"""The commands for labelled data: dataset build, train, evaluate, compare and tune."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import turnkit
from turnkit.catalog import catalog
from turnkit.chains import QUESTIONS
from turnkit.cli import options
from turnkit.cli.options import AsJson, Clusters, Data, Limit, Scheduler, Settings, SkipInvalid, Vary, with_context
from turnkit.cli.output import print_json, print_table
from turnkit.context import Context
from turnkit.data.dataset import Dataset
from turnkit.data.loading import load_dataset, with_clusters
from turnkit.files import check_writable, write_text
from turnkit.recipes.loading import load_recipe, to_toml
from turnkit.report import tables

logger = logging.getLogger("turnkit")

RecipeName = Annotated[str, Argument(metavar="RECIPE", help="A name from `turnkit recipes`, or a TOML file.")]
OutputFile = Annotated[Path, Option("--output", "-o", metavar="FILE", help="The file to write.")]


def _dataset(context: Context, data: str, limit: int | None, clusters: Path | None = None) -> Dataset:
    dataset = load_dataset(data)
    dataset = with_clusters(dataset, clusters) if clusters else dataset
    return dataset.part(limit, context.seed) if limit else dataset


def build_dataset(
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help="Structures, folders of them, label tables or .how files.")
    ],
    output: OutputFile,
    folds: Annotated[Path | None, Option(help="A table of id and fold. Just these ids are taken.")] = None,
    families: Annotated[bool, Option("--families", help="Find homologues now, and store their families.")] = False,
    clusters: Clusters = None,
    skip_invalid: SkipInvalid = False,
) -> None:
    """Build a labelled data set."""
    check_writable(output, *paths, *filter(None, (folds, clusters)))
    dataset = turnkit.build_dataset(paths, folds=folds, name=output.stem, skip_invalid=skip_invalid)
    if clusters:
        dataset = with_clusters(dataset, clusters)
    if families:
        dataset = Dataset(dataset.name, turnkit.with_families(dataset.chains, Context()))
    dataset.save(output)
    summary = dataset.summary()
    counts = f"{summary['chains']:,} chains, {summary['residues']:,} residues, {summary['shares']['turn']:.1%} in turns"
    logger.info("Wrote %s: %s.", output, counts)


@with_context
def train(
    context: Context,
    recipe: RecipeName,
    data: Data,
    output: OutputFile,
    settings: Settings = None,
    limit: Limit = None,
    clusters: Clusters = None,
) -> None:
    """Fit a recipe, and save the model."""
    check_writable(output, recipe, data, *filter(None, [clusters]))
    loaded = load_recipe(recipe, options.parse_settings(settings))
    turnkit.train(loaded, _dataset(context, data, limit, clusters), context=context).save(output)
    logger.info("Wrote %s.", output)


@with_context
def evaluate(
    context: Context,
    model: Annotated[str, Argument(metavar="MODEL", help="A name from `turnkit models`, or a file.")],
    data: Data,
    keep_related: Annotated[
        bool, Option("--keep-related", help="Also score chains related to training chains.")
    ] = False,
    limit: Limit = None,
    as_json: AsJson = False,
) -> None:
    """Score a trained model on chains that it has not seen."""
    results = turnkit.evaluate(model, _dataset(context, data, limit), keep_related=keep_related, context=context)
    if as_json:
        return print_json(results)
    scored = results["data"]
    related = "related chains kept" if keep_related else f"{results['left_out']:,} related chains left out"
    print(
        f"{results['model']} on {scored['name']}: {scored['chains']:,} chains, "
        f"{scored['residues']:,} residues; {related}."
    )
    print_table(tables.measure_table("", {name: results[name] for name in QUESTIONS if name in results}), numbers=True)
    for name, share in results["tracks"].items():
        print(f"{name}: {share:.1f}%")


@with_context
def compare(
    context: Context,
    recipes: Annotated[
        list[str], Argument(metavar="RECIPE...", help="Names, TOML files, or another tool's predictions (.tsv).")
    ],
    data: Data,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="DIR", help="For results, report and finished folds.")
    ] = None,
    settings: Settings = None,
    vary: Vary = None,
    folds: Annotated[
        int | None, Option(min=2, help="Make this many folds. By default the data's own, else seven.")
    ] = None,
    test: Annotated[str | None, Option(metavar="DATASET", help="Train on --data and test on this.")] = None,
    leave_one_out: Annotated[bool, Option("--leave-one-out", help="A fold for each family of homologues.")] = False,
    limit: Limit = None,
    clusters: Clusters = None,
    jobs: Annotated[int, Option("--jobs", "-j", min=1, help="Folds to run at once.")] = 1,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Cross-validate recipes on the same folds, and say which differences are real."""
    results = turnkit.compare(
        recipes,
        _dataset(context, data, limit, clusters),
        output,
        settings=options.parse_settings(settings),
        vary=options.parse_space(vary),
        folds=folds,
        test=test,
        leave_one_out=leave_one_out,
        jobs=jobs,
        scheduler=scheduler,
        context=context,
    ).results
    if as_json:
        print_json(results)
    else:
        print(f"{results['data']['name']}: {results['data']['residues']:,} residues; {results['protocol']}.\n")
        print_table(tables.ranking_table(results, ("mcc", "auc", "qpred", "qobs")), numbers=True)
        for rows in (tables.type_table(results), tables.track_table(results)):
            if len(rows) > 1:
                print()
                print_table(rows, numbers=True)
        print(
            "",
            *tables.verdicts(results),
            *(f"{name} failed: {why}" for name, why in results["failures"].items()),
            sep="\n",
        )
    if output:
        logger.info("The report is %s.", output / "report.html")
    if results["failures"]:
        raise Exit(1)


@with_context
def tune(
    context: Context,
    recipe: RecipeName,
    data: Data,
    output: OutputFile,
    vary: Vary = None,
    settings: Settings = None,
    limit: Limit = None,
    clusters: Clusters = None,
    as_json: AsJson = False,
) -> None:
    """Search a recipe's options by cross-validation, and write the winner. Give it training data only."""
    check_writable(output, catalog.locate("recipe", recipe), data, *filter(None, [clusters]))
    loaded = load_recipe(recipe, options.parse_settings(settings))
    tuned = turnkit.tune(loaded, _dataset(context, data, limit, clusters), options.parse_space(vary), context=context)
    write_text(output, to_toml(tuned.recipe))
    if as_json:
        print_json([{"settings": own, "mcc": score} for own, score in tuned.trials])
    else:
        rows = [[*map(json.dumps, own.values()), tables.number(score)] for own, score in tuned.trials]
        print_table([[*tuned.trials[0][0], "Turn MCC"], *rows], numbers=True)
    logger.info("Wrote %s. Having been chosen, its score here is optimistic: report it on other chains.", output)
