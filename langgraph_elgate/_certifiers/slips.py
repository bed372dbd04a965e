"""Finds the samples that nearly match a derivation. Models set a sum up rightly and slip in the digits."""

from collections.abc import Sequence
from fractions import Fraction

from .._language.figures import Figure, decimals, plain, rounded
from .._language.question import Question
from .derivation import Derived

_NEAR = Fraction(2, 100)


def is_hard(figure: Figure) -> bool:
    """Say whether a result has enough digits to be miscalculated. 98 beside 100 is another sum, not a slip."""
    digits = len(plain(abs(figure.value)).replace(".", "").strip("0"))
    return figure.places is not None and digits >= (3 if figure.places else 4)


def slipped_from(figure: Figure, derived: Derived) -> Fraction | None:
    """Return the exact value in the sample's unit, if the sample is near it. A copied operand is no slip."""
    if not (derived.from_evidence or is_hard(figure)) or abs(figure.value) in derived.solution.operands:
        return None
    forms = (derived.value, derived.value / figure.factor)
    return next((exact for exact in forms if abs(figure.value - exact) <= _NEAR * abs(exact)), None)


def as_written(derived: Derived, sampled: Sequence[Figure], question: Question) -> Figure:
    """Write the result in the unit of the samples near it, rounded as the question or those samples are."""
    near = [(figure, exact) for figure in sampled if (exact := slipped_from(figure, derived)) is not None]
    unit, value = (near[0][0].unit, near[0][1]) if near else (None, derived.value)
    places = question.places
    if places is None and near and (decimals(value) or 0 if decimals(value) is not None else 3) > 2:
        places = max(figure.places or 0 for figure, _ in near if figure.unit == unit) or 2
    return Figure(value, unit) if places is None else Figure(rounded(value, places), unit, places)
