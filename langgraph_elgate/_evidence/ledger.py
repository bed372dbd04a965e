"""All of a turn's evidence, searched by detail and by word."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from .._language.details import Detail
from .._language.text import stem
from .search import Page
from .things import Fact
from .tools import ToolUse

_MOST_FACTS = 60
"""A word in more facts of one passage than this, such as a column's name, says nothing of which fact is meant."""


class Place(NamedTuple):
    """A fact, and the passage that it is in."""

    page: Page
    fact: Fact

    @property
    def details(self) -> list[Detail]:
        return self.page.sheet.details[self.fact]

    def cite(self) -> dict[str, Any]:
        return self.page.cite(self.fact.start, self.fact.end)


class Ledger:
    """The passages that a claim may rest on, and the tool calls that it may report."""

    def __init__(self, pages: Sequence[Page], calls: Sequence[ToolUse] = ()) -> None:
        self.pages, self.calls = pages, calls

    @property
    def just_failed(self) -> bool:
        """Whether a call has failed since the user last spoke."""
        return any(use.failed and use.is_recent for use in self.calls)

    def find(self, key: Hashable) -> Iterator[tuple[Place, Detail]]:
        """Yield each detail that has this key."""
        for page in self.pages:
            for fact, detail in page.sheet.by_key.get(key, ()):
                yield Place(page, fact), detail

    def between(self, low: float, high: float) -> Iterator[tuple[Place, Detail]]:
        """Yield each number whose size is in this range."""
        for page in self.pages:
            amounts = page.sheet.amounts
            for amount in amounts[bisect_left(amounts, low) : bisect_right(amounts, high)]:
                yield from ((Place(page, fact), detail) for fact, detail in page.sheet.by_key[amount])

    def sharing(self, wanted: Iterable[str]) -> Counter[Place]:
        """Count, for each fact, how many of these stems it has."""
        stems, shared = frozenset(wanted), Counter[Place]()
        for page in self.pages:
            facts = dict.fromkeys(f for term in sorted(stems) for f in page.sheet.by_term.get(term, ())[:_MOST_FACTS])
            shared.update({Place(page, fact): len(stems & fact.terms) for fact in facts})
        return shared

    def knows(self, word: str, pages: Sequence[Page] | None = None) -> bool:
        """Say whether a word occurs. Stems miss "safety" for "safe", so a long shared start counts too."""
        root, pages = stem(word), self.pages if pages is None else pages
        return any(root in page.terms for page in pages) or (len(root) > 4 and any(root[:6] in p.folded for p in pages))
