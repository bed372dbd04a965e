"""Unknowns and equations, as SymPy polynomials over the rationals.

`sympy.solve` and its gcd have no bound on their time. So a quotient stays uncancelled, and a
system is solved by substitution, down to at most one quadratic.
"""

from dataclasses import dataclass
from fractions import Fraction
from math import isqrt
from numbers import Rational
from typing import Any, TypeAlias

from sympy import QQ, ring

from .limits import MAX_DEGREE, MAX_UNKNOWNS, Refused, bounded

Poly: TypeAlias = Any  # SymPy's `PolyElement`, whose methods are untyped.
_RING, *_UNKNOWNS = ring(f"u:{MAX_UNKNOWNS}", QQ)


def _fraction(number: Rational) -> Fraction:
    return bounded(Fraction(int(number.numerator), int(number.denominator)))


def _degree(poly: Poly) -> int:
    return max((sum(powers) for powers in poly), default=0)


def _times(a: Poly, b: Poly) -> Poly:
    if _degree(a) + _degree(b) > MAX_DEGREE:
        raise Refused(f"an equation has a degree above {MAX_DEGREE}")
    return _checked(a * b)


def _checked(poly: Poly) -> Poly:
    for coefficient in poly.values():
        _fraction(coefficient)
    return poly


@dataclass(frozen=True)
class Expression:
    """A quotient of two polynomials in the unknowns."""

    top: Poly
    bottom: Poly

    @classmethod
    def unknown(cls, index: int) -> "Expression":
        if index >= MAX_UNKNOWNS:
            raise Refused(f"it has more than {MAX_UNKNOWNS} unknowns")
        return cls(_UNKNOWNS[index], _RING.one)

    @classmethod
    def of(cls, value: "Fraction | Expression") -> "Expression":
        if isinstance(value, Expression):
            return value
        return cls(_RING(QQ(value.numerator, value.denominator)), _RING.one)

    def apply(self, sign: str, other: "Expression") -> "Expression":
        if sign == "*":
            return Expression(_times(self.top, other.top), _times(self.bottom, other.bottom))
        if sign == "/":
            if not other.top:
                raise ZeroDivisionError
            return self.apply("*", Expression(other.bottom, other.top))
        if sign not in ("+", "-"):
            raise Refused(f"{sign} is applied to an unknown")
        added = other.top if sign == "+" else -other.top
        if self.bottom == other.bottom:
            return Expression(_checked(self.top + added), self.bottom)
        top = _times(self.top, other.bottom) + _times(added, self.bottom)
        return Expression(_checked(top), _times(self.bottom, other.bottom))


def _substituted(poly: Poly, steps: list[tuple[Poly, Poly]]) -> Poly:
    for unknown, value in steps:
        poly = _checked(poly.compose(unknown, value))
    return poly


def _present(poly: Poly) -> list[Poly]:
    return [unknown for unknown in _UNKNOWNS if poly.degree(unknown) > 0]


def _quadratic_roots(poly: Poly, unknown: Poly) -> set[Fraction]:
    a, b, c = (_fraction(poly.coeff(term)) for term in (unknown**2, unknown, 1))
    square = b * b - 4 * a * c
    if square < 0:
        return set()
    root = Fraction(isqrt(square.numerator), isqrt(square.denominator))
    if root * root != square:
        raise Refused("an equation has no rational solution")
    return {(-b + root) / (2 * a), (-b - root) / (2 * a)}


def _branches(polys: list[Poly]) -> list[list[tuple[Poly, Poly]]]:
    """List each solution, as the substitutions that lead to it."""
    polys = [poly for poly in polys if poly]
    if not polys:
        return [[]]
    poly = min(polys, key=lambda p: (_degree(p), len(_present(p))))
    if _degree(poly) == 0:
        return []
    unknown, *others = _present(poly)
    if _degree(poly) == 1:
        values = [unknown - poly / poly.coeff(unknown)]
    elif not others and sum(_degree(p) == 2 and _present(p) != [unknown] for p in polys) <= 1:
        values = [Expression.of(root).top for root in sorted(_quadratic_roots(poly, unknown))]
    else:
        raise Refused("the equations do not reduce to one quadratic")
    return [
        [(unknown, value), *rest]
        for value in values
        for rest in _branches([_substituted(p, [(unknown, value)]) for p in polys if p is not poly])
    ]


def solutions(zeros: list[Expression], wanted: Expression, positive: list[Expression]) -> list[Fraction]:
    """Find the values that `wanted` takes when all of `zeros` are zero."""
    if len(zeros) > 2 * MAX_UNKNOWNS:
        raise Refused(f"it has more than {2 * MAX_UNKNOWNS} equations")
    found = set()
    for steps in _branches([zero.top for zero in zeros]):
        signs = [_substituted(unknown.top, steps) for unknown in positive]
        if any(sign.is_ground and sign.LC <= 0 for sign in signs):
            continue
        if not all(_substituted(each.bottom, steps) for each in [*zeros, wanted]):
            continue
        top, bottom = _substituted(wanted.top, steps), _substituted(wanted.bottom, steps)
        if not (top.is_ground and bottom.is_ground):
            raise Refused("a name is never given a value, or the equations leave it open")
        found.add(bounded(_fraction(top.LC) / _fraction(bottom.LC)))
    return sorted(found)
