"""Counts the votes, and checks each candidate."""

import math

from .._certifiers.protocol import proofs_by, remember
from .._core.jobs import Stage
from .._core.proof import BY_USER, Candidate, Certificate, unchecked
from .._core.standing import consensus_of
from .._evidence.conversation import is_trimmed
from .._kinds.calls import CALLS
from .authority import apply_rules, bar_rivals
from .tally import tally
from .turn import Turn


def _merit(proof: Certificate | None) -> tuple[bool, float]:
    return (proof.support == "supported", proof.strength or 0.0) if proof else (False, 0.0)


def _check_each_reply(turn: Turn) -> Stage[None]:
    """Let its best reply stand for each answer, and order the answers that have as many votes by that reply."""
    record = turn.record
    versions = [
        (candidate, candidate.model_copy(update={"text": text}))
        for candidate in record.candidates
        for text in dict.fromkeys([record.samples[index].text for index in candidate.samples] or [candidate.text])
    ]
    proofs = yield from proofs_by(turn.settings.certifier, turn, [version for _, version in versions])
    for (candidate, version), proof in zip(versions, proofs, strict=True):
        if candidate.proof is None or _merit(proof) > _merit(candidate.proof):
            candidate.proof, candidate.text = proof, version.text
            candidate.samples.sort(key=lambda index: record.samples[index].text != version.text)
    # Among short answers, a tie has gone to the earliest sample, and only a certificate may change that.
    record.candidates.sort(
        key=lambda c: (c.votes, c.consensus and not turn.kind.has_claims, _merit(c.proof)), reverse=True
    )
    for place, candidate in enumerate(record.candidates):
        candidate.consensus = not place


def _check(turn: Turn) -> Stage[None]:
    if turn.settings.certifier.ranks:
        yield from _check_each_reply(turn)
        return
    proofs = yield from proofs_by(turn.settings.certifier, turn, turn.record.candidates)
    for candidate, proof in zip(turn.record.candidates, proofs, strict=True):
        candidate.proof = proof


def _why_unchecked(turn: Turn) -> str | None:
    proof = consensus_of(turn.record).proof
    if proof is None:
        return "The evidence could not be retrieved." if turn.lost_evidence else "The check failed."
    is_shown = proof.method in BY_USER or any(claim.cause == "contradicted" for claim in proof.claims)
    if proof.support == "unsupported" and not is_shown and any(map(is_trimmed, turn.messages)):
        return "Part of the conversation was trimmed away, and may have supported it."
    return None


def _keep_unread_call(turn: Turn) -> None:
    """Make a candidate of a gated call that could not be read, so that it can be held."""
    record, at = turn.record, next((at for at, reply in enumerate(turn.replies) if reply), 0)
    first = record.samples[at]
    if turn.is_gated(first.tool_calls) and (turn.may_withhold or turn.settings.rules):
        parts = first.model_dump(include={"text", "tool_calls"})
        record.candidates = [Candidate(**parts, votes=1, samples=[at], consensus=True)]
        record.kind = CALLS.name


def tied_with_consensus(turn: Turn) -> list[Candidate]:
    """List the consensus, and for prose the replies of equal standing: as many votes, and the same support."""
    consensus = consensus_of(turn.record)
    if not turn.kind.has_claims or turn.policy.judge_picks_freely:
        return [consensus]
    return [c for c in turn.record.candidates if (c.votes, c.support) == (consensus.votes, consensus.support)]


def break_tie(turn: Turn) -> None:
    """Make the judge's favourite among replies of equal standing the consensus, and see who may replace that."""
    consensus = consensus_of(turn.record)
    best = max(tied_with_consensus(turn), key=lambda c: -math.inf if c.score is None else c.score)
    consensus.consensus, best.consensus = False, True
    bar_rivals(turn)


def certify(turn: Turn) -> Stage[None]:
    """Count the votes, and give each candidate a proof or the lack of one."""
    if turn.nothing_to_decide:
        return
    record, certifier, before = turn.record, turn.settings.certifier, turn.record.candidates
    # In a graph, an earlier node's proofs are in the record alone.
    for candidate in before if before and certifier.applies(turn) and not turn.ballot.groups else ():
        if candidate.proof:
            remember(turn, certifier, candidate, candidate.proof)
    record.candidates = []
    with turn.guarded("read"):
        tally(turn)
    if not record.candidates:
        _keep_unread_call(turn)
    if not record.candidates:
        return
    if not (turn.lost_evidence or turn.unreadable):
        with turn.guarded("certify"):
            yield from _check(turn)
    scores, note = {(c.answer, c.text): c.score for c in before}, _why_unchecked(turn)
    for candidate in record.candidates:
        candidate.score = scores.get((candidate.answer, candidate.text))
        candidate.proof = unchecked(note) if note else candidate.proof
    yield from apply_rules(turn)
    break_tie(turn)
    turn.emit("certify", candidates=len(record.candidates), support=consensus_of(record).support)
