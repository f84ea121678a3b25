import subprocess
import sys

import numpy as np
import pytest

import turnkit
from helpers import CLEAN, ROOT, UBIQUITIN, build
from turnkit.catalog import catalog
from turnkit_plugins.blosum import blosum_rows

MODELS = {entry.name: entry.item for entry in catalog.entries("model") if entry.package == "turnkit"}


@pytest.fixture(scope="module", params=["fast", "esm-small", "best"])
def predictions(request):
    model = turnkit.load_model(request.param)
    if not all(source.supplied() for source in model.features.sources.values()):
        pytest.skip(f"needs `turnkit models {request.param} --download`")
    chains = turnkit.load_dataset("corpus-valid").part(4 if request.param == "best" else 30).chains
    return model, turnkit.predict(chains, model)


def test_what_the_sequence_models_promise(predictions):
    for prediction in predictions[1]:
        assert all(end - start >= 4 for start, end in turnkit.runs(prediction.turn))
        assert not prediction.calls[~prediction.turn].any()
        assert (prediction.probabilities <= prediction.p_turn[:, None]).all()
        np.testing.assert_allclose(prediction.windows.sum(axis=1), 1, atol=1e-5)
    truth = np.concatenate([own.chain.labels.answers[:, 0] for own in predictions[1]])
    calls = np.concatenate([own.turn for own in predictions[1]])
    assert turnkit.mcc(turnkit.confusion(truth[truth >= 0], calls[truth >= 0])) > 0.35


def test_a_chains_result_does_not_depend_on_its_batch(predictions):
    model, together = predictions
    (alone,) = turnkit.predict([together[2].chain.unlabelled()], model)
    np.testing.assert_array_equal(alone.probabilities, together[2].probabilities)


def test_fast_has_the_accuracy_that_it_states():
    found = turnkit.evaluate("fast", "corpus-test")["turn"]
    assert found["mcc"] == pytest.approx(turnkit.load_model("fast").card.accuracy.turn_mcc, abs=0.001)
    assert found["mcc"] >= 0.40
    assert found["ece"] <= 0.02


def test_one_line_names_the_model_and_a_more_accurate_one(cli):
    fast, best = (turnkit.load_model(name).card.accuracy.turn_mcc for name in ("fast", "best"))
    expected = f"Model fast: turn MCC {fast:.2f} on corpus-test. More accurate: --model best ({best:.2f}).\n"
    assert cli("predict", CLEAN).err == expected


def test_the_default_prediction_loads_nothing_heavy():
    code = f"import sys, turnkit; turnkit.predict({str(CLEAN)!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "sklearn", "scipy", "polars", "matplotlib", "huggingface_hub", "gemmi"} & set(loaded)


def test_sizes():
    megabytes = {name: path.stat().st_size / 1e6 for name, path in MODELS.items()}
    assert megabytes["fast"] <= 10
    assert megabytes["debt"] + megabytes["klr"] + megabytes["klr-tuned"] <= 15
    assert sum(megabytes.values()) + sum(entry.item.stat().st_size for entry in catalog.entries("data set")) / 1e6 <= 40


@pytest.mark.parametrize("name", MODELS)
def test_a_model_is_its_named_recipe_and_the_benchmark_has_its_figure(name):
    model = turnkit.load_model(name)
    assert model.card.recipe == turnkit.load_recipe(model.card.recipe["name"]).dump()
    rows = [
        line
        for line in (ROOT / "docs/benchmark.md").read_text(encoding="utf-8").split("\n")
        if line.startswith(f"| {name} |")
    ]
    assert f"| {model.card.accuracy.turn_mcc:.3f} |" in rows[0]


@pytest.mark.parametrize("name", ["debt", "klr", "klr-tuned"])
def test_profile_models_work_on_a_profile_from_another_database(shared, unpack, name):
    """SPIDER2's profile and JPred4's are of the same protein, less two residues at its start."""
    profiles, other = unpack("profiles.tar.xz"), shared / "formats/pssm/spider2_1a1xA.pssm"
    (chain,) = turnkit.read_structure(profiles / "structures/d1a1xa_.pdb")
    (record,) = build("source", "pssm").read(other)
    inputs = {kind: profiles / kind for kind in ("pssm", "psipred", "jnet")}
    model = turnkit.load_model(name, turnkit.Context(inputs=inputs))
    (own,) = turnkit.predict([chain], model)
    deep = record.values[record.sequence.index(chain.sequence) :][: len(chain)]
    # The profile of one sequence is the shallowest that any database can give.
    for values, agreement in ((deep, 0.85), (blosum_rows(chain.sequence), 0.5)):
        model.features.sources["pssm"].compute = lambda chain, values=values: values
        (found,) = turnkit.predict([chain], model)
        assert agreement < np.corrcoef(found.p_turn, own.p_turn)[0, 1] < 0.999
        assert abs(found.p_turn.mean() - own.p_turn.mean()) < 0.08


def test_fast_finds_ubiquitins_clearest_turns():
    (prediction,) = turnkit.predict({"ubiquitin": UBIQUITIN})
    assert prediction.turn[[7, 8, 18, 19, 51, 52]].all()
    assert not prediction.turn[[2, 3, 4, 25, 26, 27, 28, 67, 68]].any()
