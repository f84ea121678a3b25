"""A small writer of ONNX graphs."""

from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

WEIGHTS_FILE = "weights.bin"
CONTRIB = "com.microsoft"
_ALIGNMENT = 65536
_INLINE_BYTES = 1024

Value = str | np.ndarray | np.generic


class GraphBuilder:
    """Collects nodes. Given a `WEIGHTS_FILE`, it streams large constants there, past protobuf's limit of 2 GB."""

    def __init__(self, weights: BinaryIO | None = None) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def constant(self, value: np.ndarray | np.generic) -> str:
        value, name = np.asarray(value), f"constant{len(self._constants)}"
        if value.dtype == np.float64:
            value = value.astype(np.float32)
        if self._weights is None or value.nbytes <= _INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(value, name))
            return name
        self._weights.write(bytes(-self._weights.tell() % _ALIGNMENT))
        proto = TensorProto(name=name, dims=value.shape, data_type=helper.np_dtype_to_tensor_dtype(value.dtype))
        proto.data_location = TensorProto.EXTERNAL
        for key, entry in {"location": WEIGHTS_FILE, "offset": self._weights.tell(), "length": value.nbytes}.items():
            proto.external_data.add(key=key, value=str(entry))
        self._weights.write(value.tobytes())
        self._constants.append(proto)
        return name

    def op(self, kind: str, *inputs: Value, output: str = "", **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = output or f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def serialise(self, name: str, dtype: type, shape: list[int | str], outputs: list[str]) -> bytes:
        """The graph with one input."""
        graph = helper.make_graph(
            self._nodes,
            "graph",
            [helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)],
            [helper.make_empty_tensor_value_info(output) for output in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
        return bytes(helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString())
