"""Samples packed into batches for the network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from turnkit import UNKNOWN, Sample, Task

# PyTorch prepares its kernels anew for each shape, so batches come in few sizes.
_SIZE_STEP = 256


@dataclass(frozen=True)
class Batch:
    inputs: Tensor
    present: Tensor
    targets: Tensor
    """(positions, all tasks' classes): each task's wanted probabilities times its weight, or zeros."""


def _targets(sample: Sample, tasks: Mapping[Task, float], teacher_weight: float) -> np.ndarray:
    parts = []
    for task, weight in tasks.items():
        labels = task.labels(sample.chain)
        target = (labels[:, None] == np.arange(task.classes)).astype(np.float32)
        taught = (sample.teacher or {}).get(task.name)
        if taught is not None and taught.shape == target.shape:
            target = (1 - teacher_weight) * target + teacher_weight * taught * (labels != UNKNOWN)[:, None]
        parts.append(weight * target)
    return np.hstack(parts).astype(np.float16)


class Batches:
    def __init__(self, samples: Sequence[Sample], tasks: Mapping[Task, float], teacher_weight: float, gap: int) -> None:
        self._samples, self._gap = samples, gap
        self._targets = [_targets(sample, tasks, teacher_weight) for sample in samples]

    def plan(self, size: int, rng: np.random.Generator) -> list[list[int]]:
        """One epoch: the samples of each batch."""
        groups: list[list[int]] = []
        filled = size
        for index in rng.permutation(len(self._samples)).tolist():
            if filled >= size:
                groups.append([])
                filled = 0
            groups[-1].append(index)
            filled += len(self._targets[index]) + self._gap
        return groups

    def load(self, group: Sequence[int], mean: Tensor, scale: Tensor, dtype: torch.dtype) -> Batch:
        starts = np.cumsum([0] + [len(self._targets[index]) + self._gap for index in group]).tolist()
        total = -(-starts[-1] // _SIZE_STEP) * _SIZE_STEP
        inputs, present = torch.zeros(total, len(mean), dtype=dtype), torch.zeros(total, 1, dtype=dtype)
        targets = torch.zeros(total, self._targets[0].shape[1])
        for index, start in zip(group, starts, strict=False):
            rows = slice(start, start + len(self._targets[index]))
            inputs[rows] = torch.from_numpy(self._samples[index].matrix(None)).float().sub_(mean).mul_(scale)
            present[rows], targets[rows] = 1, torch.from_numpy(self._targets[index])
        return Batch(inputs, present, targets)
