"""Splits of whole chains that keep each family of homologues on one side."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from turnkit.chains import Chain
from turnkit.context import Context
from turnkit.data.homology import related_pairs
from turnkit.errors import InputError


def with_families(chains: Sequence[Chain], context: Context) -> Sequence[Chain]:
    """The chains with their families: those they have, or else by single linkage of related sequences."""
    if all(chain.family is not None for chain in chains):
        return chains
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    sequences = [chain.sequence for chain in chains]
    pairs = related_pairs(sequences, sequences, context)
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(chains), len(chains)))
    _, components = connected_components(links, directed=False)
    first: dict[int, str] = {}
    return [replace(c, family=first.setdefault(number, c.id)) for c, number in zip(chains, components, strict=True)]


def _shuffled_families(chains: Sequence[Chain], needed: int, context: Context) -> list[list[int]]:
    members: dict[str | None, list[int]] = {}
    for index, chain in enumerate(with_families(chains, context)):
        members.setdefault(chain.family, []).append(index)
    if len(members) < needed:
        raise InputError(
            f"{len(chains)} chains in {len(members)} families of homologues cannot be split into {needed} parts. "
            "Use more chains, or fewer folds."
        )
    families = list(members.values())
    return [families[index] for index in np.random.default_rng(context.seed).permutation(len(families))]


def make_folds(chains: Sequence[Chain], count: int, context: Context) -> np.ndarray:
    """Each chain's fold, from 0. The folds are seeded, and about equal in residues."""
    folds, sizes = np.zeros(len(chains), int), np.zeros(count)
    for family in sorted(_shuffled_families(chains, count, context), key=len, reverse=True):
        folds[family] = smallest = sizes.argmin()
        sizes[smallest] += sum(len(chains[index]) for index in family)
    return folds


def hold_out(chains: Sequence[Chain], share: float, context: Context) -> np.ndarray:
    """Whether each chain is in a seeded part that holds about this share of them, and never all or none."""
    families, held = _shuffled_families(chains, 2, context), np.zeros(len(chains), bool)
    wanted = max(1, round(share * len(chains)))
    for family in families:
        if held.sum() + len(family) <= wanted:
            held[family] = True
    if not held.any():
        held[min(families, key=len)] = True
    return held


def unrelated(chains: Sequence[Chain], seen: Sequence[str], context: Context) -> list[Chain]:
    """The chains that are not the same as, part of, or homologous to any of the sequences seen."""
    known = set(seen)
    new = [chain for chain in chains if chain.sequence not in known]
    related = set(related_pairs([chain.sequence for chain in new], seen, context)[:, 0].tolist())
    return [chain for index, chain in enumerate(new) if index not in related]
