"""ESM-2 on a GPU, with PyTorch and transformers, in float32."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import EsmForMaskedLM

from turnkit_plugins.esm.checkpoint import Origin


@lru_cache(maxsize=1)
def _model(folder: Path, device: str, *identity: str) -> Any:
    return EsmForMaskedLM.from_pretrained(folder, use_safetensors=True).float().to(device).eval()


class TorchBackbone:
    workers = 1

    def __init__(self, origin: Origin, device: str) -> None:
        self._model, self._device = _model(origin.checkpoint().folder, device, *origin.identity()), device

    def logits(self, tokens: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            return self._model(torch.from_numpy(tokens[None]).to(self._device)).logits[0].cpu().numpy()

    def layers(self, tokens: np.ndarray, layers: Sequence[int]) -> np.ndarray:
        """(tokens, layers, width): the residual stream after each layer, centred."""
        # transformers' own list of hidden states has the last one after its final layer norm.
        streams: list[torch.Tensor] = []

        def record(module: object, inputs: object, output: Any) -> None:
            streams.append((output[0] if isinstance(output, tuple) else output)[0])

        hooks = [layer.register_forward_hook(record) for layer in self._model.esm.encoder.layer]
        try:
            self.logits(tokens)
        finally:
            for hook in hooks:
                hook.remove()
        chosen = torch.stack([streams[layer - 1] for layer in layers], dim=1).cpu().numpy()
        return chosen - chosen.mean(axis=2, keepdims=True)
