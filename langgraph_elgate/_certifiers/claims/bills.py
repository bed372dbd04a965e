"""Works out the bills that a reply's figures could make: prices times quantities, with a tax or a discount."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from ..._language.details import Detail
from ..._language.measures import UNITS
from .finding import shown

_MOST_PRICES, _MOST_RATES = 6, 2
_Sum = tuple[float, str]


def _lines(operands: Sequence[Detail], side: int) -> list[_Sum]:
    """Give each price, times the quantity that stands on one `side` of it: -1 before, 1 after, and 0 for none."""
    lines = []
    for at, price in enumerate(operands):
        if price.is_money:
            beside = operands[at + side] if 0 <= at + side < len(operands) else price
            count = 1 if beside.is_money or beside.unit == UNITS["%"] else beside.value
            written = shown(abs(price.value))
            lines.append((count * abs(price.value), written if count == 1 else f"{shown(count)} × {written}"))
    return lines[-_MOST_PRICES:]


def _totals(so_far: _Sum, lines: Sequence[_Sum], rates: Sequence[float]) -> Iterator[_Sum]:
    """Go on from a subtotal. Each rate is put on or taken off at most once, and the last line may be a credit."""
    value, written = so_far
    if not lines:
        yield so_far
    else:
        amount, line = lines[0]
        yield from _totals((value + amount, f"{written} + {line}"), lines[1:], rates)
        if len(lines) == 1:
            yield from _totals((value - amount, f"{written} - {line}"), (), rates)
    for at, rate in enumerate(rates):
        for factor in (100 + rate, 100 - rate):
            changed = value * factor / 100, f"({written}) × {shown(factor)}%"
            yield from _totals(changed, lines, [*rates[:at], *rates[at + 1 :]])


def bills(operands: Sequence[Detail]) -> Iterator[_Sum]:
    """Yield the total of each run of prices among `operands`, which are in the reply's order, with its sum."""
    rates = list(dict.fromkeys(d.value for d in operands if d.unit == UNITS["%"]))[-_MOST_RATES:]
    for lines in dict.fromkeys(tuple(_lines(operands, side)) for side in (-1, 1, 0)):
        for start, end in combinations(range(len(lines) + 1), 2):
            # Plain totals are tried elsewhere, and each one more is another chance to fit a wrong figure.
            yield from (bill for bill in _totals(lines[start], lines[start + 1 : end], rates) if "×" in bill[1])
