"""Several certifiers as one."""

from collections.abc import Iterable, Sequence
from typing import Literal

from .._core.jobs import Stage
from .._core.proof import Candidate, Certificate
from .protocol import Certifier, Inquiry, Proofs, proofs_by


def _merged(rule: str, proofs: list[Certificate]) -> Certificate:
    """Merge the parts' proofs: the last if it settled the matter, or else the fullest, or a "cannot tell"."""
    if proofs[-1].support == ("unsupported" if rule == "all" else "supported"):
        return proofs[-1]
    unsure = [proof for proof in proofs if proof.support == "unchecked"]
    if len(unsure) == len(proofs):
        return unsure[0]
    fullest = max((p for p in proofs if p not in unsure), key=lambda proof: len(proof.model_fields_set))
    if unsure and rule == "all":
        return fullest.model_copy(update={"support": "unchecked", "note": unsure[0].note})
    return fullest


class Default(Certifier):
    """Stands for the certifier that the kind of reply and the policy choose."""

    cost = 0
    includes_default = uses_default = True

    def certify(self, turn: Inquiry, candidates: Sequence[Candidate]) -> Proofs | Stage[Proofs]:
        return turn.default_certifier.certify(turn, candidates)


class Combined(Certifier):
    """Runs its parts cheapest first. A candidate goes on to the next part until one settles it."""

    def __init__(self, rule: Literal["all", "any"], parts: Iterable[Certifier]) -> None:
        self.rule, self.parts = rule, sorted(parts, key=lambda part: part.cost)
        if not self.parts:
            raise ValueError(f"{rule}_of needs at least one certifier")
        self.cost, self.ranks = self.parts[-1].cost, any(part.ranks for part in self.parts)
        self.uses_default = any(part.uses_default for part in self.parts)
        self.includes_default = (any if rule == "all" else all)(part.includes_default for part in self.parts)

    def certify(self, turn: Inquiry, candidates: Sequence[Candidate]) -> Stage[list[Certificate]]:
        found: list[list[Certificate]] = [[] for _ in candidates]
        settling = "unsupported" if self.rule == "all" else "supported"
        for part in self.parts:
            left = [at for at, proofs in enumerate(found) if not proofs or proofs[-1].support != settling]
            answers = yield from proofs_by(part, turn, [candidates[at] for at in left])
            for at, proof in zip(left, answers, strict=True):
                found[at].append(proof)
        return [_merged(self.rule, proofs) for proofs in found]
