import shutil
import subprocess

import numpy as np
import pytest

import turnkit
from helpers import UBIQUITIN, as_windows_saves, build, needs, recipe_on
from turnkit_plugins.blosum import BACKGROUND, blosum_rows
from turnkit_plugins.profiles.formats import parse_hhm, parse_pssm

QUERY = turnkit.Chain("../$(ubiquitin)", UBIQUITIN)
LONER = turnkit.Chain("loner", "WWHCCYMWHCFPWCHMYWWC")


def profile(chain, **context):
    table = turnkit.features(recipe_on({"use": "pssm"}), [chain], context=turnkit.Context(**context))
    return table.drop("id", "position", "residue").to_numpy()


def mutants(count, seed=0):
    rng = np.random.default_rng(seed)
    return [
        "".join(np.where(rng.random(76) < 0.3, rng.choice(list(turnkit.AMINO_ACIDS), 76), list(UBIQUITIN)))
        for _ in range(count)
    ]


def test_touching_columns_in_the_headers_order():
    text = " ".join(turnkit.AMINO_ACIDS[::-1]) + "\n    1 M   -3-10" + "  0" * 17 + " 11  2.55 inf\n"
    (record,) = parse_pssm(text)
    assert (record.sequence, record.values[0, [19, 18, 0]].tolist()) == ("M", [-3, -10, 11])


def test_an_hhm_of_one_sequence_is_its_blosum_rows():
    order = sorted(turnkit.AMINO_ACIDS)
    rows = "".join(
        f"{r} 1 {' '.join('0' if r == a else '*' for a in order)} 1\n0 * * * * * * 1000 0 0\n\n" for r in "MWG"
    )
    (record,) = parse_hhm(f"HMM {' '.join(order)}\nM->M\n0 * *\n{rows}//\n")
    np.testing.assert_array_equal(record.values, blosum_rows("MWG"))
    assert BACKGROUND.sum() == pytest.approx(1, abs=1e-3)


def test_every_real_layout(shared, tmp_path):
    source = build("source", "pssm")
    paths = [path for kind in ("pssm", "mtx", "hhm") for path in (shared / "formats" / kind).iterdir()]
    assert len(paths) == 11
    for path in paths:
        if "ASN1" in path.name:
            with pytest.raises(turnkit.InputError, match=r"ASN\.1 checkpoint"):
                source.read(path)
            continue
        (record,) = source.read(path)
        assert np.corrcoef(record.values.ravel(), blosum_rows(record.sequence).ravel())[0, 1] > 0.5, path
        assert 1.5 < record.values.std() < 4, path
        (tmp_path / path.name).write_bytes(as_windows_saves(path.read_text().lower()))
        np.testing.assert_array_equal(source.read(tmp_path / path.name)[0].values, record.values)
    assert source.read(shared / "formats/pssm/equippis_7ceiB.pssm")[0].values[0, :3].tolist() == [-6, 9, -5]


@pytest.fixture
def database(tmp_path):
    needs(shutil.which("psiblast"), "psiblast, from BLAST+")
    folder = tmp_path / "my data"
    folder.mkdir()

    def make(sequences):
        fasta = "".join(f">s{index}\n{sequence}\n" for index, sequence in enumerate(sequences))
        command = ["makeblastdb", "-dbtype", "prot", "-title", "test", "-out", "db"]
        subprocess.run(command, input=fasta, text=True, cwd=tmp_path, check=True, capture_output=True)
        for path in tmp_path.glob("db.*"):
            path.replace(folder / path.name)
        return folder / "db"

    return make


def test_a_search_that_converges_early_is_cached_until_the_database_changes(database, monkeypatch):
    db = database(mutants(12))
    found = profile(QUERY, blast_db=db)
    assert (found != blosum_rows(UBIQUITIN)).mean() > 0.3
    assert (found.argmax(axis=1) == QUERY.codes).mean() > 0.9
    with monkeypatch.context() as patch:
        patch.setattr("turnkit_plugins.profiles.psiblast.PsiBlast.search", None)
        np.testing.assert_array_equal(profile(QUERY, blast_db=db), found)
    assert (profile(QUERY, blast_db=database(mutants(12, seed=1))) != found).any()


def test_no_hit_gives_blosum_rows_and_is_reported_every_time(database, cli):
    db = database(mutants(5))
    np.testing.assert_array_equal(profile(LONER, blast_db=db), blosum_rows(LONER.sequence))
    fasta = (
        f">ubiquitin\n{UBIQUITIN}\n>loner\n{LONER.sequence}\n>one\nM\n>rare\nXXXX\n>mixed\n{UBIQUITIN}UOBZJ".encode()
    )
    for _ in range(2):
        result = cli("predict", "-", "--model", "debt", "--blast-db", db, stdin=fasta)
        assert result.status == 0
        assert "BLOSUM62 rows: loner, one, rare\n" in result.err


def test_a_bad_database_and_the_time_limit(database, tmp_path):
    db = database(mutants(5))
    with pytest.raises(turnkit.InputError, match="makeblastdb"):
        profile(QUERY, blast_db=tmp_path / "absent")
    for near_miss in (db.parent, db.with_suffix(".pin")):
        with pytest.raises(turnkit.InputError, match=r"That folder has: .*my data/db\."):
            profile(QUERY, blast_db=near_miss)
    with pytest.raises(turnkit.InputError, match=r"psiblast took over .* --time-limit"):
        profile(QUERY, blast_db=db, time_limit=0)


def test_a_profile_from_an_alignment(database, tmp_path):
    rows = [UBIQUITIN, *mutants(12)]
    (tmp_path / "one.a3m").write_text(
        "".join(f">s{n}\n{row[:9]}{'kk' * (n == 2)}{row[9:]}\n" for n, row in enumerate(rows))
    )
    (tmp_path / "two.afa").write_text(
        "".join(f">s{n}\n{row[:9]}{'KK' if n == 2 else '--'}{row[9:]}\n" for n, row in enumerate(rows))
    )
    first, second = (profile(QUERY, inputs={"alignment": tmp_path / name}) for name in ("one.a3m", "two.afa"))
    np.testing.assert_array_equal(first, second)
    assert np.corrcoef(first.ravel(), profile(QUERY, blast_db=database(rows[1:])).ravel())[0, 1] > 0.95
