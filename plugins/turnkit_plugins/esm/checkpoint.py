"""Finding an ESM-2 checkpoint: on the Hugging Face hub at a pinned revision, or in a folder."""

import hashlib
import json
import logging
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from turnkit import InputError

logger = logging.getLogger("turnkit")

MAX_TOKENS = 1024
VOCABULARY = ("<cls>", "<pad>", "<eos>", "<unk>", *"LAGVSERTIDPKQNFYMHWCXBUZO")
_FILES = ("config.json", "model.safetensors")


class Published(NamedTuple):
    revision: str
    layers: int
    width: int
    megabytes: int


PUBLISHED = {
    "facebook/esm2_t6_8M_UR50D": Published("c731040fcd8d73dceaa04b0a8e6329b345b0f5df", 6, 320, 31),
    "facebook/esm2_t12_35M_UR50D": Published("6fbf070e65b0b7291e7bbcd451118c216cff79d8", 12, 480, 136),
    "facebook/esm2_t30_150M_UR50D": Published("a695f6045e2e32885fa60af20c13cb35398ce30c", 30, 640, 595),
    "facebook/esm2_t33_650M_UR50D": Published("08e4846e537177426273712802403f7ba8261b6c", 33, 1280, 2610),
}


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    layers: int
    width: int
    heads: int
    epsilon: float
    token_dropout: bool

    @property
    def weights(self) -> Path:
        return self.folder / _FILES[1]

    @classmethod
    def open(cls, folder: Path) -> "Checkpoint":
        try:
            config = json.loads((folder / _FILES[0]).read_bytes())
            if config["position_embedding_type"] != "rotary" or config.get("emb_layer_norm_before"):
                raise ValueError("it is another architecture")
            (folder / _FILES[1]).stat()
            keys = ("num_hidden_layers", "hidden_size", "num_attention_heads", "layer_norm_eps", "token_dropout")
            return cls(folder, *(config[key] for key in keys))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{folder} is not an ESM-2 checkpoint with {' and '.join(_FILES)}: {error}") from None


@lru_cache
def _file_hash(path: Path, *stamp: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@dataclass(frozen=True)
class Origin:
    """Where a checkpoint comes from. It can be named, and a published one measured, with no download."""

    model: str
    revision: str | None
    """None for a folder."""

    @classmethod
    def of(cls, model: str, revision: str | None) -> "Origin":
        revision = revision or (PUBLISHED[model].revision if model in PUBLISHED else None)
        if not (re.fullmatch("[0-9a-f]{40}", revision) if revision else Path(model).is_dir()):
            raise InputError(
                f"{model} is not a folder, nor one of {', '.join(PUBLISHED)}. "
                "Another model on the hub needs `revision`, as a full commit hash."
            )
        return cls(model, revision)

    def identity(self) -> list[str]:
        if self.revision:
            return [self.model, self.revision]
        paths = [self.checkpoint().folder.resolve() / name for name in _FILES]
        return [_file_hash(path, path.stat().st_mtime_ns, path.stat().st_ctime_ns) for path in paths]

    def shape(self) -> tuple[int, int] | None:
        """Layers and width, where they are known without a download."""
        if self.model in PUBLISHED:
            return PUBLISHED[self.model].layers, PUBLISHED[self.model].width
        return None if self.revision else (self.checkpoint().layers, self.checkpoint().width)

    def local_copy(self) -> Path | None:
        if not self.revision:
            return Path(self.model)
        from huggingface_hub import try_to_load_from_cache

        found = [try_to_load_from_cache(self.model, name, revision=self.revision) for name in _FILES]
        return Path(str(found[0])).parent if all(isinstance(path, str) for path in found) else None

    def checkpoint(self) -> Checkpoint:
        return Checkpoint.open(self.local_copy() or self._download())

    def _download(self) -> Path:
        from huggingface_hub import hf_hub_download

        size = f" ({PUBLISHED[self.model].megabytes:,} MB)" if self.model in PUBLISHED else ""
        logger.warning("Downloading %s%s from the Hugging Face hub. This happens once.", self.model, size)
        try:
            paths = [hf_hub_download(self.model, name, revision=self.revision) for name in _FILES]
        except Exception as error:  # The hub's client raises those of its HTTP library, which differs by version.
            cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0][:150]}"
            raise InputError(
                f"{self.model}{size} is not on this machine and could not be downloaded ({cause}). While online, run "
                f"`turnkit models NAME --download` or `hf download {self.model} {' '.join(_FILES)} --revision "
                f"{self.revision}`. To fetch it on another machine, copy that one's Hugging Face cache here."
            ) from None
        return Path(paths[0]).parent
