"""`esm-small` end to end, beside its backbone alone under transformers in float32. It needs the extra `gpu`."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from transformers import EsmModel

import turnkit
from common import TURNKIT, measure, report, timed, write_fasta
from turnkit_plugins.esm.checkpoint import Origin
from turnkit_plugins.esm.sources import tokenise
from turnkit_plugins.postprocessors.whole_turns import best_runs

RESIDUES = 60_000
THRESHOLDS = np.linspace(0.3, 0.55, 26)


def run_transformers(model: EsmModel, sequences: list[str], batch: int) -> None:
    ordered = sorted(sequences, key=len)
    with torch.inference_mode():
        for start in range(0, len(ordered), batch):
            tokens = [torch.from_numpy(tokenise(sequence)) for sequence in ordered[start : start + batch]]
            padded = torch.nn.utils.rnn.pad_sequence(tokens, batch_first=True, padding_value=1)
            model(padded, attention_mask=padded != 1)


def speed(folder: Path) -> None:
    fasta = folder / "in.fasta"
    # An empty cache, since the training runs of this machine may have left these chains' embeddings.
    predict = ("env", f"TURNKIT_CACHE={folder}", *TURNKIT, "predict", fasta, "--device", "cpu", "--model")
    write_fasta(fasta, 1, length=10)
    measure(*predict, "esm-small")  # Converts the backbone, once.
    residues = write_fasta(fasta, RESIDUES)
    ours = measure(*predict, "esm-small")

    sequences = [chain.sequence for chain in turnkit.read_fasta(fasta)]
    name = turnkit.load_model("esm-small").recipe.tracks["esm"].dump()["model"]
    model = EsmModel.from_pretrained(Origin.of(name, None).checkpoint().folder, add_pooling_layer=False).eval()
    trial = sorted(sequences, key=len)[len(sequences) // 2 :][:16]
    batch = min((1, 4, 16), key=lambda size: timed(lambda: run_transformers(model, trial, size))[0])
    theirs, _ = timed(lambda: run_transformers(model, sequences, batch))
    report("esm-small, whole command", residues / ours.seconds, "residues/s")
    report(f"transformers, backbone alone, sorted, best batch size ({batch})", residues / theirs, "residues/s")
    report("  ratio", theirs / ours.seconds, "×", at_least=3)


def long_chain(folder: Path) -> None:
    write_fasta(folder / "long.fasta", 1, length=35_000)
    for name in ("fast", "esm-small", "best"):
        run = measure(*TURNKIT, "predict", folder / "long.fasta", "--device", "cpu", "--model", name)
        report(f"{name}, one chain of 35,000 residues in {run.seconds:.0f} s: peak", run.megabytes, "MB", at_most=6000)


def scores(model: turnkit.Model, data: turnkit.Dataset, precision: str) -> np.ndarray:
    """Turn MCC at the model's own threshold, its mean over other thresholds, and AUC."""
    recipe = turnkit.load_recipe(model.recipe, {"tracks.esm.precision": precision})
    model.features.sources["esm"] = recipe.tracks["esm"].build(model.context)
    predictions = turnkit.predict([chain.unlabelled() for chain in data], model)
    truth = np.concatenate([chain.truth.answers[:, 0] for chain in data])
    known = truth >= 0

    def mcc(calls: list[np.ndarray]) -> float:
        return float(turnkit.mcc(turnkit.confusion(truth[known], np.concatenate(calls)[known])))

    others = [mcc([best_runs(own.p_turn - threshold) for own in predictions]) for threshold in THRESHOLDS]
    auc = roc_auc_score(truth[known], np.concatenate([own.p_turn for own in predictions])[known])
    return np.array([mcc([own.turn for own in predictions]), np.mean(others), auc])


def cost_of_int8() -> None:
    """At any one threshold, the few runs that rounding tips across it move MCC by some thousandths either way."""
    data = turnkit.load_dataset("corpus-valid")
    for name in ("esm-small", "best"):
        model = turnkit.load_model(name, turnkit.Context(device="cpu"))
        own, mean, auc = scores(model, data, "float32") - scores(model, data, "int8")
        report(f"{name}: turn MCC that int8 costs on corpus-valid", own, "", at_most=0.003)
        report("  its mean over thresholds from 0.30 to 0.55", mean, "", at_most=0.003)
        report("  AUC", auc, "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["speed", "long", "int8"])
    only = parser.parse_args().only
    with tempfile.TemporaryDirectory() as temporary:
        if only in (None, "speed"):
            speed(Path(temporary))
        if only in (None, "long"):
            long_chain(Path(temporary))
    if only in (None, "int8"):
        cost_of_int8()
