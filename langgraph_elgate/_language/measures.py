"""Units: 24 months is 2 years, but 2 months is not, and €50 is not $50.

`pint` also reads "in", "a" and "bags" as units, so prose would need a list of the usual ones anyway.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from .figures import Figure, figures, spelled


class Unit(NamedTuple):
    """An amount in this unit is `amount * size + zero` in its dimension's base. A size of 0 converts to nothing."""

    name: str
    dimension: str
    size: float
    zero: float = 0


_SIZES: dict[str, dict[str, float]] = {
    "time": {
        "ms millisecond": 0.001,
        "sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "day night": 86400,
        "wk week": 604800,
        "mo month": 2629800,
        "yr year": 31557600,
    },
    "mass": {
        "mcg µg": 1e-6,
        "mg milligram": 0.001,
        "g gram": 1,
        "kg kilo kilogram": 1000,
        "lb pound": 453.592,
        "oz ounce": 28.3495,
        "tonne": 1e6,
    },
    "length": {
        "mm millimeter millimetre": 0.001,
        "cm centimeter centimetre": 0.01,
        "m meter metre": 1,
        "km kilometer kilometre": 1000,
        "inch inche": 0.0254,
        "ft foot feet": 0.3048,
        "mi mile": 1609.344,
    },
    "volume": {"ml milliliter millilitre": 0.001, "cl": 0.01, "l liter litre": 1, "gal gallon": 3.78541},
    "data": {"byte": 1, "kb kilobyte": 2**10, "mb megabyte": 2**20, "gb gigabyte": 2**30, "tb terabyte": 2**40},
    "speed": {"m/s": 1, "km/h kph": 1 / 3.6, "mph": 0.44704},
    "energy": {"wh": 1, "kwh": 1e3, "mwh": 1e6},
    "money": {
        "$ usd dollar cad aud": 0,
        "€ eur euro": 0,
        "£ gbp": 0,
        "¥ jpy yen 円 元 cny": 0,
        "₹ inr rupee": 0,
        "chf": 0,
    },
}
UNITS = {
    spelling: Unit(names.split()[0], dimension, size)
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for spelling in names.split()
}
UNITS |= dict.fromkeys(["°c", "celsius"], Unit("°c", "heat", 1))
UNITS |= dict.fromkeys(["°f", "fahrenheit"], Unit("°f", "heat", 5 / 9, -160 / 9))
UNITS |= dict.fromkeys(["%", "percent", "pct"], Unit("%", "share", 0))
CENTS = frozenset("cent cents pence minor".split())

_AFTER = re.compile(
    r"(?:\s?(?:[-–—]|to|and)\s?[\d.,]{1,12})?[ \u00a0\u202f-]?(?:(?:business|working|calendar|full|free|degrees) )?"
    r"(?P<unit>° ?[CFcf]\b|[$€£¥₹](?! ?\d)|[円元%]|[A-Za-zµ]+(?:/[hs]\b)?)"
)
_BEFORE = re.compile(r"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|INR|JPY)) ?[-−(]?$")


def unit_named(word: str) -> Unit | None:
    """Look a unit up by any of its spellings, in the singular or the plural."""
    word = word.lower().replace(" ", "")
    return UNITS.get(word) or (UNITS.get(word[:-1]) if len(word) > 2 and word[-1] == "s" else None)


def word_after(text: str, end: int) -> str:
    """Return the word or sign after a number. In a range, such as 4-6 days, it is the one after the range."""
    return match["unit"] if (match := _AFTER.match(text, end)) else ""


def unit_of(text: str, figure: Figure) -> Unit | None:
    """Read the unit that is written beside a figure."""
    if figure.unit == "%":
        return UNITS["%"]
    digit = next((at for at in range(figure.start, figure.end) if text[at].isdigit()), figure.start)
    if sign := _BEFORE.search(text, max(0, digit - 6), digit):
        return unit_named(sign[0].strip(" -−("))
    after = word_after(text, figure.end)
    # 4G is a network, and 5M is millions.
    return None if after in ("G", "M") else unit_named(after)


def converted(amount: float, unit: Unit, wanted: Unit) -> float | None:
    """Give an amount in another unit, or `None` if there is no fixed rate between the two."""
    if unit.dimension != wanted.dimension or not (unit.size and wanted.size):
        return None
    return (amount * unit.size + unit.zero - wanted.zero) / wanted.size


def _measures(text: str) -> Iterator[tuple[Figure, Unit]]:
    for figure in [*figures(text), *spelled(text)]:
        # Models put "$" before any sum, so a currency tells nothing of a bare answer.
        if (unit := unit_of(text, figure)) and unit.size:
            yield figure, unit


def in_other_units(said: str, source: str) -> list[str]:
    """List each measure in `said` whose number `source` gives only in another unit, or with another sign."""
    mine = list(_measures(said))
    known: dict[tuple[Fraction, str], set[tuple[Fraction, Unit]]] = {}
    for figure, unit in _measures(source) if mine else ():
        known.setdefault((abs(figure.value), unit.dimension), set()).add((figure.value, unit))
    return [
        f"{said[figure.start : figure.end]} {word_after(said, figure.end)}"
        for figure, unit in mine
        if (figure.value, unit) not in known.get((abs(figure.value), unit.dimension), {(figure.value, unit)})
    ]
