"""An extractive reader: it finds an answer in the evidence, without sight of the samples."""

from collections.abc import Sequence

from .._answers.question import Question
from .._answers.spans import tidy
from .._evidence.chain import Chain
from .._evidence.search import Page
from .._local.encoders import READER, read_spans

_CONTEXT, _PASSAGE = 1600, 700


def _context(question: Question, pages: Sequence[Page]) -> str:
    """The first hop and then the second, as one text, so that the reader can follow a link between them."""
    chain = Chain(question, pages)
    first = chain.first_hop[:2]
    linked = [part for part in chain.parts if part not in first and any(f.mentions(part) for f in first)]
    parts = [*first, *linked, *(part for part in chain.parts[:5] if part not in first + linked)]
    return " ".join(part.page.text[part.start : part.end][:_PASSAGE] for part in parts[:5])[:_CONTEXT]


def read_answers(question: Question, pages: Sequence[Page], model: str = READER) -> dict[str, float]:
    """Each likely answer, with its log-odds against there being none. The best comes first."""
    context = _context(question, pages)
    found: dict[str, float] = {}
    for start, end, margin in read_spans([(question.text, context)], model)[0]:
        found.setdefault(tidy(context[start:end]), margin)
    return found
