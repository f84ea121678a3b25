import shlex
import shutil
import sys

import numpy as np
import pytest

import turnkit
from helpers import TINY_KLR, UBIQUITIN, as_windows_saves, build, needs, recipe_on
from turnkit_plugins.secondary.dihedrals import assign_clusters, fit_clusters
from turnkit_plugins.secondary.formats import parse_plain


def states(values):
    return "".join("HEC"[index] for index in values[:, :3].argmax(axis=1))


def predicted(**context):
    recipe, chain = recipe_on({"use": "secondary-structure"}), turnkit.Chain("; rm x", UBIQUITIN)
    return turnkit.features(recipe, [chain], context=turnkit.Context(**context))[:, 3:].to_numpy()


@pytest.mark.parametrize(
    ("name", "row", "state", "probabilities"),
    [
        ("psipred/cgdms_1CRN.ss2", 4, "C", (0.348, 0.062, 0.555)),
        ("psipred/dncon2_3e7u.ss", 1, "C", (0.018, 0.099, 0.894)),
        ("s4pred/1qys.ss2", 3, "E", (0, 0.648, 0.351)),
        ("jnet/d4sgbi_.jnet", 0, "C", (0.0228, 0.0540, 0.9106)),
        ("jnet/jp_dSDGWMs.concise", 0, "C", (0.0249, 0.0435, 0.9244)),
        ("spider/1a1xA.spd3", 2, "C", (0.053, 0.016, 0.920)),
        ("spider/aaeX.spd33", 2, "C", (0.039, 0.095, 0.866)),
        ("netsurfp3/0001_119L.A.csv", 2, "H", (0.9098, 0.0005, 0.0898)),
        ("netsurfp3/0001_119L.A.json", 2, "H", (0.9098, 0.0005, 0.0898)),
        ("netsurfp3/0001_119L.A.netsurfp.txt", 2, "H", (0.9098, 0.0005, 0.0898)),
        ("porter5/2FLGA.ss3", 5, "E", (0.0719, 0.5848, 0.3433)),
    ],
)
def test_each_programs_column_order(shared, tmp_path, name, row, state, probabilities):
    path, source = shared / "formats" / name, build("source", "secondary-structure")
    (record,) = source.read(path)
    assert states(record.values)[row] == state
    assert record.values[row, 4:7] == pytest.approx(np.divide(probabilities, sum(probabilities)), abs=1e-3)
    (tmp_path / path.name).write_bytes(as_windows_saves(path.read_text(encoding="utf-8")))
    np.testing.assert_array_equal(source.read(tmp_path / path.name)[0].values, record.values)


@pytest.mark.parametrize("name", ["psipred/cgdms_1CRN", "psipred/psipred-repo_example", "psipred/dncon2_3e7u"])
def test_horiz_and_ss2_agree_on_states_and_confidence(shared, name):
    rich, plain = (
        build("source", "secondary-structure").read(shared / f"formats/{name}.{kind}")[0] for kind in ("ss2", "horiz")
    )
    assert (rich.sequence, states(rich.values)) == (plain.sequence, states(plain.values))
    assert np.abs(rich.values[:, 3] - plain.values[:, 3]).mean() < 0.04


def test_one_netsurfp_file_serves_several_chains_and_gives_angles(shared):
    source = build("source", "angles", inputs={"spider": shared / "formats/netsurfp3/01.csv"})
    records = source.read(shared / "formats/netsurfp3/01.csv")
    assert [record.id for record in records] == ["2WNS.A.1", "119L.A"]
    angles = source.compute(turnkit.Chain("named-otherwise", records[1].sequence))
    assert np.median(angles[records[1].values[:, 0] == 1], axis=0) == pytest.approx([-63, -41], abs=6)


def test_a_jnet_file_is_checked_by_the_fasta_beside_it(shared):
    source = build("source", {"use": "secondary-structure", "input": "jnet"}, inputs={"jnet": shared / "formats/jnet"})
    (chain,) = turnkit.read_fasta(shared / "formats/jnet/d4sgbi_.fasta")
    assert "EEE" in states(source.compute(turnkit.Chain("renamed", chain.sequence)))
    with pytest.raises(turnkit.InputError, match="is not for the chain"):
        source.compute(turnkit.Chain("d4sgbi_", "A" * len(chain)))


def test_the_plain_format():
    (record,) = parse_plain(">a protein\nmkv\nLA\nHH-EC\n98 705\n")
    assert (record.id, record.sequence, states(record.values)) == ("a", "MKVLA", "HHCEC")
    assert record.values[:, 3] == pytest.approx([0.9, 0.8, 0.7, 0, 0.5])


def test_running_reprof():
    needs(shutil.which("reprof"), "the predictor reprof")
    assert states(predicted(commands={"psipred": "reprof -i {fasta} -o {out}"}))[23:32].count("H") >= 6


@pytest.mark.parametrize(
    ("code", "limit", "cause"),
    [
        ("pass", 60, "it wrote no"),
        ("raise SystemExit('no licence')", 60, "status 1: no licence"),
        ("open('x.states', 'w').write('>x\\nMK\\nHH\\n99')", 60, "it has 2 residues"),
        (
            "import subprocess, sys; subprocess.run([sys.executable, '-c', 'import time; time.sleep(99)'])",
            0.5,
            "took over",
        ),
    ],
)
def test_a_program_that_fails(code, limit, cause):
    with pytest.raises(turnkit.InputError, match=cause):
        predicted(commands={"psipred": shlex.join([sys.executable, "-c", code, "{fasta}"])}, time_limit=limit)


def test_the_19_features():
    values = turnkit.structure_values(np.eye(3)[[2, 0, 0, 0, 1, 2, 2]], confidence=np.full(7, 0.7))
    source = build("source", "structure-patterns")
    found = source.compute(turnkit.Chain("a", "A" * 7), turnkit.Track(values, turnkit.STRUCTURE_COLUMNS))
    named = [{name: value for name, value in zip(source.columns(), row, strict=True) if value} for row in found]
    assert found.shape == (7, 19)
    shares = {"share_H": 3 / 7, "share_E": 1 / 7, "share_C": 3 / 7}
    assert named[3] == pytest.approx({"H": 1, "confidence": 0.7, "HHX": 1} | shares)
    assert [name for row in named for name in row if len(name) == 3] == [
        "XCX",
        "XHH",
        "HHH",
        "HHX",
        "XEX",
        "XCC",
        "CCX",
    ]


@pytest.mark.parametrize("method", ["k-means", "em"])
def test_clusters_are_periodic(method):
    angles = np.repeat([[180, 180], [-60, -45]], [300, 200], axis=0) + np.random.default_rng(0).normal(0, 10, (500, 2))
    clusters = fit_clusters((angles + 180) % 360 - 180, 2, method, 0)
    probes = np.array([[175, 175], [-175, -175], [-60, -40], [np.nan, 0]])
    assert assign_clusters(clusters, probes).tolist() == [0, 0, 1, -1]


@pytest.mark.parametrize("inner", [TINY_KLR, {"use": "sklearn", "estimator": "GaussianNB"}])
def test_disspred_learns_in_each_fold_and_reports_its_accuracy(small, inner):
    tracks = {
        "rows": {"use": "blosum62"},
        "own": {"use": "disspred", "from": "rows", "classifier": inner, "rounds": 2, "window": 5},
    }
    results = turnkit.compare([recipe_on(None, tracks=tracks)], small, folds=2).results["recipes"]["recipe"]
    assert 45 < results["tracks"]["own.q3"] < 75
    assert 20 < results["tracks"]["own.cluster_accuracy"] < 60


def test_disspreds_clusters_mean_the_same_in_every_inner_fold(small):
    source = build("source", {"use": "disspred", "classifier": "propensity", "rounds": 1})
    tracks = [[turnkit.Track(np.ones((len(chain), 1)), ("x",))] for chain in small]
    source.fit(small.chains, tracks)
    inner = source.for_inner_fold()
    inner.fit(small.chains[:10], tracks[:10])
    np.testing.assert_array_equal(inner.state["clusters"]["means"], source.state["clusters"]["means"])
