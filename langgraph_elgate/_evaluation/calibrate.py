"""Chooses a set-up on a labelled pool, and a rule for abstaining that bounds its errors.

The bound is Learn-then-Test (Angelopoulos et al., 2021): an exact binomial test for each set-up and each
threshold on a fixed grid, with Bonferroni's correction over all of them. Whichever passes may then be chosen.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from .._models.types import Json
from .._pipeline.settings import Settings
from .comparison import compare, helps, scores_of
from .marks import Marks, preference
from .pool import Row
from .stats import binomial_cdf, paired, percent

FEWEST_ROWS = 30

_THRESHOLDS = (0.0, 0.3, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95)
_SIZES = (1, 3, 5, 8, 16)
_AS_GOOD = 0.005


@dataclass
class Setup:
    """One choice of options, and how it did on each row. `confidence` is `None` for a row with no answer to give."""

    options: Json
    settings: Settings
    scores: list[dict[str, bool]] = field(default_factory=list)
    confidence: list[float | None] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    def add(self, row: Row) -> None:
        part = row.first(self.options["n"])
        decision = part.decide(self.settings)
        self.rows.append(row)
        self.scores.append(scores_of(part, decision))
        self.confidence.append(decision.confidence)

    @property
    def right(self) -> list[bool]:
        return [score["elgate"] for score in self.scores]

    def answered(self, threshold: float) -> list[bool]:
        pairs = zip(self.right, self.confidence, strict=True)
        return [right for right, confidence in pairs if confidence is not None and confidence >= threshold]


def setups_for(rows: list[Row], choices: list[tuple[Json, Settings]]) -> list[Setup]:
    """Try each choice of certifier at each number of samples, fewest samples first."""
    most = max(len(row.replies) for row in rows)
    sizes = [*(size for size in _SIZES if size < most), most]
    return [Setup({**options, "n": size}, settings) for size in sizes for options, settings in choices]


def _abstaining(setups: list[Setup], max_error: float, risk: float) -> tuple[Setup | None, Json]:
    level = risk / (len(setups) * len(_THRESHOLDS))
    needed, rows = math.ceil(math.log(level) / math.log(1 - max_error)), len(setups[0].right)
    facts: Json = {"max_error": max_error, "risk": risk, "rows_needed": needed, "min_confidence": None}
    passed = [
        (setup, threshold, kept)
        for setup in setups
        for threshold in _THRESHOLDS
        if (kept := setup.answered(threshold)) and binomial_cdf(kept.count(False), len(kept), max_error) <= level
    ]
    if not passed:
        return None, facts
    setup, threshold, kept = max(passed, key=lambda found: sum(found[2]))
    return setup, facts | {
        "min_confidence": threshold,
        "answered": percent(len(kept), rows),
        "errors": percent(kept.count(False), len(kept)),
    }


def recommend(setups: list[Setup], max_error: float | None, risk: float) -> Json:
    """Pick a set-up, and say if the gate helps. That test uses the default, which was fixed before the data."""
    most, best = setups[-1].options["n"], max(fmean(setup.right) for setup in setups)
    default = next(setup for setup in setups if setup.options["n"] == most)
    chosen = next(setup for setup in setups if fmean(setup.right) >= best - _AS_GOOD)
    headline = compare(default.rows, default.scores)["headline"]
    bounded, abstain = _abstaining(setups, max_error, risk) if max_error else (None, None)
    options = dict((bounded or chosen).options)
    if bounded and abstain:
        # Stopping early would change the votes that the bound was found on.
        options |= {"early_stop": False, "min_confidence": abstain["min_confidence"]}
    return {
        "rows": len(default.right),
        "helps": helps(headline),
        "headline": headline,
        "versus_majority": paired(default.right, [score["majority"] for score in default.scores]),
        "versus_consensus": paired(default.right, [score["consensus"] for score in default.scores]),
        "setups": [{**setup.options, "accuracy": percent(sum(setup.right), len(setup.right))} for setup in setups],
        "abstain": abstain,
        "options": options,
    }


def recommend_by_marks(setups: list[Setup], rows: Iterable[Row], marks: Marks, reviewed: Json) -> Json:
    """Pick the set-up that wins the most marked turns, less those it loses, and then the one with fewest samples.

    A mark holds for a set-up only where it gives the very reply that was marked. Unless the marks show a gain or
    a loss, they are no ground for a change, and the default stays, with as many samples as the turns were allowed.
    """
    verdicts, most = [], 1
    for row in rows:
        verdicts.append([marks.verdict(row, row.first(s.options["n"]).decide(s.settings)) for s in setups])
        most = max(most, (row.logged and row.logged.n) or len(row.replies))
    tried = [preference(column) for column in zip(*verdicts, strict=True)]
    net = [(versus["won"] - versus["lost"]) if (versus := each["versus_first"]) else 0 for each in tried]
    verdict = helps(reviewed["versus_first"])
    if verdict == "unclear":
        options = {**setups[0].options, "n": most}
        if most == 1:
            # A log of single replies says nothing about how many to draw.
            del options["n"]
    else:
        options = dict(setups[max(range(len(setups)), key=lambda at: (net[at], -tried[at]["unmarked"]))].options)
    return {
        "rows": len(verdicts),
        "helps": verdict,
        "setups": [
            {**setup.options, "net_wins": wins, "unmarked": each["unmarked"]}
            for setup, wins, each in zip(setups, net, tried, strict=True)
        ],
        "abstain": None,
        "options": options,
    }
