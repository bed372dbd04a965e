"""Who is who among a decision's candidates: the consensus `m`, the judge's pick `s` and the repairs `r`."""

from collections.abc import Iterable

from .policy import POLICIES
from .proof import Candidate
from .record import Decision


def consensus_of(record: Decision) -> Candidate:
    """Return the majority's answer. The record must have candidates."""
    return next(candidate for candidate in record.candidates if candidate.consensus)


def rivals(record: Decision) -> list[Candidate]:
    """List the other answers, most votes first."""
    return [candidate for candidate in record.candidates if not candidate.consensus]


def first_reply(record: Decision) -> Candidate | None:
    """Return the answer of the reply that the agent would have given with no gate, if that reply has a vote."""
    first = next((at for at, sample in enumerate(record.samples) if sample.note != "failed"), None)
    return next((candidate for candidate in record.candidates if first in candidate.samples), None)


def in_sampling_order(candidates: Iterable[Candidate]) -> list[Candidate]:
    """List the sampled answers by their first samples, so that position does not give the consensus away."""
    return sorted((c for c in candidates if c.samples), key=lambda candidate: min(candidate.samples))


def challengers(record: Decision) -> list[Candidate]:
    """List the sampled answers that could override the consensus, most votes first."""
    if not record.candidates or consensus_of(record).certified:
        return []
    return [c for c in rivals(record) if c.may_win and c.samples]


def repairs(record: Decision) -> list[Candidate]:
    """List the certified repairs. By default a sampled answer is never one, or it would escape the judge's veto."""
    trusted = POLICIES[record.policy].repair_is_trusted
    return [c for c in record.candidates if c.may_win and c.derivations and (trusted or not c.samples)]


def pick(record: Decision) -> Candidate:
    """Return the judge's pick. With no verdict, it is the certified challenger with the most votes."""
    scored = in_sampling_order(c for c in record.candidates if c.score is not None)
    if not scored:
        return next(iter(challengers(record)), consensus_of(record))
    if not POLICIES[record.policy].judge_picks_freely:
        # A veto needs the strictly highest score, so the consensus goes last.
        scored.sort(key=lambda c: c.consensus)
    return max(scored, key=lambda c: c.score or 0.0)
