"""ESM-2 (Lin et al. 2023) as an ONNX graph, built straight from a checkpoint's safetensors.

The graph takes one chain's tokens, so there is no padding and no batch for a result to depend on.

A few channels of ESM-2's residual stream are far larger than the rest, which 8-bit integers cannot follow. So the
stream is kept centred and rotated by a fixed orthogonal map, folded into the weights. That changes no result in
floating point, and makes each normalised channel close to a standard normal, which one fixed step quantises well.
"""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from safetensors import safe_open
from scipy.fft import dct, idct

from turnkit_plugins.esm.checkpoint import MAX_TOKENS, Checkpoint
from turnkit_plugins.onnx_builder import CONTRIB, WEIGHTS_FILE, GraphBuilder, Value

WeightType = Literal["float32", "int8", "uint8"]

GRAPH_FILE = "model.onnx"
#: Part of the cache key of converted checkpoints: raise it whenever this module writes another graph.
GRAPH_VERSION = 1
# Training masked 12% of the tokens, and ESM-2 scales unmasked input to match.
_TOKEN_DROPOUT_SCALE = 1 - 0.15 * 0.8
_NORMAL_STEP = np.float32(4 / 127)
_SYMMETRIC_ZERO = 128
# GELU is never below -0.17, so most of the 256 levels go to its positive side.
_GELU_ZERO = 24
_TINY = np.float32(1e-12)


@cache
def _signs(width: int) -> np.ndarray:
    return np.random.RandomState(0).choice(np.array([-1, 1], np.float32), width)


def _rotate(rows: np.ndarray) -> np.ndarray:
    return np.asarray(dct(rows * _signs(rows.shape[-1]), norm="ortho"))


def unrotate(stream: np.ndarray) -> np.ndarray:
    """A `stream` output of the graph in the model's own channels, centred."""
    return np.asarray(idct(stream, norm="ortho") * _signs(stream.shape[-1]))


def _into_stream(rows: np.ndarray) -> np.ndarray:
    return _rotate(rows - rows.mean(axis=-1, keepdims=True))


class _Esm:
    def __init__(self, graph: GraphBuilder, tensors: Any, checkpoint: Checkpoint, weight_type: WeightType) -> None:
        self.graph, self.op = graph, graph.op
        self.tensors, self.checkpoint, self.weight_type = tensors, checkpoint, weight_type
        head_width = checkpoint.width // checkpoint.heads
        stored = [name for name in tensors.keys() if name.endswith("inv_freq")]  # noqa: SIM118
        frequencies = self.tensor(stored[0]) if stored else 10_000 ** (-np.arange(0, head_width, 2) / head_width)
        angles = np.outer(np.arange(MAX_TOKENS), frequencies)
        self.rotary = [graph.constant(table) for table in (np.zeros(1, np.int64), np.cos(angles), np.sin(angles))]

    def tensor(self, name: str) -> np.ndarray:
        return np.asarray(self.tensors.get_tensor(name), np.float32)

    def affine(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    def normalise(self, stream: str) -> str:
        ones = np.ones(self.checkpoint.width, np.float32)
        return self.op("SimplifiedLayerNormalization", stream, ones, epsilon=self.checkpoint.epsilon)

    def integer_product(self, levels: str, step: Value, zero: int, weight: np.ndarray, *bias: np.ndarray) -> str:
        weight_step = np.abs(weight).max(axis=0) / 127 + _TINY
        weight_zero = np.uint8(_SYMMETRIC_ZERO) if self.weight_type == "uint8" else np.int8(0)
        stored = (np.rint(weight / weight_step) + weight_zero).astype(weight_zero.dtype)
        inputs = (levels, stored, step, weight_step, np.uint8(zero), weight_zero, *bias)
        return self.op("MatMulIntegerToFloat", *inputs, domain=CONTRIB)

    def read(self, stream: str, norm: str, *linears: str) -> list[str]:
        """A layer norm, then each of the linear layers on its output."""
        gain, shift = self.affine(norm)
        folded = [(_rotate(weight * gain).T, bias + weight @ shift) for weight, bias in map(self.affine, linears)]
        x = self.normalise(stream)
        if self.weight_type == "float32":
            return [self.op("Add", self.op("MatMul", x, weight), bias) for weight, bias in folded]
        levels = self.op("QuantizeLinear", x, _NORMAL_STEP, np.uint8(_SYMMETRIC_ZERO))
        return [self.integer_product(levels, _NORMAL_STEP, _SYMMETRIC_ZERO, weight, bias) for weight, bias in folded]

    def write(self, stream: str, x: str, linear: str, zero: int) -> str:
        """Add a linear layer's output to the stream. Its input is quantised with a step for each token."""
        weight, bias = self.affine(linear)
        weight = _into_stream(weight.T)
        if self.weight_type == "float32":
            product = self.op("MatMul", x, weight)
        else:
            # Channels that weigh more in the output get finer steps.
            emphasis = np.square(weight).mean(axis=1) ** 0.25 + _TINY
            x = self.op("Mul", x, emphasis)
            above = self.op("Mul", self.op("ReduceMax", x, axes=[-1]), np.float32(1 / (255 - zero)))
            below = self.op("Mul", self.op("ReduceMin", x, axes=[-1]), np.float32(-1 / zero))
            step = self.op("Max", above, below, _TINY)
            scaled = self.op("Mul", x, self.op("Reciprocal", step))
            levels = self.op("QuantizeLinear", scaled, np.float32(1), np.uint8(zero))
            product = self.integer_product(levels, step, zero, weight / emphasis[:, None])
        return self.op("Add", stream, self.op("Add", product, _into_stream(bias)))

    def layer(self, stream: str, name: str) -> str:
        heads = self.checkpoint.heads
        projections = (f"{name}.attention.self.{part}" for part in ("query", "key", "value"))
        query, key, value = self.read(stream, f"{name}.attention.LayerNorm", *projections)
        query, key = (
            self.op("RotaryEmbedding", x, *self.rotary, num_heads=heads, domain=CONTRIB) for x in (query, key)
        )
        context = self.op("MultiHeadAttention", query, key, value, num_heads=heads, domain=CONTRIB)
        stream = self.write(stream, context, f"{name}.attention.output.dense", _SYMMETRIC_ZERO)
        (hidden,) = self.read(stream, f"{name}.LayerNorm", f"{name}.intermediate.dense")
        return self.write(stream, self.op("Gelu", hidden, domain=CONTRIB), f"{name}.output.dense", _GELU_ZERO)

    def build(self) -> None:
        checkpoint = self.checkpoint
        words = self.tensor("esm.embeddings.word_embeddings.weight")
        scale = _TOKEN_DROPOUT_SCALE if checkpoint.token_dropout else 1.0
        stream = self.op("Gather", _into_stream(words * scale), "tokens")
        for layer in range(checkpoint.layers):
            stream = self.layer(stream, f"esm.encoder.layer.{layer}")
            self.op("Identity", stream, output=f"stream{layer + 1}")

        (hidden,) = self.read(stream, "esm.encoder.emb_layer_norm_after", "lm_head.dense")
        hidden = self.op("Gelu", hidden, domain=CONTRIB)
        hidden = self.op("LayerNormalization", hidden, *self.affine("lm_head.layer_norm"), epsilon=checkpoint.epsilon)
        self.op("Add", self.op("MatMul", hidden, words.T), self.tensor("lm_head.bias"), output="logits")


def write_graph(checkpoint: Checkpoint, folder: Path, weight_type: WeightType) -> None:
    """Write a graph from `tokens` (1, T) to `stream1`, `stream2`... (1, T, width) and `logits` (1, T, 33)."""
    with safe_open(checkpoint.weights, "np") as tensors, (folder / WEIGHTS_FILE).open("wb") as weights:
        graph = GraphBuilder(weights)
        _Esm(graph, tensors, checkpoint, weight_type).build()
    outputs = [*(f"stream{layer + 1}" for layer in range(checkpoint.layers)), "logits"]
    (folder / GRAPH_FILE).write_bytes(graph.serialise("tokens", np.int64, [1, "length"], outputs))
