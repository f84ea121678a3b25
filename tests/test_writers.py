import json
from urllib.parse import unquote
from xml.etree import ElementTree

import polars as pl
import pytest

import turnkit
from helpers import CLEAN, INPUTS, recipe_on, rows
from turnkit.writers.formats import FORMATS

AWKWARD = INPUTS / "works/awkward-ids.fasta"
IDS = ["sp|P0CG48|UBC_HUMAN", "../up/one", "=1+1", "<b>bold</b>"]


@pytest.fixture
def output(cli):
    return lambda name, *more, path=AWKWARD: cli("predict", path, "--format", name, *more).out


def test_the_columns_that_users_script_against(output):
    header = "id position residue turn p_turn type I II IV VIII NS p_I p_II p_IV p_VIII p_NS"
    assert output("tsv").split("\n")[0] == header.replace(" ", "\t")
    table = rows(output("tsv"))
    assert [int(row["position"]) for row in table[:76]] == list(range(1, 77))
    assert all((row["type"] == "-") == (row["turn"] == "0") for row in table)


def test_a_model_without_types_leaves_their_columns_empty(cli, small, tmp_path):
    turnkit.train(recipe_on({"use": "one-hot"}, 3), small).save(tmp_path / "model")
    command = ("predict", CLEAN, "--model", tmp_path / "model")
    assert {tuple(line.split("\t")[5:]) for line in cli(*command).out.splitlines()[1:]} == {("",) * 11}
    refused = cli(*command, "--format", "turns")
    assert (refused.status, refused.out) == (2, "")
    assert "decode" in refused.err
    for name in ("text", "debt", "json", "html", "svg"):
        assert "ubiquitin" in cli(*command, "--format", name, "--structure").out


def test_turns_json_and_gff3_list_the_same_turns_as_tsv_calls(output):
    turns = [(row["id"], int(row["start"]), int(row["end"]), row["type"]) for row in rows(output("turns"))]
    called = {(row["id"], int(row["position"])) for row in rows(output("tsv")) if row["turn"] == "1"}
    assert {(name, n) for name, start, end, _ in turns for n in range(start, end + 1)} == called != set()
    chains = json.loads(output("json"))["chains"]
    assert [(chain["id"], t["start"], t["end"], t["type"]) for chain in chains for t in chain["turns"]] == turns
    features, _, sequences = output("gff3").partition("##FASTA\n")
    cells = [line.split("\t") for line in features.splitlines() if not line.startswith("#")]
    assert [(unquote(c[0]), int(c[3]), int(c[4]), c[8].rpartition("=")[2]) for c in cells] == turns
    assert features.startswith("##gff-version 3\n")
    assert {line[1:] for line in sequences.split()[::2]} == {own[0] for own in cells}


def test_csv_keeps_ids_as_text_and_parquet_keeps_them_as_they_are(output, cli, tmp_path):
    tsv, csv = rows(output("tsv")), rows(output("csv"), ",")
    assert list(dict.fromkeys(row["id"] for row in csv)) == [*IDS[:2], "'=1+1", IDS[3]]
    assert [row | {"id": ""} for row in csv] == [row | {"id": ""} for row in tsv]
    cli("predict", AWKWARD, "-o", tmp_path / "out.parquet")
    table = pl.read_parquet(tmp_path / "out.parquet")
    assert table.select("id", "p_turn").rows() == [(row["id"], float(row["p_turn"])) for row in tsv]


def test_debt_and_text_layouts(output):
    first = rows(output("tsv", path=CLEAN))[:76]
    expected = ["\t".join(row[name] for name in ("residue", "position", *turnkit.QUESTIONS)) for row in first]
    assert output("debt", path=CLEAN).splitlines()[:77] == ["# ubiquitin", *expected]
    text = output("text", path=CLEAN)
    assert "     turn  " + "".join(".T"[int(row["turn"])] for row in first[:60]) + "\n" in text
    assert "\x1b" not in text


def test_plots_show_ids_as_text_and_need_no_other_file(output):
    drawn = "".join(ElementTree.fromstring(output("svg")).itertext())
    assert all(name in drawn for name in IDS)
    page = output("html")
    assert "&lt;b&gt;bold&lt;/b&gt;" in page
    assert not any(words in page for words in ("<b>bold", "<script", "http"))


def test_structure_adds_states_and_clusters(output):
    table = rows(output("tsv", "--structure", path=CLEAN))
    assert "HHHHH" in "".join(row["structure"] for row in table[22:34])
    assert {int(row["cluster"]) for row in table} <= set(range(1, 13))


@pytest.mark.parametrize("name", sorted(FORMATS.keys() - {"parquet"}))
def test_the_format_follows_the_extension(cli, output, tmp_path, name):
    path = tmp_path / f"my result{FORMATS[name].extensions[0].upper()}"
    assert cli("predict", AWKWARD, "-o", path).out == ""
    assert path.read_text(encoding="utf-8") == output(name)


def test_a_plot_past_its_limit_is_refused(cli):
    result = cli("predict", "-", "-f", "svg", stdin=b"".join(b">%d\n%s\n" % (n, b"MK" * 40_000) for n in range(3)))
    assert (result.status, result.out) == (2, "")
    assert "200,000" in result.err


def test_features_are_exported_with_their_names(cli, small_file, tmp_path):
    table = rows(cli("features", "klr-plain", CLEAN).out)
    assert (len(table), len(table[0])) == (132, 3 + 180)
    assert [float(table[0][name]) for name in ("scaled[-1].M", "scaled[+0].M", "scaled[+1].Q")] == [0, 0.5, 0.5]
    cli("features", "klr-plain", "--data", small_file, "--tracks", "-o", tmp_path / "tracks.parquet")
    assert {"turn", "rows.A", "scaled.V"} < set(pl.read_parquet(tmp_path / "tracks.parquet").columns)
    assert "give --data" in cli("features", "klr-seq", CLEAN).err
