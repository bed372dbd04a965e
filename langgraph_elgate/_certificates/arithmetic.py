"""The default certificate for a number: a quotation if it was looked up, and otherwise a corroborated derivation."""

from collections.abc import Sequence

from .._answers.question import Question
from .._answers.vote import Group
from .._evidence.search import Page
from .._record import Certificate
from .derivation import Derived
from .lookup import is_computable, quoted
from .slips import slipped_from

# In tenths of a vote. Samples and derivations err in different ways, so agreement between them counts for more.
_VOTE, _DOUBTFUL, _ODD, _BOTH, _TIE = 10, 6, 0, 1, 0


def _refused(method: str, note: str) -> Certificate:
    return Certificate(support="unsupported", method=method, note=note)


def _by_lookup(groups: Sequence[Group], question: Question, pages: Sequence[Page]) -> list[Certificate]:
    first = groups[0].answer.figure
    if not pages or not first or question.wants_computation:
        return [Certificate(support="unchecked", method="none") for _ in groups]
    proofs = [g.answer.figure and quoted(g.answer.figure, pages) for g in groups]
    if not proofs[0] and is_computable(first, question, pages):
        note = "It is not in the evidence, but can be computed from it. No derivation checks it."
        others = (_refused("quote", "A quotation cannot displace a computed consensus.") for _ in groups[1:])
        return [Certificate(support="unchecked", method="computed", note=note), *others]
    return [proof or _refused("quote", "The evidence does not contain it.") for proof in proofs]


def _weight(derived: Derived, groups: Sequence[Group]) -> int:
    """Most derivations that skip a quantity are wrong, as are nearly all whose result is unlike every sample's."""
    sampled = [group.answer.figure.value for group in groups if group.samples and group.answer.figure]
    negative = derived.value < 0 and all(value >= 0 for value in sampled)
    fractional = derived.value.denominator > 1 and all(value.denominator == 1 for value in sampled)
    if (negative or fractional) and not derived.from_evidence:
        return _ODD
    return _VOTE if derived.complete else _DOUBTFUL


def _votes(groups: Sequence[Group], backing: Sequence[Sequence[Derived]]) -> list[int]:
    """A sample that slipped from a derived answer votes for that answer."""
    votes = [0] * len(groups)
    for index, group in enumerate(groups):
        figure = None if backing[index] else group.answer.figure
        near = (at for at, backers in enumerate(backing) if figure and backers and slipped_from(figure, backers[0]))
        votes[next(near, index)] += len(group.samples)
    return votes


def certify_numbers(
    groups: Sequence[Group], derived: Sequence[Derived | None], question: Question, pages: Sequence[Page]
) -> list[Certificate]:
    """One agreeing derivation certifies the consensus. Any other answer must win the joint vote."""
    backing = [[found for index in group.derivations if (found := derived[index])] for group in groups]
    looked_up = _by_lookup(groups, question, pages)
    if not any(backing):
        return looked_up
    votes = _votes(groups, backing)
    totals = [
        _VOTE * count
        + sum(_weight(each, groups) for each in backers)
        + (_BOTH if count and backers else 0)
        + (_TIE if backers else 0)
        for count, backers in zip(votes, backing, strict=True)
    ]
    winner = 0 if backing[0] else totals.index(max(totals))
    proofs = [
        backers[0].certificate()
        if backers and index == winner and votes[index] + len(backers) >= 2
        else _refused("derivation", "It was derived, but outvoted." if backers else "No derivation gives it.")
        for index, backers in enumerate(backing)
    ]
    if looked_up[0].support == "supported" and not any(proof.support == "supported" for proof in proofs):
        proofs[0] = looked_up[0]
    return proofs
