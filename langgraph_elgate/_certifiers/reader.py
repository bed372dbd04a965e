"""An extractive reader: it finds an answer in the evidence, without sight of the samples."""

from collections.abc import Sequence
from functools import partial

from .._core.jobs import Stage
from .._core.proof import Candidate, Certificate
from .._evidence.chain import Chain
from .._evidence.search import Page
from .._language.question import Question
from .._language.spans import span_key, tidy
from .._language.text import contains
from .._models.encoders import READER, read_spans
from .protocol import ByModel, Inquiry, among, locally
from .quote import QUOTE

_CONTEXT, _PASSAGE = 1600, 700
_SURE, _GAP = 2, 3
"""In log-odds: how far above "no answer" is sure, and how far below the best still counts."""


def _context(question: Question, pages: Sequence[Page]) -> str:
    """Join the first hop and the second as one text, so that the reader can follow a link between them."""
    chain = Chain(question, pages)
    first = chain.first_hop[:2]
    linked = [part for part in chain.parts if part not in first and any(f.mentions(part) for f in first)]
    parts = [*first, *linked, *(part for part in chain.parts[:5] if part not in first + linked)]
    return " ".join(part.page.text[part.start : part.end][:_PASSAGE] for part in parts[:5])[:_CONTEXT]


def read_answers(question: Question, pages: Sequence[Page], model: str = READER) -> dict[str, float]:
    """Give each likely answer, with its log-odds against there being none. The best comes first."""
    context = _context(question, pages)
    found: dict[str, float] = {}
    for start, end, margin in read_spans([(question.text, context)], model)[0]:
        found.setdefault(tidy(context[start:end]), margin)
    return found


def with_reader(
    answers: Sequence[str], proofs: list[Certificate], question: Question, pages: Sequence[Page], model: str
) -> list[Certificate]:
    """Withdraw the certificates of quoted answers that the reader passes over.

    The consensus comes first. It loses its own only to a challenger that the reader is sure of.
    """
    if question.is_choice or not any(proof.support == "supported" for proof in proofs[1:]):
        return proofs
    found = read_answers(question, pages, model)
    top = max(found.values(), default=0.0)
    liked, keys = [span_key(a) for a, margin in found.items() if margin > top - _GAP], list(map(span_key, answers))
    backed = [key in liked and proof.support == "supported" for key, proof in zip(keys, proofs, strict=True)]
    holds = top < _SURE or any(contains(key, keys[0]) or contains(keys[0], key) for key in liked)
    if not any(backed) or (proofs[0].support == "supported" and holds):
        return proofs
    note = "The evidence contains it, but the reader finds another answer there."
    passed_over = Certificate(support="unsupported", method="reader", note=note)
    return [p if ok or p.support != "supported" else passed_over for ok, p in zip(backed, proofs, strict=True)]


class Reader(ByModel):
    """Quotes as the default does, and lets a local reader settle between the answers that the evidence contains."""

    def applies(self, turn: Inquiry) -> bool:
        return bool(turn.pages) and turn.kind.is_quoted and super().applies(turn)

    def certify(self, turn: Inquiry, candidates: Sequence[Candidate]) -> Stage[list[Certificate] | None]:
        answers = [candidate.answer or "" for candidate in turn.record.candidates]
        read = partial(with_reader, answers, QUOTE.check(turn), turn.question, turn.pages, str(self.model or READER))
        proofs = yield from locally(turn, read)
        return proofs and among(turn, proofs, candidates)
