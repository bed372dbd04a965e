"""What a passage asserts, sentence by sentence, or for JSON field by field."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from .._language.cues import SWITCHES
from .._language.text import sentence_spans, terms

_FIELD = re.compile(
    r"""(?P<q>["'])(?P<key>[^"'\n]{1,80})(?P=q)\s*:\s*(?P<value>"(?:[^"\\]|\\.)*"|'[^'\n]*'|[-\w.+]+)?"""
)
_STRING = re.compile(r""""(?P<value>(?:[^"\\]|\\.)*)(?P<closed>")?""")
_QUOTE = re.compile("[\"']")
_IS_RECORD = re.compile(r"""[\[{\s]+["'][^"'\n]+["']\s*:""")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|_")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[ntr]")
# Scraped pages lose the space after a full stop.
_RUN_ON = re.compile(r"(?<=[a-z]{3}[.!?])(?=[A-Z][a-z]* [a-z])")


@dataclass
class Fact:
    """`start:end` of its passage. A field that is true, false or null has its name in `switch`."""

    text: str
    start: int
    end: int
    switch: str | None = None
    on: bool | None = True

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else " ", text)


def _entries(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Each field with its key, and each string that stands alone with none."""
    at = unclosed_until = 0
    while quote := _QUOTE.search(text, at):
        start, at = quote.span()
        if match := _FIELD.match(text, start):
            yield _HUMP.sub(" ", match["key"]), match
            at = match.end()
        elif start >= unclosed_until and (match := _STRING.match(text, start)):
            if match["closed"]:
                yield "", match
                at = match.end()
            else:
                # No escaped quote in a string that was cut off opens one that closes. Trying each is quadratic.
                unclosed_until = match.end()


def _fields(text: str) -> Iterator[Fact]:
    for key, match in _entries(text):
        value = match["value"] or ""
        if key and (word := value.strip("\"'").lower()) in SWITCHES:
            yield Fact(key, *match.span(), switch=key, on=SWITCHES[word])
        elif len(value) < 200:
            yield Fact(_unescaped(f"{key}: {value}"), *match.span())
        else:
            at = match.start("value")
            for start, end in sentence_spans(value):
                yield Fact(_unescaped(f"{key}: {value[start:end]}"), at + start, at + end)


def is_record(text: str) -> bool:
    return bool(_IS_RECORD.match(text))


def facts_of(text: str) -> list[Fact]:
    if is_record(text):
        return list(_fields(text))
    cuts = (
        [start, *(match.start() for match in _RUN_ON.finditer(text, start, end)), end]
        for start, end in sentence_spans(text)
    )
    return [Fact(text[start:end], start, end) for each in cuts for start, end in pairwise(each)]
