"""`elgate audit`"""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import options as o
from .findings import counted, show
from .output import each_row, progress, say

if TYPE_CHECKING:
    from .._evaluation.audit_log import Audited
    from .._evaluation.logs import Entry
    from .._pipeline.settings import Settings

_NOTES = 10
_AT_ONCE = 8


def _say_cost(log: "Sequence[Entry]", settings: "Settings", cached_as: str | None) -> None:
    """Audit the log with no model, to count the proofs that are due and are not in the cache."""
    from .._evaluation.audit_log import Meter, audit_entry
    from .._evaluation.cache import Cache, cached

    meter = Meter()
    dry = settings.but(prover=cached(meter, cached_as, Cache(o.CACHE)) if cached_as else meter)
    for entry in progress(log, "Counting the proofs", len(log)):
        audit_entry(entry, False, dry)
    say(f"The prover will be asked for {counted(len(meter.tokens), 'proof')}: about {sum(meter.tokens):,} tokens in.")


def audit(
    logs: Annotated[list[Path], typer.Argument(help="Conversations or traces: files, folders, or - for stdin.")],
    output: Annotated[Path | None, typer.Option("-o", "--output", help="An HTML page of the flagged turns.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a decision for each assistant turn.")] = False,
    fail_above: Annotated[
        float | None,
        typer.Option(min=0, max=100, metavar="PERCENT", help="Exit with 1 if more of the turns are flagged."),
    ] = None,
    marks: o.Marks = None,
    fail_on_regression: Annotated[
        bool, typer.Option("--fail-on-regression", help="Exit with 1 if a verdict in --marks no longer holds.")
    ] = False,
    prover: o.Prover = None,
    prove: o.Prove = None,
    lessons: Annotated[Path | None, typer.Option(help="Saved marks, to show the prover as examples.")] = None,
    cache: o.UseCache = True,
) -> None:
    """Find what your agent made up, in logs that you already have. It needs no model, key or labels."""
    from .._core.describe import shorten
    from .._core.files import InputError
    from .._evaluation.audit_log import audit_entries, audit_entry
    from .._evaluation.findings import Findings
    from .._evaluation.logs import entries
    from .._evaluation.logs.files import files_of
    from .._evaluation.marks import Marks

    if fail_on_regression and not marks:
        raise InputError("--fail-on-regression needs --marks, the file that the audit's page saves.")
    if output:
        o.keep_inputs(output, *files_of(logs), marks, lessons, o.code_file(prover))
    found, problems, unread = Findings(marks=Marks.read(marks) if marks else None), list[str](), Counter[str]()
    name = ", ".join(path.name or str(path) for path in logs)
    log: Iterable[Entry] = entries(logs, problems.append)
    if prover:
        settings, log = o.settings(prover=prover, prove=prove, lessons=lessons, cache=cache), list(log)
        _say_cost(log, settings, prover if cache else None)
        pairs = each_row(lambda entry: audit_entry(entry, as_json, settings), log, settings, _AT_ONCE)
        results: Iterable[Audited] = (audited for _, audited in pairs)
    else:
        o.warn_unused("without --prover", prove=prove, lessons=lessons)
        results = audit_entries(log, as_json=as_json)
    for audited in progress(results, "Log entries checked so far", len(log) if isinstance(log, list) else None):
        problems += filter(None, [audited.problem])
        unread.update(audited.unread)
        found.add(audited.findings)
        for line in audited.lines:
            print(line)
    found.skipped, notes = len(problems), [f"Skipped {shorten(problem, 400)}." for problem in problems]
    if unread:
        parts = shorten(", ".join(f"{count:,} {kind}" for kind, count in unread.most_common()), 400)
        notes.insert(0, f"Did not understand {counted(unread.total(), 'part')} of the messages: {parts}.")
    if not found.turns:
        hint = "Its format may be unknown: docs/logs.md lists those that the audit reads."
        raise InputError(f"{name} has no assistant turn to check. {notes[0] if notes else hint}")
    for note in notes:
        say(note)
    if show(found, name, notes[:_NOTES], output, as_json=as_json) and fail_on_regression:
        raise typer.Exit(1)
    if fail_above is not None and 100 * found.flagged > fail_above * found.turns:
        say(f"Failed: {found.flagged / found.turns:.2%} of the turns are flagged, which is above {fail_above:g}%.")
        raise typer.Exit(1)
