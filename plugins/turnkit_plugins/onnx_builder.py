"""A small writer of ONNX graphs.

It encodes the few messages that it needs itself, because importing the `onnx` package takes longer than all the rest
of a prediction. The field numbers are those of onnx.proto, and a test reads the result with that package.
"""

import struct
from typing import BinaryIO

import numpy as np

WEIGHTS_FILE = "weights.bin"
CONTRIB = "com.microsoft"
_ALIGNMENT = 65536
_INLINE_BYTES = 1024
_IR_VERSION, _OPSETS = 9, {"": 17, CONTRIB: 1}
_DATA_TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int64": 7}

Value = str | np.ndarray | np.generic


def _varint(number: int) -> bytes:
    number &= 2**64 - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(number: int, *values: int | float | str | bytes) -> bytes:
    """A protobuf field, once for each value. A nested message is its bytes."""
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(content)), content]
    return b"".join(parts)


def _attribute(name: str, value: float | list[int]) -> bytes:
    if isinstance(value, list):
        return _field(1, name) + _field(8, *value) + _field(20, 7)
    return _field(1, name) + (
        _field(3, value) + _field(20, 2) if isinstance(value, int) else _field(2, value) + _field(20, 1)
    )


class GraphBuilder:
    """Collects nodes. Given a `WEIGHTS_FILE`, it streams large constants there, past protobuf's limit of 2 GB."""

    def __init__(self, weights: BinaryIO | None = None) -> None:
        self._weights = weights
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []

    def constant(self, value: np.ndarray | np.generic) -> str:
        value, name = np.asarray(value), f"constant{len(self._constants)}"
        if value.dtype == np.float64:
            value = value.astype(np.float32)
        tensor = _field(1, *value.shape) + _field(2, _DATA_TYPES[value.dtype.name]) + _field(8, name)
        if self._weights is None or value.nbytes <= _INLINE_BYTES:
            tensor += _field(9, value.tobytes())
        else:
            self._weights.write(bytes(-self._weights.tell() % _ALIGNMENT))
            place = {"location": WEIGHTS_FILE, "offset": self._weights.tell(), "length": value.nbytes}
            tensor += _field(13, *(_field(1, key) + _field(2, str(own)) for key, own in place.items())) + _field(14, 1)
            self._weights.write(value.tobytes())
        self._constants.append(tensor)
        return name

    def op(self, kind: str, *inputs: Value, output: str = "", domain: str = "", **attributes: float | list[int]) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = output or f"value{len(self._nodes)}"
        settings = _field(5, *(_attribute(name, value) for name, value in attributes.items()))
        self._nodes.append(_field(1, *names) + _field(2, output) + _field(4, kind) + settings + _field(7, domain))
        return output

    def serialise(self, name: str, dtype: type, shape: list[int | str], outputs: list[str]) -> bytes:
        """The graph with one input. A dimension given by name may have any size."""
        dimensions = _field(1, *(_field(1 if isinstance(size, int) else 2, size) for size in shape))
        tensor_type = _field(1, _DATA_TYPES[np.dtype(dtype).name]) + _field(2, dimensions)
        graph = _field(1, *self._nodes) + _field(2, "graph") + _field(5, *self._constants)
        graph += _field(11, _field(1, name) + _field(2, _field(1, tensor_type)))
        graph += _field(12, *(_field(1, output) for output in outputs))
        opsets = (_field(1, domain) + _field(2, version) for domain, version in _OPSETS.items())
        return _field(1, _IR_VERSION) + _field(7, graph) + _field(8, *opsets)
