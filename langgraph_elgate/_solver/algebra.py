"""Unknowns and equations, as SymPy polynomials over the rationals.

`sympy.solve` and its gcd have no bound on their time. So a quotient stays uncancelled, and a
system is solved by substitution, which takes equations that are linear, or become so.
"""

from dataclasses import dataclass
from fractions import Fraction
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


def _substitutions(polys: list[Poly]) -> list[tuple[Poly, Poly]]:
    """List each unknown with what it equals, in the order in which they are eliminated."""
    if not (polys := [poly for poly in polys if poly]):
        return []
    poly = min(polys, key=_degree)
    if _degree(poly) != 1:
        raise Refused("the equations are not linear" if _degree(poly) else "the equations have no solution")
    unknown = next(unknown for unknown in _UNKNOWNS if poly.degree(unknown) > 0)
    step = unknown, unknown - poly / poly.coeff(unknown)
    return [step, *_substitutions([_substituted(other, [step]) for other in polys if other is not poly])]


def solution(zeros: list[Expression], wanted: Expression) -> Fraction:
    """Find the value that `wanted` takes when all of `zeros` are zero."""
    if len(zeros) > 2 * MAX_UNKNOWNS:
        raise Refused(f"it has more than {2 * MAX_UNKNOWNS} equations")
    steps = _substitutions([zero.top for zero in zeros])
    if not all(_substituted(each.bottom, steps) for each in [*zeros, wanted]):
        raise ZeroDivisionError
    top, bottom = _substituted(wanted.top, steps), _substituted(wanted.bottom, steps)
    if not (top.is_ground and bottom.is_ground):
        raise Refused("a name is never given a value, or the equations leave it open")
    return bounded(_fraction(top.LC) / _fraction(bottom.LC))
