"""The feature sources `esm` and `esm-profile`."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat

import turnkit
from turnkit import AMINO_ACIDS, Chain, Columns, FeatureSource, RecipeError, Track
from turnkit_plugins.blosum import BACKGROUND
from turnkit_plugins.devices import torch_device
from turnkit_plugins.esm.checkpoint import VOCABULARY, Origin
from turnkit_plugins.esm.windows import Window, plan_windows
from turnkit_plugins.numerics import log_softmax
from turnkit_plugins.parallel import in_parallel

if TYPE_CHECKING:
    from turnkit_plugins.esm.onnx_backbone import OnnxBackbone
    from turnkit_plugins.esm.torch_backbone import TorchBackbone

_TOKENS = {letter: index for index, letter in enumerate(VOCABULARY)}
_EPSILON = 1e-5


def tokenise(sequence: str) -> np.ndarray:
    return np.array([_TOKENS.get(token, _TOKENS["X"]) for token in ("<cls>", *sequence, "<eos>")], np.int64)


class _EsmOptions(turnkit.Options):
    model: str = Field("facebook/esm2_t12_35M_UR50D", description="A name on the Hugging Face hub, or a folder")
    revision: str | None = Field(None, description="A commit hash; the four published models are pinned already")
    precision: Literal["int8", "float32"] = Field("int8", description="Of the matrix products on a CPU")


class _Esm(FeatureSource):
    cache = "training"
    bulky = True

    @cached_property
    def origin(self) -> Origin:
        return Origin.of(self.options.model, self.options.revision)

    @cached_property
    def _device(self) -> str:
        return torch_device(self.context.device, "transformers")

    @cached_property
    def backbone(self) -> "OnnxBackbone | TorchBackbone":
        if self._device != "cpu":
            from turnkit_plugins.esm.torch_backbone import TorchBackbone

            return TorchBackbone(self.origin, self._device)
        from turnkit_plugins.esm.onnx_backbone import OnnxBackbone, integer_weight_type

        return OnnxBackbone(
            self.origin, integer_weight_type() if self.options.precision == "int8" else "float32", self.context
        )

    def supplied(self) -> bool:
        return self.origin.local_copy() is not None

    def download(self) -> None:
        self.rows(tokenise("M"))

    def check(self, chains: Iterable[Chain]) -> None:
        self.origin.checkpoint()

    def fingerprint(self, chain: Chain) -> Any:
        return self.origin.identity(), self._device == "cpu"

    def rows(self, tokens: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _window(self, job: tuple[Chain, Window]) -> np.ndarray:
        chain, window = job
        # Half precision from the start, so that a track is the same from the cache as from the model.
        return self.rows(tokenise(chain.sequence[window.read]))[1:-1][window.keep].astype(np.float16)

    def compute_many(self, chains: Sequence[Chain], tracks: Iterable[Sequence[Track]]) -> Iterator[np.ndarray]:
        plans = [[(chain, window) for window in plan_windows(len(chain))] for chain in chains]
        pieces = in_parallel(self._window, [job for plan in plans for job in plan], self.backbone.workers)
        for plan in plans:
            yield np.concatenate([next(pieces) for _ in plan])

    def compute(self, chain: Chain, /, *tracks: Track) -> np.ndarray:
        return next(self.compute_many([chain], []))


class Esm(_Esm):
    """Embeddings from ESM-2: the chosen layers side by side, each standardised for each residue."""

    name = "esm"
    kind = "embedding"

    class Options(_EsmOptions):
        layers: list[int] = Field([-1], min_length=1, description="Counted from 1, or from −1 for the last")

    def _layers(self, depth: int) -> list[int]:
        chosen = [layer if layer > 0 else depth + 1 + layer for layer in self.options.layers]
        if len(set(chosen)) < len(chosen) or not all(1 <= layer <= depth for layer in chosen):
            raise RecipeError(f"{self.options.model} has layers 1 to {depth}; choose each at most once.")
        return chosen

    @cached_property
    def _chosen(self) -> list[int]:
        return self._layers(self.origin.checkpoint().layers)

    def columns(self, *inputs: Columns) -> Columns:
        shape = self.origin.shape()
        return shape and [f"{layer}.{unit}" for layer in self._layers(shape[0]) for unit in range(shape[1])]

    def rows(self, tokens: np.ndarray) -> np.ndarray:
        streams = self.backbone.layers(tokens, self._chosen)
        streams /= np.sqrt(np.square(streams).mean(axis=2, keepdims=True) + _EPSILON)
        return streams.reshape(len(tokens), -1)


class EsmProfile(_Esm):
    """A profile from ESM-2's output probabilities, as log-odds in half bits, with no sequence database.

    It comes from one pass with no residue masked.
    """

    name = "esm-profile"
    kind = "profile"

    class Options(_EsmOptions):
        temperature: PositiveFloat = Field(
            2.0, description="Flattens the odds. At 2 they spread about as PSI-BLAST's do."
        )

    def columns(self, *inputs: Columns) -> Columns:
        return tuple(AMINO_ACIDS)

    def rows(self, tokens: np.ndarray) -> np.ndarray:
        logits = self.backbone.logits(tokens)[:, [_TOKENS[letter] for letter in AMINO_ACIDS]]
        chance = np.log(BACKGROUND)
        return 2 * (log_softmax(chance + (logits - chance) / self.options.temperature) - chance) / np.log(2)
