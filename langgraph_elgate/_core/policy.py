"""The two policies, as data. Both decide through the same rule."""

from dataclasses import dataclass
from typing import Literal

PolicyName = Literal["default", "paper"]


@dataclass(frozen=True)
class Policy:
    """How the rule's three inputs are found: the certificates, the judge's pick and the repair."""

    papers_certificates: bool
    """Certify by a substring of the top passages or by one derivation, in place of each kind's own certifier."""
    judge_picks_freely: bool
    """The judge scores every answer. Otherwise it ranks the certified challengers, and may veto them."""
    repair_is_trusted: bool
    """A repair stands alone, whatever the samples say. Otherwise it votes beside them."""
    derivations: int
    """The most derivations to ask a model for."""
    repair_passages: int
    """The passages that a repair is shown."""


POLICIES: dict[PolicyName, Policy] = {
    "default": Policy(
        papers_certificates=False, judge_picks_freely=False, repair_is_trusted=False, derivations=2, repair_passages=10
    ),
    "paper": Policy(
        papers_certificates=True, judge_picks_freely=True, repair_is_trusted=True, derivations=1, repair_passages=5
    ),
}
