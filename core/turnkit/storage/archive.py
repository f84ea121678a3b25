"""Nested data as a zip archive of JSON, safetensors and opaque bytes. Each member has a checksum."""

import json
import lzma
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from turnkit.errors import PluginError
from turnkit.files import PathLike

MAX_UNPACKED_BYTES = 4_000_000_000
#: What reading a truncated or altered archive can raise.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    SafetensorError,
    EOFError,
    KeyError,
    TypeError,
    ValueError,
    RuntimeError,
    OSError,
)


def _flatten(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, np.ndarray | bytes):
        is_bytes = isinstance(value, bytes)
        array = np.frombuffer(value, np.uint8) if isinstance(value, bytes) else value.copy(order="C")
        if array.dtype.kind not in "biuf":
            raise PluginError(f"an array of {array.dtype} cannot be saved. Keep numbers in arrays, and text in lists.")
        arrays[str(len(arrays))] = array
        return {"$bytes" if is_bytes else "$array": str(len(arrays) - 1)}
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return {key: _flatten(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_flatten(item, arrays) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    raise PluginError(
        f"a {type(value).__name__} cannot be saved. A state holds arrays, bytes, text and numbers, "
        "in lists and in dicts whose keys are text."
    )


def write_archive(stream: BinaryIO, parts: Mapping[str, Any], *, compress: bool = True) -> None:
    """Write each part as `NAME.json`, with its arrays in `NAME.safetensors`. Equal parts give equal bytes."""
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with zipfile.ZipFile(stream, "w") as archive:
        for name, part in parts.items():
            arrays: dict[str, np.ndarray] = {}
            archive.writestr(zipfile.ZipInfo(f"{name}.json"), json.dumps(_flatten(part, arrays)), method)
            if arrays:
                archive.writestr(zipfile.ZipInfo(f"{name}.safetensors"), safetensors.numpy.save(arrays), method)


def read_archive(source: PathLike | BinaryIO, name: str) -> Any:
    """One part. A damaged file raises one of `DAMAGE`."""
    with zipfile.ZipFile(source) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB")
        has_arrays = f"{name}.safetensors" in archive.namelist()
        arrays = safetensors.numpy.load(archive.read(f"{name}.safetensors")) if has_arrays else {}

        def restore(table: dict[str, Any]) -> Any:
            if table.keys() == {"$array"}:
                return arrays[table["$array"]]
            return arrays[table["$bytes"]].tobytes() if table.keys() == {"$bytes"} else table

        return json.loads(archive.read(f"{name}.json"), object_hook=restore)
