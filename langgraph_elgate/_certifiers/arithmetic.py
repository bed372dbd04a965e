"""The default certificate for a number: a quotation if it was looked up, and otherwise a corroborated derivation."""

from collections.abc import Sequence

from .._core.proof import Certificate
from .._evidence.search import Page
from .._language.question import Question
from .._language.votes import Group
from .derivation import Derived
from .in_conversation import with_conversation
from .lookup import in_its_unit, is_looked_up, quoted
from .protocol import Inquiry
from .slips import slipped_from

# In tenths of a vote. Samples and derivations err in different ways, so agreement between them counts for more.
_VOTE, _DOUBTFUL, _BOTH = 10, 6, 1


def _refused(method: str, note: str) -> Certificate:
    return Certificate(support="unsupported", doubted=method == "quote", method=method, note=note)


def _by_lookup(groups: Sequence[Group], question: Question, pages: Sequence[Page]) -> list[Certificate]:
    if not pages or not groups[0].answer.figure or not is_looked_up(question, pages):
        return [Certificate(support="unchecked", method="none") for _ in groups]
    proofs = [g.answer.figure and quoted(g.answer.figure, pages) for g in groups]
    return [proof or _refused("quote", "The evidence does not contain it.") for proof in proofs]


def _weight(derived: Derived, groups: Sequence[Group]) -> int:
    """Weigh a derivation's vote. One that skips a quantity, or is unlike most samples, is usually wrong."""
    sampled = [group.answer.figure.value for group in groups if group.answer.figure for _ in group.samples]
    negative = derived.value < 0 and 2 * sum(value < 0 for value in sampled) < len(sampled)
    fractional = derived.value.denominator > 1 and 2 * sum(v.denominator > 1 for v in sampled) < len(sampled)
    return _VOTE if derived.from_evidence or (derived.complete and not negative and not fractional) else _DOUBTFUL


def _votes(
    groups: Sequence[Group], backing: Sequence[Sequence[Derived]], looked_up: Sequence[Certificate]
) -> list[int]:
    """Count each answer's samples. One that nearly matches a derivation, and is not quoted, votes for that."""
    votes = [0] * len(groups)
    for index, group in enumerate(groups):
        figure = None if backing[index] or looked_up[index].quote else group.answer.figure
        near = (at for at, backers in enumerate(backing) if figure and backers and slipped_from(figure, backers[0]))
        votes[next(near, index)] += len(group.samples)
    return votes


def certify_numbers(
    groups: Sequence[Group], derived: Sequence[Derived | None], question: Question, pages: Sequence[Page]
) -> list[Certificate]:
    """Certify a leading consensus by one agreeing derivation, and any other answer if it wins the joint vote."""
    backing = [[found for index in group.derivations if (found := derived[index])] for group in groups]
    looked_up = _by_lookup(groups, question, pages)
    if not any(backing):
        return looked_up
    votes = _votes(groups, backing, looked_up)
    totals = [
        _VOTE * count + sum(_weight(each, groups) for each in backers) + _BOTH * bool(count and backers)
        for count, backers in zip(votes, backing, strict=True)
    ]
    # A consensus that only came first among equals has no more claim than they have.
    leads = all(len(groups[0].samples) > len(group.samples) for group in groups[1:])
    winner = 0 if backing[0] and leads else totals.index(max(totals))
    proofs = [
        backers[0].certificate()
        if backers and index == winner and votes[index] + len(backers) >= 2
        else _refused("derivation", "It was derived, but outvoted." if backers else "No derivation gives it.")
        for index, backers in enumerate(backing)
    ]
    if looked_up[0].support == "supported" and not any(proof.support == "supported" for proof in proofs):
        proofs[0] = looked_up[0]
    return proofs


def _check(turn: Inquiry, pages: list[Page]) -> list[Certificate]:
    proofs = certify_numbers(turn.ballot.groups, turn.ballot.derived, turn.question, pages)
    return [in_its_unit(p, c.text or "", pages) for p, c in zip(proofs, turn.record.candidates, strict=True)]


ARITHMETIC = with_conversation(_check)
