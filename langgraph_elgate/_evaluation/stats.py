"""Intervals and tests. Intervals are 95%, and shares are in percent."""

import math
from collections.abc import Sequence
from statistics import NormalDist

from .._models.types import Json


def percent(part: float, whole: float) -> float | None:
    return round(100 * part / whole, 2) if whole else None


def wilson(part: int, whole: int) -> list[float] | None:
    """Give Wilson's interval for a share."""
    if not whole:
        return None
    z = NormalDist().inv_cdf(0.975)
    middle, half = part + z * z / 2, z * math.sqrt(part * (whole - part) / whole + z * z / 4)
    return [round(100 * max(0.0, end) / (whole + z * z), 2) for end in (middle - half, middle + half)]


def binomial_cdf(most: int, trials: int, chance: float) -> float:
    """Give the chance of at most `most` successes. Each term is taken through its logarithm, so none overflows."""
    orders = (math.lgamma(trials + 1) - math.lgamma(k + 1) - math.lgamma(trials - k + 1) for k in range(most + 1))
    logs = (ways + k * math.log(chance) + (trials - k) * math.log1p(-chance) for k, ways in enumerate(orders))
    return min(1.0, math.fsum(map(math.exp, logs)))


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
        "p": round(min(1.0, 2 * binomial_cdf(min(won, lost), won + lost, 0.5)), 14),
    }
