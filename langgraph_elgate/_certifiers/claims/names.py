"""Finds the records and rows that a claim is about."""

from collections.abc import Callable, Iterable
from functools import cache
from itertools import product

from ..._evidence.ledger import Ledger, Place
from ..._evidence.things import Thing
from ..._language.cues import (
    LAST_DIGITS,
    SUPPOSES,
)
from ..._language.details import Detail, details
from ..._language.text import terms
from .finding import Finding
from .sources import homes_of

MOST_THINGS = 40


def identifies(detail: Detail, text: str) -> bool:
    """Say whether a detail of `text` names a thing, as a code, a long number or a card's last digits do."""
    if detail.sort != "number" or detail.unit or not detail.text.isdigit():
        return detail.sort == "code"
    return len(detail.text) > 4 or bool(LAST_DIGITS.search(text, max(0, detail.start - 30), detail.start))


class Names:
    """Finds the records and rows that a piece of a reply names."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.in_text, self.by_identifier = cache(self._in_text), cache(self._by_identifier)

    def _by_details(self, text: str, fits: Callable[[Detail, str], bool]) -> list[Place]:
        named = (detail for detail in details(text, foreign=False) if fits(detail, text))
        return [place for detail in named for place in homes_of(detail, text, self._ledger) if place.fact.key]

    def _by_identifier(self, text: str) -> list[Place]:
        return self._by_details(text, identifies)

    def _by_words(self, text: str) -> list[Place]:
        """Find the things with the most words in values that the text gives whole."""
        said = set(terms(text))
        found: dict[Place, int] = {}
        for page, term in product(self._ledger.pages, sorted(said)):
            facts = page.sheet.names.get(term, ())
            for fact in facts if len(facts) <= MOST_THINGS else ():
                if fact.as_name <= said:
                    given = (other.as_name for other in fact.thing.facts[:MOST_THINGS] if other.as_name <= said)
                    found[Place(page, fact)] = len(fact.as_name.union(*given))
        most = max(found.values(), default=0)
        return [place for place, size in found.items() if size == most]

    def _in_text(self, text: str) -> list[list[Place]]:
        """List what the text names by an identifier, in words, and by a date."""
        ways = (
            self.by_identifier(text),
            self._by_words(text),
            self._by_details(text, lambda d, _: d.sort == "date"),
        )
        return [places for places in ways if 0 < len(places) <= MOST_THINGS]

    def in_part(self, said: Iterable[str]) -> list[Place]:
        """Find the things whose names have a word that no other name in their passage has, as "Printer jam" may."""
        found = ((page, page.sheet.names.get(term, ())) for page in self._ledger.pages for term in sorted(said))
        return [Place(page, facts[0]) for page, facts in found if len(facts) == 1]

    def nearest(self, finding: Finding) -> list[Place]:
        """Give the things that a claim is about, by its own words or else by what it stands under."""
        layers = (finding.statement.checked, *finding.statement.context)
        return next((named[0] for named in map(self.in_text, layers) if named), [])


def is_related(one: Thing, other: Thing) -> bool:
    """Say whether two things are one, or one is a part of the other."""
    return one in other.lineage() or other in one.lineage()


def is_supposed(place: Place) -> bool:
    """Say whether a fact is something that the user only asks or supposes."""
    return place.page.passage.speaker == "user" and bool(SUPPOSES.search(place.fact.value))
