"""What every component must do, as small named checks."""

import io
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import ValidationError

from turnkit.catalog import catalog
from turnkit.components.base import Component
from turnkit.components.specs import Spec, describe_problems
from turnkit.context import Context
from turnkit.errors import InputError, TurnkitError, unknown_name
from turnkit.storage.archive import read_archive, write_archive
from turnkit.testing.examples import labelled
from turnkit.testing.harness import Harness, Output


class CheckFailed(AssertionError):
    """Says what is wrong, and how to mend it."""


def _expect_same(first: list[Output], second: list[Output], problem: str) -> None:
    for ours, theirs in zip(first, second, strict=True):
        if len(ours) != len(theirs) or not all(map(np.array_equal, ours, theirs)):
            raise CheckFailed(problem)


def _shape(harness: Harness) -> None:
    widths = {tuple(array.shape[1:] for array in output) for output in harness.run(harness.fit(), harness.new)}
    if len(widths) > 1:
        raise CheckFailed("the number of columns differs from chain to chain.")


def _awkward_chains(harness: Harness) -> None:
    component = harness.fit()
    for chain in harness.awkward:
        try:
            harness.run(component, [chain])
        except Exception as error:
            raise CheckFailed(f"it fails on the sequence {chain.sequence}: {_described(error)}") from error


def _same_seed(harness: Harness) -> None:
    first, second = (harness.run(harness.fit(), harness.new) for _ in range(2))
    _expect_same(first, second, "two runs with one seed differ.")


def _independence(harness: Harness) -> None:
    component = harness.fit()
    together = harness.run(component, harness.new)
    _expect_same(together, harness.run(component, harness.new[::-1])[::-1], "a chain's result depends on the order.")
    alone = [harness.run(component, [chain])[0] for chain in harness.new]
    _expect_same(together, alone, "a chain's result depends on the other chains in its batch.")


def _no_labels(harness: Harness) -> None:
    component, rng = harness.fit(), np.random.default_rng(1)
    relabelled = [replace(chain, labels=labelled(chain.id, chain.sequence[::-1], rng).labels) for chain in harness.new]
    true, false = (harness.run(component, chains, with_labels=True) for chains in (harness.new, relabelled))
    _expect_same(true, false, "its output changes with the labels of the chain that it predicts.")


def _save_and_load(harness: Harness) -> None:
    component, saved = harness.fit(), io.BytesIO()
    write_archive(saved, {"state": component.state})
    loaded = harness.build(read_archive(saved, "state"))
    _expect_same(
        harness.run(component, harness.new), harness.run(loaded, harness.new), "it differs once saved and loaded."
    )


class _Check(NamedTuple):
    run: Callable[[Harness], None]
    remedy: str


_CHECKS = {
    "shape": _Check(_shape, "Give one row of finite numbers for each residue, with the same columns for every chain."),
    "awkward-chains": _Check(
        _awkward_chains,
        "Chains can be one residue long, and can hold B, J, O, U, X and Z: pad windows, and give defaults.",
    ),
    "same-seed": _Check(_same_seed, "Draw random numbers from np.random.default_rng(self.context.seed) only."),
    "independence": _Check(
        _independence, "Use one chain at a time, keep nothing between calls, and learn statistics in `fit`."
    ),
    "no-labels": _Check(_no_labels, "Read `chain.labels` in `fit` only. New chains have none."),
    "save-and-load": _Check(
        _save_and_load, "Put all that `fit` learns in `self.state`, as arrays, numbers, text, lists and dicts."
    ),
}
CHECKS = tuple(_CHECKS)


def _described(error: Exception) -> str:
    text = str(error) if isinstance(error, TurnkitError | CheckFailed) else f"{type(error).__name__}: {error}"
    return text.rstrip(".") + "."


def check_component(
    component: str | type[Component],
    check: str,
    options: Mapping[str, Any] | None = None,
    context: Context | None = None,
) -> None:
    """Run one of `CHECKS` on a component, given by name or class. Raise CheckFailed if it fails."""
    if check not in _CHECKS:
        raise InputError(unknown_name("check", check, CHECKS))
    subject = catalog.component(component).item if isinstance(component, str) else component
    try:
        spec = Spec(subject, subject.Options.model_validate(subject.example_options | dict(options or {})))
    except ValidationError as error:
        raise InputError(f"{subject.name}: {describe_problems(error)}. Give options with --set OPTION=VALUE.") from None
    with tempfile.TemporaryDirectory() as folder:
        harness = Harness(spec, context or Context(), Path(folder))
        try:
            _CHECKS[check].run(harness)
        except Exception as error:
            raise CheckFailed(f"{_described(error)} {_CHECKS[check].remedy}") from error


def run_checks(
    component: str | type[Component], options: Mapping[str, Any] | None = None, context: Context | None = None
) -> dict[str, str | None]:
    """For each check, what is wrong, or None."""
    problems: dict[str, str | None] = dict.fromkeys(CHECKS)
    for check in CHECKS:
        try:
            check_component(component, check, options, context)
        except CheckFailed as failure:
            problems[check] = str(failure)
    return problems
