"""What a server accepts."""

from dataclasses import dataclass

from turnkit.errors import InputError
from turnkit.writers.figures import MAX_PLOTTED_RESIDUES


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 5_000_000
    unpacked_bytes: int = 10_000_000
    files: int = 5_000
    residues: int = MAX_PLOTTED_RESIDUES
    chains: int = 10_000
    short_residues: int = 2_000
    """Jobs up to this size have a queue of their own for each model."""
    queue: int = 50
    """Unfinished jobs in any one queue."""
    keep_days: float = 7


class TooLarge(InputError):
    """An upload is past a limit."""


class QueueFull(InputError):
    """Too many jobs are waiting."""
