"""What `--device` means."""

import re
from functools import cache
from importlib import metadata
from importlib.util import find_spec

from turnkit import InputError, require


@cache
def torch_device(wanted: str, *also_needed: str) -> str:
    """`cpu`, or a CUDA device that PyTorch can use. `auto` takes one if it and the other modules are there."""
    if not re.fullmatch("auto|cpu|cuda(:[0-9]+)?", wanted):
        raise InputError(f"--device is {wanted!r}, but must be auto, cpu, cuda or cuda:N.")
    modules = ("torch", *also_needed)
    if wanted == "cpu" or (
        wanted == "auto" and (not all(map(find_spec, modules)) or "+cpu" in metadata.version("torch"))
    ):
        return "cpu"
    torch, *_ = (require(module, "gpu", f"--device {wanted}") for module in modules)
    if int(wanted.partition(":")[2] or 0) < torch.cuda.device_count():
        return "cuda" if wanted == "auto" else wanted
    if wanted != "auto":
        raise InputError(f"--device {wanted}: PyTorch finds no such GPU.")
    return "cpu"
