"""Compares the gate with the simple ways to pick a reply. `eval`, `calibrate` and the page all take this from here."""

from collections import Counter
from collections.abc import Mapping, Sequence

from .._core.record import Decision
from .._models.types import Json
from .baselines import gate_choice, simple_choices
from .pool import Row, passed_a_call
from .scoring import is_right
from .stats import paired, percent, wilson

BASELINES = {
    "consensus": "a vote on the answers that the gate reads out of the replies",
    "read_vote": "a vote on the answers that the gate reads; for prose, the reply most like the others",
    "joint_vote": "a vote in which the derivations (worked calculations) count too",
    "majority": "a vote on the replies as written; for prose, the reply most like the others",
    "typical": "the reply most like the others",
    "shortest": "the shortest reply",
    "first": "the first reply, which you get with no gate",
}
"""The selectors that check nothing. Of two that are equally often right, the earlier is the one to beat."""

MEANINGS = BASELINES | {
    "consensus": f"{BASELINES['consensus']}; for prose, the best backed, which is no simple baseline",
    "judge": "the judge's favourite, with no gate",
    "paper": "the gate, with the paper's certificates",
    "elgate": "the gate: the vote stands, unless only another answer has support",
    "elgate_same_budget": "the gate, giving up a sample for each extra call",
    "channels_partition": "the best scores among the replies whose steps all pass",
    "channels_sum": "the best sum of step scores",
    "oracle": "a right reply wherever there is one; it reads the gold answers",
}


def is_scored(row: Row) -> bool:
    """Say whether a row counts. A logged step that called a tool shares its turn's question, but does not answer it."""
    return row.labelled and not (row.logged and passed_a_call(row.logged))


def left_out(rows: Sequence[Row]) -> list[str]:
    """Say which rows are not scored."""
    steps = sum(bool(row.logged and passed_a_call(row.logged)) for row in rows)
    unlabelled = sum(not is_scored(row) for row in rows) - steps
    counts = {"rows have no gold answer": unlabelled, "steps only called a tool": steps}
    return [f"{count} {why}, and are left out." for why, count in counts.items() if count]


def scores_of(row: Row, decision: Decision) -> dict[str, bool]:
    """Say which selectors are right on a row, of those that can be read off its decision."""
    choices = simple_choices(decision, row) | {"elgate": gate_choice(decision)}
    return {name: is_right(choice, row) for name, choice in choices.items()}


def compare(rows: Sequence[Row], scores: Sequence[Mapping[str, bool]]) -> Json:
    """Compare each selector with the strongest baseline. One that applies to only some rows is named, not scored."""
    applies = Counter(name for score in scores for name in score)
    if not any(row.derivations for row in rows):
        del applies["joint_vote"]
    names = sorted((name for name in applies if applies[name] == len(scores)), key=lambda name: name == "oracle")
    right = {name: [score[name] for score in scores] for name in names}
    # Where the two differ, the consensus has used the evidence, and so is part of the gate.
    is_vote = right.get("read_vote", right["consensus"]) == right["consensus"]
    if is_vote or right["read_vote"] == right["majority"]:
        right.pop("read_vote", None)
    simple = [name for name in BASELINES if name in right and (is_vote or name != "consensus")]
    baseline = max(simple, key=lambda name: sum(right[name]))
    selectors = {
        name: {
            "accuracy": percent(sum(each), len(each)),
            "interval": wilson(sum(each), len(each)),
            "versus_baseline": paired(each, right[baseline]),
        }
        for name, each in right.items()
    }
    return {
        "rows": len(scores),
        "headline": {"baseline": baseline, **paired(right["elgate"], right[baseline])},
        "selectors": selectors,
        "not_scored": {name: count for name, count in applies.items() if count < len(scores)},
    }


def helps(versus: Json | None) -> str:
    """Say `yes`, `no` or `unclear`, by which side of zero the gain's interval is on."""
    low, high = versus["gain_interval"] if versus else (0, 0)
    return "yes" if low > 0 else "no" if high < 0 else "unclear"


def span(interval: list[float] | None, sign: str = "") -> str | None:
    return f"{interval[0]:{sign}.1f} to {interval[1]:{sign}.1f}" if interval else None


def gain_in_words(versus: Json, over: str) -> str:
    return (
        f"{versus['gain']:+.1f} points over {over} (95% interval {span(versus['gain_interval'], '+')}; "
        f"won {versus['won']}, lost {versus['lost']})"
    )


def headline_in_words(found: Json) -> list[str]:
    """Put a comparison into sentences, the gain first."""
    headline, rows = found["headline"], found["rows"]
    name = headline["baseline"]
    said = [
        f"The gate gains {gain_in_words(headline, name)} on {rows:,} questions.",
        f"The strongest simple baseline here is {name}: {BASELINES[name]}.",
    ]
    if helps(headline) == "unclear":
        said.append("The interval includes 0, so these questions cannot show that the gate helps.")
    return said + [
        f"{partial} applies to only {count:,} of the {rows:,} questions, so it is not scored."
        for partial, count in found.get("not_scored", {}).items()
    ]
