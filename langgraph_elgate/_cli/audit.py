"""`elgate audit`"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import options as o
from .output import each_row, progress, say

if TYPE_CHECKING:
    from .._evaluation.audit_log import Audited, Findings

_SHOWN = 9
_NOTES = 10
_AT_ONCE = 8
_SUPPORT = {
    "unsupported": "flagged",
    "supported": "backed by the conversation",
    "unchecked": "not flagged, but not all of it could be checked",
}


def _count(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def _rates(found: "Findings") -> Iterator[str]:
    from .._evaluation.audit import Sort

    yield f"Checked {_count(found.turns, 'assistant turn')} in {_count(found.conversations, 'conversation')}."
    if found.skipped:
        yield f"Skipped {_count(found.skipped, 'entry', 'entries')} of the log that could not be read."
    if found.failed_checks:
        yield f"The check itself failed on {_count(found.failed_checks, 'turn')}. --json gives the errors."
    yield f"Flagged {found.flagged:,} ({found.flagged / found.turns:.1%})" + (":" if found.flagged else ".")
    yield from (f"{found.faults[sort]:>8,}  {sort.value}" for sort in Sort if found.faults[sort])
    for counts, title in (
        (found.replies, f"{_count(found.replies.total(), 'reply', 'replies')} to the user:"),
        (found.steps, f"{_count(found.steps.total(), 'step')} that only called a tool:"),
    ):
        if total := counts.total():
            yield f"\n{title}"
            yield from (f"{counts[s]:>8,}  {counts[s] / total:>6.1%}  {_SUPPORT[s]}" for s in _SUPPORT if counts[s])


def _worst(found: "Findings") -> Iterator[str]:
    from .._core.describe import shorten

    if not (shown := found.worst()[:_SHOWN]):
        return
    yield f"\nThe worst {len(shown)} of {found.flagged:,}:" if len(shown) < found.flagged else "\nWhat was flagged:"
    for conversation, turn in shown:
        flag, more = turn.flags[0], len(turn.flags) - 1
        yield f"\n  {shorten(str(conversation), 80)}, turn {turn.number}: {flag.sort.value}"
        yield f"    Agent: {shorten(flag.said, 240)}"
        yield f"    Why:   {shorten(flag.reason, 240)}" + (f" (And {more} more in this turn.)" if more else "")
    yield "\nA flag means that the log does not back what the agent said or did. It may still be right, so read a few."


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
    from .._core.describe import printable, shorten
    from .._core.files import InputError, write_whole
    from .._evaluation.audit_log import Findings, audit_entries, audit_entry
    from .._evaluation.logs import entries

    if output:
        o.keep_inputs(output, log, o.code_file(prover))
    found, notes = Findings(), list[str]()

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
        found.add(audited.findings)
        for line in audited.lines:
            print(line)
    if not found.turns:
        raise InputError(
            f"{log} has no assistant turn to check. Each line needs a conversation, such as "
            '{"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]}.'
        )
    summary = _rates(found) if as_json else [*_rates(found), *_worst(found)]
    print(printable("\n".join(summary)), file=sys.stderr if as_json else sys.stdout, flush=True)
    if output:
        from .._evaluation.report import render

        worst = [(each.row, each.turn.decision) for each in found.worst()]
        write_whole(output, render(log.name, worst, notes, audit=found.for_page()))
        part = f"the worst {len(worst)} of " if len(worst) < found.flagged else ""
        say(f"Wrote {output}, with {part}{_count(found.flagged, 'flagged turn')}.")
    elif found.flagged and not as_json:
        say("To see each in its conversation, add: -o audit.html")
    if fail_above is not None and 100 * found.flagged > fail_above * found.turns:
        say(f"Failed: {found.flagged / found.turns:.2%} of the turns are flagged, which is above {fail_above:g}%.")
        raise typer.Exit(1)
