"""Structure files as lists of turns, or as labelled chains."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from turnkit.chains import TURN_LENGTH, WINDOW_CLASSES, Chain
from turnkit.errors import InputError
from turnkit.files import PathLike, files_in, read_text, stem, suffix
from turnkit.structure.backbone import Backbone
from turnkit.structure.dssp import TABLE_HEADER, parse_dssp
from turnkit.structure.turns import central_angles, find_turns, label, span

_SUFFIXES = re.compile(r"\.(pdb\d*|ent|cif|mmcif|dssp)")
_CIF_BLOCK = re.compile(r"^[ \t]*data_", re.MULTILINE | re.IGNORECASE)


class ObservedTurn(NamedTuple):
    file: str
    chain: str
    number: str
    sequence: str
    type: str
    phi1: float
    psi1: float
    phi2: float
    psi2: float
    distance: float


def is_structure(path: PathLike) -> bool:
    return bool(_SUFFIXES.fullmatch(suffix(path)))


def structure_files(paths: Iterable[PathLike]) -> list[Path]:
    """The files named, and the structure files in or below the folders named."""
    files = []
    for path in map(Path, paths):
        found = list(filter(is_structure, files_in(path))) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path} holds no .pdb, .ent, .cif or .dssp file.")
        files += found
    return files


def _backbones(path: PathLike) -> list[Backbone]:
    from turnkit.structure.coordinates import parse_coordinates

    text = read_text(path)
    try:
        return parse_dssp(text) if TABLE_HEADER in text else parse_coordinates(text, bool(_CIF_BLOCK.search(text)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def assign(path: PathLike) -> list[ObservedTurn]:
    """The turns in a PDB, mmCIF or classic DSSP file, gzipped or not."""
    turns = []
    for backbone in _backbones(path):
        starts, classes = find_turns(backbone)
        angles, distances = central_angles(backbone, starts).round(1).tolist(), span(backbone, starts).round(2).tolist()
        for start, kind, (phi1, psi1, phi2, psi2), distance in zip(starts, classes, angles, distances, strict=True):
            place = (Path(path).name, backbone.name, backbone.numbers[start])
            residues = backbone.letters[start : start + TURN_LENGTH]
            turns.append(ObservedTurn(*place, residues, WINDOW_CLASSES[kind], phi1, psi1, phi2, psi2, distance))
    return turns


def read_structure(path: PathLike) -> list[Chain]:
    """A file's protein chains with their labels. The id is the file's stem, with `_CHAIN` when there are several."""
    backbones = _backbones(path)
    return [
        Chain(stem(path) + (f"_{backbone.name}" if len(backbones) > 1 else ""), backbone.full_sequence, label(backbone))
        for backbone in backbones
        if backbone.complete.any()
    ]
