"""The `turnkit` command. Each subcommand is a thin call into the Python API."""

import logging
import os
import signal
import sys
from typing import Annotated

import typer

from turnkit.cli import developing, listing, predicting, training
from turnkit.errors import TurnkitError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False, rich_markup_mode=None)
dataset_app = typer.Typer(no_args_is_help=True, help="Build and list labelled data sets.")
plugin_app = typer.Typer(no_args_is_help=True, help="Start a plugin, or test one.")

for _command in (
    predicting.predict,
    predicting.assign,
    predicting.serve,
    training.train,
    training.evaluate,
    training.compare,
    training.tune,
    developing.features,
    listing.recipes,
    listing.models,
    listing.plugins,
    listing.cache,
):
    app.command()(_command)
dataset_app.command("build")(training.build_dataset)
dataset_app.command("list")(listing.datasets)
plugin_app.command("new")(developing.new_plugin)
plugin_app.command("check")(developing.check_plugin)
app.add_typer(dataset_app, name="dataset")
app.add_typer(plugin_app, name="plugin")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        print(f"turnkit {metadata.version('turnkit')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Predict β-turns and their types from protein sequence, and compare methods that do."""


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(self.format(record), file=sys.stderr)  # Looked up each time: a progress bar takes over the stream.


def main(arguments: list[str] | None = None) -> None:
    logger = logging.getLogger("turnkit")
    logger.handlers, logger.propagate = [_Messages()], False
    logger.setLevel(logging.INFO)
    # Leaving by an exception removes any partial file.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(arguments, prog_name="turnkit")
    except TurnkitError as error:
        print(f"turnkit: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        print(f"turnkit: {error.filename or 'output'}: {error.strerror or error}.", file=sys.stderr)
        sys.stdout = open(os.devnull, "w")  # noqa: PTH123, SIM115 - Python would flush, and fail, again at exit.
        sys.exit(1)
    except MemoryError:
        print("turnkit: out of memory. Use fewer chains, fewer --jobs, or a smaller model.", file=sys.stderr)
        sys.exit(1)
