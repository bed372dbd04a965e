"""The structure of a passage: things (records, rows and sentences) and the facts that belong to each."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice

from .._language.cues import SWITCHES
from .._language.outline import Span
from .._language.reports import spaced
from .._language.text import fold, sentence_spans, terms

_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[ntr]")
_LONGEST_VALUE, _LONGEST_NAME = 200, 60


@dataclass(eq=False)
class Thing:
    """A record, a row, or a line of text."""

    parent: "Thing | None" = None
    facts: list["Fact"] = field(default_factory=list)
    parts: list["Thing"] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    """The keys of the lists and mappings in it."""

    def new_part(self) -> "Thing":
        self.parts.append(part := Thing(self))
        return part

    def lineage(self) -> Iterator["Thing"]:
        """Yield the thing, and then each thing that it is a part of."""
        thing: Thing | None = self
        while thing:
            yield thing
            thing = thing.parent

    def all_facts(self) -> Iterator["Fact"]:
        """Yield its own facts, and then its parts'."""
        waiting = deque([self])
        while waiting:
            yield from (thing := waiting.popleft()).facts
            waiting += thing.parts


@lru_cache(maxsize=1 << 14)
def terms_of(text: str) -> frozenset[str]:
    """Give the stems of a short text. Keys and values repeat, so they are remembered."""
    return frozenset(terms(text))


@dataclass(eq=False)
class Fact:
    """A field, a cell or a sentence, at `start:end` of its passage. A sentence has no `key`."""

    key: str
    value: str
    start: int
    end: int
    thing: Thing

    @property
    def switch(self) -> bool:
        """Whether it is a field that is true, false or null."""
        return bool(self.key) and self.value.lower() in SWITCHES

    @property
    def on(self) -> bool | None:
        return SWITCHES[self.value.lower()] if self.switch else True

    @property
    def text(self) -> str:
        return self.key if self.switch else f"{self.key}: {self.value}" if self.key else self.value

    @cached_property
    def terms(self) -> frozenset[str]:
        own = terms_of(self.value) if len(self.value) < 60 else frozenset(terms(self.value))
        return terms_of(self.key) if self.switch else terms_of(self.key) | own

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def as_name(self) -> frozenset[str]:
        """The stems of a field's value, if that is a few words by which a reply could refer to its thing."""
        if not self.key or self.switch or len(self.value) >= _LONGEST_NAME:
            return frozenset()
        is_worded = any(len(word) > 1 and word[:2].isalpha() for word in self.value.replace("_", " ").split())
        return terms_of(spaced(self.value)) if is_worded else frozenset()


def unescaped(text: str) -> str:
    """Read the escapes of a JSON or Python string."""
    return _ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else " ", text) if "\\" in text else text


def add_field(thing: Thing, key: str, text: str, span: Span, start: int | None = None) -> None:
    """Add the value at `span` as a fact that begins at `start`. A long value gives a fact for each sentence."""
    value = text[span[0] : span[1]]
    if len(value) < _LONGEST_VALUE:
        thing.facts.append(Fact(key, unescaped(value), span[0] if start is None else start, span[1], thing))
        return
    for first, last in sentence_spans(value.replace("\\n", " \n")):
        thing.facts.append(Fact(key, unescaped(value[first:last]), span[0] + first, span[0] + last, thing))


def terms_around(fact: Fact) -> frozenset[str]:
    """Give a fact's stems, with those of its record and of the headings above it."""
    return fact.terms.union(
        *(other.terms for thing in islice(fact.thing.lineage(), int(not fact.key), None) for other in thing.facts[:30])
    )
