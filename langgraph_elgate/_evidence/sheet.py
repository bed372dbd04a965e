"""One passage's facts, indexed by their details and their words. A passage is read once, however many turns cite it."""

import re
import threading
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime, timezone
from functools import cached_property, lru_cache
from itertools import takewhile

from cachetools import LRUCache, cached

from .._language.cues import MOMENT_KEY, MONEY_KEY, NAME_WORDS
from .._language.details import Detail, details, number_key
from .._language.figures import spelled
from .._language.measures import CENTS, Unit, unit_named
from .._language.reports import spaced
from .._language.text import fold, is_english, words
from .facts import read_things
from .things import Fact, Thing, terms_of, unescaped

# A pattern that opens with one plain digit is searched for several times faster.
_NUMERAL = re.compile(r"\d\d{0,29}(?:\.\d{1,30})?")
_GROUPED = re.compile(
    r"\d(?:\d{0,2}(?:[,.'’\u00a0\u2009\u202f ]\d{3}){1,6}(?:[.,]\d{1,9})?(?!\d)|\d{0,8},\d\d?(?!\d)(?:,[\d,]+)?)"
)
_SWITCH = re.compile(r"""["']: ?["']?(?:true|false|null|none|no|yes)\b""", re.IGNORECASE)
_SHORT_VALUE = 40


@lru_cache(maxsize=1 << 14)
def _details_of_value(key: str, value: str, currency: str) -> list[Detail]:
    """Read a field's details. Its key can give a bare number a unit, or show that it is in cents or a timestamp."""
    found, named = details(value), words(key)
    if len(found) != 1 or found[0].sort != "number" or found[0].text != value or found[0].unit:
        return found
    [number] = found
    seconds = number.value / 1000 if number.value > 1e12 else number.value
    if 1e9 < seconds < 3e9 and MOMENT_KEY.search(key):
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


class _Details(dict[Fact, list[Detail]]):
    """Each fact's details, read when they are first asked for."""

    def __missing__(self, fact: Fact) -> list[Detail]:
        if len(fact.value) >= _SHORT_VALUE:
            found = details(fact.value, foreign=not is_english(fact.value))
        else:
            currencies = (other.value for other in fact.thing.facts[:30] if other.key.lower() == "currency")
            found = _details_of_value(fact.key, fact.value, next(currencies, ""))
        self[fact] = found
        return found


class Sheet:
    """What a passage holds. Each view is made on first use, and only some need the passage parsed."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.details = _Details()

    @cached_property
    def folded(self) -> str:
        return fold(unescaped(self.text) if "\\u" in self.text else self.text)

    @cached_property
    def lower(self) -> str:
        """Its text in lower case, at the same offsets."""
        return self.text.replace("İ", "I").lower()

    @cached_property
    def things(self) -> list[Thing]:
        things = [read_things(self.text)]
        for thing in things:
            things += thing.parts
        return things

    @cached_property
    def facts(self) -> list[Fact]:
        return sorted((fact for thing in self.things for fact in thing.facts), key=lambda fact: fact.start)

    @cached_property
    def numbers(self) -> tuple[list[float], list[int]]:
        """The size of each run of digits, in order, and where each stands. A grouped number counts whole too."""
        found = [(float(match[0]), match.start()) for match in _NUMERAL.finditer(self.text)]
        for match in _GROUPED.finditer(self.text):
            keys = (key for detail in details(match[0], foreign=True) + details(match[0]) for key in detail.keys)
            found += ((key, match.start()) for key in keys if isinstance(key, float))
        found.sort()
        return [size for size, _ in found], [at for _, at in found]

    @cached_property
    def spelled(self) -> dict[float, list[int]]:
        """Where each number in words stands."""
        index = defaultdict(list)
        for figure in spelled(self.text):
            index[float(figure.value)].append(figure.start)
        return dict(index)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset().union(*(fact.terms for fact in self.facts))

    @cached_property
    def names(self) -> dict[str, list[Fact]]:
        """The fields that name their things, by each stem: those called a name, and each thing's first in words."""
        index = defaultdict(list)
        for thing in self.things:
            first = next((fact for fact in thing.facts if fact.as_name and not self.details[fact]), None)
            for fact in thing.facts:
                for term in fact.as_name if fact is first or NAME_WORDS & terms_of(fact.key) else ():
                    index[term].append(fact)
        return dict(index)

    @cached_property
    def switch_words(self) -> frozenset[str]:
        """The stems of the keys that are true, false or null, found without parsing."""
        keys = {self.text[max(0, match.start() - 40) : match.start()] for match in _SWITCH.finditer(self.text)}
        return frozenset().union(*(terms_of(spaced(key.replace("'", '"').rpartition('"')[2])) for key in keys))

    @cached_property
    def switches(self) -> list[tuple[Fact, frozenset[str]]]:
        """The fields that are only ever true, false or null, each with the stems that no other key has."""
        valued = {fact.key for fact in self.facts if not fact.switch}
        found = [fact for fact in self.facts if fact.switch and fact.key not in valued]
        keys = Counter(term for key in {fact.key for fact in self.facts} for term in terms_of(key))
        return [(fact, frozenset(term for term in fact.terms if keys[term] == 1)) for fact in found]


@cached(LRUCache(1_000_000, getsizeof=lambda sheet: len(sheet.text) + 500), lock=threading.Lock())
def sheet_of(text: str) -> Sheet:
    """Read a passage, or recall it. About a million characters' worth is kept."""
    return Sheet(text)
