"""Finds a quotation in the evidence."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import product

from .._evidence.search import Page
from .._evidence.tools import BLANK
from .form import Quotation

_GAP = re.compile(r"""(?:\\[ntr]|\\(?!(?-i:[ntr]))|[\s"'‘’“”*`\u00ad\u200b-\u200f\u2060\ufeff])+""")
"""What a copy may add, drop or change: white space, quotation marks, escapes, emphasis and invisible characters."""
_INSIDE = re.compile(r"(?<=[A-Za-z\d])[A-Za-z\d]|(?<=\d)[.,]\d|(?<=\d[.,])\d")
_SEAM = re.compile(r"(?<=\\[a-z])|(?<=\\u[\da-fA-F]{4})|(?<=\d)T\d\d:|(?<=\dT)\d\d:")
"""Where letters and digits meet and are two things: after an escape, and between an ISO date and its time."""


def is_whole(text: str, span: tuple[int, int]) -> bool:
    """Say whether a span splits no word or number: "29" is no quotation of "129", nor "12" of "12.5"."""
    return not any(_INSIDE.match(text, at) and not _SEAM.match(text, at) for at in span)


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


def places(words: str, text: str, start: int = 0, *, loosely: bool = False) -> Iterator[tuple[int, int]]:
    """Yield each place at which `text` has these words whole, from `start` on."""
    spans = (_loose if loosely else _exact)(words.strip(), text, start) if words.strip() else ()
    return (span for span in spans if is_whole(text, span))


def locate(words: str, text: str, start: int = 0) -> tuple[int, int] | None:
    """Find the first exact copy of these words, or else the first loose one."""
    return next(places(words, text, start), None) or next(places(words, text, start, loosely=True), None)


def _in_cells(words: str, page: Page) -> Iterator[tuple[int, int]]:
    """Yield each copy that is whole fields of a record, whatever stands beside it: "24" of the CSV row "7,24,310"."""
    if words in page.text:
        starts, ends = {fact.start for fact in page.facts}, {fact.end for fact in page.facts}
        yield from ((start, end) for start, end in _exact(words, page.text, 0) if start in starts and end in ends)


def _over_blanks(words: str, page: Page) -> Iterator[tuple[int, int]]:
    """Yield each copy that runs over the model's own words. Those are blank in the page, and so they show nothing."""
    if BLANK in page.text:
        pattern = f"(?<!{BLANK})" + "".join(f"[{re.escape(letter)}{BLANK}]" for letter in words)
        for match in re.finditer(pattern, page.text):
            if any(map(str.isalpha, match[0])) and is_whole(page.text, match.span()):
                yield match.span()


class Evidence:
    """The passages that a proof may quote. None of them is a reply of the model's.

    Of two that have the same words, a public one is credited before a private one, and then the earlier.
    """

    def __init__(self, pages: Sequence[Page]) -> None:
        self.pages = pages
        self._known = set(pages)

    def find(self, quote: str | Quotation) -> Quotation | None:
        """Return the place that has a quotation, or `None` if there is none."""
        if isinstance(quote, Quotation):
            return quote if quote.page in self._known and quote.text.strip() else None
        for private, loosely in product((False, True), repeat=2):
            for page in self.pages:
                if page.passage.private == private and (span := next(places(quote, page.text, loosely=loosely), None)):
                    return Quotation(page, *span)
        for search, page in product((_in_cells, _over_blanks), self.pages) if quote.strip() else ():
            if span := next(search(quote.strip(), page), None):
                return Quotation(page, *span)
        return None
