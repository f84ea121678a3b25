"""FASTA as people bring it, read in constant memory."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TextIO

from turnkit.chains import MAX_RESIDUES, Chain
from turnkit.errors import InputError
from turnkit.files import PathLike, open_text, stem

logger = logging.getLogger("turnkit")

FASTA_SUFFIXES = (".fasta", ".fa", ".faa", ".fas", ".fsa", ".pep", ".seq")
MAX_ID_LENGTH = 1000
_PIECE = 65_536
_SHORTEST_NUCLEIC_ACID = 50
# White space, and the position numbers of GenBank-style lines. A digit between two letters is a typing error.
_IGNORED = re.compile(r"[\s\u200b\ufeff]+|(?<![A-Za-z0-9])[0-9]+|[0-9]+(?![A-Za-z0-9])")
_NOT_A_LETTER = re.compile("[^A-Za-z]")
_NUCLEOTIDES = re.compile("[ACGTUN]+")
_SKIP_ADVICE = "`turnkit predict --skip-invalid` passes over such records."


@dataclass
class _Record:
    id: str
    line: int
    headed: bool = True
    parts: list[str] = field(default_factory=list)
    length: int = 0

    def chain(self, protein: bool) -> Chain:
        where = f"record {self.id[:80]!r} (line {self.line})"
        if not self.id:
            raise InputError(f"the header on line {self.line} has no id.")
        if len(self.id) > MAX_ID_LENGTH:
            raise InputError(f"{where} has an id of over {MAX_ID_LENGTH:,} characters.")
        letters = "".join(self.parts).removesuffix("*")
        if len(letters) > MAX_RESIDUES:
            raise InputError(f"{where} is longer than the limit of {MAX_RESIDUES:,} residues.")
        if not letters:
            raise InputError(f"{where} is empty: it has no sequence.")
        if bad := _NOT_A_LETTER.search(letters):
            raise InputError(f"{where}, position {bad.start() + 1}: {_explain(bad[0])}")
        letters = letters.upper()
        if not protein and len(letters) >= _SHORTEST_NUCLEIC_ACID and _NUCLEOTIDES.fullmatch(letters):
            raise InputError(f"{where} looks like DNA or RNA. Translate it, or give --protein if it is a protein.")
        return Chain(self.id, letters)


def _explain(character: str) -> str:
    if character == "*":
        return "a stop codon (*) inside the sequence."
    if character in "-.~":
        return f"a gap ({character}). This looks like an alignment: remove the gaps."
    if character == ">":
        return "a '>' inside a line. A header must start its own line."
    if character == "\ufffd":
        return "bytes that are not UTF-8 text."
    return f"{character!r} is not an amino acid."


def _pieces(text: TextIO) -> Iterator[tuple[int, bool, str]]:
    """Line numbers, whether the piece starts its line, and pieces of bounded size."""
    number, starts = 0, True
    while piece := text.readline(_PIECE):
        number += starts
        yield number, starts, piece
        starts = piece.endswith("\n")


def _records(text: TextIO, default_id: str) -> Iterator[_Record]:
    record, skipping = None, False
    for number, starts, piece in _pieces(text):
        if starts:
            line = piece.lstrip("\ufeff").lstrip()
            skipping = line.startswith((">", ";"))
            if line.startswith(">"):
                if record and not record.headed:
                    raise InputError(f"line {record.line} has text above the first '>' header. Remove it.")
                if record and record.length <= MAX_RESIDUES + 1:
                    yield record
                record = _Record(next(iter(line[1:].split(maxsplit=1)), ""), number)
        if skipping or (record and record.length > MAX_RESIDUES + 1):
            continue
        bare = piece.rstrip()
        if letters := bare if bare.isalpha() else _IGNORED.sub("", bare):
            record = record or _Record(default_id, number, headed=False)
            if starts or not record.parts:
                record.parts.append(letters)
            else:
                record.parts[-1] += letters
            record.length += len(letters)
            if record.length > MAX_RESIDUES + 1:  # Refused at once, before the rest of it is read.
                yield record
    if record is None:
        raise InputError("it is empty: there is no sequence.")
    if not record.headed and "".join(record.parts).rstrip("*").isalpha():
        *body, last = (len(part.rstrip("*")) for part in record.parts)
        if len(set(body)) > 1 or (body and last > body[0]):
            raise InputError(
                "it has no '>' header, and its uneven lines may be one sequence or several. Put a header above each."
            )
    if record.length <= MAX_RESIDUES + 1:
        yield record


def reject(problem: str, skip_invalid: bool) -> None:
    if not skip_invalid:
        raise InputError(problem)
    logger.warning("Skipped: %s", problem)


def parse_fasta(text: TextIO, name: str, *, protein: bool = False, skip_invalid: bool = False) -> Iterator[Chain]:
    """Chains from text. Without a header, the one sequence takes the stem of `name` as its id."""
    try:
        for record in _records(text, "_".join(stem(name).split())):
            try:
                chain = record.chain(protein)
            except InputError as error:
                reject(f"{name}: {error}" if skip_invalid else f"{error} {_SKIP_ADVICE}", skip_invalid)
            else:
                yield chain
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def iter_fasta(path: PathLike, *, protein: bool = False, skip_invalid: bool = False) -> Iterator[Chain]:
    with open_text(path) as text:
        yield from parse_fasta(
            text, "stdin" if str(path) == "-" else str(path), protein=protein, skip_invalid=skip_invalid
        )


def read_fasta(path: PathLike, *, protein: bool = False, skip_invalid: bool = False) -> list[Chain]:
    """Every chain of a FASTA file, gzipped or not."""
    return list(iter_fasta(path, protein=protein, skip_invalid=skip_invalid))
