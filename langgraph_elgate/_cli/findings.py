"""Puts an audit's findings into words, for the terminal."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from .output import say

if TYPE_CHECKING:
    from .._evaluation.findings import Findings

_SHOWN = 9
_SUPPORT = {
    "unsupported": "flagged",
    "supported": "backed by the conversation",
    "unchecked": "not flagged, but not all of it could be checked",
}


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def rates(found: "Findings") -> Iterator[str]:
    from .._evaluation.audit import Sort

    yield f"Checked {counted(found.turns, 'assistant turn')} in {counted(found.conversations, 'conversation')}."
    if found.skipped:
        yield f"Skipped {counted(found.skipped, 'entry', 'entries')} of the log that could not be read."
    if found.failed_checks:
        yield f"The check itself failed on {counted(found.failed_checks, 'turn')}. --json gives the errors."
    yield f"Flagged {found.flagged:,} ({found.flagged / found.turns:.1%})" + (":" if found.flagged else ".")
    yield from (f"{found.faults[sort]:>8,}  {sort.value}" for sort in Sort if found.faults[sort])
    for counts, title in (
        (found.replies, f"{counted(found.replies.total(), 'reply', 'replies')} to the user:"),
        (found.steps, f"{counted(found.steps.total(), 'step')} that only called a tool:"),
    ):
        if total := counts.total():
            yield f"\n{title}"
            yield from (f"{counts[s]:>8,}  {counts[s] / total:>6.1%}  {_SUPPORT[s]}" for s in _SUPPORT if counts[s])


def worst(found: "Findings") -> Iterator[str]:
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


def show(found: "Findings", name: str, notes: list[str], output: Path | None, *, as_json: bool) -> None:
    """Print the findings of the log called `name`, and write its page if there is an `output`."""
    from .._core.describe import printable
    from .._core.files import write_whole

    summary = rates(found) if as_json else [*rates(found), *worst(found)]
    print(printable("\n".join(summary)), file=sys.stderr if as_json else sys.stdout, flush=True)
    if output:
        from .._evaluation.report import render

        shown = [(each.row, each.turn.decision) for each in found.worst()]
        write_whole(output, render(name, shown, notes, audit=found.for_page()))
        part = f"the worst {len(shown)} of " if len(shown) < found.flagged else ""
        say(f"Wrote {output}, with {part}{counted(found.flagged, 'flagged turn')}.")
    elif found.flagged and not as_json:
        say("To see each in its conversation, add: -o audit.html")
