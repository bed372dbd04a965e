"""One passage's facts, indexed by their details and their words. A passage is read once, however many turns cite it."""

import re
import threading
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timezone
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple, cast

from cachetools import LRUCache, cached

from .._language.cues import MONEY_KEY, NAME_KEY, PLACE_KEY
from .._language.dates import MONTHS, WEEKDAYS
from .._language.details import Detail, details, number_key
from .._language.measures import CENTS, Unit, unit_named
from .._language.places import places_coded
from .._language.text import is_english, stem, terms, words
from .facts import read_things
from .things import Fact, Thing, terms_of

_MOMENT_KEY = re.compile(
    r"time|date|created|updated|expir|\b(?:at|dt|on|due|until|since|from|start|end|ts)$", re.IGNORECASE
)
_ISO_PERIOD = re.compile(
    r"P(?:(?P<years>\d+)Y)?(?:(?P<months>\d+)M)?(?:(?P<weeks>\d+)W)?(?:(?P<days>\d+)D)?"
    r"(?:T(?:(?P<hours>\d+)H)?(?:(?P<minutes>\d+)M)?)?"
)


class Entry(NamedTuple):
    """A detail, and the fact that it stands in."""

    fact: Fact
    detail: Detail


@lru_cache(maxsize=1 << 14)
def _details_of_value(key: str, value: str, currency: str) -> list[Detail]:
    """Read a field's details. Its key can give a bare number a unit, or show that it is in cents or a timestamp."""
    found, named = details(value), words(key)
    if period := _ISO_PERIOD.fullmatch(value):
        spoken = (f"{count} {unit}" for unit, count in period.groupdict().items() if count)
        return [*found, *details(" ".join(spoken))]
    if len(found) != 1 or found[0].sort != "number" or found[0].text != value or found[0].unit:
        return found
    [number] = found
    seconds = number.value / 1000 if number.value > 1e12 else number.value
    if 1e9 < seconds < 3e9 and _MOMENT_KEY.search(key):
        return [number, *details(datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%d %H:%M"))]
    if CENTS.intersection(named):
        return [
            replace(number, keys=(number_key(number.value / 100),), value=number.value / 100, step=0.01),
            replace(number, unit=Unit("cents", "cents", 0)),
        ]
    if currency and (value.isdigit() or MONEY_KEY.search(key)):
        in_cents = (number_key(number.value / 100),) if value.isdigit() else ()
        return [
            replace(number, keys=number.keys + in_cents, unit=unit_named(currency) if MONEY_KEY.search(key) else None)
        ]
    # A price per day is not in days, and nor is a "fee_month".
    named = list(takewhile("per".__ne__, named))
    has_unit = len(named) > 1 or named[:1] in (["days"], ["hours"], ["minutes"], ["months"], ["years"])
    unit = unit_named(named[-1]) if has_unit else None
    if unit and unit.size and MONEY_KEY.search(" ".join(named[:-1])):
        return found
    return [replace(number, unit=unit)]


def _calendar_words(day: Detail) -> Iterator[str]:
    for month, date in cast(tuple[tuple[int, int], ...], day.keys):
        yield from (stem(MONTHS[month - 1]), MONTHS[month - 1][:3], str(int(day.value)))
        with suppress(ValueError):
            yield stem(WEEKDAYS[datetime(int(day.value), month, date).weekday()])


class Sheet:
    """What a passage holds. Each index is built on first use."""

    def __init__(self, text: str) -> None:
        self.size = len(text)
        self.whole = read_things(text)
        self.facts = sorted(self.whole.all_facts(), key=lambda fact: fact.start)

    @cached_property
    def things(self) -> list[Thing]:
        things = [self.whole]
        for thing in things:
            things += thing.parts
        return things

    @cached_property
    def details(self) -> dict[Fact, list[Detail]]:
        currencies = {fact.thing: fact.value for fact in self.facts if fact.key.lower() == "currency"}
        return {
            fact: _details_of_value(fact.key, fact.value, currencies.get(fact.thing, ""))
            if len(fact.value) < 40
            else details(fact.value, foreign=not is_english(fact.value))
            for fact in self.facts
        }

    @cached_property
    def by_key(self) -> dict[Hashable, list[Entry]]:
        index = defaultdict(list)
        for fact, found in self.details.items():
            for detail in found:
                for key in detail.keys:
                    index[key].append(Entry(fact, detail))
        return dict(index)

    @cached_property
    def amounts(self) -> list[float]:
        """Each number that it holds, in order of size."""
        return sorted(key for key in self.by_key if isinstance(key, float))

    @cached_property
    def by_term(self) -> dict[str, list[Fact]]:
        index = defaultdict(list)
        for fact in self.facts:
            for term in fact.terms:
                index[term].append(fact)
        return dict(index)

    @cached_property
    def terms(self) -> frozenset[str]:
        """Its words' stems, with the month, the weekday and the year of each date."""
        days = {detail for found in self.details.values() for detail in found if detail.sort == "date"}
        keys = {key for thing in self.things for key in thing.keys}
        return frozenset(self.by_term).union(*map(terms_of, keys), *map(_calendar_words, days))

    @cached_property
    def names(self) -> dict[str, list[Fact]]:
        """The fields that name their things, by each stem: those called a name, and each thing's first in words."""
        index = defaultdict(list)
        for thing in self.things:
            worded = [fact for fact in thing.facts if fact.as_name and not self.details[fact]] or [
                f for f in thing.facts if f.as_name
            ]
            for fact in {*worded[:1], *(fact for fact in thing.facts if NAME_KEY.search(fact.key))}:
                for term in fact.as_name:
                    index[term].append(fact)
        return {term: sorted(facts, key=lambda fact: fact.start) for term, facts in index.items()}

    @cached_property
    def places(self) -> frozenset[str]:
        """The stems of the countries and regions that its fields give by code."""
        codes = {f.value for f in self.facts if len(f.value) < 4 and f.value.isupper() and PLACE_KEY.search(f.key)}
        return frozenset(terms(" ".join(name for code in codes for name in places_coded(code))))

    @cached_property
    def counts(self) -> frozenset[int]:
        """The lengths of its lists and tables."""
        return frozenset(length for thing in self.things for length in thing.lists.values())

    @cached_property
    def switches(self) -> list[tuple[Fact, frozenset[str]]]:
        """The fields that are true, false or null, each with the stems that no other field has."""
        found = {(fact.key, fact.on): fact for fact in self.facts if fact.switch}
        return [
            (fact, frozenset(t for t in fact.terms if all(f.key == fact.key for f in self.by_term[t])))
            for fact in found.values()
        ]


@cached(LRUCache(1_000_000, getsizeof=lambda sheet: sheet.size + 500), lock=threading.Lock())
def sheet_of(text: str) -> Sheet:
    """Read a passage, or recall it. About a million characters' worth is kept."""
    return Sheet(text)
