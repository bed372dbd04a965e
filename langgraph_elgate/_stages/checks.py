"""The built-in certifiers: which certificate each kind of answer gets."""

from collections.abc import Callable
from functools import partial
from typing import Any

from .._answers.vote import Ballot
from .._certificates import paper
from .._certificates.arithmetic import certify_numbers
from .._certificates.entailment import entail_answers, entail_prose
from .._certificates.lookup import in_its_unit
from .._certificates.quote import certify_spans
from .._certificates.reader import with_reader
from .._local.encoders import ENTAILMENT, READER, entails
from .._record import Candidate, Certificate
from .._steps.channels import as_certificate
from .certifiers import Named
from .jobs import Job, Stage
from .quotations import check_by_quotation
from .steps import explain
from .turn import Turn


def unchecked(note: str | None = None) -> Certificate:
    return Certificate(support="unchecked", method="none", note=note)


def _by_paper(turn: Turn, ballot: Ballot) -> list[Certificate]:
    if derived := next(filter(None, turn.derived), None):
        return [paper.one_derivation(group, derived) for group in ballot.groups]
    if not turn.pages:
        return [unchecked() for _ in ballot.groups]
    return [paper.substring(c.answer or c.text or "", turn.pages) for c in turn.record.candidates]


def _by_default(turn: Turn, ballot: Ballot) -> list[Certificate]:
    candidates = turn.record.candidates
    if ballot.kind == "number":
        proofs = certify_numbers(ballot.groups, turn.derived, turn.question, turn.pages)
        return [in_its_unit(proof, c.text or "", turn.pages) for proof, c in zip(proofs, candidates, strict=True)]
    if not turn.pages or candidates[0].answer in ("yes", "no"):
        return [unchecked() for _ in candidates]
    if ballot.kind == "prose":
        proofs = [turn.claims_of(candidate.text or "") for candidate in candidates]
        return proofs if proofs[0].claims else [unchecked("No reply makes a claim.") for _ in proofs]
    return certify_spans([c.answer or "" for c in candidates], turn.question, turn.pages)


def without_model(turn: Turn, ballot: Ballot) -> list[Certificate]:
    return (_by_paper if turn.settings.policy == "paper" else _by_default)(turn, ballot)


def _locally(turn: Turn, check: Callable[[], list[Certificate]]) -> Stage[list[Certificate] | None]:
    [result] = yield from turn.run([Job("certify", check)])
    return None if isinstance(result, BaseException) else result


def _by_steps(turn: Turn, model: Any, asked: list[Candidate]) -> Stage[list[Certificate] | None]:
    """An answer is feasible if one of its replies is, and its best reply then stands for it."""
    record = turn.record
    replies = [[record.samples[index].text or "" for index in c.samples] or [c.text or ""] for c in asked]
    texts = list(dict.fromkeys(text for each in replies for text in each))
    if (scored := (yield from explain(turn, model, texts))) is None:
        return None
    proofs = {
        text: as_certificate(steps, turn.settings.step_threshold) for text, steps in zip(texts, scored, strict=True)
    }
    for candidate, each in zip(asked, replies, strict=True):
        candidate.text = max(each, key=lambda text: merit(proofs[text]))
        candidate.samples.sort(key=lambda index: record.samples[index].text != candidate.text)
    return [proofs[candidate.text or ""] for candidate in asked]


def merit(proof: Certificate | None) -> tuple[bool, float]:
    return (proof.support == "supported", proof.strength or 0.0) if proof else (False, 0.0)


def with_model(turn: Turn, ballot: Ballot, named: Named, indexes: list[int]) -> Stage[list[Certificate] | None]:
    """`None` where this certifier does not apply, or has failed in this turn. The default then stands in."""
    if any(error.stage == "certify" for error in turn.record.errors):
        return None
    kind, question, pages = turn.record.kind, turn.question, turn.pages
    asked = [turn.record.candidates[index] for index in indexes]
    texts, answers = [c.text or "" for c in asked], [c.answer or "" for c in asked]
    if named.name == "quotation" and kind == "prose" and pages:
        return (yield from check_by_quotation(turn, named.model, texts))
    if named.name == "channels":
        return (yield from _by_steps(turn, named.model, asked))
    if named.name == "reader" and kind == "span" and pages:
        every = [c.answer or "" for c in turn.record.candidates], _by_default(turn, ballot)
        proofs = yield from _locally(turn, partial(with_reader, *every, question, pages, named.model or READER))
        return proofs and [proofs[index] for index in indexes]
    if named.name == "entailment" and kind != "number" and pages:
        check, said = (entail_prose, texts) if kind == "prose" else (entail_answers, answers)
        model = partial(entails, model=named.model or ENTAILMENT)
        return (yield from _locally(turn, partial(check, said, question, pages, model)))
    return None
