"""What decisions cost, and how often they differ from the first reply."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

from .._core.record import Decision
from .._models.calls import Reply
from .._models.types import Json
from .pool import Row, every_sample_failed, is_changed
from .stats import percent, wilson


@dataclass(frozen=True)
class Cost:
    """One decision's cost. `None` is not recorded."""

    calls: int
    tokens: int | None
    seconds: float | None


def replayed_cost(used: Sequence[Reply], live: Decision | None) -> Cost:
    """Add what recorded replies cost when they were drawn to the calls that deciding on them made."""
    tokens = [sum(reply["tokens"]) for reply in used]
    calls, spent = (sum(live.calls.values()), live.tokens.get("total", 0)) if live else (0, 0)
    return Cost(len(used) + calls, sum(tokens) + spent if all(tokens) else None, None)


def cost_of(row: Row, decision: Decision) -> Cost:
    if row.logged and decision.calls.get("sample"):
        return Cost(sum(decision.calls.values()), decision.tokens.get("total") or None, decision.seconds.get("total"))
    # A logged decision holds the derivations that its own repair calls wrote, and has counted those calls.
    counted = decision.calls.get("repair", 0) if row.logged else 0
    return replayed_cost(row.replies + row.derivations[counted:], decision)


def _group(decided: list[tuple[Row, Decision]]) -> Json:
    costs = [cost_of(*pair) for pair in decided]
    tokens = [cost.tokens for cost in costs if cost.tokens is not None]
    seconds = [cost.seconds for cost in costs if cost.seconds is not None]
    changed = sum(is_changed(decision) for _, decision in decided)
    return {
        "turns": len(decided),
        "changed": changed,
        "share": percent(changed, len(decided)),
        "interval": wilson(changed, len(decided)),
        "calls": round(fmean(cost.calls for cost in costs), 2) if costs else None,
        "tokens": round(fmean(tokens)) if tokens else None,
        "with_tokens": len(tokens),
        "seconds": round(median(seconds), 3) if seconds else None,
        "with_seconds": len(seconds),
    }


def changes(decided: list[tuple[Row, Decision]]) -> Json:
    """Count and cost the replies, those of them that changed, and apart from them tool steps and failed turns."""
    groups: dict[str, list[tuple[Row, Decision]]] = {"replies": [], "tool_steps": [], "failed": []}
    for row, decision in decided:
        name = "failed" if every_sample_failed(decision) else "tool_steps" if decision.tool_calls else "replies"
        groups[name].append((row, decision))
    groups["changed_replies"] = [(row, decision) for row, decision in groups["replies"] if is_changed(decision)]
    return {name: _group(group) for name, group in groups.items()}


def changes_in_words(found: Json) -> list[str]:
    """Put `changes` into sentences, the rate first."""
    replies, steps, failed = found["replies"], found["tool_steps"], found["failed"]
    said = ["No turn ended in a reply to the user."]
    if replies["turns"]:
        said = [
            f"With the gate on, the user gets something other than the first reply in {replies['changed']:,} of "
            f"{replies['turns']:,} turns: {replies['share']:.1f}% (95% interval {replies['interval'][0]:.1f} to "
            f"{replies['interval'][1]:.1f}).",
            f"A reply takes {replies['calls']:.2f} model calls on average, against 1 with no gate.",
        ]
    if steps["turns"]:
        said.append(
            f"Steps that only called a tool are counted apart: {steps['turns']:,}, "
            f"of which the gate changes {steps['changed']:,}."
        )
    if failed["turns"]:
        said.append(f"Turns in which every sample failed, so that the user got an error: {failed['turns']:,}.")
    return said
