"""`elgate eval`"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from . import options as o
from .output import each_row, progress, say, table

if TYPE_CHECKING:
    from .._evaluation.pool import Row


def labelled_rows(pool: Path, gold: Path | None) -> "list[Row]":
    from .._evaluation.pool import read_pool
    from .._evaluation.questions import with_gold

    rows = [row for row in with_gold(read_pool(pool), gold) if not (row.logged and row.logged.outcome == "skipped")]
    kept = [row for row in rows if row.labelled]
    if not kept:
        raise ValueError(f"{pool} has no gold answers. Add `answer` to its rows, `gold` to decisions, or pass --gold.")
    if len(kept) < len(rows):
        say(f"{len(rows) - len(kept)} rows have no gold answer, and are left out.")
    return kept


def span(interval: list[float] | None, sign: str = "") -> str | None:
    return f"{interval[0]:{sign}.1f} to {interval[1]:{sign}.1f}" if interval else None


def beyond_reading(versus: dict[str, Any]) -> str:
    return (
        "The majority votes on whole replies, and the consensus on the answers read out of them.\n"
        f"Over the consensus, the gate gains {versus['gain']:+.1f} ({span(versus['gain_interval'], '+')})."
    )


def _show(summary: dict[str, Any]) -> None:
    selectors = summary["selectors"]
    more = {"exact match": ["f1"], "labels": ["length", "not_first"]}.get(summary["metric"], [])
    table(
        f"{summary['rows']} questions, scored by {summary['metric']}. Gains are over majority, with 95% intervals.",
        ["selector", "right", *more, "gain", "interval", "won", "lost", "p"],
        (
            [
                name,
                s["accuracy"],
                *(s[key] for key in more),
                f"{s['gain']:+.1f}",
                span(s["gain_interval"], "+"),
                s["won"],
                s["lost"],
                f"{s['p']:.2g}",
            ]
            for name, s in selectors.items()
        ),
    )
    if summary["metric"] != "labels":
        print(beyond_reading(summary["versus_consensus"]))
    if "any_reply" in summary:
        print(f"Any one reply is right {summary['any_reply']:.1f}% of the time.")
    table(
        "Cost for one question" + (", with tokens estimated from the text" if summary["tokens_estimated"] else ""),
        ["selector", "calls", "tokens", "majority with as many calls"],
        (
            [
                name,
                f"{s['calls']:.2f}",
                s["tokens"],
                f"{s['majority_at_budget']:.1f}" + (" (pool too small)" if s["budget_capped"] else ""),
            ]
            for name, s in selectors.items()
            if name != "oracle"
        ),
    )
    table(
        "Audit, against the consensus",
        ["outcome", "count", "wrong to right", "right to wrong", "no change"],
        (
            [f"{name}/{outcome}", *counts.values()]
            for name, audit in summary["audit"].items()
            for outcome, counts in audit.items()
        ),
    )
    table(
        "Certificates, over distinct answers. Certified means supported, not true.",
        ["certificate", "checked", "precision", "recall", "false accepts"],
        (
            [name, c["checked"], c["precision"], c["recall"], c["false_accept"]]
            for name, c in summary["certificates"].items()
        ),
    )
    table(
        "Blast radius, with simulated judges that know the gold answers",
        ["judge", "alone", "behind the gate"],
        ([name, *values.values()] for name, values in summary["blast_radius"].items() if name != "simulated"),
    )
    if "early_stop" in summary:
        table(
            "Early stopping, replayed live over shuffled sample orders, with no judge",
            ["", "right", "samples", "repair calls"],
            (
                [name.replace("_", " "), s["accuracy"], f"{s['samples']:.2f}", f"{s['repairs']:.2f}"]
                for name, s in summary["early_stop"].items()
            ),
        )
    if found := summary.get("conflation"):
        print(f"\nConflation: the judge scores {found['rate']:.1f}% of {found['replies']} replies highly,", end=" ")
        print(f"though the evidence contradicts one of their steps ({span(found['interval'])}).")
    print(f"\nAn override is proposed, and so a judge is needed, on {summary['overrides_proposed']:.1f}% of questions.")
    if "judge" not in selectors:
        print("Pass --judge to score a real judge, alone and behind the gate.")


def evaluate(
    pool: o.Pool,
    evidence: o.Evidence = None,
    judge: o.Judge = None,
    repair: o.Repair = None,
    certifier: o.Certifier = None,
    kind: o.Kind = None,
    database: o.Database = None,
    config: o.Config = None,
    gold: o.Gold = None,
    n: Annotated[
        int | None, typer.Option("-n", "--n", min=1, help="Give the selectors only the first N samples.")
    ] = None,
    shuffles: Annotated[int, typer.Option(min=0, help="Sample orders on which to replay early stopping.")] = 3,
    channels: Annotated[
        bool, typer.Option("--channels", help="Score every reply's steps, and the judge's conflation.")
    ] = False,
    step_model: o.StepModel = None,
    high_score: Annotated[float, typer.Option(help="For conflation: the least score that counts as high.")] = 7,
    contradicted: Annotated[float, typer.Option(min=0, max=1, help="For conflation: the least contradiction.")] = 0.5,
    concurrency: o.Concurrency = 8,
    cache: o.UseCache = True,
    as_json: o.Json = False,
) -> None:
    """Put selectors side by side on a pool with gold answers."""
    from .._channels import certifier as scoring
    from .._evaluation.steps import ChannelOptions
    from .._evaluation.summary import summarize
    from .._evaluation.trial import run_trial

    rows = labelled_rows(pool, gold)
    settings = o.settings(
        evidence=evidence,
        judge=judge,
        repair=repair,
        certifier=certifier,
        kind=kind,
        database=database,
        config=config,
        cache=cache,
    )
    steps = ChannelOptions(scoring.step_model(step_model), high_score, contradicted) if channels else None
    trials = each_row(lambda row: run_trial(row, settings, n, shuffles, steps), rows, settings, concurrency)
    summary = summarize(rows, [trial for _, trial in progress(trials, "Scoring", len(rows))])
    for error, count in summary["errors"].items():
        say(f"On {count} rows, {error}")
    if as_json:
        print(json.dumps(summary))
    else:
        _show(summary)
