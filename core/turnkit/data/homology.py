"""Which sequences are related: the same, one part of the other, or homologous by HMMER's phmmer."""

from collections.abc import Iterator, Sequence

import numpy as np

from turnkit.context import Context
from turnkit.digests import digest
from turnkit.progress_bars import progress
from turnkit.storage.cache import Cache

E_VALUE = 0.001
# A fixed database size, so that whether two chains are related doesn't depend on what else is in the set.
_DATABASE_SIZE = 10_000
# A shorter stretch turns up in an unrelated protein by chance.
_SHORTEST_PART = 8
# HMMER calibrates each query on 200 random sequences, which takes longer than the search.
_CALIBRATION_SEQUENCES = 50
_BLOCK = 64


def _contained(parts: Sequence[str], wholes: Sequence[str]) -> Iterator[tuple[int, int]]:
    by_start: dict[str, list[int]] = {}
    for index, part in enumerate(parts):
        by_start.setdefault(part[:_SHORTEST_PART], []).append(index)
    for whole_index, whole in enumerate(wholes):
        starts = {whole[at : at + _SHORTEST_PART] for at in range(max(1, len(whole) - _SHORTEST_PART + 1))}
        for start in starts & by_start.keys():
            yield from ((index, whole_index) for index in by_start[start] if parts[index] in whole)


def _homologous(queries: Sequence[str], targets: Sequence[str], threads: int) -> Iterator[tuple[int, int]]:
    from pyhmmer import easel, hmmer, plan7

    alphabet: easel.Alphabet = easel.Alphabet.amino()
    query_block, target_block = (
        easel.DigitalSequenceBlock(
            alphabet,
            [easel.TextSequence(name=str(i), sequence=text).digitize(alphabet) for i, text in enumerate(texts)],
        )
        for texts in (queries, targets)
    )
    count = _CALIBRATION_SEQUENCES
    builder = plan7.Builder(alphabet, EmN=count, EvN=count, EfN=count)
    for start in progress(range(0, len(queries), _BLOCK), "Finding homologues"):
        # Within one set, each pair is needed in one direction only.
        searched = target_block[start:] if queries is targets else target_block
        block = query_block[start : start + _BLOCK]
        results = hmmer.phmmer(block, searched, cpus=threads, builder=builder, E=E_VALUE, Z=_DATABASE_SIZE)
        for query, hits in enumerate(results, start):
            yield from ((query, int(hit.name)) for hit in hits.reported)


def related_pairs(queries: Sequence[str], targets: Sequence[str], context: Context) -> np.ndarray:
    """(pairs, 2): the index of a query and of a target that are related."""
    cache = Cache(context.cache)
    key = digest("related", E_VALUE, _DATABASE_SIZE, _SHORTEST_PART, list(queries), list(targets))
    if (pairs := cache.get(key)) is None:
        found = {*_contained(queries, targets), *(pair[::-1] for pair in _contained(targets, queries))}
        found.update(_homologous(queries, targets, context.threads))
        pairs = np.array(sorted(found), np.int64).reshape(-1, 2)
        cache.put(key, pairs)
    return pairs
