"""An agent's structured response, voted on by its text or by one field."""

from collections.abc import Sequence

from .._certifiers.derivation import Derived
from .._certifiers.protocol import Certifier, Inquiry
from .._core.policy import Policy
from .._core.proof import Derivation
from .._language.votes import Answer
from .._models.calls import Reply
from .kind import Kind, Repair


class Structured(Kind):
    """Reads as the kind that its text has. The gate cannot write such a response, so a repair only helps to certify."""

    can_be_written = False

    def __init__(self, inner: Kind) -> None:
        self.inner, self.name, self.certifier = inner, inner.name, inner.certifier
        self.has_claims, self.is_computed, self.is_quoted = inner.has_claims, inner.is_computed, inner.is_quoted

    def read(self, turn: Inquiry, replies: Sequence[Reply | None]) -> list[Answer | str]:
        return self.inner.read(turn, replies)

    def certifier_under(self, policy: Policy) -> Certifier:
        return self.inner.certifier_under(policy)

    def repair(self, turn: Inquiry) -> Repair | None:
        repair = self.inner.repair(turn)
        return repair if repair and repair.prompt == "derive" else None

    def read_repair(self, turn: Inquiry, derivation: Derivation) -> tuple[Answer | None, Derived | None]:
        return self.inner.read_repair(turn, derivation)

    def still_wanted(self, turn: Inquiry, left: int) -> int:
        return self.inner.still_wanted(turn, left)
