"""Options and plumbing that several subcommands share."""

import sys
import time
from collections.abc import Iterable, Iterator
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

T = TypeVar("T")


class Policies(str, Enum):
    default = "default"
    paper = "paper"


class Kinds(str, Enum):
    number = "number"
    span = "span"
    yesno = "yesno"
    prose = "prose"


Pool = Annotated[Path, typer.Argument(help="JSON Lines: a question and its candidates on each line.")]
Evidence = Annotated[Path | None, typer.Option(help="A folder of text and Markdown, or JSON Lines, to search.")]
Model = Annotated[str, typer.Option(help="provider:name, or local:NAME for a Hugging Face model in this process.")]
Judge = Annotated[str | None, typer.Option(help="A model that ranks certified challengers.")]
Repair = Annotated[str | None, typer.Option(help="A model that derives or quotes an answer afresh.")]
Policy = Annotated[Policies | None, typer.Option(help="Our certificates, or the paper's.", show_default="default")]
Kind = Annotated[Kinds | None, typer.Option(help="The kind of answer.", show_default="read from the replies")]
Samples = Annotated[int | None, typer.Option("-n", "--n", min=1, help="The most samples to draw.", show_default="5")]


def say(message: str) -> None:
    """A note for the person at the terminal. Standard output is kept for results."""
    from .._describe import printable

    print(printable(message), file=sys.stderr, flush=True)


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, as `Settings` takes them."""
    chosen = {
        key: value.value if isinstance(value, Enum) else value for key, value in options.items() if value is not None
    }
    if "evidence" in chosen:
        from .._evidence.corpus import Corpus

        chosen["evidence"] = Corpus(chosen["evidence"])
    return chosen


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """A bar on a terminal. In a log, or when results share the screen, a line now and then."""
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
