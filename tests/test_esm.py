import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

import turnkit
import turnkit.testing
from helpers import CLEAN, TURNKIT, UBIQUITIN, build, needs_module, recipe_on
from turnkit.storage.cache import Cache
from turnkit_plugins.blosum import BACKGROUND
from turnkit_plugins.esm import onnx_backbone
from turnkit_plugins.esm.checkpoint import VOCABULARY, Origin
from turnkit_plugins.esm.sources import tokenise
from turnkit_plugins.esm.windows import WINDOW, plan_windows

CHAIN = turnkit.Chain("ubiquitin", UBIQUITIN + "XBZJUO")
REAL = "facebook/esm2_t6_8M_UR50D"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A random ESM-2 of two layers."""
    folder, rng = tmp_path_factory.mktemp("tiny"), np.random.default_rng(0)
    linears, norms = {"lm_head.dense": (32, 32)}, ["lm_head.layer_norm", "esm.encoder.emb_layer_norm_after"]
    for layer in ("esm.encoder.layer.0", "esm.encoder.layer.1"):
        linears |= {
            f"{layer}.attention.{part}": (32, 32) for part in ("self.query", "self.key", "self.value", "output.dense")
        }
        linears |= {f"{layer}.intermediate.dense": (64, 32), f"{layer}.output.dense": (32, 64)}
        norms += [f"{layer}.LayerNorm", f"{layer}.attention.LayerNorm"]
    tensors = {"esm.embeddings.word_embeddings.weight": rng.normal(size=(33, 32)), "lm_head.bias": rng.normal(size=33)}
    for name, shape in (linears | dict.fromkeys(norms, (32,))).items():
        tensors |= {
            f"{name}.weight": rng.normal(name in norms, 0.2, shape),
            f"{name}.bias": rng.normal(0, 0.2, shape[0]),
        }
    save_file({name: values.astype(np.float32) for name, values in tensors.items()}, folder / "model.safetensors")
    config = {"model_type": "esm", "position_embedding_type": "rotary", "token_dropout": True, "layer_norm_eps": 1e-5}
    config |= {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps(config | {"vocab_size": 33, "pad_token_id": 1, "mask_token_id": 32}))
    return str(folder)


@pytest.fixture(scope="module")
def real():
    try:
        Origin.of(REAL, None).checkpoint()
    except turnkit.InputError:
        pytest.skip("the Hugging Face hub does not answer")
    return REAL


def embed(model, chain=CHAIN, **options):
    return build("source", {"use": "esm", "model": model, **options}).compute(chain).astype(np.float32)


@pytest.mark.parametrize("which", ["tiny", "real"])
def test_against_transformers(request, which):
    needs_module("torch")
    needs_module("transformers")
    import torch
    from transformers import EsmForMaskedLM

    from turnkit_plugins.esm.torch_backbone import TorchBackbone

    model = request.getfixturevalue(which)
    origin = Origin.of(model, None)
    theirs = EsmForMaskedLM.from_pretrained(origin.checkpoint().folder).eval().requires_grad_(False)
    output, last_norm = (
        theirs(torch.from_numpy(tokenise(CHAIN.sequence))[None], output_hidden_states=True),
        theirs.esm.encoder.emb_layer_norm_after,
    )
    first = torch.nn.functional.layer_norm(output.hidden_states[1], last_norm.normalized_shape)
    expected = torch.cat([first, (output.hidden_states[-1] - last_norm.bias) / last_norm.weight], 2)[0, 1:-1].numpy()
    np.testing.assert_allclose(embed(model, layers=[1, -1], precision="float32"), expected, atol=2e-3, rtol=1e-3)
    assert np.linalg.norm(embed(model, layers=[1, -1]) - expected) < 0.06 * np.linalg.norm(expected)

    chances = output.logits[0, 1:-1, [VOCABULARY.index(letter) for letter in turnkit.AMINO_ACIDS]].softmax(1).numpy()
    for temperature in (1, 2):
        options = {"use": "esm-profile", "model": model, "precision": "float32", "temperature": temperature}
        odds = (chances / BACKGROUND) ** (1 / temperature)
        half_bits = 2 * np.log2(odds / (odds @ BACKGROUND)[:, None])
        np.testing.assert_allclose(build("source", options).compute(CHAIN), half_bits, atol=0.02, rtol=1e-3)

    on_torch = build("source", {"use": "esm", "model": model, "layers": [1, -1]})
    on_torch.backbone = TorchBackbone(origin, "cpu")
    np.testing.assert_allclose(on_torch.compute(CHAIN), expected, atol=2e-3, rtol=1e-3)


def test_the_vocabulary_is_the_published_one():
    from huggingface_hub import hf_hub_download

    try:
        published = Path(hf_hub_download(REAL, "vocab.txt", revision=Origin.of(REAL, None).revision))
    except Exception:
        pytest.skip("the Hugging Face hub does not answer")
    assert tuple(published.read_text().split())[: len(VOCABULARY)] == VOCABULARY


@pytest.mark.parametrize("name", ["esm", "esm-profile"])
def test_the_contract_holds_with_int8(tiny, name):
    assert not any(turnkit.testing.run_checks(name, {"model": tiny}).values())


def test_unsigned_weights_give_the_same_result(tiny, monkeypatch):
    native = embed(tiny)
    monkeypatch.setattr(onnx_backbone, "integer_weight_type", lambda: "uint8")
    np.testing.assert_allclose(embed(tiny), native, atol=1e-2)


@pytest.mark.parametrize("length", [1, 1021, 1022, 1023, 1787, 1788, 1789, 2044, 2045, 2554, 2555, 35_000, 100_000])
def test_every_residue_is_kept_once_and_away_from_a_cut(length):
    windows, positions = plan_windows(length), np.arange(length)
    assert (np.concatenate([positions[window.read][window.keep] for window in windows]) == positions).all()
    assert all(len(positions[window.read]) == min(length, WINDOW) for window in windows)
    assert all(window.keep.start >= 128 for window in windows[1:])
    assert all(window.keep.stop <= WINDOW - 128 for window in windows[:-1])


@pytest.mark.parametrize("length", [1022, 1023, 1789])
def test_a_long_chain_is_made_of_its_windows(tiny, length):
    sequence = "".join(np.random.default_rng(0).choice(list(turnkit.AMINO_ACIDS), length))
    whole = embed(tiny, turnkit.Chain("a", sequence))
    assert len(whole) == length
    np.testing.assert_array_equal(whole[:500], embed(tiny, turnkit.Chain("a", sequence[:WINDOW]))[:500])
    np.testing.assert_array_equal(whole[-500:], embed(tiny, turnkit.Chain("a", sequence[-WINDOW:]))[-500:])


def test_training_caches_half_precision_and_prediction_adds_nothing(tiny, small, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("TURNKIT_CACHE", str(tmp_path))
    model = turnkit.train(recipe_on({"use": "esm", "model": tiny}), small)
    usage = json.loads(cli("cache", "--json").out)
    assert usage["tracks"]["files"] == len(small)
    assert usage["tracks"]["bytes"] < 1.2 * 2 * 32 * sum(map(len, small))
    cached = turnkit.predict([small.chains[0], CHAIN], model)[0]
    assert json.loads(cli("cache", "--json").out) == usage
    (tmp_path / "mine.txt").write_text("not turnkit's")
    cli("cache", "--clear")
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["mine.txt"]
    np.testing.assert_array_equal(turnkit.predict(small.chains[:1], model)[0].p_turn, cached.p_turn)


def test_the_cache_keeps_to_its_limit_without_changing_the_model(tiny, small, tmp_path, monkeypatch):
    recipe = recipe_on({"use": "esm", "model": tiny})
    roomy = turnkit.train(recipe, small)
    monkeypatch.setenv("TURNKIT_CACHE_GB", "0.0001")
    tight = turnkit.train(recipe, small, context=replace(turnkit.Context(), cache=tmp_path))
    assert 0 < Cache(tmp_path).usage()["tracks"].bytes <= 100_000
    assert turnkit.digest(tight.heads.state) == turnkit.digest(roomy.heads.state)


def test_a_damaged_or_unwritable_graph_cache_only_costs_time(tiny, tmp_path):
    def embedded(cache):
        onnx_backbone._session.cache_clear()
        return build("source", {"use": "esm", "model": tiny}, cache=cache).compute(CHAIN)

    expected = embedded(tmp_path)
    onnx_backbone._session.cache_clear()
    (weights,) = tmp_path.rglob("weights.bin")
    os.truncate(weights, 100)
    np.testing.assert_array_equal(embedded(tmp_path), expected)
    np.testing.assert_array_equal(embedded(weights), expected)


def test_offline_with_no_copy_says_what_to_fetch(tmp_path):
    settings = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    result = subprocess.run(
        [*TURNKIT, "predict", CLEAN, "--model", "esm-small"], env=settings, capture_output=True, text=True
    )
    assert (result.returncode, result.stdout) == (2, "")
    assert all(words in result.stderr for words in ("esm2_t12_35M_UR50D (136 MB)", "--download"))


def test_wrong_options_are_refused(tiny):
    with pytest.raises(turnkit.RecipeError, match="layers 1 to 2"):
        turnkit.load_recipe(recipe_on({"use": "esm", "model": tiny, "layers": [3]}))
    with pytest.raises(turnkit.RecipeError, match="needs `revision`"):
        turnkit.load_recipe(recipe_on({"use": "esm", "model": "someone/else"}))
    with pytest.raises(turnkit.TurnkitError, match="--device cuda:99"):
        build("source", {"use": "esm", "model": tiny}, device="cuda:99").compute(CHAIN)
