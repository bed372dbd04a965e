"""`elgate audit`"""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import options as o
from .findings import counted, show
from .output import each_row, progress, say

if TYPE_CHECKING:
    from .._evaluation.audit_log import Audited

_NOTES = 10
_AT_ONCE = 8


def audit(
    log: Annotated[Path, typer.Argument(help="Conversations or traced runs, as JSON Lines or one JSON array.")],
    output: Annotated[Path | None, typer.Option("-o", "--output", help="An HTML page of the worst turns.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a decision for each assistant turn.")] = False,
    fail_above: Annotated[
        float | None,
        typer.Option(min=0, max=100, metavar="PERCENT", help="Exit with 1 if more of the turns are flagged."),
    ] = None,
    prover: o.Prover = None,
    prove: o.Prove = None,
    cache: o.UseCache = True,
) -> None:
    """Find what your agent made up, in logs that you already have. It needs no model, key or labels."""
    from .._core.describe import shorten
    from .._core.files import InputError
    from .._evaluation.audit_log import audit_entries, audit_entry
    from .._evaluation.findings import Findings
    from .._evaluation.logs import entries

    if output:
        o.keep_inputs(output, log, o.code_file(prover))
    found, notes, unread = Findings(), list[str](), Counter[str]()

    def skip(problem: str) -> None:
        found.skipped += 1
        say(note := f"Skipped {shorten(problem, 400)}.")
        if len(notes) < _NOTES:
            notes.append(note)

    if prover:
        settings = o.settings(prover=prover, prove=prove, cache=cache)
        pairs = each_row(lambda entry: audit_entry(entry, as_json, settings), entries(log, skip), settings, _AT_ONCE)
        results: Iterable[Audited] = (audited for _, audited in pairs)
    else:
        o.warn_unused("without --prover", prove=prove)
        results = audit_entries(entries(log, skip), as_json=as_json)
    for audited in progress(results, "Conversations checked"):
        if audited.problem:
            skip(audited.problem)
        unread.update(audited.unread)
        found.add(audited.findings)
        for line in audited.lines:
            print(line)
    if not found.turns:
        raise InputError(
            f"{log} has no assistant turn to check. Each line needs a conversation, such as "
            '{"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]}.'
        )
    if parts := shorten(", ".join(f"{count:,} {kind}" for kind, count in unread.most_common()), 400):
        say(note := f"Did not understand {counted(unread.total(), 'part')} of the messages: {parts}.")
        notes.insert(0, note)
    show(found, log.name, notes, output, as_json=as_json)
    if fail_above is not None and 100 * found.flagged > fail_above * found.turns:
        say(f"Failed: {found.flagged / found.turns:.2%} of the turns are flagged, which is above {fail_above:g}%.")
        raise typer.Exit(1)
