"""Prediction in one call."""

from collections.abc import Iterable, Mapping
from io import StringIO
from os import PathLike as OsPathLike

from turnkit.chains import Chain
from turnkit.context import Context
from turnkit.data.fasta import parse_fasta
from turnkit.data.spool import Spool
from turnkit.errors import InputError
from turnkit.files import PathLike
from turnkit.pipeline.model import Model
from turnkit.prediction import Prediction
from turnkit.storage.model_file import load_model

DEFAULT_MODEL = "fast"


def _typed(name: str, sequence: str) -> Chain:
    if ">" in sequence:
        raise InputError(f"the sequence of {name} has a '>'. Give residues only.")
    (chain,) = parse_fasta(StringIO(f">sequence\n{sequence}"), name)
    return Chain(name, chain.sequence)


def predict(
    sequences: PathLike | Mapping[str, str] | Iterable[Chain],
    model: Model | PathLike = DEFAULT_MODEL,
    *,
    context: Context | None = None,
) -> list[Prediction]:
    """Predict for a FASTA or structure file, a dict from id to sequence, or chains.

    For more than fits in memory, read the results of `Model.predict` one at a time.
    """
    model = model if isinstance(model, Model) else load_model(model, context)
    if isinstance(sequences, str | OsPathLike):
        return list(model.predict(Spool.of_files([sequences])))
    if isinstance(sequences, Mapping):
        sequences = [_typed(name, sequence) for name, sequence in sequences.items()]
    return list(model.predict(list(sequences)))
