"""Data sets by name, from files of labels, or built from structures."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from turnkit.catalog import catalog
from turnkit.chains import Chain
from turnkit.data.dataset import Dataset
from turnkit.data.fasta import FASTA_SUFFIXES, reject
from turnkit.data.label_files import read_clusters, read_folds, read_how, read_label_table
from turnkit.errors import InputError, some_of
from turnkit.files import PathLike, stem, suffix
from turnkit.progress_bars import progress
from turnkit.structure.assign import is_structure, read_structure, structure_files

DatasetLike = Dataset | PathLike
_PARQUET_MAGIC = b"PAR1"


def _read(path: Path) -> list[Chain]:
    if is_structure(path):
        return read_structure(path)
    if suffix(path) in FASTA_SUFFIXES:
        raise InputError(f"{path} is FASTA, which has no labels. Give structures, a label table or a .how file.")
    if not path.is_file():
        raise InputError(f"{path} is not a file or a folder.")
    with path.open("rb") as stream:
        saved = stream.read(4) == _PARQUET_MAGIC
    if saved or suffix(path) == ".parquet":
        from turnkit.storage.dataset_file import read_dataset

        return read_dataset(path)
    return list(read_how(path) if suffix(path) == ".how" else read_label_table(path))


def build_dataset(
    paths: Iterable[PathLike], *, folds: PathLike | None = None, name: str = "dataset", skip_invalid: bool = False
) -> Dataset:
    """From structures, folders of them, label tables or other data sets. With `folds`, just the ids listed there."""
    files = structure_files(paths)
    listed = None if folds is None else read_folds(folds)
    if listed is not None:
        stems = listed.keys() | {name.rpartition("_")[0] for name in listed}
        files = [path for path in files if not is_structure(path) or stem(path) in stems]
    chains = []
    for path in progress(files, "Reading labels"):
        try:
            chains += _read(path)
        except InputError as error:
            reject(str(error), skip_invalid)
    if listed is not None:
        chains = [replace(chain, fold=listed[chain.id]) for chain in chains if chain.id in listed]
        if missing := sorted(listed.keys() - {chain.id for chain in chains}):
            raise InputError(f"{folds} lists ids that were not found: {some_of(missing)}.")
    return Dataset(name, chains)


def load_dataset(data: DatasetLike) -> Dataset:
    """A data set by name, or from a saved file, a label table, a `.how` file or a folder of structures."""
    if isinstance(data, Dataset):
        return data
    path = catalog.locate("data set", data)
    return build_dataset([path], name=stem(path.resolve()))


def with_clusters(dataset: Dataset, path: PathLike) -> Dataset:
    """The data set with its families taken from an MMseqs2 cluster table."""
    clusters = read_clusters(path)
    if missing := [chain.id for chain in dataset if chain.id not in clusters]:
        raise InputError(f"{path} gives no cluster for {some_of(missing)}.")
    return Dataset(dataset.name, [replace(chain, family=clusters[chain.id]) for chain in dataset])
