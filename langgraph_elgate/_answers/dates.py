"""Dates in their usual spellings. 01/02/2024 is ambiguous, so it is compared as written."""

import re
from collections.abc import Iterator

MONTHS = "january february march april may june july august september october november december".split()
_MONTH = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"\b(?:(\d{{4}})[-/](\d\d?)[-/](\d\d?)"
    rf"|{_DAY} (?:of )?({_MONTH})\.?,? (\d{{4}})"
    rf"|({_MONTH})\.? {_DAY} ?,? ?(\d{{4}}))(?!\d)",
    re.IGNORECASE,
)


def _month(name: str) -> int:
    return [month[:3] for month in MONTHS].index(name.casefold().replace("ı", "i")[:3]) + 1


def dates(text: str) -> Iterator[tuple[str, int, int]]:
    """Each full date, as its ISO form with its start and end."""
    for match in _DATE.finditer(text):
        if match[1]:
            year, month, day = match[1], int(match[2]), match[3]
        elif match[4]:
            year, month, day = match[6], _month(match[5]), match[4]
        else:
            year, month, day = match[9], _month(match[7]), match[8]
        yield f"{year}-{month:02}-{int(day):02}", *match.span()


def as_date(text: str) -> str | None:
    """The ISO form, if `text` is one date and nothing else."""
    if len(text) < 8 or not text[-1].isdigit():
        return None
    return next((iso for iso, start, end in dates(text) if (start, end) == (0, len(text))), None)


def written_apart(iso: str, text: str) -> bool:
    """Whether `text` has the year, and anywhere the day beside its month, in words or in digits."""
    year, month, day = map(int, iso.split("-"))
    name = MONTHS[(month - 1) % 12][:3]
    together = (
        rf"\b(?:{name}\w*\.? 0?{day}|0?{day}(?:st|nd|rd|th)? (?:of )?{name}"
        rf"|0?{month}[-/.]0?{day}|0?{day}[-/.]0?{month})(?!\d)"
    )
    return str(year) in text and bool(re.search(together, text, re.IGNORECASE))
