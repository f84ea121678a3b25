"""Backbones from a classic DSSP file."""

import numpy as np

from turnkit.errors import InputError
from turnkit.structure.backbone import Backbone, helical_residues

TABLE_HEADER = "  #  RESIDUE AA"
_NO_ANGLE = 360.0
_CIS_DISTANCE = 3.3  # Å between α-carbons
# DSSP 4 uses the three n-turn columns' left neighbour for polyproline helices.
_TURN_COLUMNS = {3: 18, 4: 19, 5: 20}


def parse_dssp(text: str) -> list[Backbone]:
    before, _, table = text.partition(TABLE_HEADER)
    header, *lines = (TABLE_HEADER + table).split("\n")
    # Some versions put more columns before the angles, so they are found from the header.
    phi_end, x_end = header.find("PHI") + 4, header.find("X-CA") + 4
    if min(phi_end, x_end) < 4:
        raise InputError("the DSSP table has no PHI or X-CA column.")
    spans = [(phi_end - 6, phi_end), (phi_end, phi_end + 6)] + [(x_end - 7 + k, x_end + k) for k in (0, 7, 14)]
    # A name of several letters stands in the last column, with `>` in the usual place.
    long_name = header.find("AUTHCHAIN")

    chains: dict[str, list[tuple[str, int, list[float]]]] = {}
    segment = 0
    for number, line in enumerate(lines, before.count("\n") + 2):
        if line[13:14] == "!":
            segment += 1
        elif line.strip():
            try:
                if len(line) < spans[-1][1] or not (line[13].isascii() and line[13].isalpha()):
                    raise ValueError
                values = [float(line[start:end]) for start, end in spans]
            except ValueError:
                raise InputError(f"line {number} is not a whole row of a DSSP table.") from None
            name = line[long_name:].strip() if line[11] == ">" and long_name > 0 else line[11].strip()
            chains.setdefault(name, []).append((line, segment, values))
    if not chains:
        raise InputError("the DSSP table has no residues.")
    return [_backbone(name, rows) for name, rows in chains.items()]


def _backbone(name: str, rows: list[tuple[str, int, list[float]]]) -> Backbone:
    lines = [line for line, _, _ in rows]
    values = np.array([values for _, _, values in rows])
    angles, alpha = values[:, :2], values[:, 2:]
    letters = "".join("C" if line[13].islower() else line[13] for line in lines)
    starts = {span: np.array([line[column] in ">X" for line in lines]) for span, column in _TURN_COLUMNS.items()}
    return Backbone(
        name=name,
        letters=letters,
        numbers=[line[5:11].strip() for line in lines],
        complete=np.ones(len(lines), bool),
        segments=np.array([segment for _, segment, _ in rows]),
        alpha_carbons=alpha,
        angles=np.where(angles == _NO_ANGLE, np.nan, angles),
        cis=np.r_[False, np.linalg.norm(np.diff(alpha, axis=0), axis=1) < _CIS_DISTANCE],
        helical=helical_residues(starts),
        strand=np.array([line[16] == "E" for line in lines]),
        full_sequence=letters,
        positions=np.arange(len(lines)),
    )
