"""Training the network with PyTorch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from turnkit import Context, RecipeError, Sample, State, Task, progress
from turnkit_plugins.devices import torch_device
from turnkit_plugins.network.batches import Batches
from turnkit_plugins.network.module import ChainNetwork, PooledDropout

_WARM_UP = 0.05
_CHAINS_FOR_SCALING = 200


def _input_scaling(samples: Sequence[Sample]) -> tuple[np.ndarray, np.ndarray]:
    rows = np.concatenate([sample.matrix() for sample in samples[:: 1 + len(samples) // _CHAINS_FOR_SCALING]])
    spread = rows.std(axis=0, dtype=float)
    return rows.mean(axis=0, dtype=float).astype(np.float32), (1 / np.where(spread > 1e-6, spread, 1)).astype(
        np.float32
    )


def _compute_type(device: str) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is far slower than float32."""
    if device != "cpu":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    capabilities = torch.cpu.get_capabilities()
    return torch.bfloat16 if capabilities.get("avx512_bf16") or capabilities.get("amx_bf16") else torch.float32


def _optimiser(networks: torch.nn.Module, options: Any) -> torch.optim.Optimizer:
    groups = [
        {"params": [p for p in networks.parameters() if p.ndim > 1], "weight_decay": options.weight_decay},
        {"params": [p for p in networks.parameters() if p.ndim == 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, options.learning_rate, betas=(0.9, 0.98), fused=True)


def train(samples: Sequence[Sample], tasks: Mapping[Task, float], options: Any, context: Context) -> State:
    """The input scaling and each member's weights. The rate rises briefly, then falls in a straight line to zero."""
    device, rng = torch_device(context.device), np.random.default_rng(context.seed)
    dtype, classes = _compute_type(device), [task.classes for task in tasks]
    mean, scale = _input_scaling(samples)
    batches = Batches(samples, tasks, options.teacher_weight, gap=options.reach * max(options.dilations, default=0))
    plan = [group for _ in range(options.epochs) for group in batches.plan(options.batch, rng)]
    torch.set_num_threads(context.threads)
    with torch.random.fork_rng():
        torch.manual_seed(context.seed)
        shape = (len(mean), sum(classes), options.width, options.dilations, options.reach, options.dropout)
        networks = torch.nn.ModuleList(ChainNetwork(*shape) for _ in range(options.members)).to(device)
        optimiser, drop_inputs = _optimiser(networks, options), PooledDropout(options.input_dropout)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / (_WARM_UP * len(plan)), 1 - step / len(plan))
        )
        for group in progress(plan, "Training the network"):
            batch = batches.load(group, torch.from_numpy(mean), torch.from_numpy(scale), dtype)
            inputs, present, targets = (part.to(device) for part in (batch.inputs, batch.present, batch.targets))
            if options.residue_dropout:
                inputs = inputs * (torch.rand(present.shape, device=device) >= options.residue_dropout)
            for network in networks:
                with torch.autocast(torch.device(device).type, dtype, enabled=dtype != torch.float32):
                    logits = network(drop_inputs(inputs), present)
                by_class = logits.float().T.contiguous()  # Softmax over a short last axis is slow.
                log_probabilities = torch.cat([part.log_softmax(0) for part in by_class.split(classes)])
                (-(targets.T * log_probabilities).sum() / options.batch).backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
    members = [{name: values.cpu().half().numpy() for name, values in own.state_dict().items()} for own in networks]
    if not all(np.isfinite(values).all() for member in members for values in member.values()):
        raise RecipeError("the network's training diverged. Lower its learning_rate.")
    return {"mean": mean, "scale": scale, "members": members}
