"""Intervals and tests. Intervals are 95%, and shares are in percent."""

import math
from collections.abc import Sequence

from scipy.stats import binomtest

from .._models.types import Json


def percent(part: float, whole: float) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def wilson(part: int, whole: int) -> list[float] | None:
    return [round(100 * end, 2) for end in binomtest(part, whole).proportion_ci(method="wilson")] if whole else None


def paired(ours: Sequence[bool], theirs: Sequence[bool]) -> Json:
    """Compare two selectors by McNemar's exact test and Bonett and Price's interval, sound when few rows differ."""
    won = sum(a and not b for a, b in zip(ours, theirs, strict=True))
    lost = sum(b and not a for a, b in zip(ours, theirs, strict=True))
    size = len(ours) + 2
    up, down = (won + 1) / size, (lost + 1) / size
    half = 1.96 * math.sqrt((up + down - (up - down) ** 2) / size)
    return {
        "gain": percent(won - lost, len(ours)),
        "gain_interval": [percent(max(-1, up - down - half), 1), percent(min(1, up - down + half), 1)],
        "won": won,
        "lost": lost,
        "broken": percent(lost, sum(theirs)),
        "p": float(binomtest(won, won + lost).pvalue) if won + lost else 1.0,
    }
