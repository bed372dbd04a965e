"""Checks the sums that a step writes out."""

import re
from fractions import Fraction
from functools import lru_cache

from .._language.cues import UNIT_WORDS
from .._language.figures import Figure, figures, rounded, without_latex
from .._solver.evaluate import solve
from .._solver.limits import Refused

Sum = tuple[bool, Figure, frozenset[Fraction]]
_NUMBER = r"\(*-?\d+(?:\.\d+)?%?\)*"
_EQUATION = re.compile(
    rf"(?<![\w.)])(?<![-+*/^] )(?<![-+*/^])({_NUMBER}{UNIT_WORDS}(?: ?[-+*/] ?{_NUMBER}{UNIT_WORDS}){{1,20}}) ?[=≈] ?"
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
    """List each written sum that the solver can read: whether it is right, its stated result, and its operands."""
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
