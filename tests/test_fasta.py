import gzip
import io

import pytest

import turnkit
from helpers import CLEAN, INPUTS, UBIQUITIN, rows
from turnkit.data.fasta import parse_fasta


@pytest.mark.parametrize("path", sorted((INPUTS / "same").iterdir()), ids=lambda path: path.name)
def test_files_as_people_save_them_give_the_clean_output(cli, path):
    result = cli("predict", path)
    assert (result.status, result.out) == (0, cli("predict", CLEAN).out)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("TLT", "T\u00a0L\u2003T\t"),
        lambda text: ";a comment\n" + text.replace(">gb1", "\ufeff>gb1"),
        lambda text: text.replace("RLRGG", "RLRGG* 76").replace("MQIF", "1MQIF"),
    ],
)
def test_other_harmless_changes(cli, change):
    assert cli("predict", "-", stdin=change(CLEAN.read_text()).encode()).out == cli("predict", CLEAN).out


def test_description_in_another_encoding_and_gzip_on_stdin(cli):
    content = gzip.compress(CLEAN.read_bytes().replace(b">gb1", b">gb1 1.8 \xc5"))
    assert cli("predict", "-", stdin=content).out == cli("predict", CLEAN).out


def test_rare_letters_keep_their_places(cli):
    table = rows(cli("predict", INPUTS / "works/rare-letters.fasta").out)
    assert len(table) == 76
    assert "".join(row["residue"] for row in table[10:16]) == "XBZJUO"


def test_no_turn_in_a_chain_shorter_than_four(cli):
    table = rows(cli("predict", INPUTS / "works/tiny.fasta").out)
    assert len(table) == 8
    assert {(row["turn"], row["p_turn"]) for row in table if row["id"] != "four"} == {("0", "0.0000")}


def test_without_a_header_the_file_names_the_chain(cli):
    assert [row["id"] for row in rows(cli("predict", INPUTS / "works/no-header.txt").out)] == ["no-header"] * 76


def test_awkward_ids_stay_as_typed_and_write_no_file(cli, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    table = rows(cli("predict", INPUTS / "works/awkward-ids.fasta").out)
    assert list(dict.fromkeys(row["id"] for row in table)) == [
        "sp|P0CG48|UBC_HUMAN",
        "../up/one",
        "=1+1",
        "<b>bold</b>",
    ]
    assert list(tmp_path.rglob("*")) == [tmp_path / "here"]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("aligned", ["gapped", "position 21", "alignment"]),
        ("dna", ["gene", "DNA", "--protein"]),
        ("duplicate-ids", ["twin", "duplicate"]),
        ("empty-record", ["hollow", "no sequence"]),
        ("empty", ["is empty"]),
        ("inner-stop", ["broken", "position 41", "stop"]),
        ("title-above", ["line 1", "above the first"]),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(cli, tmp_path, name, words):
    result = cli("predict", INPUTS / f"refused/{name}.fasta")
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert all(word in result.err for word in [f"{name}.fasta", *words])
    assert cli("predict", INPUTS / f"refused/{name}.fasta", "-o", tmp_path / "out.tsv").status == 2
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (">a\nMKV\n".encode("utf-16"), "UTF-16"),
        (gzip.compress(CLEAN.read_bytes())[:-20], "incomplete gzip"),
        (b">a\nMK1V\n", "position 3"),
        (b">a\nMKV>b\nMKV\n", "own line"),
        (b">\nMKV\n", "no id"),
        (b">a\x1b[2J\nMKV\n", "control character"),
        (">a\nMKß\n".encode(), "position 3"),
        (b"MKVL\nNPDGKKV\nMK\n", "one sequence or several"),
        (b">a\n" + b"MK" * 50_001, "100,000"),
    ],
)
def test_other_refusals(cli, content, cause):
    result = cli("predict", "-", stdin=content)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_skip_invalid_reports_and_predicts_the_rest(cli):
    content = b">long\n" + b"MK" * 80_000 + b"\n>bad\nMK*V\n>good\nMKV\n>good\nMKVL\n"
    result = cli("predict", "-", "--skip-invalid", stdin=content)
    assert [row["id"] for row in rows(result.out)] == ["good"] * 3
    assert result.err.count("Skipped") == 3
    assert "--skip-invalid" in cli("predict", "-", stdin=content).err
    assert cli("predict", INPUTS / "refused/dna.fasta", "--skip-invalid").status == 2


def test_protein_overrules_the_test_for_dna(cli):
    assert len(rows(cli("predict", INPUTS / "refused/dna.fasta", "--protein").out)) == 84
    assert cli("predict", "-", stdin=b">a\n" + b"ACGT" * 12 + b"A").status == 0


def test_ids_must_differ_across_files(cli):
    assert "duplicate id" in cli("predict", CLEAN, INPUTS / "same/lower-case.fasta").err


def test_the_longest_sequence_is_read_whole_and_an_endless_one_is_refused():
    assert len(next(parse_fasta(io.StringIO(">a\n" + "MK" * 50_000 + "*"), "x"))) == 100_000

    class Endless(io.StringIO):
        def readline(self, size):
            return super().readline(size) or "M" * size

    with pytest.raises(turnkit.InputError, match="100,000"):
        next(parse_fasta(Endless(">a\n"), "x"))


def test_python_api_takes_files_dicts_and_chains():
    from_file = turnkit.predict(CLEAN)[0]
    for given in ({"ubiquitin": UBIQUITIN.lower()}, [turnkit.Chain("ubiquitin", UBIQUITIN)]):
        assert turnkit.predict(given)[0].turns == from_file.turns
