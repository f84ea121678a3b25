"""Content hashes for cache keys and fingerprints."""

import hashlib
import json
from typing import Any

import numpy as np


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    if isinstance(value, np.ndarray | np.generic):
        return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    raise TypeError(f"{type(value).__name__} is not plain data")


def digest(*parts: Any) -> str:
    """A hash of nested lists and dicts of text, numbers, bytes and arrays. The order of a dict's keys counts."""
    return hashlib.sha256(json.dumps(parts, default=_plain).encode()).hexdigest()[:40]
