"""What a kind of reply is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from types import MappingProxyType
from typing import NamedTuple

from .._certifiers.derivation import Derived
from .._certifiers.protocol import Certifier, Inquiry, Rule
from .._core.policy import Policy
from .._core.proof import Candidate, Derivation, unchecked
from .._core.record import Decision
from .._core.standing import consensus_of, rivals
from .._language.votes import Answer, Group, group_answers
from .._models.calls import Reply, text_reply
from .._models.prompts import Material, clip

_LEAD, _UNSURE_LEAD = 2, 3
"""The lead at which to stop sampling. A consensus needs the longer one if it has a rival and no certificate."""


def votes_wanted(turn: Inquiry, left: int) -> int:
    """Return the fewest further samples that could give the consensus a safe lead."""
    consensus, others = consensus_of(turn.record), rivals(turn.record)
    lead = consensus.votes - max((other.votes for other in others), default=0)
    return 0 if lead > left else max(0, (_UNSURE_LEAD if others and not consensus.certified else _LEAD) - lead)


class Repair(NamedTuple):
    """A call to the repair model: a prompt or its name, and what it is shown besides the question and evidence."""

    prompt: str
    material: Material = MappingProxyType({})
    in_conversation: bool = False
    """The model gets the conversation itself and its tools, with the prompt as a last message."""
    finish: Callable[[str], str] = str
    """Makes the whole reply from what the model wrote."""


class Kind(ABC):
    """How one kind of reply is read and grouped, certified and repaired, and when to stop sampling it.

    A new kind sets `name` and writes `read`, and may set `certifier` and `repair_prompt`. Pass it as `kind=`.
    """

    name: str
    certifier: Certifier = Rule(lambda turn: [unchecked() for _ in turn.record.candidates])
    repair_prompt: str | None = None
    """The instruction for one repair call, made when the consensus is unsupported and no rival is certified."""
    has_claims = False
    """A reply is a run of claims, and has no short answer."""
    is_computed = False
    """An answer is a figure, which a derivation can give."""
    is_quoted = False
    """An answer is a few words that the evidence may hold."""
    reads_calls = False
    """A reply that calls a tool has a vote. Such a kind takes its turns whatever kind the user has named."""
    is_code = False
    """An answer is run by a program, so the gate gives it with no words around it."""
    can_be_written = True
    """The gate may write the reply itself, as it does when a repair wins."""

    def recognises(self, turn: Inquiry) -> bool:
        """Say whether the turn's replies are of this kind, when the user has named none."""
        return False

    @abstractmethod
    def read(self, turn: Inquiry, replies: Sequence[Reply | None]) -> list[Answer | str]:
        """Give each reply's answer, or why it has no vote. A reply that failed, or has no vote already, is `None`."""

    def group(self, turn: Inquiry, readings: list[Answer | str]) -> list[Group]:
        """Group the answers that agree. The consensus comes first, and ties go to the earliest sample."""
        return group_answers(readings)

    def certifier_under(self, policy: Policy) -> Certifier:
        """Return the certifier to use when the user has set none."""
        return self.certifier

    def incumbent(self, turn: Inquiry) -> Candidate:
        """Return the answer that stands unless a certified one may replace it. Usually that is the vote's."""
        return consensus_of(turn.record)

    def objection(self, turn: Inquiry, incumbent: Candidate, rival: Candidate) -> str | None:
        """Say why a certified rival may not replace the incumbent, or give `None` if it may."""
        return None

    def mend(self, turn: Inquiry) -> list[str]:
        """Write the repairs that need no model."""
        return []

    def repair(self, turn: Inquiry) -> Repair | None:
        """Name the repair call to make now, when no answer is certified."""
        consensus = consensus_of(turn.record)
        if not self.repair_prompt or turn.record.calls["repair"] or consensus.support != "unsupported":
            return None
        problem = (consensus.proof and consensus.proof.note) or "It was refused."
        return Repair(self.repair_prompt, {"Reply": clip(consensus.text or ""), "Problem": problem})

    def read_repair(self, turn: Inquiry, derivation: Derivation) -> tuple[Answer | None, Derived | None]:
        """Give a repair's answer and any checked arithmetic behind it, or else note why it does not count."""
        if derivation.note:
            return None, None
        [reading] = self.read(turn, [text_reply(derivation.text or "")])
        derivation.note = reading if isinstance(reading, str) else None
        return None if isinstance(reading, str) else reading, None

    def still_wanted(self, turn: Inquiry, left: int) -> int:
        """Return the fewest further samples that could settle the turn. A certificate settles it sooner than a vote."""
        if consensus_of(turn.record).support == "unsupported":
            # Any one sample could bring a certificate, so votes alone never settle this.
            return 0 if any(other.may_win and other.votes >= 2 for other in rivals(turn.record)) else 2
        return votes_wanted(turn, left)

    def leaves_prose_unchecked(self, record: Decision) -> bool:
        """Say whether the winning reply may make claims that its answer's certificate does not cover."""
        return False
