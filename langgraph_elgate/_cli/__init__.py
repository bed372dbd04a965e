"""The `elgate` command. Each subcommand imports what it needs when it runs, so `--help` is quick."""

import io
import os
import sys

import typer

from .ask import ask
from .select import select

app = typer.Typer(
    help="Choose among a model's answers. The majority stands unless only another answer has evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (ask, select):
    app.command()(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app()
    except Exception as error:
        if os.environ.get("ELGATE_DEBUG"):
            raise
        from .._describe import printable

        ours = isinstance(error, ValueError | ImportError | OSError)
        print(f"elgate: {'' if ours else type(error).__name__ + ': '}{printable(str(error))}", file=sys.stderr)
        sys.exit(2 if ours else 1)
