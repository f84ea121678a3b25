import numpy as np
import pytest

import turnkit
from helpers import CLEAN, as_windows_saves, build, recipe_on
from turnkit.components import file_records
from turnkit_plugins.sources import table

CHAIN = turnkit.Chain("one", "MKU")
TABLE = "position\tresidue\tcharge\tsize\n1\tM\t0\t1.5\n2\tK\t1\t1.25\n3\tX\t0\t-0.5\n"
VALUES = [[0, 1.5], [1, 1.25], [0, -0.5]]


def read(folder, chains=(CHAIN,), source="table", name="table"):
    found = turnkit.features(recipe_on({"use": source}), chains, context=turnkit.Context(inputs={name: folder}))
    return found[:, 3:].to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("one.tsv", TABLE),
        ("one.CSV", TABLE.replace("\t", ",").upper()),
        ("one.csv", TABLE.replace("\t", ";").replace(".", ",")),
        ("found by its sequence.txt", TABLE.replace("\t", "  ").lower()),
        ("one.txt", "# made by hand\n0 1.5\n1 1.25\n0 -0.5"),
        ("all.tsv", "id\tposition\ta\tb\nother\t1\t9\t9\none\t3\t0\t-.5\none\t1\t0\t1.5\none\t2\t1\t1.25"),
    ],
)
def test_tables_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(as_windows_saves(text))
    (tmp_path / "._one.tsv").write_bytes(b"\0\5")
    assert read(tmp_path) == VALUES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLE.replace("K", "R"), "it has R at position 2, and the chain K"),
        (TABLE.replace("K", "X"), "it has X at position 2"),
        (TABLE + "4\tA\t0\t0\n", "it has 4 residues, and the chain 3"),
        (TABLE.replace("1.25", "NaN"), "line 3 has a value that is missing"),
        (TABLE.replace("1.25", "big"), "line 3: 'big' is not a number"),
        (TABLE.replace("1.25", "1,250"), "decimal mark or may group thousands"),
        (TABLE.replace("\n3", "\n5"), "gap or a repeat"),
    ],
)
def test_a_wrong_table_is_refused(tmp_path, text, cause):
    (tmp_path / "one.tsv").write_text(text)
    with pytest.raises(turnkit.InputError, match=f"one.tsv.*{cause}"):
        read(tmp_path)


def test_numpy_files_never_unpickle(tmp_path):
    np.save(tmp_path / "one.npy", np.array(VALUES))
    assert read(tmp_path) == VALUES
    np.save(tmp_path / "one.npy", np.array([{}, {}, {}]))
    with pytest.raises(turnkit.InputError, match="not a usable NumPy array"):
        read(tmp_path)


def test_columns_are_matched_by_name(tmp_path):
    (tmp_path / "one.tsv").write_text(TABLE)
    (tmp_path / "two.tsv").write_text("size\tcharge\n7\t-1\n")
    chains = [CHAIN, turnkit.Chain("two", "D")]
    assert read(tmp_path, chains)[-1] == [-1, 7]
    (tmp_path / "two.tsv").write_text("mass\tcharge\n7\t-1\n")
    with pytest.raises(turnkit.InputError, match="mass, charge for two"):
        read(tmp_path, chains)


def test_missing_chains_are_listed_together_and_an_id_is_never_a_path(tmp_path):
    (tmp_path / "inside").mkdir()
    (tmp_path / "outside.tsv").write_text("1\n")
    with pytest.raises(turnkit.InputError, match=r"no file for 2 chains: one, \.\./outside"):
        read(tmp_path / "inside", [CHAIN, turnkit.Chain("../outside", "M")])


def test_the_richest_format_wins(tmp_path):
    (tmp_path / "one.horiz").write_text("Conf: 999\nPred: EEE\n  AA: MKX\n")
    assert read(tmp_path, source="secondary-structure", name="psipred")[0][:3] == [0, 1, 0]
    (tmp_path / "one.ss2").write_text("".join(f"{n} {r} H 0.1 0.8 0.1\n" for n, r in enumerate("MKX", 1)))
    assert read(tmp_path, source="secondary-structure", name="psipred")[0][:3] == [1, 0, 0]


def test_two_different_files_for_one_chain_are_refused(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "one.tsv").write_text(TABLE)
    (tmp_path / "old/one.tsv").write_text(TABLE.replace("1.25", "2"))
    with pytest.raises(turnkit.InputError, match="are all for one, and differ"):
        read(tmp_path)


def test_a_file_that_changes_never_gets_a_stale_track(tmp_path):
    source, path = build("source", "table", inputs={"table": tmp_path}), tmp_path / "one.tsv"
    seen = []
    for text in (TABLE, TABLE.replace("1.25", "1.75")):
        path.write_text(text)
        seen.append((source.compute(CHAIN).values[1, 1], source.fingerprint(CHAIN)))
    assert [value for value, _ in seen] == [1.25, 1.75]
    assert seen[0][1] != seen[1][1]


def test_a_comparison_parses_each_file_once(small, tmp_path, monkeypatch):
    for chain in small:
        (tmp_path / f"{chain.id}.txt").write_text("\n".join(map(str, chain.codes)))
    parsed, parse = [], table.parse_table
    monkeypatch.setattr(table, "parse_table", lambda text: parsed.append(text) or parse(text))
    context = turnkit.Context(inputs={"table": tmp_path})
    turnkit.compare([recipe_on({"use": "table"})], small, vary={"windows.own": [1, 3]}, folds=2, context=context)
    assert len(parsed) == len(small)


def test_parsed_files_are_kept_within_a_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(file_records, "_REMEMBERED_BYTES", 5000)
    monkeypatch.setattr(file_records, "_parsed", file_records._Parsed())
    chains = [turnkit.Chain(f"c{number}", "M") for number in range(20)]
    for number, chain in enumerate(chains):
        (tmp_path / f"{chain.id}.txt").write_text(str(number))
    assert read(tmp_path, chains) == [[number] for number in range(20)]
    assert len(file_records._parsed.by_key) <= 4


def test_a_sequence_model_says_that_it_reads_no_input(cli, tmp_path):
    result = cli("predict", CLEAN, "--input", f"pssm={tmp_path}")
    assert "reads the sequence alone" in result.err
    assert result.out == cli("predict", CLEAN).out


def test_a_model_without_its_inputs_says_how_to_get_each(cli):
    result = cli("predict", CLEAN, "--model", "klr", "--input", "psipre=.")
    assert (result.status, result.out) == (2, "")
    assert all(
        words in result.err for words in ("--input pssm=DIR", "--blast-db", "--input jnet=DIR", "mean 'psipred'")
    )
