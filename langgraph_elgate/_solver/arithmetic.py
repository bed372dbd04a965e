"""Exact arithmetic on numbers that remember which literals they came from."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from typing import TYPE_CHECKING

from .._language.figures import rounded
from .limits import MAX_BITS, MAX_ROOT, Refused, bits, bounded

if TYPE_CHECKING:
    from .algebra import Expression

_OPERATORS: dict[str, Callable[[Fraction, Fraction], Fraction | int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}


@dataclass(frozen=True)
class Number:
    """A value and its origin. `computed` is false for a literal, and `exact` once an irrational root went in."""

    value: "Fraction | Expression"
    operands: frozenset[Fraction] = frozenset()
    computed: bool = False
    exact: bool = True

    @property
    def known(self) -> Fraction:
        if not isinstance(self.value, Fraction):
            raise Refused("a name is used before it has a value")
        # Without this, floor(sqrt(2) ** 2) would be 1.
        return self.value if self.exact else rounded(self.value, 20)


def derived(value: "Fraction | Expression", *inputs: Number, exact: bool = True) -> Number:
    operands = frozenset().union(*(number.operands for number in inputs))
    value = bounded(value) if isinstance(value, Fraction) else value
    return Number(value, operands, True, exact and all(number.exact for number in inputs))


def _power(base: Number, exponent: Number) -> Number:
    power = exponent.known
    if not isinstance(base.value, Fraction):
        if power not in (1, 2):
            raise Refused("an unknown is raised to a power other than 1 or 2")
        return derived(base.value.apply("*", base.value) if power == 2 else base.value, base, exponent)
    value = base.value
    if power.denominator == 1 and bits(value) * abs(power) <= MAX_BITS:
        return derived(value ** int(power), base, exponent)
    if value <= 0 or power.denominator > MAX_ROOT or abs(power) > 10_000:
        raise Refused("a power is too large, or is not a real number")
    if abs(power * Fraction(math.log2(value.numerator) - math.log2(value.denominator))) > MAX_BITS / 2:
        raise Refused(f"a number takes more than {MAX_BITS} bits")
    # Roots, and interest compounded over hundreds of periods, are carried to 40 digits.
    context = Context(prec=40)
    top, bottom = (context.divide(Decimal(x.numerator), Decimal(x.denominator)) for x in (value, power))
    result = Fraction(context.power(top, bottom))
    simple = result.limit_denominator(10**9)
    exact = abs(power.numerator) <= MAX_ROOT and simple**power.denominator == value**power.numerator
    return derived(simple if exact else result, base, exponent, exact=exact)


def apply(sign: str, a: Number, b: Number) -> Number:
    if sign == "**":
        return _power(a, b)
    if isinstance(a.value, Fraction) and isinstance(b.value, Fraction):
        return derived(Fraction(_OPERATORS[sign](a.value, b.value)), a, b)
    from .algebra import Expression  # SymPy takes 0.4 s to load, and most derivations have no unknown.

    return derived(Expression.of(a.value).apply(sign, Expression.of(b.value)), a, b)


def function(name: str, numbers: list[Number]) -> Number:
    if not numbers:
        raise Refused(f"{name} is given nothing")
    first = numbers[0]
    if name == "sum":
        for number in numbers[1:]:
            first = apply("+", first, number)
        return first
    if name in ("min", "max"):
        value = (min if name == "min" else max)(number.known for number in numbers)
        return derived(value, *numbers) if len(numbers) > 1 else first
    if name in ("Rational", "Fraction") and len(numbers) == 2:
        return apply("/", *numbers)
    if name == "sqrt" and len(numbers) == 1:
        return _power(first, Number(Fraction(1, 2)))
    if name == "round" and len(numbers) == 2 and numbers[1].known in range(-12, 21):
        value = rounded(first.known, int(numbers[1].known))
    elif name in _UNARY and len(numbers) == 1:
        value = Fraction(_UNARY[name](first.known))
    else:
        raise Refused(f"it calls {name[:40]}, which the solver does not have in that form")
    return Number(value, first.operands, first.computed or value != first.known, first.exact)


_UNARY: dict[str, Callable[[Fraction], Fraction | int]] = {
    "abs": abs,
    "ceil": math.ceil,
    "ceiling": math.ceil,
    "float": Fraction,
    "floor": math.floor,
    "int": math.trunc,
    "round": lambda value: rounded(value, 0),
}
