"""Draws decisions as one self-contained page."""

from collections import Counter
from collections.abc import Iterable
from importlib.resources import files
from statistics import fmean, median
from typing import get_args

from jinja2 import Environment

from ..._core.proof import Support
from ..._core.record import Decision, Outcome
from ..._models.types import Json
from ..baselines import baselines
from ..pool import Row
from ..scoring import Choice, is_right
from ..stats import percent, wilson
from .entries import entry


def _rates(values: list[str], order: Iterable[str]) -> list[Json]:
    counts = Counter(values)
    return [{"name": n, "count": counts[n], "share": percent(counts[n], len(values))} for n in order if counts[n]]


def _with_recorded_calls(row: Row, decision: Decision) -> Decision:
    """Add the calls that a pool's replies cost when it was sampled."""
    if row.logged and decision.calls["sample"]:
        return decision
    calls = {"sample": len(row.replies), "repair": max(len(row.derivations), decision.calls["repair"])}
    tokens = decision.tokens["total"] + sum(sum(reply["tokens"]) for reply in row.replies + row.derivations)
    return decision.model_copy(update={"calls": decision.calls | calls, "tokens": {"total": tokens}})


def _cost(decisions: list[Decision]) -> dict[str, str]:
    roles = dict.fromkeys(role for decision in decisions for role in decision.calls)
    cost = {f"{role} calls": f"{fmean(d.calls.get(role, 0) for d in decisions):.2f}" for role in roles}
    cost["tokens"] = f"{fmean(d.tokens.get('total', 0) for d in decisions):,.0f}"
    cost["seconds (median)"] = f"{median(d.seconds.get('total', 0) for d in decisions):.3f}"
    return cost


def _selectors(decided: list[tuple[Row, Decision]]) -> list[Json]:
    scores: dict[str, list[bool]] = {}
    for row, decision in decided:
        if row.labelled and decision.outcome != "skipped":
            for name, choice in {**baselines(decision, row), "elgate": Choice.of(decision)}.items():
                scores.setdefault(name, []).append(is_right(choice, row))
    return [
        {"name": name, "rows": len(r), "share": percent(sum(r), len(r)), "interval": wilson(sum(r), len(r))}
        for name, r in sorted(scores.items(), key=lambda item: item[0] == "oracle")
    ]


def render(title: str, decided: list[tuple[Row, Decision]], notes: list[str]) -> str:
    """Draw the page. Jinja escapes the text, and `<` in the JSON, and the script only ever sets `textContent`."""
    decisions = [decision for _, decision in decided]
    page, style, script = (files(__name__).joinpath(f"page.{end}").read_text("utf-8") for end in ("html", "css", "js"))
    return (
        Environment(autoescape=True, trim_blocks=True)
        .from_string(page)
        .render(
            title=title,
            notes=notes,
            style=style,
            script=script,
            outcomes=_rates([decision.outcome for decision in decisions], get_args(Outcome)),
            supports=_rates([decision.support for decision in decisions], get_args(Support)),
            cost=_cost([_with_recorded_calls(*pair) for pair in decided]),
            selectors=_selectors(decided),
            entries=[entry(row, decision) for row, decision in decided],
        )
    )
