import sys

import numpy as np
import pytest

import turnkit
from helpers import needs_module
from turnkit_plugins.network import classifier
from turnkit_plugins.network.graph import build_graph
from turnkit_plugins.onnx_session import open_session

TINY = {"turn.width": 24, "turn.dilations": [1, 2], "turn.epochs": 6, "turn.batch": 512, "turn.members": 1}


def test_onnx_gives_what_training_computes_for_chains_packed_together():
    needs_module("torch")
    import torch

    from turnkit_plugins.network.module import ChainNetwork

    network, chains = ChainNetwork(7, 5, 16, [1, 3], 2, 0.5).eval(), [torch.randn(n, 7) for n in (1, 30)]
    present = torch.tensor([1.0] + [0] * 6 + [1] * 30)[:, None]
    logits = network(torch.cat([chains[0], torch.randn(6, 7), chains[1]]), present).detach()
    expected = torch.cat([part.softmax(1) for part in logits.split([2, 3], 1)], 1).numpy()
    weights = {name: values.numpy() for name, values in network.state_dict().items()}
    state = {"mean": np.zeros(7), "scale": np.ones(7), "members": [weights], "tasks": {"a": 2, "b": 3}}
    session = open_session(build_graph(state, [1, 3], 2), 1)
    for chain, rows in zip(chains, (slice(1), slice(7, None)), strict=True):
        np.testing.assert_allclose(session.run(None, {"inputs": chain.numpy()[None]})[0][0], expected[rows], atol=1e-5)


def test_it_learns_with_side_tasks(small):
    needs_module("torch")
    model = turnkit.train(turnkit.load_recipe("fast", TINY), small)
    assert turnkit.evaluate(model, turnkit.load_dataset("corpus-train").part(40))["turn"]["auc"] > 0.65
    (prediction,) = turnkit.predict(small.chains[:1], model)
    assert len(prediction.structure) == len(prediction.clusters) == len(small.chains[0])
    assert {"H", "C"} <= set(prediction.structure)
    assert prediction.windows.shape == (len(small.chains[0]), 10)


def test_a_student_inherits_what_its_teacher_saw(small, tmp_path):
    needs_module("torch")
    first, second = (turnkit.Dataset("half", small.chains[start::2]) for start in (0, 1))
    turnkit.train("chou-fasman", first).save(tmp_path / "teacher")
    taught = turnkit.load_recipe("fast", TINY | {"training.teacher": str(tmp_path / "teacher")})
    student, alone = turnkit.train(taught, second), turnkit.train(turnkit.load_recipe("fast", TINY), second)
    assert set(student.seen_sequences()) == {chain.sequence for chain in small}
    assert not np.allclose(*(turnkit.predict(small.chains[:1], model)[0].p_turn for model in (student, alone)))


def test_a_long_chain_in_pieces_gives_the_whole_chains_result(monkeypatch):
    sequence = "".join(np.random.default_rng(0).choice(list(turnkit.AMINO_ACIDS), 700))
    (whole,) = turnkit.predict({"a": sequence})
    monkeypatch.setattr(classifier, "_CHUNK", 101)
    np.testing.assert_allclose(turnkit.predict({"a": sequence})[0].probabilities, whole.probabilities, atol=1e-5)


def test_without_pytorch_training_says_how_to_get_it_before_any_track_is_computed(monkeypatch, small):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.setattr("turnkit.pipeline.track_store.TrackStore.tracks", None)
    with pytest.raises(turnkit.TurnkitError, match=r"^fast: .* `uv sync --extra train`"):
        turnkit.train("fast", small)
