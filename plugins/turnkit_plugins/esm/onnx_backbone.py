"""ESM-2 on the CPU, with ONNX Runtime."""

import logging
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError

from turnkit import Context, InputError, digest
from turnkit_plugins.esm.checkpoint import Origin
from turnkit_plugins.esm.graph import GRAPH_FILE, GRAPH_VERSION, WeightType, unrotate, write_graph
from turnkit_plugins.onnx_builder import GraphBuilder
from turnkit_plugins.onnx_session import open_session

logger = logging.getLogger("turnkit")

# Each chain in flight holds its own attention matrices.
_MOST_WORKERS = 8


@cache
def integer_weight_type() -> WeightType:
    """Signed weights are faster, but x86 processors without VNNI overflow on them. Both give the same sums."""
    graph = GraphBuilder()
    graph.op("MatMulInteger", "levels", np.full((64, 64), 127, np.int8), output="sums")
    session = open_session(graph.serialise("levels", np.uint8, [8, 64], ["sums"]), 1)
    (sums,) = session.run(None, {"levels": np.full((8, 64), 255, np.uint8)})
    return "int8" if (sums == 64 * 127 * 255).all() else "uint8"


def _convert(origin: Origin, folder: Path, weight_type: WeightType) -> None:
    checkpoint = origin.checkpoint()
    try:
        write_graph(checkpoint, folder, weight_type)
    except SafetensorError as error:
        raise InputError(
            f"{checkpoint.weights} is damaged, or is not a whole ESM-2 masked language model: {error}"
        ) from None


@lru_cache(maxsize=1)
def _session(origin: Origin, folder: Path, weight_type: WeightType, threads: int) -> Any:
    with suppress(Exception):  # Absent or damaged. ONNX Runtime's errors have no other common base.
        return open_session(folder / GRAPH_FILE, threads)
    origin.checkpoint()
    logger.info("Converting %s for this processor. This happens once.", origin.model)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(".graph", "partial-", folder.parent) as partial:
            _convert(origin, Path(partial), weight_type)
            with suppress(Exception):  # Another process may have finished first.
                return open_session(folder / GRAPH_FILE, threads)
            shutil.rmtree(folder, ignore_errors=True)
            Path(partial).chmod(folder.parent.stat().st_mode)
            Path(partial).rename(folder)
        return open_session(folder / GRAPH_FILE, threads)
    except OSError as error:
        logger.warning("The cache %s cannot be written (%s). Going on without it.", folder.parent, error.strerror)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        _convert(origin, Path(temporary), weight_type)
        return open_session(Path(temporary) / GRAPH_FILE, threads)


class OnnxBackbone:
    """Whole chains on separate threads are faster than all threads on one chain."""

    def __init__(self, origin: Origin, weight_type: WeightType, context: Context) -> None:
        self.workers = min(context.threads, _MOST_WORKERS)
        folder = context.graph_folder(digest(origin.identity(), weight_type, GRAPH_VERSION))
        self._session = _session(origin, folder, weight_type, context.threads // self.workers)

    def layers(self, tokens: np.ndarray, layers: Sequence[int]) -> np.ndarray:
        """(tokens, layers, width): the residual stream after each layer, centred."""
        streams = self._session.run([f"stream{layer}" for layer in layers], {"tokens": tokens[None]})
        return np.stack([unrotate(stream[0]) for stream in streams], axis=1)

    def logits(self, tokens: np.ndarray) -> np.ndarray:
        return self._session.run(["logits"], {"tokens": tokens[None]})[0][0]
