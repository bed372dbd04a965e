"""The sums that the evidence's own records and columns give, whatever the reply states."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, islice

from ..._evidence.ledger import Ledger
from ..._evidence.sheet import Sheet
from ..._evidence.things import Thing
from ..._language.cues import QUANTITY_KEY
from . import ways
from .finding import shown

_LARGEST_SUBSET = 8
_MOST_AMOUNTS = 30
_FEW_RATIOS = 12
"""Among more pairs of figures than this, a whole percentage fits one by chance."""


def _numbers(sheet: Sheet, thing: Thing) -> dict[str, float]:
    read = ((fact.key, sheet.details[fact]) for fact in thing.facts if fact.key)
    return {key: found[0].value for key, found in read if found and all(d.sort == "number" for d in found)}


def _line_totals(sheet: Sheet) -> Iterator[tuple[float, str]]:
    """Yield each record's quantity times each of its other figures."""
    for numbers in (_numbers(sheet, thing) for thing in sheet.things):
        for key in filter(QUANTITY_KEY.search, numbers):
            others = ((value, shown(value)) for other, value in numbers.items() if other != key)
            yield from ways.times(others, [numbers[key]])


def _balances(sheet: Sheet) -> Iterator[tuple[float, str]]:
    """Yield the difference between each two sums of money in a record, such as what was billed and what was paid."""
    for thing in sheet.things:
        amounts = [d.value for fact in thing.facts if fact.key for d in sheet.details[fact][:1] if d.is_money]
        for low, high in combinations(sorted(amounts[:_LARGEST_SUBSET]), 2):
            yield high - low, f"{shown(high)} - {shown(low)}"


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


class RecordSums:
    """One turn's results, each worked out on first use."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    @cached_property
    def _columns(self) -> list[tuple[list[float], Thing]]:
        return [found for page in self._ledger.pages for found in _columns(page.sheet)]

    @cached_property
    def totals(self) -> list[tuple[float, str]]:
        """Each column's total and mean, and the total times the length of a list beside it, such as of passengers."""
        found: list[tuple[float, str]] = []
        for column, thing in self._columns:
            if len(column) == 1 and not any(1 < n < 10 for n in thing.lists.values()):
                continue
            value, written = (
                ways.total(column) if len(column) <= 20 else (sum(column), f"the sum of {len(column)} rows")
            )
            found += ways.times([(value, written)], {n for n in thing.lists.values() if 1 < n < 10})
            found += [(value, written)] if len(column) > 1 else []
            if len(column) > 2:
                found.append((value / len(column), f"({written}) / {len(column)}"))
        return found

    @cached_property
    def subsets(self) -> list[tuple[float, str]]:
        """The total of each choice of rows from a short column."""
        columns = (column for column, _ in self._columns if 2 < len(column) <= _LARGEST_SUBSET)
        return [
            ways.total(some) for column in columns for n in range(2, len(column)) for some in combinations(column, n)
        ]

    @cached_property
    def compared(self) -> list[tuple[float, float]]:
        """Each two figures of one column, such as two plans' speeds, if the evidence has only a few."""
        pairs = (pair for column, _ in self._columns for pair in combinations(column, 2))
        found = list(islice(pairs, _FEW_RATIOS + 1))
        return [*found, *((b, a) for a, b in found)] if len(found) <= _FEW_RATIOS else []

    @cached_property
    def differences(self) -> list[tuple[float, str]]:
        """The difference between each two sums of money in the tools' records, as given and as cents."""
        found = (
            (fact, detail)
            for page in self._ledger.pages
            for fact, details in page.sheet.details.items()
            for detail in details[:1]
            if page.passage.speaker == "tool" and detail.sort == "number" and not detail.is_count
        )
        amounts = list(dict.fromkeys(d.value for f, d in found if d.is_money or (f.key and not d.unit)))[:_MOST_AMOUNTS]
        pairs = combinations(sorted(amounts), 2)
        return sorted(((b - a) / n, f"{shown(b / n)} - {shown(a / n)}") for a, b in pairs for n in (1, 100))

    @cached_property
    def balances(self) -> list[tuple[float, str]]:
        """What is left of one sum of money in a record after another."""
        return [found for page in self._ledger.pages for found in _balances(page.sheet)]

    @cached_property
    def lines(self) -> list[tuple[float, str]]:
        """Each record's price times its quantity."""
        return [found for page in self._ledger.pages for found in _line_totals(page.sheet)]

    @cached_property
    def asked_for(self) -> set[float]:
        """The lengths of time in the user's last words, such as the 5 of "for 5 days"."""
        sheets = [page.sheet for page in self._ledger.pages if page.passage.speaker == "user"][-1:]
        found = (d for sheet in sheets for each in sheet.details.values() for d in each)
        return {d.value for d in found if d.unit and d.unit.dimension == "time" and d.value > 1}
