"""The default certificate for a number: samples and derivations vote together."""

from collections.abc import Sequence

from .._answers.figures import Figure, same_figure
from .._answers.question import Question
from .._answers.vote import Group
from .._evidence.search import Page
from .._record import Certificate
from .derivation import Derived

# In tenths of a vote. Samples and derivations err in different ways, so agreement between them counts for more.
_VOTE, _DOUBTFUL, _BOTH = 10, 6, 1


def _quoted(figure: Figure, pages: Sequence[Page]) -> Certificate:
    for page in pages:
        for found in page.figures:
            if same_figure(figure, found):
                return Certificate(method="quote", **page.cite(found.start, found.end))
    return Certificate(support="unsupported", method="quote", note="The evidence does not contain it.")


def _is_sound(derived: Derived, groups: Sequence[Group]) -> bool:
    """Most derivations that skip a quantity are wrong, as are most whose result is unlike every sample's."""
    sampled = [group.answer.figure.value for group in groups if group.samples and group.answer.figure]
    negative = derived.value < 0 and all(value >= 0 for value in sampled)
    fractional = derived.value.denominator > 1 and all(value.denominator == 1 for value in sampled)
    return derived.complete and not negative and not fractional


def _weight(group: Group, backers: Sequence[Derived], groups: Sequence[Group]) -> int:
    derivations = sum(_VOTE if _is_sound(derived, groups) else _DOUBTFUL for derived in backers)
    return _VOTE * len(group.samples) + derivations + (_BOTH if group.samples and backers else 0)


def certify_numbers(
    groups: Sequence[Group], derived: Sequence[Derived | None], question: Question, pages: Sequence[Page]
) -> list[Certificate]:
    """One agreeing derivation certifies the consensus. Any other answer must win the joint vote."""
    if not any(derived):
        if pages and not question.wants_computation:
            return [
                _quoted(g.answer.figure, pages) if g.answer.figure else Certificate(support="unchecked", method="none")
                for g in groups
            ]
        return [Certificate(support="unchecked", method="none") for _ in groups]
    backing = [[found for index in group.derivations if (found := derived[index])] for group in groups]
    totals = [_weight(group, backers, groups) for group, backers in zip(groups, backing, strict=True)]
    winner = 0 if backing[0] else totals.index(max(totals))
    proofs = []
    for index, backers in enumerate(backing):
        proof = backers[0] if backers else None
        if proof and index == winner and len(groups[index].samples) + len(backers) >= 2:
            proofs.append(proof.certificate())
        else:
            note = "It was derived, but outvoted." if proof else "No derivation gives it."
            proofs.append(Certificate(support="unsupported", method="derivation", note=note))
    return proofs
