"""Checks one line of working. It walks the line's syntax tree under the solver's limits, and runs nothing.

A line holds if it is true and each operand is established. A constant may scale such a value, but is never a term
of a sum, since that would let any figure be reached from any other. Nor is a constant in disguise, such as `x / x`.
To find those, each sum is also done with the quoted numbers nudged: a result that does not move rests on none of them.
"""

import ast
import operator
import re
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from fractions import Fraction
from typing import Any, NamedTuple

from .._language.dates import WEEKDAYS
from .._language.details import details
from .._language.figures import plain, rounded
from .._solver import SIGNS, Number, Refused, apply, function, parse_line
from .facts import CONSTANTS, Established

_UNIT_RATES = frozenset(map(Fraction, "1.8 2.2 2.54 3.6 32 0.621 0.6214 1.6 1.609 1440 60000 86400 365.25".split()))
_ZONED = re.compile(r"T\d\d:[\d:.]{2,15}(?:Z|[+-]\d\d)")
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


class _Value(NamedTuple):
    """A number, a moment, some words or a truth. It is `grounded` if it rests on something established."""

    value: Any
    grounded: bool
    nudged: Any = None


def _literal(node: ast.expr) -> Fraction | str | None:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return Fraction(repr(number))
        case ast.UnaryOp(op=ast.USub()) if isinstance(inner := _literal(node.operand), Fraction):
            return -inner
    return None


def _moments(*values: Any) -> list[datetime]:
    """Read ISO dates or times. Unless each has an offset, they are taken as the clock shows them."""
    texts = (f"2000-01-01T{text}" if ":" in text[:3] else text for text in map(str, values))
    moments = [datetime.fromisoformat(text.replace("Z", "+00:00")) for text in texts]
    return moments if all(each.tzinfo for each in moments) else [each.replace(tzinfo=None) for each in moments]


class _Line:
    """Evaluates one line, and keeps the results that it states."""

    def __init__(self, established: Established, nudged: dict[Fraction, Fraction]) -> None:
        self.established, self.nudged = established, nudged
        self.results: list[str] = []

    def grounded(self, number: Fraction) -> _Value:
        """Give an established number. Each is nudged by a share of its own, and alike in all of a proof's lines."""
        share = Fraction(101 + len(self.nudged), 1024) ** 2
        return _Value(number, True, self.nudged.setdefault(number, number * (1 + share)))

    def operand(self, value: Fraction | str, *, is_rate: bool = False) -> _Value:
        """Find an operand among what is established. A constant `is_rate` where it scales what has been found."""
        if isinstance(value, str):
            if self.established.times_given(value):
                return _Value(value, True)
            found = [detail for detail in details(value) if detail.keys != ("T00:00",)]
            if found and all(map(self.established.covers, found)):
                return _Value(value, True)
        elif self.established.times_given(value, in_any_form=not (is_rate and value in CONSTANTS)):
            return self.grounded(value)
        elif abs(value) in CONSTANTS or abs(value) in _UNIT_RATES:
            return _Value(value, False, value)
        raise Refused(f"{value if isinstance(value, str) else plain(value)} is in no quotation or earlier line")

    def value(self, node: ast.expr, *, scaled: bool = False, is_rate: bool = False) -> _Value:
        """Evaluate a node. It is `scaled` if it is a factor in a product or a quotient."""
        if (literal := _literal(node)) is not None:
            return self.operand(literal, is_rate=is_rate)
        match node:
            case ast.UnaryOp(op=ast.USub()):
                inner = self.value(node.operand)
                return _Value(-inner.value, inner.grounded, -inner.nudged)
            case ast.UnaryOp(op=ast.Not()):
                return _Value(self.value(node.operand).value is False, True)
            case ast.BinOp() if type(node.op) in SIGNS:
                return self.arithmetic(SIGNS[type(node.op)], node, scaled)
            case ast.BoolOp():
                stated = len(self.results)
                truths = [self.value(part).value is True for part in node.values]
                if isinstance(node.op, ast.Or):
                    del self.results[stated:]
                return _Value(all(truths) if isinstance(node.op, ast.And) else any(truths), True)
            case ast.Compare() if all(type(sign) in _COMPARISONS for sign in node.ops):
                sides = [node.left, *node.comparators]
                return _Value(all(map(self.compare, sides, node.ops, sides[1:])), True)
            case ast.Call(func=ast.Name(id=name)):
                return self.call(name, node)
        raise Refused(f"it uses an expression that working does not have ({type(node).__name__})")

    def arithmetic(self, sign: str, node: ast.BinOp, scaled: bool) -> _Value:
        """Do one operation. A constant may be a term only as the whole of a share, or as Fahrenheit's zero."""
        is_sum = sign in ("+", "-")
        left = self.value(node.left, scaled=not is_sum)
        right = self.value(node.right, scaled=not is_sum, is_rate=left.grounded and not is_sum)
        if not (isinstance(left.value, Fraction) and isinstance(right.value, Fraction)):
            raise Refused(f"{sign} needs two numbers")
        grounded = left.grounded or right.grounded
        if is_sum and not (left.grounded and right.grounded):
            constant, other = (right.value, left.value) if left.grounded else (left.value, right.value)
            is_the_rest = sign == "-" and right.grounded and constant in (1, 100) and 0 <= other <= constant
            is_share = scaled and constant in (1, 100) and abs(other) <= (100 if constant == 100 else 10)
            is_fahrenheit = constant == 32 and (scaled or isinstance(getattr(node.left, "op", 0), ast.Mult | ast.Div))
            if not (grounded and (is_the_rest or is_share or is_fahrenheit)):
                raise Refused(f"it adds {plain(constant)}, which is in no quotation")
        result = apply(sign, Number(left.value), Number(right.value)).known
        second = right.value if sign == "**" else right.nudged
        nudged = apply(sign.replace("//", "/"), Number(left.nudged), Number(second)).known
        grounded &= nudged != result or not result
        return _Value(result, grounded, nudged if grounded else result)

    def compare(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> bool:
        """Compare two sides. A literal that equals a computed side is its result, and is established by that."""
        left, right = (right, left) if isinstance(sign, ast.Eq) and _literal(left) is not None else (left, right)
        stated = _literal(right) if isinstance(sign, ast.Eq) and _literal(left) is None else None
        one, other = self.value(left), self.value(right) if stated is None else _Value(stated, False)
        if not (one.grounded or other.grounded):
            raise Refused("it rests on no quotation")
        a, b = one.value, other.value
        if isinstance(a, datetime) or isinstance(b, datetime):
            a, b = _moments(a, b)
        elif isinstance(a, str) and isinstance(b, str):
            a, b = a.casefold(), b.casefold()
        elif isinstance(stated, Fraction) and isinstance(a, Fraction) and stated.denominator > 1:
            a = rounded(a, len(plain(stated).partition(".")[2]))
        if (holds := _COMPARISONS[type(sign)](a, b)) and stated is not None and not isinstance(a, bool):
            self.results.append(stated if isinstance(stated, str) else plain(stated))
            if isinstance(stated, Fraction):
                self.nudged.setdefault(stated, one.nudged)
        return holds

    def call(self, name: str, node: ast.Call) -> _Value:
        items = node.args[0].elts if node.args and isinstance(node.args[0], ast.List | ast.Tuple) else node.args
        if name == "len":
            listed = Counter(map(_literal, items))
            if any(item is None or self.established.times_given(item) < count for item, count in listed.items()):
                raise Refused("it counts something that is in no quotation")
            return self.grounded(Fraction(len(items)))
        given = [self.value(item, is_rate=name == "round" and at > 0) for at, item in enumerate(items)]
        if name in ("days", "minutes") and len(given) == 2:
            first, last = _moments(*(each.value for each in given))
            span = (last.date() - first.date()).days if name == "days" else (last - first) / timedelta(minutes=1)
            return self.grounded(Fraction(span))
        if name == "weekday" and len(given) == 1:
            return _Value(WEEKDAYS[_moments(given[0].value)[0].weekday()], True)
        if name == "shift" and len(given) == 1:
            return _Value(_moments(given[0].value)[0] + self.span(node.keywords), True)
        terms = given[:1] if name == "round" else given
        if node.keywords or not all(isinstance(each.value, Fraction) for each in given):
            raise Refused(f"it calls {name[:40]} in a form that working does not have")
        result = function(name, [Number(each.value) for each in given]).known
        nudged = function(name, [Number(term.nudged) for term in terms]).known if terms[1:] else terms[0].nudged
        return _Value(result, True, nudged) if all(term.grounded for term in terms) else _Value(result, False, result)

    def span(self, options: list[ast.keyword]) -> timedelta:
        """Read how far a moment is shifted. Words often give a day, a week or a time zone, so those need no figure."""
        lengths = {option.arg or "": self.value(option.value) for option in options}
        for unit, length in lengths.items():
            is_a_zone = unit == "hours" and abs(length.value) <= 14 and _ZONED.search(self.established.whole)
            if not (length.grounded or is_a_zone or (unit == "days" and abs(length.value) in (1, 7))):
                raise Refused(f"it shifts by {length.value} {unit}, which is in no quotation")
        return timedelta(**{unit: float(length.value) for unit, length in lengths.items()})


def check_line(line: str, established: Established, nudged: dict[Fraction, Fraction]) -> list[str]:
    """Return the results that a line establishes, or raise `Refused`. A proof's lines share `nudged`."""
    walk = _Line(established, nudged)
    try:
        holds = walk.value(parse_line(line)).value is True
    except Refused:
        raise
    except (ArithmeticError, TypeError, ValueError):
        raise Refused("it cannot be worked out") from None
    if not holds:
        raise Refused("it is not true")
    return walk.results
