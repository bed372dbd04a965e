"""The kinds of reply. Each has a file, and a place in `KINDS`."""

from collections.abc import Sequence

from .._certifiers.claims import claims_of
from .._certifiers.in_conversation import is_a_sentence
from .._certifiers.protocol import Inquiry
from .._language.reading import Unwrapped
from .._models.calls import Reply
from .calls import CALLS
from .kind import Kind
from .number import NUMBER
from .prose import PROSE
from .record import RECORD
from .span import SPAN
from .text import unwrapped
from .usual import is_short_answer, usual_kind
from .yes_no import YES_NO

KINDS: dict[str, Kind] = {kind.name: kind for kind in (CALLS, RECORD, NUMBER, SPAN, YES_NO, PROSE)}


def recognise(turn: Inquiry, replies: Sequence[Reply | None], named: Kind | None) -> Kind:
    """Return the kind that knows the turn as its own, or the one `named`, or the kind of text that most replies are."""
    known = (kind for kind in KINDS.values() if (kind.reads_calls or not named) and kind.recognises(turn))
    if found := next(known, named):
        return found
    if turn.in_conversation and any(proof.claims and is_a_sentence(proof.about) for proof in turn.record.proofs):
        return PROSE
    opened = [unwrapped(turn, reply) for reply in replies]
    readable = [reply for reply in opened if isinstance(reply, Unwrapped)]
    if turn.in_conversation and not any(is_short_answer(reply, turn.question, turn.has_evidence) for reply in readable):
        return PROSE
    is_an_order = not (turn.question.stands_alone or turn.question.wants_quantity or "?" in turn.question.text)
    if is_an_order and not turn.extractor and any(use.is_recent and use.has_acted for use in turn.uses):
        # After an action that the user ordered, "Done." answers no question.
        return PROSE
    usual = usual_kind(readable, turn.question, turn.has_evidence)
    if usual is YES_NO and turn.in_conversation and claims_of(turn, readable[0].body).support == "unsupported":
        # A vote on yes or no would not settle what is in doubt.
        return PROSE
    return usual
