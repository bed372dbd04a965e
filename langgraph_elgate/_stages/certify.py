"""Checks each candidate."""

from collections.abc import Callable
from functools import partial
from typing import Any

from .._answers.vote import Ballot
from .._certificates import paper
from .._certificates.arithmetic import certify_numbers
from .._certificates.entailment import entail_answers, entail_prose
from .._certificates.quote import certify_spans
from .._certificates.reader import with_reader
from .._local.encoders import ENTAILMENT, READER, entails
from .._record import Candidate, Certificate
from .._steps.channels import as_certificate
from .certifiers import Combined, Named
from .jobs import Job, Stage, function_job
from .quotations import check_by_quotation
from .steps import explain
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
    candidates = turn.record.candidates
    if ballot.kind == "number":
        return certify_numbers(ballot.groups, turn.derived, turn.question, turn.pages)
    if not turn.pages or candidates[0].answer in ("yes", "no"):
        return [_unchecked() for _ in candidates]
    if ballot.kind == "prose":
        proofs = [turn.claims_of(candidate.text or "") for candidate in candidates]
        return proofs if proofs[0].claims else [_unchecked("No reply makes a claim.") for _ in proofs]
    return certify_spans([c.answer or "" for c in candidates], turn.question, turn.pages)


def _as_certificate(result: Any) -> Certificate:
    if isinstance(result, Certificate):
        return result
    if result is None or isinstance(result, BaseException):
        return _unchecked()
    return Certificate(support="supported" if result else "unsupported")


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
        candidate.text = max(each, key=lambda text: _merit(proofs[text]))
        candidate.samples.sort(key=lambda index: record.samples[index].text != candidate.text)
    return [proofs[candidate.text or ""] for candidate in asked]


def _merit(proof: Certificate | None) -> tuple[bool, float]:
    return (proof.support == "supported", proof.strength or 0.0) if proof else (False, 0.0)


def _by_model(turn: Turn, ballot: Ballot, named: Named, indexes: list[int]) -> Stage[list[Certificate] | None]:
    """`None` where this certifier does not apply, or failed. The default then stands in."""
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
        check = partial(entail_prose, texts) if kind == "prose" else partial(entail_answers, answers)
        return (
            yield from _locally(
                turn, partial(check, question, pages, partial(entails, model=named.model or ENTAILMENT))
            )
        )
    return None


def _merged(rule: str, proofs: list[Certificate]) -> Certificate:
    """The last proof settled it, or else none could. Any "cannot tell" then leaves the answer unchecked."""
    if proofs[-1].support == ("unsupported" if rule == "all" else "supported"):
        return proofs[-1]
    unsure = [proof for proof in proofs if proof.support == "unchecked"]
    if unsure and (rule == "all" or len(unsure) == len(proofs)):
        return unsure[0]
    return max((p for p in proofs if p not in unsure), key=lambda proof: len(proof.model_fields_set))


def _check(turn: Turn, ballot: Ballot, certifier: Any, indexes: list[int]) -> Stage[list[Certificate]]:
    """Proofs for some of the candidates. A model or a user's function is asked about each one once."""
    candidates = turn.record.candidates
    if isinstance(certifier, Combined):
        found: dict[int, list[Certificate]] = {index: [] for index in indexes}
        settling = "unsupported" if certifier.rule == "all" else "supported"
        for part in certifier.parts:
            if left := [i for i in indexes if not found[i] or found[i][-1].support != settling]:
                for index, proof in zip(left, (yield from _check(turn, ballot, part, left)), strict=True):
                    found[index].append(proof)
        return [_merged(certifier.rule, found[index]) for index in indexes]
    keys = {index: (id(certifier), candidates[index].answer, candidates[index].text) for index in indexes}
    new = [index for index in indexes if keys[index] not in turn.proofs]
    proofs = None
    if new and isinstance(certifier, Named):
        proofs = yield from _by_model(turn, ballot, certifier, new)
    elif new and certifier is not None:
        jobs = [function_job("certify", certifier, turn.case, candidates[index].model_copy()) for index in new]
        proofs = list(map(_as_certificate, (yield from turn.run(jobs))))
    found_now = dict(zip(new, proofs or (), strict=False))
    if not isinstance(certifier, Named) or certifier.name in ("entailment", "quotation"):
        turn.proofs.update({keys[index]: proof for index, proof in found_now.items()})
    own = (_by_paper if turn.settings.policy == "paper" else _by_default)(turn, ballot) if new and not proofs else []
    return [found_now.get(index) or turn.proofs.get(keys[index]) or own[index] for index in indexes]


def certify(turn: Turn) -> Stage[None]:
    """Count the votes, and give each candidate a proof or the lack of one."""
    if turn.nothing_to_decide:
        return
    certifier, before = turn.settings.certifier, turn.record.candidates
    if callable(certifier) or (isinstance(certifier, Named) and turn.record.kind == "prose"):
        # An earlier node's proofs are in the record.
        turn.proofs.update({(id(certifier), c.answer, c.text): c.proof for c in before if c.proof})
    scores = {(c.answer, c.text): c.score for c in before}
    ballot, candidates = tally(turn), turn.record.candidates
    if not candidates:
        return
    if turn.lost_evidence:
        proofs = [_unchecked("The evidence could not be retrieved.") for _ in candidates]
    else:
        proofs = yield from _check(turn, ballot, certifier, list(range(len(candidates))))
    for candidate, proof in zip(candidates, proofs, strict=True):
        candidate.proof, candidate.score = proof, scores.get((candidate.answer, candidate.text))
    if isinstance(certifier, Named) and certifier.name == "channels":
        # The other channels rank feasible replies, among those with as many votes.
        candidates.sort(key=lambda c: (c.votes, c.consensus and ballot.kind != "prose", _merit(c.proof)), reverse=True)
        for index, candidate in enumerate(candidates):
            candidate.consensus = not index
    turn.emit("certify", candidates=len(candidates), support=candidates[0].support)
