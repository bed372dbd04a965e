"""A figure or a formula, looked up or computed."""

from .._certifiers.arithmetic import ARITHMETIC
from .._certifiers.derivation import Derived, check_derivation
from .._certifiers.lookup import is_looked_up
from .._certifiers.protocol import Inquiry
from .._certifiers.slips import as_written, is_hard
from .._core.proof import Derivation
from .._core.record import Decision
from .._core.standing import consensus_of, rivals
from .._language.figures import Figure
from .._language.numbers import find_figure, only_figure
from .._language.reading import Unwrapped, read_figure, read_formula
from .._language.reply import visible
from .._language.votes import Answer
from .._models.calls import text_reply
from .._solver import Refused
from .kind import Repair
from .text import TextKind, as_extracted, can_read_again


def _figure_in(turn: Inquiry, reply: Unwrapped) -> Answer | None:
    figure = only_figure(reply.part)
    if not figure and (formula := read_formula(reply)):
        return formula
    figure = figure or find_figure(reply.part, turn.question, stated=reply.stated)
    return read_figure(figure) if figure else as_extracted(turn, reply)


def _as_samples_write_it(turn: Inquiry, derived: Derived) -> Answer:
    exact = read_figure(Figure(derived.value))
    sampled = [group.answer for group in turn.ballot.groups if group.samples]
    if turn.policy.repair_is_trusted or (turn.question.places is None and any(map(exact.agrees, sampled))):
        return exact
    return read_figure(as_written(derived, [answer.figure for answer in sampled if answer.figure], turn.question))


def _worth_deriving(turn: Inquiry) -> bool:
    """Say whether the derivations that are left could change what the user gets."""
    record, consensus = turn.record, consensus_of(turn.record)
    left = turn.policy.derivations - record.calls["repair"]
    if left <= 0 or not (turn.question.figures or turn.pages):
        return False
    if turn.policy.repair_is_trusted or turn.may_withhold:
        return True
    figure = only_figure(consensus.answer or "")
    if figure and (turn.pages or is_hard(figure)) and not any(d.answer for d in record.derivations):
        return True  # However many samples agree, they may all have slipped.
    return left > consensus.votes or any(
        other.votes + len(other.derivations) + left + bool(other.votes) > consensus.votes for other in rivals(record)
    )


class Number(TextKind):
    """Certified by quotation if it was looked up, and otherwise by a derivation."""

    name = "number"
    certifier = ARITHMETIC
    is_computed = True

    def answers(self, turn: Inquiry, replies: list[Unwrapped]) -> list[Answer | str | None]:
        # Where the others mark their answer, long working that just stops has run out of tokens.
        marked = 2 * sum(reply.stated for reply in replies) > len(replies)
        return [
            "cut off" if marked and not r.stated and len(r.body) > 1000 and r.body[-1] != "." else _figure_in(turn, r)
            for r in replies
        ]

    def repair(self, turn: Inquiry) -> Repair | None:
        unquoted = consensus_of(turn.record).support == "unchecked"
        if not turn.pages or not is_looked_up(turn.question, turn.pages) or unquoted or any(turn.ballot.derived):
            return Repair("derive") if _worth_deriving(turn) else None
        return Repair("quote") if can_read_again(turn) else None

    def read_repair(self, turn: Inquiry, derivation: Derivation) -> tuple[Answer | None, Derived | None]:
        """Read a repair as a derivation, or else as a bare number quoted from the evidence."""
        text = derivation.text or ""
        heard = turn.heard if turn.pages else []
        operands_from = [page for page in heard if page.passage.speaker not in ("call", "error")]
        try:
            if not derivation.note:
                derived = check_derivation(visible(text) or "", turn.question, operands_from)
                return _as_samples_write_it(turn, derived), derived
        except Refused as refusal:
            derivation.note = str(refusal)
        if "=" in text or not turn.pages or isinstance(reading := self.read(turn, [text_reply(text)])[0], str):
            return None, None
        derivation.note = None
        return reading, None

    def leaves_prose_unchecked(self, record: Decision) -> bool:
        return bool(record.proof and record.proof.quote)


NUMBER = Number()
