"""No two replies in prose are alike, so the consensus is the one that the evidence and the others support best."""

from .._answers.claims import content
from .._answers.reply import json_object
from .._answers.vote import Ballot, Group
from .._text import likeness
from .turn import Turn

_AGREEMENT = 0.02
"""Being like the other replies settles only near ties: a typical reply is a long one, and more weight cost accuracy."""


def rank_prose(turn: Turn, ballot: Ballot) -> None:
    """Put the consensus first. A reply that makes no claim has no vote, unless none makes one."""
    samples = turn.record.samples

    def text(group: Group) -> str:
        return samples[group.samples[0]].text or ""

    if speaking := [g for g in ballot.groups if (turn.claims_of(text(g)).claims if turn.pages else content(text(g)))]:
        for index in (index for group in ballot.groups if group not in speaking for index in group.samples):
            samples[index].note = "no claim"
        ballot.groups = speaking
    voters = {index: text(group) for group in ballot.groups for index in group.samples}
    typical = dict(zip(voters, likeness(list(voters.values())), strict=True))
    structured = any(map(json_object, voters.values()))

    def standing(group: Group) -> tuple[float, ...]:
        proof = turn.claims_of(text(group)) if turn.pages and turn.record.policy == "default" else None
        first = group.samples[0]
        # Structured replies do repeat, so their votes come first.
        leading = len(group.samples) if structured else bool(proof and proof.support == "supported")
        return leading, ((proof and proof.strength) or 0.0) + _AGREEMENT * typical[first], -first

    ballot.groups.sort(key=standing, reverse=True)
