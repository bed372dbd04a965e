"""Which parts of the evidence a question leads to: those about what it names, and those linked to them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from .._answers.question import Question
from .._answers.spans import span_key
from .._text import NAME, STOPWORDS
from .search import Page, joined

_PARAGRAPH = re.compile(r"(?:[^\n]+\n?)+")


def subject(title: str) -> str:
    """A title as other text would mention it: less its "(film)"."""
    return f" {' '.join(span_key(title.partition(' (')[0]))} "


@dataclass
class Part:
    """A titled passage is about its title. Otherwise each paragraph is about the names in it."""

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


class Chain:
    def __init__(self, question: Question, pages: Sequence[Page]) -> None:
        self.question, self.pages = question, pages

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

    def reaches(self, page: Page, at: int) -> bool:
        part = next((p for p in self.parts if p.page is page and p.start <= at < p.end), None)
        return part is not None and any(part is f or f.mentions(part) or part.mentions(f) for f in self.first_hop)
