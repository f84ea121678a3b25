"""`esm-small` end to end, beside its backbone alone under transformers in float32. It needs the extra `gpu`."""

import tempfile
from pathlib import Path

import torch
from transformers import EsmModel

import turnkit
from common import TURNKIT, measure, report, timed, write_fasta
from turnkit_plugins.esm.checkpoint import Origin
from turnkit_plugins.esm.sources import tokenise

RESIDUES = 40_000


def run_transformers(model: EsmModel, sequences: list[str], batch: int) -> None:
    ordered = sorted(sequences, key=len)
    with torch.inference_mode():
        for start in range(0, len(ordered), batch):
            tokens = [torch.from_numpy(tokenise(sequence)) for sequence in ordered[start : start + batch]]
            padded = torch.nn.utils.rnn.pad_sequence(tokens, batch_first=True, padding_value=1)
            model(padded, attention_mask=padded != 1)


def main(folder: Path) -> None:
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

    write_fasta(fasta, 1, length=35_000)
    for name in ("fast", "esm-small", "best"):
        run = measure(*predict, name)
        report(
            f"{name}, one chain of 35,000 residues in {run.seconds:.0f} s: peak memory",
            run.megabytes,
            "MB",
            at_most=6000,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
