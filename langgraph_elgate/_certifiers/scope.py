"""The part of the evidence that one claim is checked against."""

import re
from collections.abc import Sequence
from functools import cached_property

from .._evidence.facts import Fact
from .._evidence.search import Page
from .._language.dates import MONTHS, dates, times
from .._language.figures import Figure, same_figure
from .._language.text import stem

PASSAGES = 3
"""The most passages that one claim may draw on."""


class Scope:
    """The few passages that one claim may draw on. Words scattered over fifty passages would support anything."""

    def __init__(self, wanted: set[str], pages: Sequence[Page]) -> None:
        self.pages: list[Page] = []
        self.terms: set[str] = set()
        left = list(pages)
        while left and len(self.pages) < PASSAGES:
            best = max(left, key=lambda page: len((wanted - self.terms) & page.terms))
            left.remove(best)
            self.pages.append(best)
            self.terms |= best.terms
        self.page, self.fact = max(
            ((page, fact) for page in self.pages for fact in page.facts),
            key=lambda pair: len(wanted & pair[1].terms),
            default=(self.pages[0], Fact("", 0, 0)),
        )

    @cached_property
    def text(self) -> str:
        return "\n".join(f"{page.passage.title}\n{page.text}" for page in self.pages)

    @cached_property
    def dates(self) -> set[str]:
        return {iso for iso, _, _ in dates(self.text) if "01" <= iso[5:7] <= "12"}

    @cached_property
    def times(self) -> set[str]:
        return {iso for readings, _, _ in times(self.text) for iso in readings}

    def has_code_for(self, name: str) -> bool:
        """Records shorten places, as CA for California."""
        return any(
            name[0] == a.lower() and b.lower() in name[1:]
            for a, b in re.findall(r"""["'] ?([A-Z])([A-Z])["']""", self.text)
        )

    def has(self, figure: Figure) -> bool:
        """A table may leave a figure's sign or scale unsaid, but a million is not a billion."""
        return any(
            same_figure(figure, found)
            or (abs(figure.value) == abs(found.value) and len({figure.unit, found.unit} - {None}) < 2)
            for page in self.pages
            for found in page.figures
        )

    def knows(self, word: str) -> bool:
        """Stems miss "safety" for "safe", so a long shared start counts too."""
        root = stem(word)
        if root in self.terms or (len(root) > 4 and any(root[:6] in page.squeezed for page in self.pages)):
            return True
        return len(word) > 2 and any(MONTHS[int(iso[5:7]) - 1].startswith(word) for iso in self.dates)
