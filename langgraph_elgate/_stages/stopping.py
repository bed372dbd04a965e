"""Says how many more samples could still change the decision."""

from .turn import Turn

_UNANIMOUS, _CONTESTED = 2, 3
"""The lead at which to stop, when all the votes agree and when they do not."""


def first_wave(turn: Turn) -> int:
    """Two samples at once cost no more time than one. Supported prose needs only one."""
    return 1 if turn.pages and (turn.question.wants_prose or turn.question.is_personal) else 2


def still_wanted(turn: Turn, left: int) -> int:
    """The fewest samples that could settle it. A certificate settles it sooner than a vote can."""
    record = turn.record
    if not record.candidates:
        return left
    consensus, *others = record.candidates
    if record.kind == "prose":
        # With nothing to check them against, replies are ranked by likeness, which needs them all.
        return 0 if consensus.certified else left if consensus.support == "unchecked" else 2
    lead = consensus.votes - max((other.votes for other in others), default=0)
    if consensus.support == "unsupported":
        # Any one sample could bring a certificate, so votes alone never settle this.
        return 0 if any(other.certified and other.votes >= 2 for other in others) else 2
    return 0 if lead > left else max(0, (_CONTESTED if others else _UNANIMOUS) - lead)
