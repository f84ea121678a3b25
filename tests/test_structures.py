import gzip

import numpy as np
import pytest

import turnkit
from helpers import as_windows_saves, rows
from turnkit.structure.turns import turn_types

HELIX, STRAND = (-60, -45), (-120, 130)


def backbone_pdb(angles, numbers=None, names=None, seqres=()):
    """A chain with ideal bonds and these φ/ψ."""
    points = [np.array([0.0, 1.2, 0.3]), np.zeros(3), np.array([1.33, -0.7, 0])]

    def placed(a, b, c, length, angle, torsion):
        along = (c - b) / np.linalg.norm(c - b)
        normal = np.cross(b - a, along) / np.linalg.norm(np.cross(b - a, along))
        angle, torsion = np.radians([angle, torsion])
        across = np.cos(torsion) * np.cross(normal, along) + np.sin(torsion) * normal
        return c + length * (np.sin(angle) * across - np.cos(angle) * along)

    lines = [f"SEQRES   1 A {len(seqres):4d}  {' '.join(seqres)}"] if seqres else []
    before = 120
    for index, (phi, psi) in enumerate(angles):
        for bond in ((1.33, 116, before), (1.46, 122, 180), (1.52, 111, phi)):
            points.append(placed(*points[-3:], *bond))
        atoms = [*points[-3:], placed(*points[-3:], 1.23, 121, psi + 180)]
        number, name, before = numbers[index] if numbers else index + 1, names[index] if names else "ALA", psi
        for atom, (x, y, z) in zip(("N", "CA", "C", "O"), atoms, strict=True):
            place = f"{x:8.3f}{y:8.3f}{z:8.3f}"
            lines.append(
                f"ATOM  {len(lines):5d}  {atom:<3} {name} A{number:4d}    {place}  1.00  0.00           {atom[0]}"
            )
    return "\n".join(lines) + "\n"


HAIRPIN = [STRAND, STRAND, (-60, 120), (80, 0), STRAND, STRAND]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "made.pdb").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "made.pdb"

    return save


def test_a_built_turn_is_found_with_its_angles(cli, saved):
    (turn,) = rows(cli("assign", saved(backbone_pdb(HAIRPIN))).out)
    assert list(turn) == ["file", "chain", "number", "sequence", "type", "phi1", "psi1", "phi2", "psi2", "distance"]
    assert list(turn.values())[:5] == ["made.pdb", "A", "2", "AAAA", "II"]
    assert [float(turn[name]) for name in ("phi1", "psi1", "phi2", "psi2")] == pytest.approx([-60, 120, 80, 0], abs=0.3)


def test_a_helix_has_no_turn(saved):
    (chain,) = turnkit.read_structure(saved(backbone_pdb([HELIX] * 12)))
    assert not chain.labels.answers.any()
    assert (chain.labels.states[1:-1] == 0).all()


def test_a_missing_atom_is_a_break_and_a_jump_in_numbering_is_not(saved):
    text = backbone_pdb(HAIRPIN, numbers=[1, 2, 3, 50, 51, 52])
    assert len(turnkit.assign(saved(text))) == 1
    assert not turnkit.assign(saved("\n".join(line for line in text.split("\n") if "O   ALA A  50" not in line)))


def test_unobserved_residues_stay_as_context(saved):
    names = ["VAL", "ASN", "SER", "GLY", "LYS", "THR"]
    (chain,) = turnkit.read_structure(saved(backbone_pdb(HAIRPIN, names=names, seqres=["MET", "HIS", *names, "TRP"])))
    assert chain.sequence == "MHVNSGKTW"
    assert chain.labels.answers[:, 0].tolist() == [-1, -1, 0, 1, 1, 1, 1, 0, -1]
    assert chain.labels.answers[3].tolist() == [1, 0, 1, 0, 0, 0]


def test_windows_line_ends_and_gzip(saved):
    text = backbone_pdb(HAIRPIN)
    assert turnkit.assign(saved(gzip.compress(as_windows_saves(text)))) == turnkit.assign(saved(text))


@pytest.mark.parametrize(
    ("angles", "cis", "expected"),
    [
        ((-60, -30, -90, 40), False, "I"),
        ((-60, -30, -90, 41), False, "IV"),
        ((-91, -30, -90, 31), False, "IV"),
        ((60, 30, 90, 0), False, "I'"),
        ((60, -120, -80, 0), False, "II'"),
        ((-60, -30, -120, 120), False, "VIII"),
        ((-60, 120, -90, 0), True, "VIa1"),
        ((-60, 120, -90, 0), False, "IV"),
        ((-120, 120, -60, 0), True, "VIa2"),
        ((-135, 135, -75, -175), True, "VIb"),
    ],
)
def test_types(angles, cis, expected):
    assert turnkit.WINDOW_CLASSES[turn_types(np.array([angles]), np.array([cis]))[0]] == expected


def test_text_that_is_no_structure_is_refused(cli, saved):
    result = cli("assign", saved(">a\nMKV\n"))
    assert (result.status, result.out) == (2, "")
    assert "made.pdb: no protein chain" in result.err


def test_agreement_with_promotif(shared, unpack):
    published = {chain.id: chain for chain in turnkit.load_dataset(shared / "promotif/plp399.how")}
    agrees = []
    for chain in turnkit.load_dataset(unpack("promotif/structures.tar.xz")):
        theirs = published[f"{chain.id[:4].upper()}.{chain.id[5:]}"]
        agrees += (chain.labels.answers[chain.labels.observed, 0] == theirs.labels.answers[:, 0]).tolist()
    assert (len(published), len(agrees)) == (399, 18_423)
    assert np.mean(agrees) >= 0.997


@pytest.mark.parametrize(("split", "residues", "turns"), [("valid", 60_574, 4_295), ("test", 80_972, 5_691)])
def test_the_bundled_labels_are_what_the_code_computes(unpack, split, residues, turns):
    built, bundled = turnkit.load_dataset(unpack(f"corpus-{split}.tar.xz")), turnkit.load_dataset(f"corpus-{split}")
    assert built.summary()["residues"] == residues
    assert sum((chain.labels.windows > 0).sum() for chain in built) == turns
    for ours, theirs in zip(built, bundled, strict=True):
        assert (ours.id, ours.sequence) == (theirs.id, theirs.sequence)
        np.testing.assert_equal(vars(ours.labels), vars(theirs.labels))


def test_one_entry_in_three_formats(shared):
    paths = [shared / f"entries/4qlp.{kind}.gz" for kind in ("pdb", "cif", "dssp")]
    pdb, cif, dssp = ([turn[1:] for turn in turnkit.assign(path)] for path in paths)
    assert pdb == cif
    assert [turn[:4] for turn in pdb] == [turn[:4] for turn in dssp]
    assert len(pdb) == 33
    ours, theirs = (
        np.concatenate([c.labels.states[c.labels.observed] for c in turnkit.read_structure(p)]) for p in paths[::2]
    )
    assert np.mean(ours == theirs) > 0.99


def test_awkward_entries(shared, cli):
    def chains(name):
        return turnkit.read_structure(shared / f"entries/{name}.pdb.gz")

    def numbers(name):
        return [turn.number for turn in turnkit.assign(shared / f"entries/{name}.pdb.gz")]

    assert [chain.id for chain in chains("1egw")] == ["1egw_A", "1egw_B", "1egw_C", "1egw_D"]
    assert [(chain.id, len(chain)) for chain in chains("1aps")] == [("1aps", 98)]
    assert [(len(chain), chain.labels.observed.sum()) for chain in chains("1ryq")] == [(69, 62)]
    assert "-10" in numbers("2c60")
    assert "X" not in chains("2c60")[0].sequence
    assert any(number[-1].isalpha() for number in numbers("2jkh"))
    result = cli("assign", shared / "entries/1ain.pdb.gz")
    assert (result.status, result.out) == (2, "")
    assert "Cα-only" in result.err


def test_predict_shows_observed_turns_beside_predicted_ones(cli, saved):
    path = saved(backbone_pdb(HAIRPIN))
    assert [row["observed"] for row in rows(cli("predict", path).out)] == list("011110")
    observed = [row for row in rows(cli("predict", path, "-f", "turns").out) if row["origin"] == "observed"]
    assert [(row["start"], row["end"], row["type"]) for row in observed] == [("2", "5", "II")]
    assert "observed  .TTTT." in cli("predict", path, "-f", "text").out
    assert "AAAA 2–5, type II</title>" in cli("predict", path, "-f", "svg").out
