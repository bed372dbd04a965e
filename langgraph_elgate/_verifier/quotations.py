"""Finds a quotation in the evidence."""

import json
import re
from collections.abc import Iterator, Sequence

from .._evidence.search import Page
from .form import Quotation

_GAP = re.compile(r"""(?:\\[ntr]|[\s"'‘’“”\\*`\u00ad\u200b-\u200f\u2060\ufeff])+""")
"""What a copy may add, drop or change: white space, quotation marks, escapes, emphasis and invisible characters."""
_ESCAPE = re.compile(r"\\(?:[a-z]|u[\da-fA-F]{4})$")
_JOINED = re.compile(r"\d[.,]\d")


def _splits_a_word(text: str, at: int) -> bool:
    """Say whether a place is inside a word or a number: "29" is no quotation of "129", nor "12" of "12.5"."""
    pair = text[at - 1 : at + 1] if at else ""
    if len(pair) == 2 and pair.isascii() and pair.isalnum():
        return not _ESCAPE.search(text, max(0, at - 6), at)
    return any(_JOINED.match(text, start) for start in (at - 2, at - 1) if start >= 0)


def _exact(words: str, text: str, start: int) -> Iterator[tuple[int, int]]:
    while (start := text.find(words, start)) >= 0:
        yield start, start + len(words)
        start += 1


def _loose(words: str, text: str, start: int) -> Iterator[tuple[int, int]]:
    for form in dict.fromkeys([words, json.dumps(words)]):
        pieces = [piece for piece in _GAP.split(form) if piece]
        if pieces and max(pieces, key=len).lower() in text.lower():
            pattern = re.compile(f"(?:{_GAP.pattern})?".join(map(re.escape, pieces)), re.IGNORECASE)
            yield from (match.span() for match in pattern.finditer(text, start))


def locate(words: str, text: str, start: int = 0, *, loosely: bool = True) -> tuple[int, int] | None:
    """Find where `text` has these words whole, from `start` on."""
    for find in (_exact, _loose) if loosely else (_exact,):
        for first, last in find(words.strip(), text, start) if words.strip() else ():
            if not (_splits_a_word(text, first) or _splits_a_word(text, last)):
                return first, last
    return None


class Evidence:
    """The passages that a proof may quote. None of them is a reply of the model's. The earlier of two is credited."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self.pages = pages
        self._known = set(pages)

    def find(self, quote: str | Quotation) -> Quotation | None:
        """Return the place that has a quotation, or `None` if there is none."""
        if isinstance(quote, Quotation):
            return quote if quote.page in self._known and quote.text.strip() else None
        for loosely in (False, True):
            for page in self.pages:
                if span := locate(quote, page.text, loosely=loosely):
                    return Quotation(page, *span)
        return None
