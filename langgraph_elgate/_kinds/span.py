"""A short answer in words: a name, a date, a list or a lettered option."""

from .._certifiers.comparison import compare
from .._certifiers.protocol import Inquiry
from .._core.standing import consensus_of
from .._evidence.chain import Chain
from .._language.reading import Unwrapped, named_by, read_span
from .._language.votes import Answer
from .text import can_read_again
from .yes_no import YesNo


class ShortAnswer(YesNo):
    """A few words, certified by quotation. A yes or a no among such replies still votes."""

    name = "span"
    is_quoted = True

    def answers(self, turn: Inquiry, replies: list[Unwrapped]) -> list[Answer | None]:
        own = [
            answer or (read_span(reply.span, turn.question) if reply.span else None)
            for reply, answer in zip(replies, super().answers(turn, replies), strict=True)
        ]
        found = list(filter(None, own))
        return [answer or named_by(reply, found, turn.question) for reply, answer in zip(replies, own, strict=True)]

    def mend(self, turn: Inquiry) -> list[str]:
        """Offer the other of two compared things, if the dates that refuse the consensus certify it."""
        proof = consensus_of(turn.record).proof
        if not (proof and proof.method == "comparison" and can_read_again(turn)):
            return []
        return [name for name, c in compare(Chain(turn.question, turn.pages)).items() if c.support == "supported"]


SPAN = ShortAnswer()
