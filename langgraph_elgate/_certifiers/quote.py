"""The certificate for a short answer: the evidence says it, in whole words, where the question leads."""

from collections.abc import Iterator, Sequence

from .._core.proof import Certificate, unchecked
from .._core.standing import consensus_of
from .._evidence.chain import Chain, subject
from .._evidence.search import Page
from .._language.cues import A_TIME, ONLY_A_DATE, SEVERAL_OPTIONS, WHO_OR_WHERE, YES_OR_NO
from .._language.figures import after_minus
from .._language.question import Question
from .._language.spans import span_key
from .._language.text import STOPWORDS, contains, terms
from .._models.types import Json
from .comparison import compare
from .in_conversation import with_conversation
from .protocol import Inquiry
from .respelling import respellings


def _refused(note: str, *, doubted: bool = False) -> Certificate:
    return Certificate(support="unsupported", doubted=doubted, method="quote", note=note)


def _places(answer: str, pages: Sequence[Page], consensus: bool) -> Iterator[tuple[Page, int, int, bool]]:
    signed = after_minus(answer, 1)
    found = ((page, start, end) for page in pages for start, end in page.find(answer))
    yield from ((page, start, end, False) for page, start, end in found if after_minus(page.text, start) == signed)
    key = span_key(answer)
    yield from ((page, 0, len(page.passage.title), True) for page in pages if contains(page.title_words, key))
    if consensus:
        yield from ((*place, False) for place in respellings(answer, pages))


def _wrong_kind(answer: str, question: Question) -> bool:
    """Say whether the answer is a date for "who" or "where", or a name for "when"."""
    if WHO_OR_WHERE.intersection(question.words[:1]):
        return bool(ONLY_A_DATE.fullmatch(answer))
    return question.wants_time and answer.istitle() and not A_TIME.search(answer)


def _objection(answer: str, question: Question, consensus: bool) -> str | None:
    """Say why no quotation could support this answer, or `None` if one could."""
    key = span_key(answer)
    if not consensus and STOPWORDS.issuperset(key) and not answer.isupper():
        return "Such common words are in any passage."
    if question.is_choice:
        return None
    if len(key) > 1 and contains(question.words, key) if consensus else set() < set(terms(answer)) <= question.terms:
        return "It only repeats the question."
    return "It is not the kind of answer that the question asks for." if _wrong_kind(answer, question) else None


def _quoted(answer: str, chain: Chain, consensus: bool) -> Certificate:
    if answer in YES_OR_NO:
        return unchecked()
    if note := _objection(answer, chain.question, consensus):
        return _refused(note)
    for page, start, end, in_title in _places(answer, chain.pages, consensus):
        if consensus or chain.reaches(page, start):
            title: Json = {"start": 0, "end": end, "quote": page.passage.title, "in_title": True} if in_title else {}
            return Certificate(method="quote", **page.cite(start - after_minus(page.text, start), end) | title)
        note = "The evidence has it only in passages that the question does not lead to."
    return _refused(note or "The evidence does not contain it.", doubted=True)


def certify_spans(answers: Sequence[str], question: Question, pages: Sequence[Page]) -> list[Certificate]:
    """Certify short answers, consensus first. More is asked of a challenger: retrieval may miss a right consensus."""
    if question.options and any(map(SEVERAL_OPTIONS.fullmatch, answers)):
        # Evidence that names one option says nothing against choosing several.
        return [unchecked() for _ in answers]
    chain, answers = Chain(question, pages), [question.options.get(answer, answer) for answer in answers]
    compared = {subject(title): proof for title, proof in compare(chain).items()}
    if subject(answers[0]) in compared:
        return [compared.get(subject(answer)) or _refused("It is neither of the two.") for answer in answers]
    return [compared.get(subject(answer)) or _quoted(answer, chain, not at) for at, answer in enumerate(answers)]


def quotations(turn: Inquiry, pages: list[Page]) -> list[Certificate]:
    """Look for each candidate's answer in these passages."""
    if not pages or consensus_of(turn.record).answer in YES_OR_NO:
        return [unchecked() for _ in turn.record.candidates]
    return certify_spans([c.answer or "" for c in turn.record.candidates], turn.question, pages)


QUOTE = with_conversation(quotations)
