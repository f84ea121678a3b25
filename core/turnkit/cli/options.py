"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from turnkit.context import Context
from turnkit.errors import InputError
from turnkit.recipes.loading import parse_value

Data = Annotated[str, Option("--data", metavar="DATASET", help="A data set's name or file, or a folder of structures.")]
Limit = Annotated[int | None, Option(min=1, metavar="N", help="Use only N chains of the data, drawn by the seed.")]
Clusters = Annotated[Path | None, Option(help="MMseqs2 clusters to keep together, in place of turnkit's own search.")]
Settings = Annotated[list[str] | None, Option("--set", metavar="PATH=VALUE", help="Change the recipe: turn.C=2.")]
Vary = Annotated[list[str] | None, Option("--vary", metavar="PATH=A,B", help="Try each value: windows.scaled=7,9,11.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
SkipInvalid = Annotated[bool, Option("--skip-invalid", help="Report bad records, and go on with the rest.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
PluginFiles = Annotated[list[Path] | None, Option("--plugin", metavar="FILE", help="Load a plugin of one Python file.")]


def pairs(option: str, texts: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts or ():
        name, _, value = text.partition("=")
        if not (name and value):
            raise InputError(f"{option} takes NAME=VALUE, not {text!r}.")
        if found.setdefault(name.strip(), value) != value:
            raise InputError(f"{option} gives {name} twice.")
    return found


def parse_settings(texts: list[str] | None) -> dict[str, Any]:
    return {path: parse_value(value) for path, value in pairs("--set", texts).items()}


def parse_space(texts: list[str] | None) -> dict[str, list[Any]]:
    space = {}
    for path, values in pairs("--vary", texts).items():
        as_toml = parse_value(f"[{values}]")
        space[path] = as_toml if isinstance(as_toml, list) else [parse_value(own.strip()) for own in values.split(",")]
    return space


def _context(
    inputs: Annotated[list[str] | None, Option("--input", metavar="NAME=DIR", help="Files computed elsewhere.")] = None,
    run: Annotated[
        list[str] | None, Option(metavar="NAME=COMMAND", help="A program that makes an input, with {fasta} and {out}.")
    ] = None,
    blast_db: Annotated[
        str | None, Option(metavar="DB", help="Make profiles with psiblast against this database.")
    ] = None,
    time_limit: Annotated[
        float, Option(min=0, help="Seconds that an outside program may take for one chain.")
    ] = Context.time_limit,
    device: Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")] = Context.device,
    seed: Annotated[int, Option(min=0, max=2**31 - 1, help="Seeds folds and training.")] = Context.seed,
    plugin: PluginFiles = None,
) -> Context:
    return Context(
        inputs={name: Path(path).expanduser() for name, path in pairs("--input", inputs).items()},
        commands=pairs("--run", run),
        blast_db=blast_db,
        time_limit=time_limit,
        device=device,
        seed=seed,
        plugin_files=plugin or (),
    )


def with_context(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `_context`, and pass it their Context as its first argument."""
    shared = inspect.signature(_context).parameters
    parameters = [*list(inspect.signature(command).parameters.values())[1:], *shared.values()]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        command(_context(**{name: arguments.pop(name) for name in shared}), **arguments)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
