"""Sums trials up, as the JSON that `elgate eval --json` prints."""

from collections import Counter
from statistics import fmean

from .._models.types import Json
from .comparison import compare, scores_of
from .pool import Row
from .scoring import bare_number, is_formula
from .stats import paired, percent, wilson
from .trial import Result, Trial


def _selector(results: list[Result], baseline: list[Result], metric: str) -> Json:
    right = [result.right for result in results]
    # Where the pool runs out of samples, the vote over all of them stands in.
    at_budget = [b.right if r.at_budget is None else r.at_budget for r, b in zip(results, baseline, strict=True)]
    facts = {
        **paired(right, [result.right for result in baseline]),
        "calls": round(fmean(result.calls for result in results), 2),
        "tokens": round(fmean(result.tokens for result in results)),
        "majority_at_budget": percent(sum(at_budget), len(right)),
        "budget_capped": sum(result.at_budget is None for result in results),
    }
    if metric == "exact match":
        facts["exact_match"] = percent(sum(result.exact for result in results), len(right))
        facts["f1"] = percent(sum(result.f1 for result in results), len(right))
    if metric == "labels":
        facts["length"] = round(fmean(result.length for result in results))
        facts["not_first"] = percent(sum(not result.is_first for result in results), len(right))
    return facts


def _audit(trials: list[Trial], name: str, against: str = "consensus") -> dict[str, dict[str, int]]:
    audit: dict[str, dict[str, int]] = {}
    for trial in trials:
        change = trial.results[name].right - trial.results[against].right
        counts = audit.setdefault(
            trial.outcomes[name], dict.fromkeys(("count", "wrong_to_right", "right_to_wrong", "no_change"), 0)
        )
        counts["count"] += 1
        counts[{1: "wrong_to_right", -1: "right_to_wrong", 0: "no_change"}[change]] += 1
    return dict(sorted(audit.items()))


def _certificate(checks: list[tuple[bool, bool]]) -> Json:
    seen = Counter(checks)
    right, wrong = seen[True, True] + seen[False, True], seen[True, False] + seen[False, False]
    return {
        "checked": len(checks),
        "precision": percent(seen[True, True], seen[True, True] + seen[True, False]),
        "recall": percent(seen[True, True], right),
        "recall_interval": wilson(seen[True, True], right),
        "false_accept": percent(seen[True, False], wrong),
        "false_accept_interval": wilson(seen[True, False], wrong),
    }


def metric_of(rows: list[Row]) -> str:
    golds = [row.gold[0] for row in rows if row.gold]
    if not golds:
        return "labels"
    return "numeric" if fmean(bool(bare_number(gold) or is_formula(gold)) for gold in golds) > 0.9 else "exact match"


def summarize(rows: list[Row], trials: list[Trial]) -> Json:
    metric, baseline = metric_of(rows), [trial.results["majority"] for trial in trials]
    compared = compare(rows, [{name: result.right for name, result in trial.results.items()} for trial in trials])
    if all(trial.results["elgate"].calls == trial.results["majority"].calls for trial in trials):
        del compared["selectors"]["elgate_same_budget"]
    for name, facts in compared["selectors"].items():
        facts.update(_selector([trial.results[name] for trial in trials], baseline, metric))
    methods = sorted({method for trial in trials for method in trial.checks})
    summary = {
        **compared,
        "metric": metric,
        "tokens_estimated": not all(any(reply["tokens"]) for row in rows for reply in row.replies),
        "versus_consensus": paired(*([t.results[name].right for t in trials] for name in ("elgate", "consensus"))),
        "audit": {name: _audit(trials, name) for name in ("elgate", "paper")},
        "audit_versus_first": {name: _audit(trials, name, "first") for name in ("elgate", "paper")},
        "certificates": {m: _certificate([c for t in trials for c in t.checks.get(m, ())]) for m in methods},
        "blast_radius": {
            "simulated": True,
            **{
                name: {
                    place: percent(sum(trial.simulated[name][at] for trial in trials), len(trials))
                    for at, place in enumerate(("alone", "gated"))
                }
                for name in trials[0].simulated
            },
        },
        "errors": dict(Counter(error[:120] for trial in trials for error in set(trial.errors)).most_common(5)),
    }
    if all(row.logged for row in rows):
        logged = compare(rows, [scores_of(row, row.logged) for row in rows if row.logged])
        summary["as_logged"] = logged["headline"]
    if orders := [order for trial in trials for order in trial.stopping]:
        summary["early_stop"] = {
            name: {
                "accuracy": percent(sum(order[at][0] for order in orders), len(orders)),
                "samples": round(fmean(order[at][1] for order in orders), 2),
                "repairs": round(fmean(order[at][2] for order in orders), 2),
            }
            for at, name in enumerate(("stopping_early", "drawing_all"))
        }
    if marks := Counter(mark for trial in trials for mark in trial.conflation):
        summary["conflation"] = {
            "replies": marks.total(),
            "rate": percent(marks[True, True], marks.total()),
            "interval": wilson(marks[True, True], marks.total()),
            "of_contradicted": percent(marks[True, True], marks[True, True] + marks[False, True]),
        }
    summary["overrides_proposed"] = percent(sum(trial.proposed for trial in trials), len(trials))
    if metric == "labels":
        labels = [label for row in rows for label in row.correct if label is not None]
        summary["any_reply"] = percent(sum(labels), len(labels))
    return summary
