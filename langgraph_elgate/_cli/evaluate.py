"""`elgate eval`"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from . import options as o
from .output import each_row, progress, say, table

if TYPE_CHECKING:
    from .._evaluation.marks import Marks
    from .._evaluation.pool import Row
    from .._pipeline.settings import Settings

_HIGH_SCORE, _CONTRADICTED, _SHUFFLES = 7, 0.5, 3


def needs_auditing(file: Path, marks: "Marks | None") -> bool:
    """Say whether marks were made on an audit of this file, which is then a log and not what `audit --json` printed."""
    from .._core.files import InputError, json_lines

    if not (marks and marks.of_an_audit):
        return False
    with suppress(InputError, StopIteration):
        return not next(json_lines(file))[1].keys() >= {"conversation_id", "faults", "samples"}
    return True


def _audited_rows(log: Path) -> "Iterator[Row]":
    """Audit a log again, to find the turns that an audit's page showed."""
    from .._evaluation.audit_log import audit_entries
    from .._evaluation.logs import entries
    from .._evaluation.pool import as_row

    for audited in progress(audit_entries(entries(log, say), as_json=True), "Auditing"):
        yield from (as_row(json.loads(line), None) for line in audited.lines)


def read_rows(pool: Path, gold: Path | None, marks: "Marks | None") -> "tuple[list[Row], list[Row]]":
    """Give all the rows, and those that gold answers can score. With marks, there need be none of those."""
    from .._evaluation.comparison import is_scored, left_out
    from .._evaluation.pool import read_pool
    from .._evaluation.questions import with_gold

    found = _audited_rows(pool) if needs_auditing(pool, marks) else read_pool(pool, with_failed=True)
    rows = list(with_gold(found, gold))
    scored = list(filter(is_scored, rows))
    if not scored and not marks:
        raise ValueError(
            f"{pool} has no gold answers. Add `answer` to its rows, `gold` to decisions, or pass --gold. "
            "Or mark its turns on the page that `elgate report` writes, and pass --marks."
        )
    for note in left_out(rows) if scored else ():
        say(note)
    return rows, scored


def review(rows: "list[Row]", marks: "Marks", settings: "Settings") -> dict[str, Any]:
    """Sum up the marks on the decisions that the reviewer saw: the logged ones, or a pool's as `report` makes them."""
    from .._evaluation.cost import changes
    from .._evaluation.marks import place_of

    decided = [(row, row.logged or row.decide(settings)) for row in progress(rows, "Matching marks", len(rows))]
    marks.check_against(place_of(*pair) for pair in decided)
    # An audit sees one reply for each turn, so it cannot say what the gate would change.
    return {"marks": marks.summary(decided)} | ({} if marks.of_an_audit else {"changes": changes(decided)})


def show_review(found: dict[str, Any]) -> None:
    from .._evaluation.cost import changes_in_words
    from .._evaluation.marks import marks_in_words

    if "changes" in found:
        print(*changes_in_words(found["changes"]), "", sep="\n")
    print(*marks_in_words(found["marks"]), sep="\n")


def _show(summary: dict[str, Any]) -> None:
    from .._evaluation.comparison import MEANINGS, gain_in_words, headline_in_words, span

    selectors, headline = summary["selectors"], summary["headline"]
    print("\n".join(headline_in_words(summary)))
    if (logged := summary.get("as_logged", headline)) != headline:
        print("That is for the turns decided again, with the options given here.")
        print(f"As they were logged, and on the page, the gate gains {gain_in_words(logged, logged['baseline'])}.")
    more = {"exact match": ["f1"], "labels": ["length", "not_first"]}.get(summary["metric"], [])
    table(
        f"{summary['rows']} questions, scored by {summary['metric']}. "
        f"Gains are over {headline['baseline']}, with 95% intervals.",
        ["selector", "right", *more, "gain", "interval", "won", "lost", "p"],
        (
            [
                name,
                s["accuracy"],
                *(s[key] for key in more),
                f"{versus['gain']:+.1f}",
                span(versus["gain_interval"], "+"),
                versus["won"],
                versus["lost"],
                f"{versus['p']:.2g}",
            ]
            for name, s in selectors.items()
            for versus in [s["versus_baseline"]]
        ),
    )
    print("\n" + "\n".join(f"{name}: {MEANINGS[name]}" for name in selectors))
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
    for key, against in (("audit", "the consensus"), ("audit_versus_first", "the first reply")):
        table(
            f"Audit, against {against}",
            ["outcome", "count", "wrong to right", "right to wrong", "no change"],
            (
                [f"{name}/{outcome}", *n.values()]
                for name, audit in summary[key].items()
                for outcome, n in audit.items()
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
    prover: o.Prover = None,
    prove: o.Prove = None,
    repair: o.Repair = None,
    certifier: o.Certifier = None,
    kind: o.Kind = None,
    database: o.Database = None,
    config: o.Config = None,
    gold: o.Gold = None,
    marks: o.Marks = None,
    n: Annotated[
        int | None, typer.Option("-n", "--n", min=1, help="Give the selectors only the first N samples.")
    ] = None,
    shuffles: Annotated[int, typer.Option(min=0, help="Sample orders on which to replay early stopping.")] = _SHUFFLES,
    channels: Annotated[
        bool, typer.Option("--channels", help="Score every reply's steps, and the judge's conflation.")
    ] = False,
    step_model: o.StepModel = None,
    high_score: Annotated[
        float, typer.Option(help="For conflation: the least score that counts as high.")
    ] = _HIGH_SCORE,
    contradicted: Annotated[
        float, typer.Option(min=0, max=1, help="For conflation: the least contradiction.")
    ] = _CONTRADICTED,
    concurrency: o.Concurrency = 8,
    cache: o.UseCache = True,
    as_json: o.Json = False,
) -> None:
    """Put selectors side by side on a pool with gold answers, or score a log by a reviewer's marks."""
    from .._channels import certifier as scoring
    from .._evaluation.marks import Marks
    from .._evaluation.steps import ChannelOptions
    from .._evaluation.summary import summarize
    from .._evaluation.trial import run_trial

    given = Marks.read(marks) if marks else None
    every, rows = read_rows(pool, gold, given)
    settings = o.settings(
        evidence=evidence,
        judge=judge,
        prover=prover,
        prove=prove,
        repair=repair,
        certifier=certifier,
        kind=kind,
        database=database,
        config=config,
        cache=cache,
    )
    reviewed = review(every, given, settings) if given else {}
    conflation = {"high_score": high_score != _HIGH_SCORE, "contradicted": contradicted != _CONTRADICTED}
    if not channels:
        o.warn_unused("without --channels", step_model=step_model, **conflation)
    elif settings.judge is None:
        o.warn_unused("without --judge", **conflation)
    summary: dict[str, Any] = {"rows": len(every), "metric": "marks"}
    if rows:
        if n and all(n > len(row.replies) for row in rows):
            o.warn_unused(f"here, since no row has {n} samples", n=n)
        steps = ChannelOptions(scoring.step_model(step_model), high_score, contradicted) if channels else None
        trials = each_row(lambda row: run_trial(row, settings, n, shuffles, steps), rows, settings, concurrency)
        summary = summarize(rows, [trial for _, trial in progress(trials, "Scoring", len(rows))])
        for error, count in summary["errors"].items():
            say(f"On {count} rows, {error}")
    else:
        o.warn_unused("without gold answers", n=n, shuffles=shuffles != _SHUFFLES, channels=channels)
        if all(row.logged for row in every):
            o.warn_unused(
                "here, since marks score the decisions as they were logged. `elgate replay` decides them again",
                evidence=evidence,
                judge=judge,
                prover=prover,
                prove=prove,
                repair=repair,
                certifier=certifier,
                kind=kind,
                database=database,
                config=config,
            )
    if as_json:
        print(json.dumps(summary | reviewed))
        return
    if rows:
        _show(summary)
    if reviewed:
        show_review(reviewed)
