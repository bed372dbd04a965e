"""Yes or no."""

from .._certifiers.protocol import Inquiry
from .._certifiers.quote import QUOTE
from .._core.record import Decision
from .._language.reading import Unwrapped, read_option, read_yes_no
from .._language.votes import Answer
from .kind import Repair
from .text import TextKind, as_extracted, can_read_again


class YesNo(TextKind):
    """A reply that opens with yes, no, true or false. Only an entailment model can check it."""

    name = "yesno"
    certifier = QUOTE

    def answers(self, turn: Inquiry, replies: list[Unwrapped]) -> list[Answer | None]:
        asked = turn.question
        return [read_option(r, asked) or read_yes_no(r, asked) or as_extracted(turn, r) for r in replies]

    def repair(self, turn: Inquiry) -> Repair | None:
        return Repair("quote") if can_read_again(turn) else None

    def leaves_prose_unchecked(self, record: Decision) -> bool:
        return True


YES_NO = YesNo()
