"""Checks each candidate."""

from typing import Any

from .._answers.vote import Ballot
from .._certificates import paper
from .._certificates.arithmetic import certify_numbers
from .._certificates.quote import certify_span
from .._record import Certificate
from .jobs import Stage, function_job
from .tally import tally
from .turn import Turn


def _unchecked(note: str | None = None) -> Certificate:
    return Certificate(support="unchecked", method="none", note=note)


def _by_paper(turn: Turn, ballot: Ballot) -> list[Certificate]:
    if derived := next(filter(None, turn.derived), None):
        return [paper.one_derivation(group, derived) for group in ballot.groups]
    if not turn.pages:
        return [_unchecked() for _ in ballot.groups]
    return [paper.substring(c.answer or c.text or "", turn.pages) for c in turn.record.candidates]


def _by_default(turn: Turn, ballot: Ballot) -> list[Certificate]:
    if ballot.kind == "number":
        return certify_numbers(ballot.groups, turn.derived, turn.question, turn.pages)
    consensus = ballot.groups[0].answer.text
    if not turn.pages or consensus in (None, "yes", "no"):
        return [_unchecked() for _ in ballot.groups]
    return [
        _unchecked()
        if c.answer in ("yes", "no")
        else certify_span(c.answer or "", turn.question, turn.pages, consensus=c.consensus)
        for c in turn.record.candidates
    ]


def _as_certificate(result: Any) -> Certificate:
    if isinstance(result, Certificate):
        return result
    if result is None or isinstance(result, BaseException):
        return _unchecked()
    return Certificate(support="supported" if result else "unsupported")


def certify(turn: Turn) -> Stage[None]:
    """Count the votes, and give each candidate a proof or the lack of one."""
    if turn.nothing_to_decide:
        return
    known = {(c.answer, c.text): c.proof for c in turn.record.candidates}
    scores = {(c.answer, c.text): c.score for c in turn.record.candidates}
    ballot, candidates = tally(turn), turn.record.candidates
    if not candidates:
        return
    if turn.lost_evidence:
        proofs = [_unchecked("The evidence could not be retrieved.") for _ in candidates]
    elif certifier := turn.settings.certifier:
        new = [c for c in candidates if not known.get((c.answer, c.text))]
        results = yield from turn.run([function_job("certify", certifier, turn.case, c.model_copy()) for c in new])
        known |= {(c.answer, c.text): _as_certificate(result) for c, result in zip(new, results, strict=True)}
        proofs = [known[c.answer, c.text] or _unchecked() for c in candidates]
    else:
        proofs = (_by_paper if turn.settings.policy == "paper" else _by_default)(turn, ballot)
    for candidate, proof in zip(candidates, proofs, strict=True):
        candidate.proof, candidate.score = proof, scores.get((candidate.answer, candidate.text))
    turn.emit("certify", candidates=len(candidates), support=candidates[0].support)
