"""Numbers with units: 2 months is not 2 years, and €50 is not $50."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .figures import plain, spelled

_NUMBER = r"(?<![\d.,])(?P<number>\d[\d,]{0,20}(?:\.\d{1,20})?)"
_DIMENSIONS = {
    name: re.compile(pattern)
    for name, pattern in {
        "money": rf"(?P<unit>[$€£¥₹]) ?{_NUMBER}",
        "time": rf"{_NUMBER}[ -](?:business |working |calendar )?(?P<unit>second|minute|hour|day|week|month|year)s?\b",
        "size": rf"{_NUMBER} ?(?P<unit>[mk]?g|m?l|[mck]m|[kmgt]b|lb|oz|mile)s?\b",
        "scale": rf"{_NUMBER} ?° ?(?P<unit>[cf])\b",
        "sign": rf"(?<![\w°-])(?P<unit>-?){_NUMBER} ?°",
    }.items()
}


class _Measure(NamedTuple):
    amount: tuple[str, str]
    unit: str
    text: str


def _measures(text: str) -> Iterator[_Measure]:
    for figure in reversed(list(spelled(text))):
        text = text[: figure.start] + plain(figure.value) + text[figure.end :]
    text = text.lower().replace("−", "-")
    for dimension, pattern in _DIMENSIONS.items():
        for match in pattern.finditer(text):
            yield _Measure((dimension, match["number"].replace(",", "")), match["unit"], match[0])


def in_other_units(said: str, source: str, *, money: bool = False) -> list[str]:
    """Each measure in `said` whose number `source` gives only in another unit of the same dimension.

    Models put "$" before any sum, so for a bare figure a currency tells nothing. It counts only with `money`.
    """
    mine = [measure for measure in _measures(said) if money or measure.amount[0] != "money"]
    units: dict[tuple[str, str], set[str]] = {}
    for measure in _measures(source) if mine else ():
        units.setdefault(measure.amount, set()).add(measure.unit)
    return [measure.text for measure in mine if measure.unit not in units.get(measure.amount, {measure.unit})]
