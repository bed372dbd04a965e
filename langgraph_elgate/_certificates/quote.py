"""The certificate for a short answer: the evidence says it, in whole words."""

from collections.abc import Sequence

from .._answers.question import Question
from .._answers.spans import span_key
from .._evidence.search import Page
from .._record import Certificate
from .._text import STOPWORDS, contains


def certify_span(answer: str, question: Question, pages: Sequence[Page], *, consensus: bool) -> Certificate:
    key = span_key(answer)
    if consensus or not STOPWORDS.issuperset(key) or answer.isupper():
        for page in pages:
            for start, end in page.find(answer):
                return Certificate(method="quote", **page.cite(start, end))
        for page in pages:
            if contains(page.title_words, key):
                title = page.passage.title
                place = {**page.cite(0, 0), "start": 0, "end": len(title), "quote": title}
                return Certificate(method="quote", in_title=True, **place)
    return Certificate(support="unsupported", method="quote", note="The evidence does not contain it.")
