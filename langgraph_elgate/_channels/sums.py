"""Checks the sums that a step writes out."""

import re
from fractions import Fraction
from functools import lru_cache

from .._language.figures import Figure, figures, rounded, without_latex
from .._solver.evaluate import solve
from .._solver.limits import Refused

Sum = tuple[bool, Figure, frozenset[Fraction]]
_NUMBER = r"\(*-?\d+(?:\.\d+)?%?\)*"
_UNIT = r"(?: ?[a-z]{2,}(?:/[a-z]+| per [a-z]+)?){0,2}"
_EQUATION = re.compile(
    rf"(?<![\w.)])(?<![-+*/^] )(?<![-+*/^])({_NUMBER}{_UNIT}(?: ?[-+*/] ?{_NUMBER}{_UNIT}){{1,20}}) ?[=≈] ?"
    r"(-?\d+(?:\.\d+)?(?:/\d+)?%?)(?![\w.]?\d|[a-z]| ?[-+*/^(] ?[\d(])"
)
_SIGNS = [
    (r"\\times|\\cdot|[×·]|(?<=[\d)]) x (?=[$(]?\d)", " * "),
    (r"\\div|÷", " / "),
    ("−", "-"),
    (r"\$|(?<=\d),(?=\d{3})|\*\*", ""),
    (" +", " "),
]


def _holds(value: Fraction, said: Figure) -> bool:
    return any(value == form or rounded(value, said.places or 0) == form for form in (said.value, said.full))


@lru_cache(maxsize=1024)
def sums(text: str) -> list[Sum]:
    """Each written sum that the solver can read: whether it is right, its stated result, and its operands."""
    text = without_latex(text[:2000])
    for pattern, sign in _SIGNS:
        text = re.sub(pattern, sign, text)
    found = []
    for left, right in _EQUATION.findall(text):
        try:
            solution = solve("answer = " + re.sub(r" ?[a-z]+(?:/[a-z]+)?", "", left))
        except Refused:
            continue
        if said := next(figures(right), None):
            found.append((_holds(solution.value, said), said, solution.operands))
    return found
