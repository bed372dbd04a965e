"""Dates and times of day in their usual spellings. 01/02/2024 is ambiguous, so it is compared as written."""

import re
from collections.abc import Iterator
from functools import lru_cache

MONTHS = "january february march april may june july august september october november december".split()
_MONTH = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:(\d{{4}})[-/](\d\d?)[-/](\d\d?)"
    rf"|{_DAY} (?:of )?({_MONTH})\.?,? (\d{{4}})"
    rf"|({_MONTH})\.? {_DAY} ?,? ?(\d{{4}}))(?!\d)",
    re.IGNORECASE,
)
_DAY_OF_YEAR = re.compile(rf"\b(?:{_DAY} (?:of )?({_MONTH})|({_MONTH})\.? {_DAY})\b", re.IGNORECASE)
YEAR = re.compile(r"(?<![\d,.])\b(?:1\d|20)\d\d\b(?!,\d)")
LONE_YEAR = re.compile(r"\b(?:1\d|20)\d\d\b(?![-–]\d)")
"""A year that does not open a range."""
CLOCK = re.compile(
    r"\b(\d{1,2})(?::(\d\d?)(?::00)?)? ?([ap])\.?m\b|(?:\b|(?<=\dT))(\d{1,2}):(\d\d?)(?::00)?(?:\b|(?=Z))",
    re.IGNORECASE,
)


def _month(name: str) -> int:
    return [month[:3] for month in MONTHS].index(name.casefold().replace("ı", "i")[:3]) + 1


def dates(text: str) -> Iterator[tuple[str, int, int]]:
    """Find each full date, as its ISO form with its start and end."""
    for match in _DATE.finditer(text):
        if match[1]:
            year, month, day = match[1], int(match[2]), match[3]
        elif match[4]:
            year, month, day = match[6], _month(match[5]), match[4]
        else:
            year, month, day = match[9], _month(match[7]), match[8]
        yield f"{year}-{month:02}-{int(day):02}", *match.span()


def _days(text: str) -> Iterator[tuple[str, int, int]]:
    """Find each day of a month, with its year left out, in the ISO form --03-31."""
    for match in _DAY_OF_YEAR.finditer(text):
        yield f"--{_month(match[2] or match[3]):02}-{int(match[1] or match[4]):02}", *match.span()
    yield from ((f"-{iso[4:]}", start, end) for iso, start, end in dates(text))


def times(text: str) -> Iterator[tuple[set[str], int, int]]:
    """Find each time of day, with what it may be on a 24-hour clock: 5 PM is 17:00, and 5:00 is either."""
    for match in CLOCK.finditer(text):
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
    if _DAY_OF_YEAR.fullmatch(text):
        return next(_days(text))[0]
    # With no AM or PM, 16:9 is a ratio and 45:30 a duration.
    if (match := CLOCK.fullmatch(text)) and (match[3] or (len(match[5]) == 2 and int(match[4]) < 24)):
        readings = next(times(text))[0]
        return readings.pop() if len(readings) == 1 else None
    return next(dates(text))[0] if _DATE.fullmatch(text) else None


def find_moment(iso: str, text: str) -> list[tuple[int, int]]:
    """Find where `text` gives what `as_moment` read, in any spelling."""
    if iso[0] == "T":
        return [(start, end) for readings, start, end in times(text) if iso in readings]
    written = _days(text) if iso[0] == "-" else dates(text) if iso[:4] in text else ()
    return [(start, end) for found, start, end in written if found == iso]


def written_apart(iso: str, text: str) -> bool:
    """Say whether `text` has the year, and anywhere the day beside its month, in words or in digits."""
    year, month, day = map(int, iso.split("-"))
    name = MONTHS[(month - 1) % 12][:3]
    together = (
        rf"\b(?:{name}\w*\.? 0?{day}|0?{day}(?:st|nd|rd|th)? (?:of )?{name}"
        rf"|0?{month}[-/.]0?{day}|0?{day}[-/.]0?{month})(?!\d)"
    )
    return str(year) in text and bool(re.search(together, text, re.IGNORECASE))
