"""Notes, progress and tables. Standard output is kept for results."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from .._evaluation.workers import Workers

if TYPE_CHECKING:
    from .._pipeline.settings import Settings

T = TypeVar("T")
U = TypeVar("U")


def say(message: str) -> None:
    from .._core.describe import printable

    print(printable(message), file=sys.stderr, flush=True)


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """Show progress: a bar on a terminal, or a line now and then in a log or when results share the screen."""
    if sys.stderr.isatty() and (total or not sys.stdout.isatty()):
        from rich import progress as bars
        from rich.console import Console

        columns = (what, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
        with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            yield from bar.track(items, total)
        return
    due = time.monotonic() + 2
    for count, item in enumerate(items, 1):
        yield item
        if time.monotonic() > due:
            say(f"{what}: {count}{f' of {total}' if total else ''}")
            due = time.monotonic() + 10


def each_row(
    work: Callable[[T], U], rows: Iterable[T], settings: "Settings", concurrency: int
) -> Iterator[tuple[T, U]]:
    """Yield each row with its result, in order and in constant memory. Rows overlap only to wait for a model."""
    if not any(
        hasattr(part, "invoke")
        for part in (settings.judge, settings.prover, settings.repair, getattr(settings.certifier, "model", None))
    ):
        yield from ((row, work(row)) for row in rows)
        return
    waiting: deque[Future[tuple[T, U]]] = deque()
    workers = Workers(concurrency)
    try:
        for row in rows:
            waiting.append(workers.submit(partial(lambda row: (row, work(row)), row)))
            if len(waiting) > 4 * concurrency:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        workers.close()


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. Cells are plain text, never markup. In a pipe, nothing is cut to fit."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from .._core.describe import printable

    columns = (Column(name, justify="right" if at else "left", overflow="fold") for at, name in enumerate(header))
    drawn = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for row in rows:
        cells = ("-" if cell is None else f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        drawn.add_row(*(Text(printable(cell)) for cell in cells))
    print(f"\n{printable(title)}")
    Console(width=None if sys.stdout.isatty() else 200).print(drawn)
