"""What the kinds of plain text share: a reply is unwrapped first, and the paper has a certificate for it."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import cast

from .._certifiers.paper import PAPER
from .._certifiers.protocol import Certifier, Inquiry
from .._core.policy import Policy
from .._core.standing import consensus_of
from .._language.reading import Unwrapped, read_span, unwrap
from .._language.votes import Answer
from .._models.calls import Reply
from .kind import Kind


def unwrapped(turn: Inquiry, reply: Reply | None) -> Unwrapped | str:
    """Unwrap a reply, once in a turn. The user's extractor reads samples, and not repairs."""
    text = reply["text"] if reply else None
    extracts = bool(turn.extractor) and any(reply is sample for sample in turn.replies)
    if (key := ("unwrapped", text, extracts)) not in turn.memo:
        turn.memo[key] = unwrap(text, turn.question, turn.extractor if extracts else None)
    return cast(Unwrapped | str, turn.memo[key])


class TextKind(Kind):
    """A kind whose answer is read out of a reply's text."""

    @abstractmethod
    def answers(self, turn: Inquiry, replies: list[Unwrapped]) -> Sequence[Answer | str | None]:
        """Give each distinct reply's answer, or why it has no vote, or `None` if it has no short answer."""

    def read(self, turn: Inquiry, replies: Sequence[Reply | None]) -> list[Answer | str]:
        opened = [unwrapped(turn, reply) for reply in replies]
        distinct = list(dict.fromkeys(reply for reply in opened if isinstance(reply, Unwrapped)))
        answers = dict(zip(distinct, self.answers(turn, distinct), strict=True))
        return [reply if isinstance(reply, str) else answers[reply] or "no short answer" for reply in opened]

    def certifier_under(self, policy: Policy) -> Certifier:
        return PAPER if policy.papers_certificates else self.certifier


def as_extracted(turn: Inquiry, reply: Unwrapped) -> Answer | None:
    """Take what the user's extractor found as the answer, where the kind reads none in it."""
    return read_span(reply.part, turn.question) if reply.extracted else None


def can_read_again(turn: Inquiry) -> bool:
    """Say whether one repair call that reads the evidence could help: the evidence refused the consensus."""
    return bool(turn.pages) and not turn.record.calls["repair"] and consensus_of(turn.record).support != "unchecked"
