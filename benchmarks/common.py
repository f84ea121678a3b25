"""Timing, memory and data that the benchmarks share."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

import turnkit

T = TypeVar("T")
TURNKIT = [sys.executable, "-m", "turnkit"]
# A child's peak memory includes its parent's at the fork, so commands start from a small parent.
_WATCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6, status)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float


def timed(work: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def median_timed(work: Callable[[], T]) -> tuple[float, T]:
    """The middle of three runs, for work so short that one run is noisy."""
    return sorted((timed(work) for _ in range(3)), key=lambda run: run[0])[1]


def measure(*command: str | os.PathLike[str], status: int = 0) -> Run:
    """A command's wall time and peak resident memory, on Linux."""
    result = subprocess.run([sys.executable, "-c", _WATCHER, *command], capture_output=True, text=True, check=True)
    seconds, megabytes, returned = result.stdout.split()
    if int(returned) != status:
        raise SystemExit(f"{command} ended with status {returned}: {result.stderr}")
    return Run(float(seconds), float(megabytes))


def report(what: str, value: float, unit: str, *, at_least: float | None = None, at_most: float | None = None) -> None:
    target = ""
    if at_least is not None:
        target = f"  (at least {at_least:,g}: {'met' if value >= at_least else 'MISSED'})"
    if at_most is not None:
        target = f"  (at most {at_most:,g}: {'met' if value <= at_most else 'MISSED'})"
    print(f"{what}: {value:,.0f}" if value >= 100 else f"{what}: {value:.3g}", f"{unit}{target}", flush=True)


def write_fasta(path: Path, residues: int, length: int | None = None) -> int:
    """Real sequences, repeated as needed, as they are or cut to one length. Return the residues written."""
    sequences = [chain.sequence for chain in turnkit.load_dataset("corpus-valid")]
    if length:
        joined = "".join(sequences) * 2
        sequences = [joined[start : start + length] for start in range(0, len(joined) - length + 1, length)]
    written = count = 0
    with path.open("w") as stream:
        while written < residues:
            sequence = sequences[count % len(sequences)]
            stream.write(f">chain{count}\n{sequence}\n")
            written, count = written + len(sequence), count + 1
    return written


def profile_arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("profiles", type=Path, help="the unpacked profile set")
    return parser


def profile_set(profiles: Path, table: str = "folds") -> tuple[turnkit.Dataset, turnkit.Context]:
    dataset = turnkit.build_dataset([profiles / "structures"], folds=profiles / f"{table}.tsv", name=table)
    return dataset, turnkit.Context(inputs={kind: profiles / kind for kind in ("pssm", "psipred", "jnet")})


def rows_and_labels(dataset: turnkit.Dataset, context: turnkit.Context) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """230 inputs, the turn label and the fold of each residue. PSIPRED and JNet give the 50 beside the profile."""
    kept = {"psipred": turnkit.STRUCTURE_COLUMNS, "jnet": turnkit.STATES}
    tracks = {f"{name}_states": {"use": "columns", "from": name, "keep": keep} for name, keep in kept.items()}
    windows = {"scaled": 9, "psipred": False, "jnet": False, "psipred_states": 5, "jnet_states": 5}
    table = turnkit.features(
        {"extends": "klr-tuned", "tracks": tracks, "windows": windows}, data=dataset, context=context
    )
    folds = np.repeat([str(chain.fold) for chain in dataset], [len(chain) for chain in dataset])
    return np.ascontiguousarray(table[:, -230:].to_numpy()), table["turn"].to_numpy(), folds
