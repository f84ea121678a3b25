"""Profile files, all read as scores in half bits with the columns of `AMINO_ACIDS`."""

import re

import numpy as np

from turnkit import AMINO_ACIDS, InputError, Record
from turnkit_plugins.blosum import BACKGROUND, blosum_rows
from turnkit_plugins.parsing import fasta_blocks, letters, numbers

_WIDTH = len(AMINO_ACIDS)
# PSI-BLAST writes a huge negative number for a score that it cannot compute.
_SCORE_LIMIT = 20
_ROW = re.compile(r"\s*([0-9]+)\s+([A-Za-z])(?![A-Za-z])(.*)")
_MTX_COLUMNS = "-ABCDEFGHIKLMNPQRSTVWXYZ"
_MTX_HEADER_LINES = 14
_PSEUDOCOUNTS = 10


def _ordered(values: np.ndarray, columns: list[str] | str) -> np.ndarray:
    return values[:, [columns.index(letter) for letter in AMINO_ACIDS]]


def _names_columns(words: list[str]) -> bool:
    return sorted(words[:_WIDTH]) == sorted(AMINO_ACIDS)


def parse_pssm(text: str) -> list[Record]:
    """PSI-BLAST's `-out_ascii_pssm`, or blastpgp's `-Q`."""
    if text.lstrip().startswith("PssmWithParameters"):
        raise InputError(
            "this is an ASN.1 checkpoint (from -out_pssm), not an ASCII profile. Run psiblast with -out_ascii_pssm."
        )
    columns: list[str] = []
    rows: list[tuple[int, list[str]]] = []
    residues: list[tuple[int, str]] = []
    for number, line in enumerate(text.upper().split("\n"), 1):
        if columns and (row := _ROW.match(line)):
            if row[1] != str(len(rows) + 1):
                raise InputError(f"line {number} is position {row[1][:10]}, where {len(rows) + 1} is due.")
            residues.append((number, row[2]))
            rows.append((number, row[3].replace("-", " -").split()[:_WIDTH]))  # Columns can touch, as in -3-10.
        elif _names_columns(line.split()):
            # A file with the matrices of several rounds ends with the last.
            columns, rows, residues = line.split()[:_WIDTH], [], []
    if not rows:
        raise InputError("no PSI-BLAST profile was found: expected a line of 20 amino acids with numbered rows below.")
    return [Record(_ordered(numbers(rows, _WIDTH), columns).clip(-_SCORE_LIMIT, _SCORE_LIMIT), letters(residues))]


def parse_mtx(text: str) -> list[Record]:
    """The matrix that makemat and PSIPRED's chkparse write, in hundredths of a half bit."""
    lines = [(number, line.split()) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    rows = [(number, words[: len(_MTX_COLUMNS)]) for number, words in lines[_MTX_HEADER_LINES:]]
    if not rows or len(lines[1][1][0]) != len(rows):
        raise InputError("this is not a whole .mtx profile: its sequence and its rows differ in number.")
    scores = np.rint(_ordered(numbers(rows, len(_MTX_COLUMNS)), _MTX_COLUMNS) / 100)
    return [Record(scores.clip(-_SCORE_LIMIT, _SCORE_LIMIT), letters([(2, letter) for letter in lines[1][1][0]]))]


def parse_hhm(text: str) -> list[Record]:
    """HHblits' profile. It holds bare frequencies, so they get PSI-BLAST's pseudocounts (Altschul et al. 1997)."""
    lines = [(number, line.split()) for number, line in enumerate(text.upper().split("\n"), 1) if line.strip()]
    start = next((i for i, (_, words) in enumerate(lines) if words[0] == "HMM" and _names_columns(words[1:])), None)
    end = next((i for i, (_, words) in enumerate(lines) if words == ["//"]), None)
    if start is None or end is None or end < start + 5 or (end - start) % 2 == 0:
        raise InputError("this is not a whole HHblits profile: expected a line `HMM A C D ...`, rows, and `//`.")
    emissions, transitions = lines[start + 3 : end : 2], lines[start + 4 : end : 2]
    costs = numbers(
        [(n, ["99999" if w == "*" else w for w in words[2 : 2 + _WIDTH]]) for n, words in emissions], _WIDTH
    )
    frequencies = _ordered(2.0 ** (-costs.clip(0, 99999).astype(float) / 1000), lines[start][1][1:])
    frequencies /= frequencies.sum(axis=1, keepdims=True)
    others = np.maximum(numbers([(n, words[7:8]) for n, words in transitions], 1) / 1000 - 1, 0)
    expected = frequencies @ (BACKGROUND * 2 ** (blosum_rows() / 2))
    mixed = (others * frequencies + _PSEUDOCOUNTS * expected) / (others + _PSEUDOCOUNTS)
    scores = np.rint(2 * np.log2(mixed / BACKGROUND)).astype(np.float32)
    return [Record(scores.clip(-_SCORE_LIMIT, _SCORE_LIMIT), letters([(n, words[0]) for n, words in emissions]))]


def parse_alignment(text: str) -> list[Record]:
    """Aligned FASTA or A3M with the query first, as (query's residues, sequences) character codes."""
    rows = ["".join(lines) for name, lines in fasta_blocks(text) if not name.startswith(("ss_", "sa_"))]
    if len(set(map(len, rows))) > 1:  # In A3M, insertions are in lower case and are not padded.
        rows = [re.sub("[a-z.]", "", row) for row in rows]
    rows = [row.upper().replace(".", "-") for row in rows]
    if len(set(map(len, rows))) != 1 or not all(re.fullmatch("[A-Z-]+", row) for row in rows):
        raise InputError("this is not an alignment: expected FASTA or A3M rows of letters and gaps, of one length.")
    columns = np.array([np.frombuffer(row.encode(), np.uint8) for row in rows]).T
    return [Record(columns[columns[:, 0] != ord("-")], rows[0].replace("-", ""))]
