"""Which chains each fold trains and tests on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from turnkit.chains import Chain
from turnkit.context import Context
from turnkit.data.dataset import Dataset
from turnkit.data.splits import make_folds, with_families
from turnkit.errors import InputError
from turnkit.evaluation.evaluate import unseen

DEFAULT_FOLDS = 7
MAX_LEAVE_ONE_OUT = 500


@dataclass(frozen=True)
class Fold:
    name: str
    train: Dataset
    test: Sequence[Chain]


@dataclass(frozen=True)
class Protocol:
    description: str
    chains: Sequence[Chain]
    """All that are trained or tested on."""
    folds: Sequence[Fold]

    @property
    def tested(self) -> list[Chain]:
        return [chain for fold in self.folds for chain in fold.test]


def _natural(name: str) -> list[str]:
    return [part.zfill(20) for part in re.split("([0-9]+)", name)]


def _by_name(description: str, dataset: Dataset, chains: Sequence[Chain], names: Sequence[str]) -> Protocol:
    if len(set(names)) < 2:
        raise InputError(f"{dataset.name} makes only one fold, and cross-validation needs two.")
    folds = [
        Fold(
            fold,
            Dataset(dataset.name, [chain for chain, name in zip(chains, names, strict=True) if name != fold]),
            [chain for chain, name in zip(chains, names, strict=True) if name == fold],
        )
        for fold in sorted(set(names), key=_natural)
    ]
    return Protocol(description, chains, folds)


def cross_validation(dataset: Dataset, context: Context, count: int | None = None) -> Protocol:
    """The data set's own folds, unless a number is asked for or it has none."""
    chains = with_families(dataset.chains, context)
    if count is None and chains[0].fold is not None:
        names = [str(chain.fold) for chain in chains]
        return _by_name(f"the data set's own {len(set(names))} folds", dataset, chains, names)
    count = DEFAULT_FOLDS if count is None else count
    if count < 2:
        raise InputError("cross-validation needs at least two folds.")
    names = [str(fold + 1) for fold in make_folds(chains, count, context)]
    return _by_name(f"{count} seeded folds, homologues together", dataset, chains, names)


def leave_one_out(dataset: Dataset, context: Context) -> Protocol:
    """A fold for each family of homologues."""
    if len(dataset) > MAX_LEAVE_ONE_OUT:
        raise InputError(f"leave-one-out takes up to {MAX_LEAVE_ONE_OUT} chains; {dataset.name} has {len(dataset):,}.")
    chains = with_families(dataset.chains, context)
    return _by_name("leave-one-out, homologues together", dataset, chains, [str(chain.family) for chain in chains])


def fixed_split(train: Dataset, test: Dataset, context: Context) -> Protocol:
    kept = unseen(test, [chain.sequence for chain in train], context)
    description = (
        f"training on {train.name}, testing on the {len(kept):,} of {len(test):,} unrelated chains of {test.name}"
    )
    return Protocol(description, [*train, *kept], [Fold("test", train, kept)])
