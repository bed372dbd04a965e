"""Which parts of the evidence a question leads to: those about what it names, and those linked to them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from .._language.question import Question
from .._language.spans import span_key
from .._language.text import NAME, STOPWORDS
from .search import Page, joined

_PARAGRAPH = re.compile(r"(?:[^\n]+\n?)+")
_FEW_NAMES = 30
"""Up to this many, searching for each name is faster than the index."""


def subject(title: str) -> str:
    """Write a title as other text would mention it: less its "(film)"."""
    return f" {' '.join(span_key(title.partition(' (')[0]))} "


@dataclass(eq=False)
class Part:
    """A stretch of evidence with one subject: a titled passage and its title, or a paragraph and its names."""

    page: Page
    start: int
    end: int

    @cached_property
    def said(self) -> str:
        whole = self.end - self.start == len(self.page.text)
        return self.page.joined if whole else joined(self.page.text[self.start : self.end])

    @cached_property
    def subjects(self) -> set[str]:
        if self.page.passage.title:
            return {subject(self.page.passage.title)}
        names = map(subject, NAME.findall(self.page.text, self.start, self.end))
        return {name for name in names if not STOPWORDS.issuperset(name.split())}

    def mentions(self, other: "Part") -> bool:
        return any(name in self.said for name in other.subjects)


class _Subjects:
    """What some parts are about, indexed so that the time to look through a text does not grow with their number."""

    def __init__(self, parts: Iterable[Part]) -> None:
        self.names = {name for part in parts for name in part.subjects}

    @cached_property
    def lengths(self) -> dict[str, set[int]]:
        """The number of words in each name, by its first word."""
        found: dict[str, set[int]] = {}
        for name in self.names:
            words = name[1:-1].split(" ")
            found.setdefault(words[0], set()).add(len(words))
        return found

    def mentioned_in(self, part: Part) -> set[str]:
        if len(self.names) <= _FEW_NAMES:
            return {name for name in self.names if name in part.said}
        words = part.said[1:-1].split(" ")
        return self.names.intersection(
            f" {' '.join(words[at : at + length])} "
            for at, word in enumerate(words)
            if word in self.lengths
            for length in self.lengths[word]
        )


class Chain:
    def __init__(self, question: Question, pages: Sequence[Page]) -> None:
        self.question, self.pages = question, pages
        self._reached: dict[Part, bool] = {}

    @cached_property
    def parts(self) -> list[Part]:
        return [
            Part(page, *span)
            for page in self.pages
            for span in (
                [(0, len(page.text))] if page.passage.title else map(re.Match.span, _PARAGRAPH.finditer(page.text))
            )
        ]

    @cached_property
    def first_hop(self) -> list[Part]:
        asked = joined(self.question.text)
        named = [part for part in self.parts if any(name in asked for name in part.subjects)]
        return named or (self.parts[:1] if self.pages[0].passage.title else self.parts)

    @cached_property
    def _parts_of(self) -> dict[Page, list[Part]]:
        found: dict[Page, list[Part]] = {}
        for part in self.parts:
            found.setdefault(part.page, []).append(part)
        return found

    @cached_property
    def _first_parts(self) -> set[Part]:
        return set(self.first_hop)

    @cached_property
    def _first_subjects(self) -> _Subjects:
        return _Subjects(self.first_hop)

    @cached_property
    def _mentioned_by_first(self) -> set[str]:
        return set().union(*map(_Subjects(self.parts).mentioned_in, self.first_hop))

    def reaches(self, page: Page, at: int) -> bool:
        """Say whether a place is in the first hop, or in a part that mentions it or that it mentions."""
        parts = self._parts_of.get(page, [])
        before = bisect_right(parts, at, key=lambda part: part.start)
        if not before or at >= (part := parts[before - 1]).end:
            return False
        if part not in self._reached:
            self._reached[part] = (
                part in self._first_parts
                or bool(self._first_subjects.mentioned_in(part))
                or not part.subjects.isdisjoint(self._mentioned_by_first)
            )
        return self._reached[part]
