"""`esm-small` end to end, beside its backbone alone under transformers in float32. It needs the extra `gpu`."""

import argparse
import tempfile
from pathlib import Path

import torch
from transformers import EsmModel

import turnkit
from common import TURNKIT, measure, report, timed, write_fasta
from turnkit_plugins.esm.checkpoint import Origin
from turnkit_plugins.esm.sources import tokenise

RESIDUES = 60_000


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


def cost_of_int8() -> None:
    for name, count in (("esm-small", 300), ("best", 100)):
        model, data = turnkit.load_model(name), turnkit.load_dataset("corpus-valid").part(count)
        rounded = turnkit.evaluate(model, data, keep_related=True)["turn"]["mcc"]
        exact = turnkit.load_recipe(model.recipe, {"tracks.esm.precision": "float32"})
        model.features.sources["esm"] = exact.tracks["esm"].build(model.context)
        cost = turnkit.evaluate(model, data, keep_related=True)["turn"]["mcc"] - rounded
        report(f"{name}, {count} chains of corpus-valid: turn MCC that int8 costs", cost, "", at_most=0.003)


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
