"""Puts an audit's findings into words, for the terminal."""

import sys
from collections.abc import Iterator
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

from .output import say

if TYPE_CHECKING:
    from .._evaluation.findings import Findings

_SHOWN = 9
_VERDICTS = {"fault": "with a fault", "doubt": "in doubt", "supported": "backed", "unchecked": "not fully checked"}
_BARS = "▁▂▃▄▅▆▇█"


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def rates(found: "Findings") -> Iterator[str]:
    from .._core.describe import shorten

    counts = found.counts
    yield f"Checked {counted(found.turns, 'assistant turn')} in {counted(found.conversations, 'conversation')}."
    if found.skipped:
        yield f"Skipped {counted(found.skipped, 'entry', 'entries')} of the log that could not be read."
    if found.failed_checks:
        yield f"The check itself failed on {counted(found.failed_checks, 'turn')}. --json gives the errors."
    yield f"Flagged {found.flagged:,} ({found.flagged / found.turns:.1%})."
    for turns, one, many in (
        (found.replies, "reply to the user", "replies to the user"),
        (found.steps, "step that only called a tool", "steps that only called a tool"),
    ):
        if parts := [f"{turns[verdict]:,} {words}" for verdict, words in _VERDICTS.items() if turns[verdict]]:
            yield f"  {counted(turns.total(), one, many)}: {', '.join(parts)}"
    for verdict, title in (("fault", "Faults, shown by the log"), ("doubt", "Doubts, which may well be right")):
        yield f"\n{title}: {counted(counts[verdict], 'turn')} ({counts[verdict] / found.turns:.1%})"
        own = [(*group, n) for (doubted, *group), n in found.groups.most_common() if doubted == (verdict == "doubt")]
        for by in ("cause", "tool"):
            lines = [f"{count:>8,}  {shorten(str(name), 80)}" for each, name, count in own if each == by and name]
            yield from [f"  by {by}:", *lines] if lines else ()
    if counts["doubt"]:
        yield "  The prover did not settle these." if found.was_proved else "  To settle them, add: --prover MODEL"


def over_time(found: "Findings") -> Iterator[str]:
    """Plot the rates of faults and doubts, with a bar for each period that has turns."""
    totals = {period: sum(found.times[period, each] for each in _VERDICTS) for period, _ in sorted(found.times)}
    if len(totals) > 1:
        yield f"\nRates from {min(totals)} to {max(totals)} (UTC), in the {sum(totals.values()):,} turns with a time:"
        for verdict in ("fault", "doubt"):
            peak, when = max(shares := [(found.times[at, verdict] / total, at) for at, total in totals.items()])
            bars = "".join(_BARS[ceil(7 * share / (peak or 1))] for share, _ in shares)
            yield f"  {verdict}s  {bars}  " + (f"most in {when}: {peak:.1%}" if peak else "none")


def worst(found: "Findings") -> Iterator[str]:
    from .._core.describe import shorten

    if shown := found.worst()[:_SHOWN]:
        yield f"\nThe worst {len(shown)} of {found.flagged:,}:" if len(shown) < found.flagged else "\nWhat was flagged:"
    for name, _, doubted, (flag, *more), _ in shown:
        yield f"\n  {shorten(name, 120)}: {flag['sort']}{', in doubt' if doubted else ''}"
        yield f"    Agent: {shorten(flag['said'], 240)}"
        yield f"    Why:   {shorten(flag['why'], 240)}" + (f" (And {len(more)} more in this turn.)" if more else "")


def show(found: "Findings", name: str, notes: list[str], output: Path | None, *, as_json: bool) -> bool:
    """Print the findings of the log called `name`, and write any page. Return whether a marked verdict regressed."""
    from .._core.describe import printable
    from .._core.files import write_whole

    review = found.marks.review(found.verdicts, found.flagged) if found.marks else {}
    summary = [*rates(found), *over_time(found), *(() if as_json else worst(found))]
    summary += ["", *review["words"]] if review else []
    print(printable("\n".join(summary)), file=sys.stderr if as_json else sys.stdout, flush=True)
    if output:
        from .._evaluation.report import render_audit

        write_whole(output, render_audit(name, found, notes, review))
        say(f"Wrote {output}, with {len(found.worst()):,} of {counted(found.flagged, 'flagged turn')}.")
    elif found.flagged and not as_json:
        say("To see each in its conversation, add: -o audit.html")
    return bool(review.get("regressed"))
