"""Backbones from the first model of a PDB or mmCIF file."""

import gemmi
import numpy as np

from turnkit.errors import InputError
from turnkit.structure.backbone import Backbone
from turnkit.structure.kabsch_sander import HydrogenBonds

MAX_STRUCTURE_RESIDUES = 500_000
_PEPTIDE_BOND = 2.5  # Å
_ATOMS = {"N": 0, "CA": 1, "C": 2, "O": 3, "OT1": 3, "OC1": 3}
_FORCE_FIELD_NAMES = {"CYX": "C", "CYM": "C", "ASH": "D", "GLH": "E", "LYN": "K"} | dict.fromkeys(
    ("HID", "HIE", "HIP", "HSD", "HSE", "HSP"), "H"
)
_MISSING = [float("nan")] * 3


def _letter(name: str) -> str | None:
    if name in _FORCE_FIELD_NAMES:
        return _FORCE_FIELD_NAMES[name]
    known = gemmi.find_tabulated_residue(name)
    return (known.one_letter_code.upper().strip() or "X") if known.is_amino_acid() else None


def _backbone_atoms(residue: gemmi.Residue) -> list[list[float]]:
    atoms = [_MISSING] * 4
    for atom in residue:
        index = _ATOMS.get(atom.name)
        if index is not None and atoms[index] is _MISSING:  # The first of alternative locations.
            atoms[index] = atom.pos.tolist()
    return atoms


def _dihedral(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    axis = c - b
    first, second = np.cross(b - a, axis), np.cross(axis, d - c)
    sine = np.linalg.norm(axis, axis=1) * ((b - a) * second).sum(axis=1)
    return np.degrees(np.arctan2(sine, (first * second).sum(axis=1)))


def _place(residues: list[gemmi.Residue], letters: str, listed: list[str]) -> tuple[str, np.ndarray]:
    """Fill the residues that SEQRES lists, but the model lacks, in between the observed ones."""
    known = [_letter(gemmi.Entity.first_mon(name)) or ("" if name in ("ACE", "NH2", "NME") else "X") for name in listed]
    sequence: list[str] = []
    positions, used = [], 0
    for residue, letter in zip(residues, letters, strict=True):
        if residue.label_seq is not None and used < residue.label_seq <= len(known):
            sequence += filter(None, known[used : residue.label_seq - 1])
            used = residue.label_seq
        positions.append(len(sequence))
        sequence.append(letter)
    return "".join(sequence + (known[used:] if used else [])), np.array(positions)


def _protein_residues(chain: gemmi.Chain) -> list[tuple[gemmi.Residue, str, list[list[float]]]]:
    found, previous = [], None
    for residue in chain:
        if residue.entity_type != gemmi.EntityType.Polymer or (residue.seqid == previous and residue[0].has_altloc()):
            continue
        atoms, letter = _backbone_atoms(residue), _letter(residue.name)
        if letter or _MISSING not in atoms[:3]:
            found.append((residue, letter or "X", atoms))
            previous = residue.seqid
    return found


def _parse(text: str, is_cif: bool) -> gemmi.Structure:
    try:
        if is_cif:
            structure = gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0])
        else:
            # Columns past 72 hold an entry's id and a line count in old files, which gemmi would take for a charge.
            structure = gemmi.read_pdb_string(text.encode("ascii", "replace"), max_line_length=72)
        structure.merge_chain_parts()
        structure.setup_entities()
        structure.assign_label_seq_id()
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(f"not readable as {'mmCIF' if is_cif else 'PDB'}: {error}") from None
    return structure


def parse_coordinates(text: str, is_cif: bool) -> list[Backbone]:
    structure = _parse(text, is_cif)
    chains = list(structure[0]) if len(structure) else []
    proteins = [(chain, found) for chain in chains if (found := _protein_residues(chain))]
    if not proteins:
        raise InputError("no protein chain was found. Is it a PDB, mmCIF or classic DSSP file?")
    letters = "".join(letter for _, found in proteins for _, letter, _ in found)
    if len(letters) > MAX_STRUCTURE_RESIDUES:
        raise InputError(f"its {len(letters):,} residues are over the limit of {MAX_STRUCTURE_RESIDUES:,}.")
    atoms = np.array([atoms for _, found in proteins for _, _, atoms in found])
    complete = np.isfinite(atoms).all(axis=(1, 2))
    if not complete.any():
        raise InputError(
            "turns cannot be assigned, because no residue has all of N, Cα, C and O (is it a Cα-only model?). "
            "Hydrogen bonds and φ/ψ need the whole backbone."
        )

    nitrogen, alpha, carbon, _ = atoms.transpose(1, 0, 2)
    carbon_before = np.roll(carbon, 1, axis=0)
    bounds = np.cumsum([0] + [len(found) for _, found in proteins])
    joined = complete & np.roll(complete, 1) & (np.linalg.norm(nitrogen - carbon_before, axis=1) <= _PEPTIDE_BOND)
    joined[bounds[:-1]] = False
    segments = np.cumsum(~joined)
    phi = np.where(joined, _dihedral(carbon_before, nitrogen, alpha, carbon), np.nan)
    psi = np.where(np.roll(joined, -1), _dihedral(nitrogen, alpha, carbon, np.roll(nitrogen, -1, axis=0)), np.nan)
    cis = joined & (np.abs(_dihedral(np.roll(alpha, 1, axis=0), carbon_before, nitrogen, alpha)) < 90)
    bonds = HydrogenBonds(atoms, segments, np.array(list(letters)) == "P")
    angles, helical, strand = np.c_[phi, psi], bonds.helical(), bonds.strand()

    backbones = []
    for (chain, found), start, end in zip(proteins, bounds[:-1], bounds[1:], strict=True):
        residues = [residue for residue, _, _ in found]
        entity = structure.get_entity_of(chain.get_polymer())
        sequence, positions = _place(residues, letters[start:end], entity.full_sequence if entity else [])
        backbones.append(
            Backbone(
                name=chain.name,
                letters=letters[start:end],
                numbers=[str(residue.seqid) for residue in residues],
                complete=complete[start:end],
                segments=segments[start:end],
                alpha_carbons=alpha[start:end],
                angles=angles[start:end],
                cis=cis[start:end],
                helical=helical[start:end],
                strand=strand[start:end],
                full_sequence=sequence,
                positions=positions,
            )
        )
    return backbones
