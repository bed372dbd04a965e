"""What a proof has established so far: the values in its quotations, and the results of its working."""

import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from .._language.details import Detail, details
from .._language.measures import converted
from .quotations import is_whole, places

CONSTANTS = frozenset(
    Fraction(text)
    for text in """0 1 2 3 4 5 6 7 8 9 10 11 12 14 16 24 25 28 30 31 36 52 60 100 180 360 365 1000 1024 3600
    5280 1e6 1e9 0.01 0.05 0.1 0.25 0.5 0.75 1.5 3.14""".split()
)
"""Numbers that need no source: small counts, and the ones in calendars, coins and units."""

_NUMERAL = re.compile(r"\d{1,40}(?:\.\d{1,40})?")
_SHORT_HASH = 7
_EXACT = 2**53
"""A detail holds its value as a float, which cannot tell longer numbers apart."""


def _same_amount(given: Detail, wanted: Detail) -> bool:
    """Say whether one amount is another, rounded to its last digit. A unit, a scale or a sign may be unsaid."""
    slack = wanted.step / 2 + 1e-9
    if given.unit and wanted.unit and given.unit != wanted.unit:
        amount = converted(given.value, given.unit, wanted.unit)
        return amount is not None and abs(amount - wanted.value) <= min(slack, 0.05 * abs(amount) + 1e-9)
    if wanted.unit and wanted.unit.dimension == "heat":
        return abs(given.value - wanted.value) <= slack
    if given.step > 1 and wanted.step > 1:
        return abs(abs(given.value) - abs(wanted.value)) <= slack
    return not set(given.keys).isdisjoint(wanted.keys) or abs(abs(given.value) - abs(wanted.value)) <= slack


def gives(given: Detail, wanted: Detail) -> bool:
    """Say whether one figure, date, time or identifier is the other, however each is written."""
    if given.sort == wanted.sort == "number":
        return _same_amount(given, wanted)
    same_year = wanted.sort != "date" or not (given.value and wanted.value) or given.value == wanted.value
    return same_year and not set(given.keys).isdisjoint(wanted.keys)


class Established:
    """Some quotations and results, and the values in them. A value is read only when it is first asked for."""

    def __init__(self, texts: list[str]) -> None:
        self._texts = texts

    @cached_property
    def whole(self) -> str:
        return "\n".join(self._texts)

    @cached_property
    def _numerals(self) -> Counter[Decimal | Fraction]:
        """Each number as it is written, and each part of a date or a time. The 7 of "7WPL39" is none."""
        return Counter(Decimal(m[0]) for m in _NUMERAL.finditer(self.whole) if is_whole(self.whole, m.span()))

    def _details(self, likely: str = "") -> Iterator[Detail]:
        """Read the texts one by one, since that is slow. The shortest that has some `likely` digits goes first."""
        texts = sorted(self._texts, key=lambda text: (likely not in text, len(text)))
        return (detail for text in texts for detail in details(text))

    def times_given(self, value: Fraction | str, *, in_any_form: bool = True) -> int:
        """Count the places that give a number or some words. Plain digits are quick to find, and "1,000" is not."""
        if isinstance(value, str):
            return len(list(places(value.lower(), self.whole.lower())))
        if self._numerals[size := abs(value)] or size >= _EXACT or not in_any_form:
            return self._numerals[size]
        key = float(size)
        return sum(key in detail.keys for detail in self._details())

    def _has_its_parts(self, wanted: Detail) -> bool:
        """Say whether the digits of a detail are here, though perhaps as parts of something else."""
        if wanted.sort in ("code", "date"):
            return bool(self.times_given(wanted.text))
        digits = list(map(float, _NUMERAL.findall(self.whole)))
        if wanted.sort == "time":
            # A record may give the hour and the minute a field each.
            return any(f"T{hour:02g}:{minute:02g}" in wanted.keys for hour, minute in pairwise(digits))
        # A bare number may be a part of something longer, as a year is of a date, or a card's last digits of its id.
        # A duration or a fraction may be given in parts, but 1,299 is not given by 1 and 299.
        parts = list(map(float, _NUMERAL.findall(wanted.text)))
        may_be_a_part = wanted.text.rstrip("%").isdecimal() or (len(parts) > 1 and "," not in wanted.text)
        return may_be_a_part and not wanted.is_money and set(parts).issubset(digits)

    def covers(self, wanted: Detail) -> bool:
        """Say whether a detail of the reply is one of these values. A hash may be shortened."""
        if abs(wanted.value) >= _EXACT and wanted.step == 1:
            return bool(self.times_given(wanted.text))
        is_hash = wanted.sort == "code" and len(wanted.text) >= _SHORT_HASH and wanted.text.isalnum()
        return self._has_its_parts(wanted) or any(
            gives(given, wanted) or (is_hash and given.text.startswith(wanted.text))
            for given in self._details(f"{abs(wanted.value):.0f}")
        )
