"""Finds dates and times of day, in their usual spellings."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

MONTHS = "january february march april may june july august september october november december".split()
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_MONTH = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:(\d{{4}})(?:[-/]|\.(?=(?:0?[1-9]|1[0-2])\.(?:[12]\d|3[01]|0?[1-9])(?!\.?\d)))(\d\d?)[-/.](\d\d?)"
    rf"|{_DAY} (?:of )?({_MONTH})\.?,? (\d{{4}})"
    rf"|({_MONTH})\.? {_DAY} ?,? ?(\d{{4}}))(?!\d)",
    re.IGNORECASE,
)
_DAY_OF_YEAR = re.compile(rf"\b(?:{_DAY} (?:of )?({_MONTH})|({_MONTH})\.? {_DAY})\b", re.IGNORECASE)
YEAR = re.compile(r"(?<![\d,.])\b(?:1\d|20)\d\d\b(?!,\d)")
LONE_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b(?![-–]\d)")
"""A year that does not open a range."""
CLOCK = re.compile(
    r"\b(\d{1,2})(?::(\d\d?)(?::\d\d)?)?[ \t]{0,2}([ap])(?:\. ?)?m\b"
    r"|(?:\b|(?<=[\d\0]T))(\d{1,2}):(\d\d?)(?::\d\d(?:\.\d+)?)?(?:\b|(?=[Zh]\b))",
    re.IGNORECASE,
)
_OTHER_SPACE = re.compile(r"[\u00a0\u1680\u2000-\u200b\u202f\u205f\u3000\ufeff](?!(?<=\d.)\d{3}(?!\d))")


def plain_spaces(text: str) -> str:
    """Put a plain space for each typographic one, as CLDR writes before AM. One that groups thousands stays."""
    return text if text.isascii() else _OTHER_SPACE.sub(" ", text)


def _month(name: str) -> int:
    return [month[:3] for month in MONTHS].index(name.casefold().replace("ı", "i")[:3]) + 1


def dates(text: str) -> Iterator[tuple[str, int, int]]:
    """Find each full date, as its ISO form with its start and end."""
    for match in _DATE.finditer(plain_spaces(text)):
        if match[1]:
            year, month, day = match[1], int(match[2]), match[3]
        elif match[4]:
            year, month, day = match[6], _month(match[5]), match[4]
        else:
            year, month, day = match[9], _month(match[7]), match[8]
        yield f"{year}-{month:02}-{int(day):02}", *match.span()


def times(text: str) -> Iterator[tuple[set[str], int, int]]:
    """Find each time of day, with what it may be on a 24-hour clock: 5 PM is 17:00, and 5:00 is either."""
    for match in CLOCK.finditer(plain_spaces(text)):
        written, minute = match[1] or match[4], int(match[2] or match[5] or 0)
        hour = int(written)
        if match[3]:
            hours = [hour % 12 + 12 * (match[3].lower() == "p")]
        else:
            hours = [hour % 24] if 12 < hour <= 24 or written[0] == "0" else [hour % 12, hour % 12 + 12]
        yield {f"T{each:02}:{minute:02}" for each in hours}, *match.span()


@lru_cache(maxsize=1024)
def as_moment(text: str) -> str | None:
    """Return the ISO form, if `text` is one date, one day of a month or one unambiguous time, and nothing else."""
    text = plain_spaces(text)
    if day := _DAY_OF_YEAR.fullmatch(text):
        return f"--{_month(day[2] or day[3]):02}-{int(day[1] or day[4]):02}"
    # With no AM or PM, 16:9 is a ratio and 45:30 a duration.
    if (match := CLOCK.fullmatch(text)) and (match[3] or (len(match[5]) == 2 and int(match[4]) < 24)):
        if text.count(":") > 1 and ":00" not in text[-6:]:
            return None
        readings = next(times(text))[0]
        return readings.pop() if len(readings) == 1 else None
    return next(dates(text))[0] if _DATE.fullmatch(text) else None


def find_moment(iso: str, text: str) -> list[tuple[int, int]]:
    """Find where `text` gives what `as_moment` read, in any spelling."""
    if iso[0] == "T":
        return [(start, end) for readings, start, end in times(text) if iso in readings]
    if iso[0] == "-":
        return [(day.start, day.end) for day in days(text) if day.readings == ((int(iso[2:4]), int(iso[5:])),)]
    return [(start, end) for found, start, end in dates(text) if found == iso] if iso[:4] in text else []


_LOCALES = "de fr es pt it nl pl sv da nb fi cs ro hu tr el ru uk id ar hi".split()
_IN_DIGITS = re.compile(r"(?<![\d./-])(\d\d?)(?:([./-])(\d\d?)\2(\d{4})|/(\d\d?)(?:/(\d\d))?)(?![\d/]|[.,]\d)")
_ANY_MONTH = re.compile(r"(?<![\d.,])(\d\d?)(?:\.|er|º)? (?:de )?([^\W\d_]{3,12})\.?(?:,? (?:de )?(\d{4})(?!\d))?")
_WITH_SIGNS = re.compile(r"(?:(\d{4}) ?[年년] ?)?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_LAST_DAY = re.compile(
    r"(?:\s?[-–—/]\s?|,? (?:to|and|or|through) )(\d\d?)(?:st|nd|rd|th)?(?![\d:%]| ?[ap]\.?m\b|[.,]\d| [a-z]+s\b)", re.I
)
_YEAR_AFTER = re.compile(r",? (\d{4})(?![\d:])")


class Day(NamedTuple):
    """A day as written at `start:end`. `readings` are its possible (month, day): 01/02 has two."""

    readings: tuple[tuple[int, int], ...]
    year: int | None
    start: int
    end: int


@cache
def months_abroad() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.lower().rstrip("."): number
        for locale in _LOCALES
        for width in ("abbreviated", "wide")
        for number, name in get_month_names(width, locale=locale).items()
    }


def _written_days(text: str, foreign: bool) -> Iterator[Day]:
    for iso, start, end in dates(text):
        yield Day(((int(iso[5:7]), int(iso[8:])),), int(iso[:4]), start, end)
    for match in _ANY_MONTH.finditer(text):
        abroad = (foreign or match[3]) and match[2].lower() not in MONTHS
        if month := months_abroad().get(match[2].lower()) if abroad else match[3] and _month(match[2]):
            yield Day(((int(month), int(match[1])),), int(match[3]) if match[3] else None, *match.span())
    for match in _DAY_OF_YEAR.finditer(text):
        if (name := match[2] or match[3]) not in ("may", "march", "mar") or match[3]:
            last = _LAST_DAY.match(text, match.end()) if match[3] else None
            year = _YEAR_AFTER.match(text, (last or match).end())
            known = int(year[1]) if year else None
            yield Day(((_month(name), int(match[1] or match[4])),), known, *match.span())
            if last and int(last[1]) > int(match[4]):
                yield Day(((_month(name), int(last[1])),), known, last.start(1), (year or last).end())
    for match in _WITH_SIGNS.finditer(text):
        yield Day(((int(match[2]), int(match[3])),), int(match[1]) if match[1] else None, *match.span())
    for match in _IN_DIGITS.finditer(text):
        one, other = int(match[1]), int(match[3] or match[5])
        readings = ((other, one),) if match[2] == "." else ((one, other), (other, one))
        yield Day(readings, int(match[4]) if match[4] else None, *match.span())


def days(text: str, *, foreign: bool = False) -> Iterator[Day]:
    """Find each day of a month, with its year or without. In `foreign` text, other languages' months count."""
    for day in _written_days(plain_spaces(text), foreign):
        if possible := tuple((month, date) for month, date in day.readings if 1 <= month <= 12 and 1 <= date <= 31):
            yield day._replace(readings=possible)
