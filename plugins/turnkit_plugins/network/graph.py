"""The trained network as an ONNX graph. A model stores weights only, so it cannot bring a graph of its own."""

import itertools
from collections.abc import Sequence

import numpy as np

from turnkit import State
from turnkit_plugins.onnx_builder import CONTRIB, GraphBuilder


def _member(graph: GraphBuilder, inputs: str, stored: State, dilations: Sequence[int], reach: int) -> str:
    weights = {name: values.astype(np.float32) for name, values in stored.items()}

    def linear(x: str, name: str) -> str:
        return graph.op("Add", graph.op("MatMul", x, weights[f"{name}.weight"].T), weights[f"{name}.bias"])

    def norm(x: str, name: str) -> str:
        return graph.op("LayerNormalization", x, weights[f"{name}.weight"], weights[f"{name}.bias"])

    x = linear(inputs, "entry")
    for index, dilation in enumerate(dilations):
        block = f"blocks.{index}"
        # Training keeps a convolution as one linear layer over its taps, side by side.
        taps = weights[f"{block}.taps.weight"]
        kernel = taps.reshape(len(taps), 2 * reach + 1, -1).transpose(0, 2, 1)
        y = graph.op("Transpose", norm(x, f"{block}.norm"), perm=[0, 2, 1])
        y = graph.op(
            "Conv", y, kernel, weights[f"{block}.taps.bias"], dilations=[dilation], pads=[reach * dilation] * 2
        )
        y = graph.op("Gelu", graph.op("Transpose", y, perm=[0, 2, 1]), domain=CONTRIB)
        x = graph.op("Add", x, linear(y, f"{block}.mix"))
    return linear(norm(x, "norm"), "exit")


def build_graph(state: State, dilations: Sequence[int], reach: int) -> bytes:
    """From `inputs` (1, length, inputs) to every task's probabilities, side by side, of the members' mean logits."""
    graph = GraphBuilder()
    inputs = graph.op("Mul", graph.op("Sub", "inputs", state["mean"]), state["scale"])
    logits = graph.op("Mean", *(_member(graph, inputs, member, dilations, reach) for member in state["members"]))
    bounds = np.cumsum([0, *state["tasks"].values()], dtype=np.int64)[:, None]
    parts = (
        graph.op("Slice", logits, start, end, np.array([2], np.int64)) for start, end in itertools.pairwise(bounds)
    )
    graph.op("Concat", *(graph.op("Softmax", part) for part in parts), axis=2, output="probabilities")
    return graph.serialise("inputs", np.float32, [1, "length", len(state["mean"])], ["probabilities"])
