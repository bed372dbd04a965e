"""Finds the sum that gives a figure from figures that have sources.

Among many figures, some sum gives almost any result. So a way of combining them counts only if it fails to give the
figure's neighbours too.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, partial
from itertools import combinations, permutations, product

from ..._evidence.ledger import Ledger
from ..._language.cues import COMPARES, PER_PERIOD
from ..._language.details import Detail
from ..._language.measures import UNITS
from . import ways
from .bills import bills
from .finding import shown
from .record_sums import RecordSums

_NEAREST = 12
"""How many of the reply's own figures are combined."""
_DECOYS = (-13, -11, -7, -3, -2, -1, 1, 2, 3, 7, 11, 13)
_CHANCE = 2
"""The most decoys that a way may also give."""


class Sums:
    """Searches for the sums behind one turn's figures."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._records = ledger, RecordSums(ledger)

    def _as_a_factor(self, target: float, slack: float) -> str | None:
        """Find the percentage that a factor stands for: 1.08 or 0.08 for 8%, and 0.9 for 10% off."""
        for rate, written in ((100 * target, "{}%"), (100 * target - 100, "1 + {}%"), (100 - 100 * target, "1 - {}%")):
            if any(d.unit == UNITS["%"] for _, d in self._ledger.between(rate - 1e-6, rate + 1e-6)):
                return written.format(shown(rate))
        return None

    def _with_evidence(self, amounts: Sequence[float], target: float, slack: float) -> str | None:
        """Combine one of the reply's own figures with one that only the evidence has."""
        totals = {round(value, 2): written for value, written in self._records.totals}
        for amount in filter(None, amounts):
            for other, sign in (
                (target - amount, "{} + {}"),
                (amount - target, "{} - {}"),
                (amount + target, "{1} - {0}"),
            ):
                if other > 0 and any(not d.is_count for _, d in self._ledger.between(other - slack, other + slack)):
                    return sign.format(shown(amount), shown(other))
                if other > 0 and (written := totals.get(round(other, 2))):
                    return sign.format(shown(amount), f"({written})")
        return None

    def _evidence_times(self, counts: Collection[float], target: float, slack: float) -> str | None:
        for count in counts:
            if any(not d.is_count for _, d in self._ledger.between((target - slack) / count, (target + slack) / count)):
                return f"{shown(target / count)} × {shown(count)}"
        return None

    def for_a_period(self, wanted: Detail, text: str, operands: Sequence[Detail]) -> str | None:
        """Find the yearly price behind "$51 a month", or the monthly one behind "$720 a year"."""
        if not (wanted.is_money and (period := PER_PERIOD.match(text, wanted.end))):
            return None
        is_monthly = period[1].lower() == "month"
        other, slack = (12 * wanted.value, 0.06) if is_monthly else (wanted.value / 12, 1e-6)
        figures = (*operands, *(d for _, d in self._ledger.between(other - slack, other + slack)))
        given = next((d.value for d in figures if abs(d.value - other) <= slack and not d.is_count), None)
        return f"{shown(given)} {'/' if is_monthly else '×'} 12 = {shown(wanted.value)}" if given else None

    def difference(self, wanted: Detail, text: str) -> str | None:
        """Find the two sums of money that "$32 more" compares, where the reply states neither."""
        if not (wanted.is_money and COMPARES.search(text, max(0, wanted.start - 30), wanted.end + 30)):
            return None
        return _unless_by_chance(partial(_among, lambda: self._records.differences), wanted, 1e-6)

    def giving(self, wanted: Detail, operands: Sequence[Detail], *, widely: bool = True) -> str | None:
        """Return the sum that gives `wanted` from `operands`, which are the reply's sourced figures in order.

        With `widely`, figures that only the evidence has may take part too.
        """
        rates = [d.value for d in operands if d.unit == UNITS["%"]]
        counts = sorted({d.value for d in operands if not d.is_money and d.step == 1 and 1 < d.value < 1000})[:8]
        is_rate = wanted.unit == UNITS["%"]
        is_factor = not wanted.unit and wanted.step < 1
        alike = [d for d in operands if d.unit == wanted.unit or not (is_rate or d.unit or d.is_count)]
        compared = [(abs(a.value), abs(b.value)) for a, b in product(operands, operands) if is_rate or a.unit == b.unit]
        amounts = [abs(d.value) for d in alike]
        distinct = list(dict.fromkeys(amounts))
        each = [(amount, shown(amount)) for amount in distinct]
        pairs = [found for a, b in combinations(distinct, 2) for found in ways.pairs([a], [b])]
        tried: list[Callable[[], Iterable[tuple[float, str]]]] = [
            lambda: ways.runs(amounts),
            lambda: pairs,
            lambda: ways.times(each, counts),
            lambda: [*ways.changes(compared), *ways.percentages(compared)] if is_rate else ways.with_rates(each, rates),
            lambda: self._records.totals,
        ]
        if widely:
            tried += [
                lambda: ((a / n, f"{shown(a)} / {shown(n)}") for a in distinct for n in counts),
                lambda: ways.times([*ways.runs(amounts), *pairs], counts),
                lambda: (ways.total(some) for n in (3, 4) for some in combinations(distinct, n)),
                lambda: ((abs(v - c), f"{w} - {shown(c)}") for v, w in ways.runs(distinct) for c in distinct),
                lambda: self._records.subsets,
                lambda: bills(operands) if wanted.is_money else (),
                lambda: self._records.balances if wanted.is_money else (),
                lambda: (found for a, b in combinations(counts, 2) for found in ways.times(ways.times(each, [a]), [b])),
                lambda: [*self._records.lines, *ways.with_rates(self._records.lines, rates)] if wanted.is_money else (),
                lambda: ways.changes(self._records.compared) if is_rate else (),
                lambda: ways.multiples([*compared, *self._records.compared]) if is_factor else (),
            ]
        searches: list[Search] = [partial(_among, cache(partial(_sorted, way))) for way in tried]
        if widely:
            searches += [partial(self._evidence_times, counts), partial(self._with_evidence, distinct)]
            searches += [self._as_a_factor] if is_factor else []
            searches += [partial(self._evidence_times, self._records.asked_for)] if wanted.is_money else []
        is_exact = wanted.unit and wanted.unit.dimension in ("money", "time") and wanted.step == 1
        slack = 1e-6 if is_exact else wanted.step / 2 + 1e-9
        return next(filter(None, (_unless_by_chance(search, wanted, slack) for search in searches)), None)


def could_compare(wanted: Detail, operands: Sequence[Detail]) -> bool:
    """Say whether a percentage compares two of these figures. It may do so by chance, so this is no proof."""
    pairs = [(abs(a.value), abs(b.value)) for a, b in permutations(operands, 2) if a.unit == b.unit != UNITS["%"]]
    results = (value for value, _ in (*ways.changes(pairs), *ways.percentages(pairs)))
    return wanted.unit == UNITS["%"] and any(abs(value - abs(wanted.value)) < 0.05 for value in results)


Search = Callable[[float, float], str | None]


def _unless_by_chance(search: Search, wanted: Detail, slack: float) -> str | None:
    """Return the sum that a search finds for a figure, unless it finds one for the figure's neighbours too."""
    target = abs(wanted.value)
    found = search(target, slack)
    if found and sum(bool(search(target + n * wanted.step, slack)) for n in _DECOYS) <= _CHANCE:
        return f"{found} = {shown(target)}"
    return None


def _sorted(way: Callable[[], Iterable[tuple[float, str]]]) -> list[tuple[float, str]]:
    return sorted(way())


def _among(results: Callable[[], list[tuple[float, str]]], target: float, slack: float) -> str | None:
    at = bisect_left(found := results(), (target - slack, ""))
    return found[at][1] if at < len(found) and found[at][0] <= target + slack else None


def nearest(operands: Sequence[tuple[int, Detail]], place: int) -> list[Detail]:
    """Pick the figures around a place in the reply, from all of them with their places, in order."""
    at = bisect_left(operands, place, key=lambda operand: operand[0])
    return [detail for _, detail in operands[max(0, at - _NEAREST) : at + _NEAREST // 2]]
