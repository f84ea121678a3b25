import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import turnkit
from helpers import CLEAN, needs_module, recipe_on, rows

QUICK = recipe_on({"use": "one-hot"}, 5, name="quick")
IDEA = """
import os
import numpy as np
import threadpoolctl
import turnkit

@turnkit.feature("idea")
def idea(sequence: str, threads: int = 0) -> np.ndarray:
    return np.array([letter in "GP" for letter in sequence])

class Counting(turnkit.RowClassifier):
    name = "counting"

    def fit_rows(self, rows, labels, classes):
        used = max(pool["num_threads"] for pool in threadpoolctl.threadpool_info())
        with open(__file__ + ".log", "a") as log:
            print(os.getpid(), used, file=log)
        return {}

    def predict_rows(self, learned, rows):
        return np.c_[1 - rows.mean(axis=1), rows.mean(axis=1)]
"""


def figures(results):
    return {name: entry["turn"] for name, entry in results["recipes"].items()}


@pytest.fixture(scope="module")
def compared(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compared")
    return turnkit.compare(["chou-fasman", QUICK | {"name": "=<b>$a$/.."}], small, folder).results, folder


def test_results_hold_what_a_reviewer_needs(compared, small):
    results, folder = compared
    assert json.loads((folder / "results.json").read_text()) == results
    assert results["data"]["fingerprint"] == small.fingerprint
    assert sorted(name for fold in results["folds"].values() for name in fold) == sorted(chain.id for chain in small)
    entry = results["recipes"]["chou-fasman"]
    assert len(entry["folds"]) == 7
    assert entry["before"]["turn"]["mcc"] == entry["stages"][0]["mcc"]["turn"] != entry["turn"]["mcc"]
    assert entry["recipe"]["turn"]["smoothing"] == 20
    assert set(turnkit.QUESTIONS) <= entry.keys() & entry["folds"][0].keys()
    assert results["recipes"]["baseline"]["turn"]["mcc"] == 0
    (against_baseline,) = [
        d for d in results["differences"] if (d["question"], d["a"], d["b"]) == ("turn", "chou-fasman", "baseline")
    ]
    assert against_baseline["real"]


def test_names_stay_text_in_every_file(compared):
    _, folder = compared
    assert len(list(folder.glob("*/predictions.tsv"))) == 2
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "<b>$a$" not in page
    assert "=&lt;b&gt;$a$" in page
    assert not re.search(r'(src|href)="(?!data:)', page)
    assert "'=<b>$a$/.." in [row["method"] for row in rows((folder / "table.csv").read_text(), ",")]
    assert r"=\<b\>" in (folder / "table.md").read_text(encoding="utf-8")
    for path in (folder / "figures").iterdir():
        assert "=<b>$a$/.." in "".join(ElementTree.parse(path).getroot().itertext())


def test_another_tools_predictions_score_as_they_did(compared, small, tmp_path):
    results, folder = compared
    again = turnkit.compare([folder / "chou-fasman/predictions.tsv"], small).results["recipes"]["chou-fasman"]
    for question in turnkit.QUESTIONS:
        assert again[question]["mcc"] == results["recipes"]["chou-fasman"][question]["mcc"]
    lines = (folder / "chou-fasman/predictions.tsv").read_text().splitlines()
    (tmp_path / "other.tsv").write_text("\n".join(lines[:-1]))
    with pytest.raises(turnkit.InputError, match="lacks all or part of 1 of the chains"):
        turnkit.compare([tmp_path / "other.tsv"], small)


def test_vary_expands_a_recipe_and_the_terminal_says_what_is_real(cli, small_file):
    result = cli(
        "compare",
        "klr-plain",
        "--data",
        small_file,
        "--folds",
        3,
        "--set",
        "turn.prototypes=30",
        "--vary",
        "windows.scaled=3,5",
    )
    assert re.search(r"klr-plain,windows.scaled=3 +0\.\d{3} +0\.\d{3} to 0\.\d{3}", result.out)
    assert "klr-plain,windows.scaled=5 is better than baseline" in result.out
    twins = cli("compare", "chou-fasman", "--data", small_file, "--folds", 3, "--vary", "turn.smoothing=20,21")
    assert "within noise" in twins.out


def test_protocols(small):
    def folds(data, **options):
        return turnkit.compare([QUICK], data, **options).results["folds"]

    own = turnkit.Dataset("own", [replace(chain, fold="ab"[index % 2]) for index, chain in enumerate(small)])
    assert folds(own) == {
        "a": [chain.id for chain in small.chains[::2]],
        "b": [chain.id for chain in small.chains[1::2]],
    }
    few = turnkit.Dataset(
        "few", [replace(chain, family=str(min(index, 4))) for index, chain in enumerate(small.chains[:6])]
    )
    assert sorted(map(len, folds(few, leave_one_out=True).values())) == [1, 1, 1, 1, 2]
    test = turnkit.Dataset("test", [small.chains[0], *turnkit.load_dataset("corpus-train").chains[:2]])
    assert folds(small, test=test) == {"test": [chain.id for chain in test.chains[1:]]}


def test_an_interrupted_run_resumes_and_a_failure_loses_nothing(small, tmp_path):
    fits, trouble = [], [KeyboardInterrupt]

    class Fragile(turnkit.Postprocessor):
        name = "fragile"

        def fit(self, predictions):
            if len(fits) == 2 and trouble:
                raise trouble.pop()("broken")
            fits.append(1)

        def apply(self, prediction):
            return prediction

    turnkit.register(Fragile)
    recipes = [QUICK | {"name": "fragile", "postprocess": ["fragile"]}, QUICK]
    with pytest.raises(KeyboardInterrupt):
        turnkit.compare(recipes, small, tmp_path, folds=3)
    trouble.append(ZeroDivisionError)
    results = turnkit.compare(recipes, small, tmp_path, folds=3).results
    assert (results["failures"], results["ranking"]) == (
        {"fragile": "ZeroDivisionError: broken"},
        ["quick", "baseline"],
    )
    assert "fragile" in turnkit.compare(recipes, small, tmp_path, folds=3).results["recipes"]
    assert len(fits) == 3


def test_saved_folds_do_not_outlive_a_changed_input(small, tmp_path):
    scores, context = [], turnkit.Context(inputs={"table": tmp_path})
    for informative in (0, 1):
        for chain in small:
            np.save(tmp_path / f"{chain.id}.npy", informative * chain.labels.answers[:, 0])
        results = turnkit.compare(
            [recipe_on({"use": "table"})], small, tmp_path / "out", folds=2, context=context
        ).results
        scores.append(results["recipes"]["recipe"]["turn"]["mcc"])
    assert scores == [0, 1]


def test_tracks_common_to_recipes_are_computed_once(small):
    computed, fitted = [], []

    @turnkit.feature("costly")
    def costly(sequence: str):
        computed.append(sequence)
        return np.arange(len(sequence)) % 2

    class Learner(turnkit.FeatureSource):
        name, needs, cache = "learner", ("any",), "training"

        def fit(self, chains, tracks):
            fitted.append(1)

        def compute(self, chain, track):
            return track

    turnkit.register(costly, Learner)
    recipe = recipe_on(None, tracks={"first": {"use": "costly"}, "own": {"use": "learner", "from": "first"}})
    turnkit.compare([recipe], small, folds=2, vary={"windows.own": [1, 3]})
    assert (len(computed), len(fitted)) == (len(small), 2 * (1 + 3))


@pytest.fixture
def idea(tmp_path):
    (tmp_path / "idea.py").write_text(IDEA)
    return turnkit.Context(plugin_files=[tmp_path / "idea.py"], threads=2), [
        QUICK,
        recipe_on({"use": "idea"}, 3, turn="counting"),
    ]


def test_jobs_give_the_same_figures_with_a_plugin_file_and_share_the_cores(small, idea, tmp_path):
    context, recipes = idea
    parallel = turnkit.compare(recipes, small, folds=3, jobs=2, context=context).results
    assert {line.split()[1] for line in (tmp_path / "idea.py.log").read_text().splitlines()} == {"1"}
    alone = turnkit.compare(recipes, small, folds=3, context=context).results
    assert len(alone["recipes"]) == 3
    assert [own["mcc"] for own in figures(parallel).values()] == [own["mcc"] for own in figures(alone).values()]


def test_editing_a_plugin_file_invalidates_its_tracks(small, idea):
    context, recipes = idea
    before = turnkit.features(recipes[1], small.chains[:1], context=context)["own[+0].1"].sum()
    context.plugin_files[0].write_text(IDEA.replace('in "GP"', '!= "1"'))
    after = turnkit.features(recipes[1], small.chains[:1], context=replace(context))["own[+0].1"].sum()
    assert before < after == len(small.chains[0])


def test_a_dask_cluster_gives_the_same_results(small, idea, cli, tmp_path):
    needs_module("distributed")
    from distributed import LocalCluster

    context, recipes = idea
    (tmp_path / "many.fasta").write_text("".join(f">c{n}\n{small.chains[n % 60].sequence}\n" for n in range(700)))
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        remote = turnkit.compare(recipes, small, folds=3, scheduler=cluster.scheduler_address, context=context).results
        predicted = cli("predict", tmp_path / "many.fasta", "--scheduler", cluster.scheduler_address)
    assert (predicted.status, predicted.out) == (0, cli("predict", tmp_path / "many.fasta").out)
    local = turnkit.compare(recipes, small, folds=3, context=context).results
    assert len(local["recipes"]) == 3
    assert [own["mcc"] for own in figures(remote).values()] == [own["mcc"] for own in figures(local).values()]


def test_tune_writes_the_winning_recipe(cli, small_file, tmp_path):
    command = (
        "tune",
        "chou-fasman",
        "--data",
        small_file,
        "--vary",
        "turn.offsets=[9],[-1,0,1,2]",
        "-o",
        tmp_path / "won.toml",
    )
    assert [trial["settings"]["turn.offsets"] for trial in json.loads(cli(*command, "--json").out)] == [
        [-1, 0, 1, 2],
        [9],
    ]
    assert cli("train", tmp_path / "won.toml", "--data", small_file, "-o", tmp_path / "model").status == 0
    assert turnkit.load_model(tmp_path / "model").recipe.turn.options.offsets == [-1, 0, 1, 2]
    assert "accuracy not measured" in cli("predict", CLEAN, "--model", tmp_path / "model").err
