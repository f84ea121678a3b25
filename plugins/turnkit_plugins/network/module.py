"""The network in PyTorch, for training. It reads many chains laid end to end, with gaps between them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional


class PooledDropout(nn.Module):
    """Dropout whose mask is a random stretch of one drawn once. On a CPU, drawing costs more than the layers do."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self._share, self._pool = share, torch.zeros(0)

    def forward(self, x: Tensor) -> Tensor:
        if not (self._share and self.training):
            return x
        if len(self._pool) < 1.2 * x.numel():
            kept = torch.rand(int(1.5 * x.numel()), device=x.device) >= self._share
            self._pool = (kept / (1 - self._share)).to(x.dtype)
        start = int(torch.randint(len(self._pool) - x.numel() + 1, ()))
        return x * self._pool[start : start + x.numel()].view(x.shape)


class _Block(nn.Module):
    def __init__(self, width: int, dilation: int, reach: int) -> None:
        super().__init__()
        self._dilation, self._reach = dilation, reach
        self.norm = nn.LayerNorm(width)
        self.taps = nn.Linear((2 * reach + 1) * width, width)
        self.mix = nn.Linear(width, width)

    def forward(self, x: Tensor, present: Tensor, dropout: nn.Module) -> Tensor:
        # As a channels-last image one residue high, the convolution needs no copy of its input.
        image = (self.norm(x) * present)[None, None].permute(0, 3, 1, 2)
        kernel = self.taps.weight.view(x.shape[1], 1, -1, x.shape[1]).permute(0, 3, 1, 2)
        padding, dilation = (0, self._reach * self._dilation), (1, self._dilation)
        y = functional.conv2d(image, kernel, self.taps.bias, padding=padding, dilation=dilation)
        return x + self.mix(dropout(functional.gelu(y.permute(0, 2, 3, 1).reshape(x.shape))))


class ChainNetwork(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, width: int, dilations: Sequence[int], reach: int, dropout: float
    ) -> None:
        super().__init__()
        self.entry = nn.Linear(inputs, width)
        self.blocks = nn.ModuleList(_Block(width, dilation, reach) for dilation in dilations)
        self.dropout = PooledDropout(dropout)
        self.norm = nn.LayerNorm(width)
        self.exit = nn.Linear(width, outputs)

    def forward(self, inputs: Tensor, present: Tensor) -> Tensor:
        """(positions, inputs) to logits. `present` is (positions, 1): 0 in the gaps, which then act as padding."""
        x = self.entry(inputs)
        for block in self.blocks:
            x = block(x, present, self.dropout)
        return self.exit(self.dropout(self.norm(x)))
