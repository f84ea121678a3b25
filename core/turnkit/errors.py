"""Errors that a user can mend. The command line prints them without a traceback and exits with status 2."""

import difflib
import importlib
from collections.abc import Iterable, Sequence
from types import ModuleType


class TurnkitError(ValueError):
    """The base of every error whose message says what to change."""


class InputError(TurnkitError):
    """A file, sequence or option cannot be used."""


class RecipeError(TurnkitError):
    """A recipe is not valid."""


class PluginError(TurnkitError):
    """A plugin is missing, broken, or breaks its contract."""


def unknown_name(what: str, name: str, known: Iterable[str]) -> str:
    choices = sorted(known)
    nearest = difflib.get_close_matches(name, choices, n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    return f"no {what} is named {name!r}.{hint} Known: {', '.join(choices) or 'none'}."


def some_of(names: Sequence[str], shown: int = 10) -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import a module that comes with an extra, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise TurnkitError(
            f"{purpose} needs {error.name}, from the extra {extra!r}. In turnkit's folder, run "
            f'`uv sync --extra {extra}` or `pip install ".[{extra}]"`.'
        ) from None
