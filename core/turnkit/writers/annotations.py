"""Formats for other programs: JSON and GFF3."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from typing import Any, BinaryIO
from urllib.parse import quote

from turnkit.prediction import Prediction
from turnkit.writers.layout import Layout, listed_turns, observed_calls, observed_turns

# Besides letters, digits and "_.-", these stand unescaped in a GFF3 sequence id.
_GFF_PLAIN = ":^*$@!+?|"


def _as_data(prediction: Prediction, layout: Layout) -> dict[str, Any]:
    chain, turns = prediction.chain, prediction.turns
    data: dict[str, Any] = {
        "id": chain.id,
        "sequence": chain.sequence,
        "turns": turns and [turn._asdict() | {"probability": round(turn.probability, 4)} for turn in turns],
        "calls": dict(zip(prediction.questions, prediction.calls.T.astype(int).tolist(), strict=True)),
        "probabilities": dict(
            zip(prediction.questions, prediction.probabilities.T.astype(float).round(4).tolist(), strict=True)
        ),
    }
    if layout.structure:
        data["structure"] = prediction.structure
        data["clusters"] = None if prediction.clusters is None else prediction.clusters.tolist()
    if layout.observed:
        data["observed"] = [int(call) if call else None for call in observed_calls(chain)]
        data["observed_turns"] = [turn._asdict() | {"probability": None} for turn in observed_turns(chain)]
    return data


def write_json(predictions: Iterable[Prediction], stream: BinaryIO, layout: Layout) -> None:
    stream.write(f'{{"model": {json.dumps(layout.caption)}, "chains": ['.encode())
    for index, prediction in enumerate(predictions):
        stream.write((",\n" if index else "\n").encode() + json.dumps(_as_data(prediction, layout)).encode())
    stream.write(b"\n]}\n")


def write_gff3(predictions: Iterable[Prediction], stream: BinaryIO, layout: Layout) -> None:
    """The sequences follow the features, so that a viewer such as Jalview needs no other file."""
    header = "##gff-version 3\n"
    with tempfile.TemporaryFile() as sequences:
        for prediction in predictions:
            chain = prediction.chain
            name = quote(chain.id, _GFF_PLAIN).replace("~", "%7E")
            features = [("turnkit", turn, f"{turn.probability:.4f}") for turn in listed_turns(prediction)]
            features += [("observed", turn, ".") for turn in observed_turns(chain) if layout.observed]
            lines = [f"{header}##sequence-region {name} 1 {len(chain)}\n"]
            for origin, turn, score in features:
                details = f"Name={turn.sequence}" + (f";turn_type={turn.type}" if turn.type else "")
                lines.append(f"{name}\t{origin}\tbeta_turn\t{turn.start}\t{turn.end}\t{score}\t.\t.\t{details}\n")
            stream.write("".join(lines).encode())
            sequences.write(f">{name}\n{chain.sequence}\n".encode())
            header = ""
        stream.write(b"##FASTA\n")
        sequences.seek(0)
        shutil.copyfileobj(sequences, stream)
