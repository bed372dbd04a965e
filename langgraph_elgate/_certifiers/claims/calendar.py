"""Works with dates and times that have sources: the time between two, a later day or time, and the day of the week."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from itertools import combinations, product
from typing import cast

from ..._evidence.ledger import Ledger, Place
from ..._language.cues import BEFOREHAND, END_KEY, NEXT_DAY, STARTS_ANEW, TIME_ZONE
from ..._language.dates import WEEKDAYS
from ..._language.details import Detail
from ..._language.measures import UNITS, converted
from .finding import Fault, Finding, says

_DAY = 24 * 60
_LEAP_YEAR = 2024
_FEW = 6
"""Among more lengths of time than this, one fits by chance."""
_HAS_ZONE = re.compile(r"\d(?:Z|[-+]\d\d:?\d\d| ?(?:UTC|GMT))$")
_WEEKDAY = re.compile(rf"\b({'|'.join(WEEKDAYS)}),? (?:the )?\**$", re.IGNORECASE)


def _days(detail: Detail, year: float = 0) -> Iterator[date]:
    """Yield each day that a date may be."""
    for month, day in cast(tuple[tuple[int, int], ...], detail.keys):
        with suppress(ValueError):
            yield date(int(detail.value or year) or _LEAP_YEAR, month, day)


def _minutes(clock: str) -> int:
    hour, minute = clock[1:].split(":")
    return 60 * int(hour) + int(minute)


def _lengths(moments: Sequence[Detail]) -> Iterator[tuple[int, str]]:
    """Yield the minutes from each date or time to each later one."""
    for first, last in combinations(moments, 2):
        written = f"{first.text} to {last.text}"
        if first.sort == last.sort == "time":
            for start, end in product(first.keys, last.keys):
                yield (_minutes(str(end)) - _minutes(str(start))) % _DAY, written
        elif first.sort == last.sort == "date":
            for opens, closes in product(_days(first, last.value), _days(last, first.value)):
                yield abs((closes - opens).days) * _DAY, written


class Calendar:
    """The sums on one turn's dates and times."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    @cached_property
    def _in_records(self) -> list[tuple[int, str]]:
        """The lengths of time within each record or line, if the evidence has only a few."""
        found: dict[int, str] = {}
        for page in self._ledger.pages:
            for thing in page.sheet.things:
                moments = [d for fact in thing.facts for d in page.sheet.details[fact] if d.sort in ("date", "time")]
                found |= _lengths(moments[:_FEW]) if page.passage.speaker != "system" else ()
                if len(found) > _FEW:
                    return []
        return list(found.items())

    @cached_property
    def _today(self) -> list[Detail]:
        """The date that the system prompt gives, if it gives just one."""
        sheets = (page.sheet for page in self._ledger.pages if page.passage.speaker == "system")
        days = [d for sheet in sheets for each in sheet.details.values() for d in each if d.sort == "date"]
        return days if len(days) == 1 else []

    def length(self, detail: Detail, moments: Sequence[Detail]) -> str | None:
        """Find the dates or times that a length of time lies between: among the reply's `moments`, or in a record."""
        if not (unit := detail.unit) or unit.dimension != "time":
            return None
        for minutes, written in [*_lengths([*self._today, *moments]), *self._in_records]:
            length = converted(minutes, UNITS["min"], unit) or 0
            if length and abs(length - detail.value) <= min(detail.step / 2, 0.05 * length):
                return f"{written} = {detail.value:g} {unit.name}"
        return None

    def later_day(self, detail: Detail, finding: Finding) -> str | None:
        """Find the sum that gives a date from a sourced one: the day after it, or the claim's number of days on."""
        spans = [
            converted(d.value, d.unit, UNITS["day"])
            for d in finding.homes
            if d.unit and (d.unit.size >= UNITS["day"].size or d.value * d.unit.size % UNITS["day"].size == 0)
        ]
        spans += [-span for span in spans if span] if BEFOREHAND.search(finding.statement.text) else []
        times = [home.fact.value for d, homes in finding.homes.items() if d.sort == "time" for home in homes]
        spans += [1] if NEXT_DAY.search(" ".join([finding.statement.text, *times])) else []
        for day, span in product(_days(detail), filter(None, spans)):
            with suppress(OverflowError):
                first = day - timedelta(span)
                if any(self._ledger.find((first.month, first.day))):
                    return f"{first:%m-%d} {'+' if span > 0 else '-'} {abs(span):g} days"
        return self._months_on(detail, finding)

    def may_follow(self, detail: Detail, finding: Finding) -> bool:
        """Say whether a date is the day after a period ends, or a time is a sourced one in another time zone."""
        if detail.sort == "date":
            before = (day - timedelta(1) for day in _days(detail) if day > date.min)
            ends = (place.fact.key for day in before for place, _ in self._ledger.find((day.month, day.day)))
            return any(map(END_KEY.search, ends)) and bool(STARTS_ANEW.search(finding.statement.text))
        if detail.sort != "time" or not TIME_ZONE.search(finding.statement.text):
            return False
        minute = str(detail.keys[0])[-2:]
        zoned = (place for hour in range(24) for place, _ in self._ledger.find(f"T{hour:02}:{minute}"))
        return any(_HAS_ZONE.search(place.fact.value) for place in zoned)

    def _months_on(self, detail: Detail, finding: Finding) -> str | None:
        """Find the sourced date in the claim from which this one is a number of months that the evidence gives."""
        starts = [day for other in finding.homes if other.sort == "date" and other.value for day in _days(other)]
        given = (d for page in self._ledger.pages for each in page.sheet.details.values() for d in each)
        spans = {converted(d.value, d.unit, UNITS["month"]) for d in given if d.unit} if starts and detail.value else ()
        for first, day in product(starts, _days(detail)):
            months = 12 * (day.year - first.year) + day.month - first.month
            if day.day == first.day and months > 0 and any(span and abs(span - months) < 1e-6 for span in spans):
                return f"{first} + {months} months"
        return None


def other_time(detail: Detail, given: Mapping[Detail, Sequence[Place]]) -> str | None:
    """Find the sum that gives a time of day from another. `given` has the reply's sourced details.

    The reply gives the other time or the length of time, and what it leaves out stands in the same record.
    """
    for stated, homes in given.items():
        records = ((home.page.sheet, home.fact.thing) for home in homes[:_FEW])
        beside = (d for sheet, thing in records for fact in thing.facts[:30] for d in sheet.details[fact])
        for other in (*given, *beside):
            start, length = (stated, other) if stated.sort == "time" else (other, stated)
            span = start.sort == "time" and length.unit and converted(length.value, length.unit, UNITS["min"])
            for first, last in product(start.keys, detail.keys) if span and span < _DAY else ():
                gap = _minutes(str(last)) - _minutes(str(first))
                if span in (gap % _DAY, -gap % _DAY):
                    return f"{start.text} {'+' if span == gap % _DAY else '-'} {span:g} min = {detail.text}"
    return None


def wrong_weekday(finding: Finding, detail: Detail) -> Fault | None:
    """Object to "Monday, June 12" where the evidence gives the year, and that day is a Friday."""
    named = detail.sort == "date" and _WEEKDAY.search(
        finding.statement.checked, max(0, detail.start - 20), detail.start
    )
    if not named or any(named[1].lower() in home.fact.value.lower() for home in finding.homes[detail]):
        return None
    dated = [
        (WEEKDAYS[day.weekday()], home)
        for home in finding.homes[detail]
        for other in home.details
        if other.sort == "date" and other.value and set(other.keys) & set(detail.keys)
        for day in _days(other)
    ]
    if not dated or any(weekday == named[1].lower() for weekday, _ in dated):
        return None
    weekday, home = dated[0]
    return Fault(named[1], f"It says {named[1]}, but {says(home)}, which is a {weekday.title()}.", home)
