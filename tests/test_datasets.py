from dataclasses import replace

import numpy as np
import pytest

import turnkit
from helpers import UBIQUITIN, as_windows_saves
from turnkit.data.loading import with_clusters
from turnkit.data.splits import make_folds, unrelated

TABLE = "id\tsequence\tlabels\none\tMNPDGK\t.TTTT?\ntwo\tAAAA\t....\n"


def answers(dataset):
    return {chain.id: (chain.sequence, chain.labels.answers[:, 0].tolist()) for chain in dataset}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", TABLE.encode()),
        ("a b.csv", as_windows_saves(TABLE.replace("\t", ",").lower())),
        ("a.csv", ("My set;;\n;;\n" + TABLE.replace("\t", ";").replace("id", "ID")).encode()),
        ("a.txt", TABLE.replace("\t", "  ").replace("T", "1").replace(".", "0").encode()),
        ("a.csv", b'"labels", "id", "sequence"\n".TTTT?", "one", "MNP DGK"\n"....", "two", "AAAA"\n'),
        ("a.HOW", as_windows_saves("  6 one mol:aa\nMNPD\nGK\n.TTT\nT?\n  4 two\nAAAA    4\n....    4\n")),
    ],
)
def test_label_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    expected = {"one": ("MNPDGK", [0, 1, 1, 1, 1, -1]), "two": ("AAAA", [0, 0, 0, 0])}
    assert answers(turnkit.load_dataset(tmp_path / name)) == expected


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.tsv", TABLE.replace("....", "..."), "line 3: two has 4 residues but 3 labels"),
        ("a.tsv", TABLE.replace("....", "HHEE"), "'E' is not a label"),
        ("a.tsv", TABLE.replace("two", "one"), "duplicate ids: one"),
        ("a.tsv", TABLE.replace("labels", "marks"), "columns id, sequence, labels"),
        ("a.how", "6 one\nMNPDGK\n..T\n", "does not have 6 residues"),
        ("a.fasta", ">a\nMKV\n", "has no labels"),
    ],
)
def test_bad_label_files(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(turnkit.InputError, match=cause):
        turnkit.load_dataset(tmp_path / name)


def test_folds_choose_the_ids(cli, tmp_path):
    (tmp_path / "labels.tsv").write_text(TABLE)
    (tmp_path / "folds.csv").write_bytes(as_windows_saves("Fold;Id\n3.0;two\n"))
    command = ("dataset", "build", tmp_path / "labels.tsv", "--folds", tmp_path / "folds.csv", "-o", tmp_path / "set")
    assert cli(*command).status == 0
    assert [(chain.id, chain.fold) for chain in turnkit.load_dataset(tmp_path / "set")] == [("two", "3")]
    (tmp_path / "folds.csv").write_text("id,fold\ntwo,1\nthree,2\n")
    assert "not found: three" in cli(*command).err
    (tmp_path / "folds.csv").write_text("id,fold\n")
    assert "folds.csv has a header, but lists no chain" in cli(*command).err


def test_a_saved_data_set_keeps_everything(small, small_file):
    assert turnkit.load_dataset(small_file).fingerprint == small.fingerprint


def test_a_type_head_needs_types(small):
    untyped = [replace(c, labels=turnkit.Labels.from_answers(c.labels.answers[:, :1])) for c in small]
    with pytest.raises(turnkit.InputError, match="types=false"):
        turnkit.train("chou-fasman", turnkit.Dataset("untyped", untyped))
    model = turnkit.train(turnkit.load_recipe("chou-fasman", {"types": False}), turnkit.Dataset("untyped", untyped))
    assert not turnkit.predict({"a": UBIQUITIN}, model)[0].typed


def test_missing_labels_are_refused_before_any_track_is_computed(small, monkeypatch):
    monkeypatch.setattr("turnkit.pipeline.track_store.TrackStore.tracks", None)
    typed = turnkit.Dataset("table", [replace(c, labels=turnkit.Labels.from_answers(c.labels.answers)) for c in small])
    for recipe, cause in (("debt-seq", "disspred learns secondary structure"), ("chou-fasman", "types=false")):
        with pytest.raises(turnkit.InputError, match=f"^{recipe}: .*{cause}"):
            turnkit.compare(["klr-plain", recipe], typed)


def test_related_chains_are_found(small):
    chains = [
        turnkit.Chain(name, sequence)
        for name, sequence in {
            "same": UBIQUITIN,
            "part": UBIQUITIN[20:30],
            "nedd8": "MLIKVKTLTGKEIEIDIEPTDKVERIKERVEEKEGIPPQQQRLIYSGKQMNDEKTAADYKILGGSVLHLVLALRGG",
            "gb1": "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE",
        }.items()
    ]
    assert [chain.id for chain in unrelated(chains, [UBIQUITIN], turnkit.Context())] == ["gb1"]
    assert [chain.family for chain in turnkit.with_families(chains, turnkit.Context())] == ["same"] * 3 + ["gb1"]


def test_folds_are_seeded_balanced_and_keep_families(small):
    chains = [replace(chain, family=str(index // 2)) for index, chain in enumerate(small)]
    first, again, other = (make_folds(chains, 5, turnkit.Context(seed=seed)) for seed in (0, 0, 1))
    assert (first == again).all()
    assert (first != other).any()
    assert (first[::2] == first[1::2]).all()
    assert np.ptp(np.bincount(first)) <= 4


def test_clusters_from_mmseqs(small, tmp_path):
    path = tmp_path / "clusters.tsv"
    path.write_text("".join(f"{small.chains[0].id}\t{chain.id}\n" for chain in small))
    assert {chain.family for chain in with_clusters(small, path)} == {small.chains[0].id}
    with pytest.raises(turnkit.InputError, match="1 families"):
        turnkit.compare(["chou-fasman"], with_clusters(small, path))
