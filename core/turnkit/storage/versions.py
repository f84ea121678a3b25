"""The format versions of saved models and data sets."""

from turnkit.errors import InputError
from turnkit.files import PathLike

MODEL_FORMAT = 1
DATASET_FORMAT = 1


def check_format(path: PathLike, found: int, supported: int) -> None:
    if found > supported:
        raise InputError(
            f"{path} has format version {found}, from a newer turnkit. This one reads up to {supported}: upgrade it."
        )
