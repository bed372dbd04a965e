"""All of a turn's evidence, searched by number and by word. A passage is parsed only once a search lands in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from .._language.details import Detail, details
from .._language.text import fold, is_english, stem
from .search import Page
from .things import Fact
from .tools import ToolUse

_MOST_FACTS = 200
"""The most facts that one search takes from one passage."""


_REACH = 32


class Place(NamedTuple):
    """A fact, and the passage that it is in."""

    page: Page
    fact: Fact

    @property
    def details(self) -> list[Detail]:
        return self.page.sheet.details[self.fact]

    @property
    def beside(self) -> str:
        """Its value, and that of the field after it."""
        facts = self.page.facts
        at = bisect_left(facts, self.fact.start, key=lambda fact: fact.start)
        return " ".join(fact.value for fact in facts[at : at + 2])

    def has_in_order(self, stems: Sequence[str]) -> bool:
        """Say whether its value may have these stems, in this order."""
        text, at = fold(self.fact.value), 0
        return all((at := text.find(_root(term), at)) >= 0 for term in stems)

    def details_near(self, offset: int) -> list[Detail]:
        """Give its details. Of a long sentence, read only the words around an offset of the passage."""
        if len(self.fact.value) <= 2 * _REACH:
            return self.details
        text = self.page.text[max(self.fact.start, offset - _REACH) : offset + _REACH]
        words = text.partition(" ")[2] if offset - _REACH > self.fact.start and " " in text[:_REACH] else text
        return details(words, foreign=not is_english(words))

    def cite(self) -> dict[str, Any]:
        return self.page.cite(self.fact.start, self.fact.end)


def _at(page: Page, offsets: Sequence[int]) -> Iterator[Place]:
    """Yield the fact at each offset of a passage, or the nearest one."""
    for offset in offsets[:_MOST_FACTS]:
        at = bisect_right(page.facts, offset, key=lambda fact: fact.start)
        # A key that is a fact of its own starts inside the fact of its value.
        near = page.facts[max(0, at - 2) : at or 1][::-1]
        yield from (Place(page, fact) for fact in sorted(near, key=lambda fact: fact.end <= offset)[:1])


def _offsets(part: str, text: str) -> list[int]:
    found = [text.find(part)]
    while found[-1] >= 0 and len(found) <= _MOST_FACTS:
        found.append(text.find(part, found[-1] + 1))
    return found[:-1]


def _root(term: str) -> str:
    """Give the start that all the spellings of a stem share: "deliver" for "deliveri"."""
    return term[:-1] if len(term) > 3 and term[-1] in "iey" else term


class Ledger:
    """The passages that a claim may rest on, and the tool calls that it may report."""

    def __init__(self, pages: Sequence[Page], calls: Sequence[ToolUse] = ()) -> None:
        self.pages, self.calls = pages, calls

    @cached_property
    def documents(self) -> list[Page]:
        return [page for page in self.pages if page.passage.speaker == "document"]

    @cached_property
    def _folded(self) -> str:
        names = (name.lower() for name in (*(use.name for use in self.calls), *(p.passage.title for p in self.pages)))
        return "\n".join([*names, *(page.sheet.folded for page in self.pages)])

    def knows(self, word: str) -> bool:
        """Say whether a word, or one that starts like it, occurs anywhere."""
        return _root(stem(word))[:7] in self._folded

    def with_all(self, stems: Iterable[str], among: Sequence[Page] | None = None) -> Sequence[Page]:
        """Give the passages that may have all these stems."""
        pages = self.pages if among is None else among
        for root in sorted(map(_root, stems), key=len, reverse=True):
            pages = [page for page in pages if root in page.sheet.folded]
        return pages

    def between(self, low: float, high: float) -> Iterator[tuple[Place, int]]:
        """Yield each fact that has a number whose size is in this range, with that number's offset."""
        for page in self.pages:
            sizes, offsets = page.sheet.numbers
            if (first := bisect_left(sizes, low)) < len(sizes) and sizes[first] <= high:
                found = offsets[first : bisect_right(sizes, high)]
                yield from zip(_at(page, found), found, strict=False)

    def spelling(self, value: float) -> Iterator[tuple[Place, int]]:
        """Yield each fact that has a number in words, with that number's offset."""
        for page in self.pages:
            found = page.sheet.spelled.get(value, [])
            yield from zip(_at(page, found), found, strict=False)

    def matching(self, pattern: str, letters: str) -> Iterator[Place]:
        """Yield each fact that matches a lower-case pattern. Only passages that have `letters` are searched."""
        wanted = letters.encode("ascii", "ignore")
        for page in (page for page in self.pages if wanted in page.letters_and_digits):
            found = [match.start() for match in islice(re.finditer(pattern, page.sheet.lower), _MOST_FACTS)]
            yield from _at(page, found or [0] * bool(re.search(pattern, page.passage.title.lower())))

    def with_link(self, key: str) -> Iterator[Place]:
        """Yield each fact that has a link, and the first fact of each passage that comes from it."""
        for page in self.pages:
            yield from _at(page, page.links.get(key, ()))

    def having(self, stems: Collection[str]) -> Iterator[Place]:
        """Yield each fact that may have all these stems."""
        roots = sorted(map(_root, stems), key=len, reverse=True)
        for page in self.with_all(stems):
            offsets = _offsets(roots[0], page.sheet.lower) if roots else []
            places = _at(page, offsets) if offsets else (Place(page, fact) for fact in page.facts)
            yield from (place for place in dict.fromkeys(places) if all(root in place.fact.folded for root in roots))

    def switches(self, stems: frozenset[str]) -> list[tuple[Place, frozenset[str]]]:
        """List the true, false and null fields whose names have one of these stems, each with its name's own stems."""
        pages = (page for page in self.pages if not stems.isdisjoint(page.sheet.switch_words))
        return [(Place(page, fact), name) for page in pages for fact, name in page.sheet.switches if name & stems]
