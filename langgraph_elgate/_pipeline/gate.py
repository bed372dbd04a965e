"""Applies the rule, and says why."""

from .._core.describe import label
from .._core.proof import Candidate
from .._core.rule import choose
from .._core.standing import challengers, consensus_of, pick, repairs
from .._language.reply import visible
from .._models.messages import BLOCKED, PASSES, PROVIDER_ACTION, TOOL_CALL
from .turn import Turn

_PASSED: dict[str | None, str] = {
    TOOL_CALL: "The model called a tool, so there is no answer to decide yet.",
    BLOCKED: "The provider blocked the reply, and the block goes through as it came.",
    PROVIDER_ACTION: "The provider paused, or has a tool of its own in hand, so the reply goes through as it came.",
}


def stated_with_proof(candidate: Candidate, turn: Turn) -> str:
    proof, record = candidate.proof, turn.record
    if candidate.answer is None or proof is None or turn.kind.reads_calls:
        return visible(candidate.text or "") or ""
    if turn.kind.is_code:
        return candidate.answer
    answer = label(candidate) if candidate.unit else candidate.answer
    if proof.derivation:
        return f"The answer is {answer}. It is worked out as follows:\n\n```\n{proof.derivation}\n```"
    cited = (record.passages[part.passage] for part in proof.operands if part.passage is not None)
    if proof.method == "comparison" and not any(passage.private for passage in cited):
        return f"The answer is {answer}: {proof.note}"
    return f"The answer is {answer}."


def _reason(turn: Turn, winner: Candidate) -> str:
    record, consensus = turn.record, consensus_of(turn.record)
    voters = sum(candidate.votes for candidate in record.candidates)
    lead = f"The consensus, {label(consensus)} ({consensus.votes} of {voters} votes),"
    if turn.kind.has_claims and consensus.votes == 1:
        lead = f"The consensus, {label(consensus)} (the best backed of {voters} replies),"
        lead = f"The consensus, {label(consensus)} (the only reply)," if voters == 1 else lead
    if any(rival.votes > consensus.votes for rival in record.candidates):
        lead = f"The agent's own reply, {label(consensus)} ({consensus.votes} of {voters} votes),"
    if record.outcome == "override":
        return f"{lead} has no certificate, and {label(winner)} has one"
    if record.outcome == "repair":
        return f"{lead} has no certificate, and the repair, {label(winner)}, has one"
    if consensus.certified:
        return f"{lead} has a certificate, so it stands"
    if challengers(record):
        how = "scored it above every certified challenger" if pick(record).consensus else "picked an uncertified answer"
        return f"{lead} has no certificate, but stands because the judge {how}"
    if any(rival.barred for rival in record.candidates):
        return f"{lead} has no certificate, but stands because no certified answer may replace it"
    if consensus.support == "unchecked":
        return f"{lead} was not checked, and no other answer has a certificate"
    return f"{lead} has no certificate, but neither has any other answer"


def _confidence(turn: Turn, winner: Candidate) -> float:
    """Give the winner's share of the votes, or for prose its proof's strength, marked down if uncertified.

    It orders decisions, and is no probability. `elgate calibrate` turns it into a bound on errors.
    """
    record = turn.record
    voters = len(record.samples) + sum(bool(derivation.answer) for derivation in record.derivations)
    share = (winner.votes + len(winner.derivations)) / max(voters, winner.votes + len(winner.derivations))
    if turn.kind.has_claims and winner.proof and winner.proof.strength is not None:
        share = winner.proof.strength
    return round(share * {"supported": 1, "unchecked": 0.9, "unsupported": 0.25}[winner.support], 4)


def award(turn: Turn, winner: Candidate) -> None:
    """Make `winner` the answer that the user gets."""
    record = turn.record
    record.answer, record.unit, record.proof = winner.answer, winner.unit, winner.proof
    record.tool_calls = winner.tool_calls
    record.support, record.certified = winner.support, winner.certified
    record.doubted = winner.doubted
    record.confidence = _confidence(turn, winner)
    record.winner = None if record.outcome == "repair" else winner.samples[0]
    record.text = (winner.text or "") if record.winner is not None else stated_with_proof(winner, turn)


def _skip(turn: Turn) -> None:
    record = turn.record
    arrived = [i for i, sample in enumerate(record.samples) if sample.note != "failed"] or [0]
    first = record.samples[arrived[0]]
    if first.note not in PASSES:
        # A later sample may stand in for a blank one, but must not bring an action with it.
        arrived.sort(key=lambda i: not (record.samples[i].text or "").strip() or bool(record.samples[i].tool_calls))
    record.outcome, record.winner = "skipped", arrived[0]
    record.text, record.tool_calls = record.samples[arrived[0]].text or "", record.samples[arrived[0]].tool_calls
    if first.note in PASSES and not turn.unreadable:
        record.reason = _PASSED[first.note]
    elif turn.unreadable:
        record.reason = "The gate failed to read the replies, so the first one goes through."
    elif turn.question.is_small_talk:
        record.reason = "This is small talk, so the first reply goes through."
    else:
        record.reason = "No reply holds an answer, so the first one goes through."


def pass_through(turn: Turn) -> None:
    """Record a turn that was exempt from the gate, and has its one reply."""
    _skip(turn)
    if not turn.nothing_to_decide:
        turn.record.reason = "The turn is exempt from the gate, so the first reply goes through."


def gate(turn: Turn) -> None:
    record = turn.record
    if not record.candidates:
        _skip(turn)
        return
    consensus, picked = consensus_of(record), pick(record)
    repair = next(iter(repairs(record)), consensus) if turn.kind.can_be_written else consensus
    outcome = choose(consensus=consensus.certified, pick=picked.may_win, repair=repair.may_win)
    winner = {"kept": consensus, "override": picked, "repair": repair}[outcome]
    record.outcome, record.consensus = outcome, consensus.answer
    award(turn, winner)
    cut_short = {"deadline": "the deadline", "calls": "the cap on calls", "tokens": "the cap on tokens"}
    limit = f"; {cut_short[record.limit]} was reached, so the gate decided from what it had" if record.limit else ""
    record.reason = f"{_reason(turn, winner)}{limit}."
