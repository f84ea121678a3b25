"""A data set as one Parquet file, with a row per chain."""

import io
from pathlib import Path

import numpy as np
import polars as pl

from turnkit.chains import QUESTIONS, Chain, Labels
from turnkit.data.dataset import Dataset
from turnkit.digests import digest
from turnkit.errors import InputError
from turnkit.files import PathLike, write_whole
from turnkit.storage.versions import DATASET_FORMAT, check_format

_FORMAT_KEY, _CHECKSUM_KEY = "turnkit.dataset", "turnkit.checksum"
_TEXT = ("id", "sequence", "fold", "family")
_CLASSES = (*QUESTIONS, "window", "state")
_ANGLES = ("phi", "psi")
_NO_ANGLE = 9999  # Angles are kept in tenths of a degree.


def _checksum(text: dict[str, list[str | None]], numbers: np.ndarray) -> str:
    return digest(text, numbers.astype("<i2").tobytes())


def write_dataset(dataset: Dataset, path: PathLike) -> None:
    text = {name: [getattr(chain, name) for chain in dataset] for name in _TEXT}
    blocks = [
        np.c_[own.answers, own.windows, own.states, np.nan_to_num(np.rint(own.angles * 10), nan=_NO_ANGLE)].astype(
            np.int16
        )
        for own in (chain.truth for chain in dataset)
    ]
    lists = [
        pl.Series(name, [block[:, index] for block in blocks], pl.List(pl.Int16))
        for index, name in enumerate(_CLASSES + _ANGLES)
    ]
    table = pl.DataFrame(text, dict.fromkeys(_TEXT, pl.String)).with_columns(lists)
    metadata = {_FORMAT_KEY: str(DATASET_FORMAT), _CHECKSUM_KEY: _checksum(text, np.concatenate(blocks))}
    content = io.BytesIO()
    table.write_parquet(content, compression_level=15, statistics=False, metadata=metadata)
    with write_whole(path) as stream:
        stream.write(content.getbuffer())


def read_dataset(path: Path) -> list[Chain]:
    content = path.read_bytes()
    try:
        metadata = pl.read_parquet_metadata(io.BytesIO(content))
        if _FORMAT_KEY not in metadata:
            raise InputError(f"{path} is a Parquet file, but not a turnkit data set. See `turnkit dataset build`.")
        check_format(path, int(metadata[_FORMAT_KEY]), DATASET_FORMAT)
        table = pl.read_parquet(io.BytesIO(content))
        text = {name: table[name].to_list() for name in _TEXT}
        numbers = np.stack([table[name].explode().to_numpy() for name in _CLASSES + _ANGLES], axis=1)
        if _checksum(text, numbers) != metadata[_CHECKSUM_KEY]:
            raise ValueError("its checksum does not match")
    except InputError:
        raise
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError, KeyError) as error:
        raise InputError(f"{path} is a damaged or incomplete data set ({str(error).splitlines()[0]}).") from None

    classes, tenths = numbers[:, : len(_CLASSES)].astype(np.int8), numbers[:, len(_CLASSES) :]
    angles = np.where(tenths == _NO_ANGLE, np.nan, tenths / 10).astype(np.float32)
    chains, start = [], 0
    for name, sequence, fold, family in zip(*text.values(), strict=True):
        rows = slice(start, start := start + len(sequence))
        labels = Labels(classes[rows, :-2], classes[rows, -2], classes[rows, -1], angles[rows])
        chains.append(Chain(name, sequence, labels, fold, family))
    return chains
