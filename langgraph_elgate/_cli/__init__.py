"""The `elgate` command. Each subcommand imports what it needs when it runs, so `--help` is quick."""

import io
import os
import sys
import warnings

import typer

from .ask import ask
from .audit import audit
from .calibrate import calibrate
from .evaluate import evaluate
from .explain import explain
from .index import index
from .output import say
from .pairs import pairs
from .replay import replay
from .report import report
from .run import run
from .select import select

app = typer.Typer(
    help="Choose among a model's answers. The majority stands unless only another answer has evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (audit, ask, select, run, evaluate, replay, report, calibrate, explain, pairs, index):
    app.command("eval" if command is evaluate else None)(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    warnings.showwarning = lambda message, *where: say(f"elgate: {message}")
    try:
        app()
    except Exception as error:
        if os.environ.get("ELGATE_DEBUG"):
            raise
        from .._pipeline.redact import without_keys

        ours = isinstance(error, ValueError | ImportError | OSError)
        say(f"elgate: {'' if ours else type(error).__name__ + ': '}{without_keys(str(error))}")
        sys.exit(2 if ours else 1)
