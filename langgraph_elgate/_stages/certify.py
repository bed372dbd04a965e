"""Checks each candidate, with one certifier or several combined."""

import inspect
import re
from typing import Any

from .._answers.vote import Ballot
from .._record import Certificate
from .certifiers import Combined, Named
from .checks import merit, unchecked, with_model, without_model
from .conversation import is_trimmed
from .jobs import Stage, function_job
from .tally import tally
from .turn import Turn


def _as_certificate(turn: Turn, result: Any) -> Certificate:
    """Read what a user's certifier returned. Anything that is not plainly a verdict certifies nothing."""
    if isinstance(result, Certificate):
        return result
    if result is None or isinstance(result, BaseException):
        return unchecked()
    value = result.item() if getattr(result, "shape", None) == () else result
    if isinstance(value, re.Match) or (isinstance(value, int | float) and value in (0, 1)):
        return Certificate(support="supported" if value else "unsupported")
    advice = 'Return True, False, None for "cannot tell", or a Certificate, whose `note` can say why.'
    if inspect.iscoroutine(result):
        result.close()
        advice = f"Await it, in a function declared with `async def`. {advice}"
    turn.fail("certify", f"The certifier returned a {type(result).__name__}. {advice}")
    return unchecked()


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
        proofs = yield from with_model(turn, ballot, certifier, new)
    elif new and certifier is not None:
        jobs = [function_job("certify", certifier, turn.case, candidates[index].model_copy()) for index in new]
        proofs = [_as_certificate(turn, result) for result in (yield from turn.run(jobs))]
    found_now = dict(zip(new, proofs or (), strict=False))
    if not isinstance(certifier, Named) or certifier.name in ("entailment", "quotation"):
        turn.proofs.update({keys[index]: proof for index, proof in found_now.items()})
    own = without_model(turn, ballot) if new and not proofs else []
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
    turn.record.candidates = []
    with turn.guarded("read"):
        ballot = tally(turn)
    if not (candidates := turn.record.candidates):
        return
    note = "The evidence could not be retrieved." if turn.lost_evidence else "The check failed."
    proofs = [unchecked(note) for _ in candidates]
    if not turn.lost_evidence:
        with turn.guarded("certify"):
            proofs = yield from _check(turn, ballot, certifier, list(range(len(candidates))))
    if proofs[0].support == "unsupported" and proofs[0].method != "custom" and any(map(is_trimmed, turn.messages)):
        proofs = [unchecked("Part of the conversation was trimmed away, and may have supported it.") for _ in proofs]
    for candidate, proof in zip(candidates, proofs, strict=True):
        candidate.proof, candidate.score = proof, scores.get((candidate.answer, candidate.text))
    if isinstance(certifier, Named) and certifier.name == "channels":
        # The other channels rank feasible replies, among those with as many votes.
        candidates.sort(key=lambda c: (c.votes, c.consensus and ballot.kind != "prose", merit(c.proof)), reverse=True)
        for index, candidate in enumerate(candidates):
            candidate.consensus = not index
    turn.emit("certify", candidates=len(candidates), support=candidates[0].support)
