"""Splits the evidence into the sources that a reply can cite: pages, search results and numbered entries."""

import re
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from .._language.details import links
from .ledger import Ledger
from .search import Page
from .tools import TOOL, ToolUse

_NUMBERED = re.compile(r"(?:^|(?<=\\n))[ \t]*\[(\d{1,3})\]", re.MULTILINE)

_Part = tuple[set[Hashable], int, int]
"""The names of a source, and its start and end in a passage."""


class Origin(NamedTuple):
    """One source, at `start:end` of a passage. Its `names` are its link's key, its title and its number."""

    names: set[Hashable]
    page: Page
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.page.text[self.start : self.end]

    @property
    def ledger(self) -> Ledger:
        return Ledger([Page(self.page.passage.model_copy(update={"text": self.text}), self.page.index)])


def _keys(text: str) -> set[Hashable]:
    return {key for key, _ in links(text)}


def _numbered(text: str) -> Iterator[_Part]:
    marks = list(_NUMBERED.finditer(text))
    for mark, end in zip(marks, [*(mark.start() for mark in marks[1:]), len(text)], strict=False):
        yield {int(mark[1]), *_keys(text[mark.end() : end])}, mark.start(), end


def _records(page: Page) -> Iterator[_Part]:
    """Yield each record that has a link as a field's value."""
    for fact in page.facts if page.text.lstrip().startswith(("{", "[")) else ():
        if fact.key and fact.value.startswith("http"):
            # A record may keep its link in a part of its own, such as "metadata".
            own = next((t for t in fact.thing.lineage() if any(f.value.count(" ") > 3 for f in t.facts)), fact.thing)
            facts = list(own.all_facts())
            titles = {other.value.lower() for other in facts if other.key == "title"}
            yield _keys(fact.value) | titles, min(f.start for f in facts), max(f.end for f in facts)


def _around_links(text: str) -> Iterator[_Part]:
    """Give each link its paragraph or line, with the unlinked ones on both sides, since either may be its text."""
    gap = "\n\n" if all(len(_keys(block)) < 2 for block in text.split("\n\n")) else "\n"
    linked, at = [], 0
    for block in text.split(gap):
        linked += [(keys, at, at + len(block))] if (keys := _keys(block)) else []
        at += len(block) + len(gap)
    starts, ends = [0, *(end for *_, end in linked)], [*(start for _, start, _ in linked[1:]), len(text)]
    return zip((keys for keys, *_ in linked), starts, ends, strict=False)


def origins(pages: Sequence[Page], uses: Sequence[ToolUse]) -> list[Origin]:
    """List the sources in the evidence. A page that was fetched by its link is one, whatever it links to."""
    # A passage keeps the length of the result that it came from.
    fetched = {(TOOL + use.name, len(use.result)): _keys(use.short_arguments) for use in uses}
    found = []
    for page in (page for page in pages if page.passage.speaker not in ("call", "error", "agent")):
        passage, text = page.passage, page.text
        own = _keys(passage.source) or fetched.get((passage.source, len(text)), set())
        names = {name.lower() for name in (passage.title, passage.source.removeprefix(TOOL)) if name}
        whole: list[_Part] = [({*own, *names}, 0, len(text))]
        parts = [] if len(own) == 1 else list(_numbered(text)) or list(_records(page)) or list(_around_links(text))
        found += [Origin(each, page, start, end) for each, start, end in parts or whole * bool(own or passage.title)]
        if passage.speaker == "document" and (parts or not (own or passage.title)):
            found.append(Origin(whole[0][0], page, 0, len(text)))
    return found
