"""Finds where the evidence gives an identifier, a date, a time or an amount, however each writes it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from ..._evidence.ledger import Ledger, Place
from ..._language.cues import LAST_DIGITS, ROUGHLY
from ..._language.details import Detail, number_key
from ..._language.measures import UNITS, converted

_ENOUGH = 50
"""The most places kept for one detail."""


def _same_unit(detail: Detail, other: Detail) -> bool:
    if detail.unit and other.unit and detail.unit != other.unit:
        return False
    # A temperature's sign is never left unsaid.
    return not (detail.unit and detail.unit.dimension == "heat" and detail.value * other.value < 0)


def _same_scale(detail: Detail, other: Detail) -> bool:
    """Say whether two amounts could be one. A table may leave its scale unsaid, but a million is not a billion."""
    scaled = all(each.step > 1 for each in (detail, other))
    return not scaled or number_key(detail.value) == number_key(other.value)


def _exactly(detail: Detail, ledger: Ledger) -> Iterator[Place]:
    for key in detail.keys:
        for place, other in ledger.find(key):
            same_year = detail.sort != "date" or not (detail.value and other.value) or detail.value == other.value
            if same_year and _same_unit(detail, other) and _same_scale(detail, other):
                yield place


def _rounded(detail: Detail, before: str, ledger: Ledger) -> Iterator[Place]:
    """Yield the amounts that round to this one. After "about", a whole number's last zeros are rounding too."""
    size, step = abs(detail.value), detail.step
    if roughly := ROUGHLY.search(before):
        digits = str(round(size / step))
        step *= 2 * 10 ** min(len(digits) - len(digits.rstrip("0")), max(0, len(digits) - 2))
    if roughly or not detail.is_count:
        for place, other in ledger.between(size - step / 2, size + step / 2):
            if (roughly or other.step < step) and _same_unit(detail, other):
                yield place


def _in_other_units(detail: Detail, ledger: Ledger) -> Iterator[Place]:
    if not (unit := detail.unit):
        return
    for other in dict.fromkeys(UNITS.values()):
        if other != unit and (amount := converted(detail.value, unit, other)) is not None:
            # Months differ in length, and a converted measure is rounded.
            rounding = abs((converted(detail.value + detail.step / 2, unit, other) or 0) - amount)
            slack = 0.025 * abs(amount) if unit.dimension in ("time", "data") else min(rounding, 0.05 * abs(amount) + 1)
            yield from (p for p, d in ledger.between(abs(amount) - slack, abs(amount) + slack) if d.unit == other)


def _inside_another(detail: Detail, before: str, ledger: Ledger) -> Iterator[Place]:
    """Yield the facts that hold it as a part: a card's number in its id, a year in a date, or a code with gaps."""
    if detail.sort == "code":
        parts = re.findall(r"[^\W\d_]+|\d+", str(detail.keys[0]))
        wanted = "".join(parts).casefold()
        pattern = r"(?<![a-z\d])" + r"[\W_]{0,3}".join(r"[\W_]?".join(part) for part in parts) + r"(?![a-z\d])"
    elif detail.sort == "number" and detail.text.isdigit() and not detail.is_count:
        wanted, is_tail = detail.text, LAST_DIGITS.search(before)
        pattern = detail.text + r"(?!\d)" if is_tail else rf"(?<![\d.]){detail.text}(?!\d|\.\d)"
        if detail.unit or (len(detail.text) < 3 and not is_tail):
            pattern = rf"(?<=[a-z]){detail.text}(?![\d.])" if not detail.is_money else r"(?!)"
    else:
        return
    # Compiling and running a pattern is slow, and most pages can be ruled out without it.
    for page in (page for page in ledger.pages if wanted in page.letters_and_digits):
        for match in re.finditer(pattern, page.text, re.IGNORECASE):
            at = bisect_right(page.facts, match.start(), key=lambda fact: fact.start)
            yield from (Place(page, fact) for fact in page.facts[max(0, at - 1) :][:1])
        if page.facts and re.search(pattern, page.passage.title, re.IGNORECASE):
            yield Place(page, page.facts[0])


def homes_of(detail: Detail, text: str, ledger: Ledger) -> list[Place]:
    """List the facts that give a detail of `text`: as it is, or else rounded, converted or inside another."""
    before = text[max(0, detail.start - 30) : detail.start]
    if found := list(dict.fromkeys(islice(_exactly(detail, ledger), 20 * _ENOUGH))):
        rounded = _rounded(detail, before, ledger) if detail.sort == "number" and not detail.is_money else ()
        tails = _inside_another(detail, before, ledger) if LAST_DIGITS.search(before) else ()
        return [*found, *islice(rounded, _ENOUGH), *islice(tails, _ENOUGH)]
    ways = [_inside_another(detail, before, ledger)]
    if detail.sort == "number":
        ways = [_rounded(detail, before, ledger), _in_other_units(detail, ledger), *ways]
    return next(filter(None, (list(dict.fromkeys(islice(way, _ENOUGH))) for way in ways)), [])


def in_another_form(detail: Detail, ledger: Ledger) -> Place | None:
    """Find the fact that a detail with no source garbles: in its unit, its sign, its year or one character."""
    for key in detail.keys:
        for place, other in ledger.find(key):
            if detail.sort == "date" or (detail.unit and other.unit and detail.unit.dimension == other.unit.dimension):
                return place
    wanted = str(detail.keys[0]) if detail.sort == "code" else ""
    for page in ledger.pages if len(wanted) > 4 else ():
        for key, entries in page.sheet.by_key.items():
            if isinstance(key, str) and len(key) == len(wanted) and sum(map(str.__ne__, key, wanted)) <= 2:
                return Place(page, entries[0].fact)
    return None
