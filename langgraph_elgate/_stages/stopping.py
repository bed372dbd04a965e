"""Says how many more samples could still change the decision."""

from .._evidence.facts import NEGATION
from .._text import sentences
from .turn import Turn

_LEAD, _UNSURE_LEAD = 2, 3
"""The lead at which to stop. A consensus needs the longer one if it has a rival and no certificate."""


def first_wave(turn: Turn) -> int:
    """Two samples at once cost no more time than one. Supported prose needs only one."""
    return 1 if turn.pages and (turn.question.wants_prose or turn.question.is_personal) else 2


def _gives_up(turn: Turn, text: str) -> bool:
    """A lone denial, where a fact was asked for. It reuses the question's words, so it passes as supported prose."""
    asks_for_a_fact = not (turn.question.wants_prose or turn.question.is_personal or turn.question.is_polar)
    return asks_for_a_fact and len(sentences(text)) == 1 and bool(NEGATION.search(text))


def still_wanted(turn: Turn, left: int) -> int:
    """The fewest samples that could settle it. A certificate settles it sooner than a vote can."""
    record = turn.record
    if not record.candidates:
        return left
    consensus, *others = record.candidates
    if record.kind == "prose":
        if _gives_up(turn, consensus.text or ""):
            return 2
        # With nothing to check them against, replies are ranked by likeness, which needs them all.
        return 0 if consensus.certified else left if consensus.support == "unchecked" else 2
    lead = consensus.votes - max((other.votes for other in others), default=0)
    if consensus.support == "unsupported":
        # Any one sample could bring a certificate, so votes alone never settle this.
        return 0 if any(other.certified and other.votes >= 2 for other in others) else 2
    return 0 if lead > left else max(0, (_UNSURE_LEAD if others and not consensus.certified else _LEAD) - lead)
