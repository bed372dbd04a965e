"""Ranks one question's passages, and finds answers and figures in them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from math import fsum, log
from typing import Any

from .._core.proof import Passage
from .._language.dates import as_moment, find_moment
from .._language.details import links
from .._language.figures import Figure, figures, spelled
from .._language.spans import span_key
from .._language.text import STOPWORDS, fold, occurrences, terms, word_spans, words
from .._models.types import Json
from .sheet import Sheet, sheet_of
from .tables import Table, tables_in
from .things import Fact

DEPTH = 50
"""Passages kept for a question. A right consensus often has its passage outside the top five."""

_K1, _B = 1.5, 0.75
"""BM25's usual constants."""
_SIGNS = bytes(code for code in range(128) if not chr(code).isalnum())
_SPACES = bytes(code if chr(code).isalnum() else 32 for code in range(256))


def joined(text: str) -> str:
    """Put a space around each word, so that `in` finds whole words."""
    return f" {' '.join(words(text))} "


class Page:
    """A passage and what has been worked out about it. Each view is made on first use."""

    def __init__(self, passage: Passage, index: int | None) -> None:
        self.passage = passage
        self.text = passage.text
        self.index = index

    @cached_property
    def folded(self) -> str:
        return fold(self.text)

    @cached_property
    def words(self) -> list[str]:
        return words(self.text)

    @cached_property
    def joined(self) -> str:
        return f" {' '.join(self.words)} "

    @cached_property
    def title_words(self) -> list[str]:
        return words(self.passage.title)

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        return word_spans(self.text)

    @cached_property
    def figures(self) -> list[Figure]:
        return [*figures(self.text, brackets=True), *spelled(self.text)]

    @cached_property
    def sheet(self) -> Sheet:
        return sheet_of(self.text)

    @property
    def facts(self) -> list[Fact]:
        return self.sheet.facts

    @cached_property
    def terms(self) -> frozenset[str]:
        return self.sheet.terms.union(terms(self.passage.title))

    @cached_property
    def links(self) -> dict[str, list[int]]:
        """Where each link stands. The one that the passage comes from counts as standing at its start."""
        found: dict[str, list[int]] = {key: [0] for key, _ in links(self.passage.source)}
        for key, at in links(self.text):
            for form in {key, key.partition("?")[0].rstrip("/")}:
                found.setdefault(form, []).append(at)
        return found

    @cached_property
    def letters_and_digits(self) -> bytes:
        """The ASCII letters and digits of its title and text, in lower case."""
        return (self.passage.title + self.text).lower().encode("ascii", "ignore").translate(None, _SIGNS)

    def find(self, answer: str) -> Iterator[tuple[int, int]]:
        """Find each place that has the answer in whole words, perhaps twice. A date or time may be respelled."""
        key = span_key(answer)
        if iso := as_moment(answer):
            yield from find_moment(iso, self.text)
        if not all(map(self.folded.__contains__, key)):
            return
        # Most answers stand in the text just as they are written, and then only the words around them need reading.
        near = self.text.find(answer)
        if near >= 0:
            start, end = self.text.rfind(" ", 0, near) + 1, self.text.find(" ", near + len(answer))
            piece = self.text[start : end if end > 0 else None]
            for at in occurrences(key, words(piece)):
                spans = word_spans(piece)
                yield start + spans[at][0], start + spans[at + len(key) - 1][1]
                if any(self.folded.count(word) == 1 for word in key):
                    return
        for at in occurrences(key, self.words):
            yield self.spans[at][0], self.spans[at + len(key) - 1][1]

    def cite(self, start: int, end: int) -> Json:
        """Give the fields of a `Citation` for `text[start:end]`."""
        offset = self.passage.offset
        return {
            "source": self.passage.source,
            "speaker": self.passage.speaker,
            "passage": self.index,
            "start": offset + start,
            "end": offset + end,
            "quote": self.text[start:end],
        }

    @cached_property
    def tables(self) -> list[Table]:
        return tables_in(self.text)

    def cell(self, start: int) -> str | None:
        """Name the row and column of a place in a table."""
        return next(filter(None, (table.cell(start) for table in self.tables)), None)


def pages_of(passages: Sequence[Passage]) -> list[Page]:
    return [Page(passage, index) for index, passage in enumerate(passages)]


def query_words(question: str) -> list[str]:
    return list(dict.fromkeys(word for word in words(question) if word not in STOPWORDS))


def _roughly(folded: str) -> list[bytes]:
    """Split text into words for ranking only. It finds no places, so it is several times faster than `words`."""
    return folded.encode("ascii", "replace").translate(_SPACES).split()


def _scores(query: set[Any], texts: Sequence[list[Any]]) -> list[float]:
    """Give each text's BM25 score, with an IDF that is never negative. For a few texts, an index would cost more."""
    found = [list(filter(query.__contains__, text)) for text in texts]
    spread = Counter(chain.from_iterable(map(set, found)))
    weights = {word: log((len(texts) + 1) / count) for word, count in spread.items()}
    usual, scores = sum(map(len, texts)) / len(texts) or 1, []
    for own, text in zip(found, texts, strict=True):
        damping = _K1 * (1 - _B + _B * len(text) / usual)
        scores.append(fsum([weights[word] / (1 + damping / own.count(word)) for word in set(own)]))
    return scores


def rank(question: str, passages: Sequence[Passage]) -> list[Page]:
    """Order passages by BM25. A score never drops one."""
    pages, asked = pages_of(passages), query_words(question)
    if len(pages) > 1 and asked:
        plain = " ".join(asked).isascii()
        query: list[Any] = list(_roughly(" ".join(asked)) if plain else asked)
        texts: list[list[Any]] = [
            _roughly(f"{fold(page.passage.title)} {page.folded}") if plain else page.title_words + page.words
            for page in pages
        ]
        scores = _scores(set(query), texts)
        pages.sort(key=lambda page: -scores[page.index or 0])
    for place, page in enumerate(pages):
        page.index = place
    return pages
