"""Chooses a set-up on a labelled pool, and a rule for abstaining that bounds its errors.

The bound is Learn-then-Test (Angelopoulos et al., 2021): an exact binomial test for each set-up and each
threshold on a fixed grid, with Bonferroni's correction over all of them. Whichever passes may then be chosen.
"""

import math
from dataclasses import dataclass, field
from statistics import fmean

from scipy.stats import binom

from .._models.types import Json
from .._pipeline.settings import Settings
from .baselines import baselines
from .pool import Row
from .scoring import Choice, is_right
from .stats import paired, percent

FEWEST_ROWS = 30

_THRESHOLDS = (0.0, 0.3, 0.45, 0.55, 0.65, 0.75, 0.85, 0.95)
_SIZES = (1, 3, 5, 8, 16)
_AS_GOOD = 0.005


@dataclass
class Setup:
    """One choice of options, and how it did on each row. `confidence` is `None` for a row with no answer to give."""

    options: Json
    settings: Settings
    right: list[bool] = field(default_factory=list)
    confidence: list[float | None] = field(default_factory=list)
    majority: list[bool] = field(default_factory=list)
    consensus: list[bool] = field(default_factory=list)

    def add(self, row: Row) -> None:
        part = row.only(list(range(min(self.options["n"], len(row.replies)))))
        decision = part.decide(self.settings)
        self.right.append(is_right(Choice.of(decision), part))
        self.confidence.append(decision.confidence)
        others = baselines(decision, part)
        self.majority.append(is_right(others["majority"], part))
        self.consensus.append(is_right(others["consensus"], part))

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
        if (kept := setup.answered(threshold)) and binom.cdf(kept.count(False), len(kept), max_error) <= level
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
    versus = paired(default.right, default.majority)
    low, high = versus["gain_interval"]
    bounded, abstain = _abstaining(setups, max_error, risk) if max_error else (None, None)
    options = dict((bounded or chosen).options)
    if bounded and abstain:
        # Stopping early would change the votes that the bound was found on.
        options |= {"early_stop": False, "min_confidence": abstain["min_confidence"]}
    return {
        "rows": len(default.right),
        "helps": "yes" if low > 0 else "no" if high < 0 else "unclear",
        "versus_majority": versus,
        "versus_consensus": paired(default.right, default.consensus),
        "setups": [{**setup.options, "accuracy": percent(sum(setup.right), len(setup.right))} for setup in setups],
        "abstain": abstain,
        "options": options,
    }
