"""Progress bars on standard error, shown only on a terminal."""

import multiprocessing
import sys
import threading
from collections.abc import Iterable, Iterator, Sized
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

T = TypeVar("T")

_display: "Progress | None" = None


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the items under a bar. Bars nest, and vanish when done."""
    global _display
    in_front = threading.current_thread() is threading.main_thread() and multiprocessing.parent_process() is None
    if not (in_front and sys.stderr.isatty()):
        yield from items
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    if _display is None:
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        _display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = _display.add_task(escape(description), total=len(items) if isinstance(items, Sized) else total)
    _display.start()
    try:
        for item in items:
            yield item
            _display.advance(task)
    finally:
        _display.remove_task(task)
        if not _display.tasks:
            _display.stop()
