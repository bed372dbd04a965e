"""Finds the sum that gives a figure from figures that have sources.

Among many figures, some sum gives almost any result. So a way of combining them counts only if it fails to give the
figure's neighbours too.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial
from itertools import combinations, islice, permutations, product

from ..._evidence.ledger import Ledger
from ..._evidence.sheet import Sheet
from ..._evidence.things import Thing
from ..._language.cues import PER_PERIOD, QUANTITY_KEY
from ..._language.details import Detail
from ..._language.measures import UNITS
from .bills import bills
from .finding import shown

_NEAREST = 12
"""How many of the reply's own figures are combined."""
_DECOYS = (-13, -11, -7, -3, -2, -1, 1, 2, 3, 7, 11, 13)
_CHANCE = 2
"""The most decoys that a way may also give."""
_LARGEST_SUBSET = 8
_FEW_RATIOS = 12
"""Among more pairs of figures than this, a whole percentage fits one by chance."""


def _total(values: Sequence[float]) -> tuple[float, str]:
    return sum(values), " + ".join(map(shown, values))


def _pairs(amounts: Sequence[float], others: Sequence[float]) -> Iterator[tuple[float, str]]:
    for a, b in product(amounts, others):
        if a and b:
            yield a + b, f"{shown(a)} + {shown(b)}"
            yield abs(a - b), f"{shown(max(a, b))} - {shown(min(a, b))}"


def _runs(amounts: Sequence[float]) -> Iterator[tuple[float, str]]:
    for start, end in combinations(range(len(amounts) + 1), 2):
        if end - start > 1:
            yield _total(amounts[start:end])


def _times(results: Iterable[tuple[float, str]], counts: Collection[float]) -> Iterator[tuple[float, str]]:
    for value, written in results:
        for count in counts:
            yield value * count, f"({written}) × {shown(count)}" if " " in written else f"{written} × {shown(count)}"


def _with_rates(results: Iterable[tuple[float, str]], rates: Iterable[float]) -> Iterator[tuple[float, str]]:
    for (value, written), rate in product(results, rates):
        for factor in (rate, 100 + rate, 100 - rate):
            yield value * factor / 100, f"{written} × {shown(factor)}%"


def _changes(pairs: Iterable[tuple[float, float]]) -> Iterator[tuple[float, str]]:
    return ((100 * abs(a - b) / b, f"100 × |{shown(a)} - {shown(b)}| / {shown(b)}") for a, b in pairs if b)


def _percentages(pairs: Iterable[tuple[float, float]]) -> Iterator[tuple[float, str]]:
    return ((100 * a / b, f"100 × {shown(a)} / {shown(b)}") for a, b in pairs if b)


def _multiples(pairs: Iterable[tuple[float, float]]) -> Iterator[tuple[float, str]]:
    return ((a / b, f"{shown(a)} / {shown(b)}") for a, b in pairs if a > b > 0)


def _numbers(sheet: Sheet, thing: Thing) -> dict[str, float]:
    read = ((fact.key, sheet.details[fact]) for fact in thing.facts if fact.key)
    return {key: found[0].value for key, found in read if found and all(d.sort == "number" for d in found)}


def _line_totals(sheet: Sheet) -> Iterator[tuple[float, str]]:
    """Yield each record's quantity times each of its other figures."""
    for numbers in (_numbers(sheet, thing) for thing in sheet.things):
        for key in filter(QUANTITY_KEY.search, numbers):
            others = ((value, shown(value)) for other, value in numbers.items() if other != key)
            yield from _times(others, [numbers[key]])


def _columns(sheet: Sheet) -> Iterator[tuple[list[float], Thing]]:
    """Yield each column of figures with the thing that holds it, and each column times a column of quantities."""
    for thing in sheet.things:
        columns = defaultdict(list)
        for numbers in (_numbers(sheet, part) for part in thing.parts):
            for key, value in numbers.items():
                columns[key, ""].append(value)
                for other, count in numbers.items():
                    if other != key and QUANTITY_KEY.search(other):
                        columns[key, other].append(value * count)
        yield from ((column, thing) for column in columns.values())


class Sums:
    """The ways to combine a turn's evidence, each worked out on first use."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    @cached_property
    def _columns(self) -> list[tuple[list[float], Thing]]:
        return [found for page in self._ledger.pages for found in _columns(page.sheet)]

    @cached_property
    def _totals(self) -> list[tuple[float, str]]:
        """Each column's total and mean, and the total times the length of a list beside it, such as of passengers."""
        found: list[tuple[float, str]] = []
        for column, thing in self._columns:
            if len(column) == 1 and not any(1 < n < 10 for n in thing.lists.values()):
                continue
            value, written = _total(column) if len(column) <= 20 else (sum(column), f"the sum of {len(column)} rows")
            found += _times([(value, written)], {n for n in thing.lists.values() if 1 < n < 10})
            found += [(value, written)] if len(column) > 1 else []
            if len(column) > 2:
                found.append((value / len(column), f"({written}) / {len(column)}"))
        return found

    @cached_property
    def _subsets(self) -> list[tuple[float, str]]:
        columns = (column for column, _ in self._columns if 2 < len(column) <= _LARGEST_SUBSET)
        return [_total(some) for column in columns for n in range(2, len(column)) for some in combinations(column, n)]

    @cached_property
    def _compared(self) -> list[tuple[float, float]]:
        """Each two figures of one column, such as two plans' speeds, if the evidence has only a few."""
        pairs = (pair for column, _ in self._columns for pair in combinations(column, 2))
        found = list(islice(pairs, _FEW_RATIOS + 1))
        return [*found, *((b, a) for a, b in found)] if len(found) <= _FEW_RATIOS else []

    @cached_property
    def _lines(self) -> list[tuple[float, str]]:
        return [found for page in self._ledger.pages for found in _line_totals(page.sheet)]

    @cached_property
    def _asked_for(self) -> set[float]:
        """The lengths of time in the user's last words, such as the 5 of "for 5 days"."""
        sheets = [page.sheet for page in self._ledger.pages if page.passage.speaker == "user"][-1:]
        found = (d for sheet in sheets for each in sheet.details.values() for d in each)
        return {d.value for d in found if d.unit and d.unit.dimension == "time" and d.value > 1}

    def _as_a_factor(self, target: float, slack: float) -> str | None:
        """Find the percentage that a factor stands for: 1.08 or 0.08 for 8%, and 0.9 for 10% off."""
        for rate, written in ((100 * target, "{}%"), (100 * target - 100, "1 + {}%"), (100 - 100 * target, "1 - {}%")):
            if any(d.unit == UNITS["%"] for _, d in self._ledger.between(rate - 1e-6, rate + 1e-6)):
                return written.format(shown(rate))
        return None

    def _with_evidence(self, amounts: Sequence[float], target: float, slack: float) -> str | None:
        """Combine one of the reply's own figures with one that only the evidence has."""
        totals = {round(value, 2): written for value, written in self._totals}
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

    def for_a_period(self, wanted: Detail, text: str) -> str | None:
        """Find the yearly price behind "$51 a month", or the monthly one behind "$720 a year"."""
        if not (wanted.is_money and (period := PER_PERIOD.match(text, wanted.end))):
            return None
        is_monthly = period[1].lower() == "month"
        other, slack = (12 * wanted.value, 0.06) if is_monthly else (wanted.value / 12, 1e-6)
        given = next((d.value for _, d in self._ledger.between(other - slack, other + slack) if not d.is_count), None)
        return f"{shown(given)} {'/' if is_monthly else '×'} 12 = {shown(wanted.value)}" if given else None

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
        pairs = [found for a, b in combinations(distinct, 2) for found in _pairs([a], [b])]
        ways: list[Callable[[], Iterable[tuple[float, str]]]] = [
            lambda: _runs(amounts),
            lambda: pairs,
            lambda: _times(each, counts),
            lambda: [*_changes(compared), *_percentages(compared)] if is_rate else _with_rates(each, rates),
            lambda: self._totals,
        ]
        if widely:
            ways += [
                lambda: ((a / n, f"{shown(a)} / {shown(n)}") for a in distinct for n in counts),
                lambda: _times([*_runs(amounts), *pairs], counts),
                lambda: (_total(some) for n in (3, 4) for some in combinations(distinct, n)),
                lambda: ((abs(v - c), f"{w} - {shown(c)}") for v, w in _runs(distinct) for c in distinct),
                lambda: self._subsets,
                lambda: bills(operands) if wanted.is_money else (),
                lambda: (found for a, b in combinations(counts, 2) for found in _times(_times(each, [a]), [b])),
                lambda: [*self._lines, *_with_rates(self._lines, rates)] if wanted.is_money else (),
                lambda: _changes(self._compared) if is_rate else (),
                lambda: _multiples([*compared, *self._compared]) if is_factor else (),
            ]
        searches: list[Search] = [partial(_among, cache(partial(_sorted, way))) for way in ways]
        if widely:
            searches += [partial(self._evidence_times, counts), partial(self._with_evidence, distinct)]
            searches += [self._as_a_factor] if is_factor else []
            searches += [partial(self._evidence_times, self._asked_for)] if wanted.is_money else []
        target, step = abs(wanted.value), wanted.step
        slack = 1e-6 if wanted.is_money and step == 1 else step / 2 + 1e-9
        for search in searches:
            found = search(target, slack)
            if found and sum(bool(search(target + n * step, slack)) for n in _DECOYS) <= _CHANCE:
                return f"{found} = {shown(target)}"
        return None


def could_compare(wanted: Detail, operands: Sequence[Detail]) -> bool:
    """Say whether a percentage compares two of these figures. It may do so by chance, so this is no proof."""
    pairs = [(abs(a.value), abs(b.value)) for a, b in permutations(operands, 2) if a.unit == b.unit != UNITS["%"]]
    results = (value for value, _ in (*_changes(pairs), *_percentages(pairs)))
    return wanted.unit == UNITS["%"] and any(abs(value - abs(wanted.value)) < 0.05 for value in results)


Search = Callable[[float, float], str | None]


def _sorted(way: Callable[[], Iterable[tuple[float, str]]]) -> list[tuple[float, str]]:
    return sorted(way())


def _among(results: Callable[[], list[tuple[float, str]]], target: float, slack: float) -> str | None:
    at = bisect_left(found := results(), (target - slack, ""))
    return found[at][1] if at < len(found) and found[at][0] <= target + slack else None


def nearest(operands: Sequence[tuple[int, Detail]], place: int) -> list[Detail]:
    """Pick the figures around a place in the reply, from all of them with their places, in order."""
    at = bisect_left(operands, place, key=lambda operand: operand[0])
    return [detail for _, detail in operands[max(0, at - _NEAREST) : at + _NEAREST // 2]]
