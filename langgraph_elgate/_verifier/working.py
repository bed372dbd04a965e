"""Checks one line of working. It walks the line's syntax tree under the solver's limits, and runs nothing.

A line holds if it is true and each operand is established. A constant may scale such a value, but is never a term
of a sum, since that would let any figure be reached from any other.
"""

import ast
import operator
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from typing import Any, NamedTuple

from .._language.dates import WEEKDAYS
from .._language.details import details
from .._language.figures import plain, rounded
from .._solver import SIGNS, Number, Refused, apply, function, parse_line
from .facts import CONSTANTS, Established

_UNIT_RATES = frozenset(map(Fraction, "1.8 2.2 2.54 3.6 0.621 0.6214 1.6 1.609 1440 60000 86400 365.25".split()))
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


def _literal(node: ast.expr) -> Fraction | str | None:
    match node:
        case ast.Constant(value=str(text)):
            return text
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return Fraction(repr(number))
        case ast.UnaryOp(op=ast.USub()) if isinstance(inner := _literal(node.operand), Fraction):
            return -inner
    return None


def _moment(value: object) -> datetime:
    """Read an ISO date or time. One with an offset is given in UTC."""
    if isinstance(value, datetime):
        return value
    if not isinstance(value, str):
        raise Refused("a date must be an ISO string")
    moment = datetime.fromisoformat((value if "-" in value[:5] else f"2000-01-01T{value}").replace("Z", "+00:00"))
    return moment.astimezone(timezone.utc).replace(tzinfo=None) if moment.tzinfo else moment


def _may_be_added(constant: Fraction, other: Fraction, *, scaled: bool) -> bool:
    """Say whether a constant term is the whole of which `other` is a share, or the zero of Fahrenheit's scale."""
    return scaled and (constant == 32 or (constant in (1, 100) and abs(other) <= (100 if constant == 100 else 10)))


class _Line:
    """Evaluates one line, and keeps the results that it states."""

    def __init__(self, established: Established) -> None:
        self.established = established
        self.results: list[str] = []

    def operand(self, value: Fraction | str) -> _Value:
        if isinstance(value, str):
            found = [detail for detail in details(value) if detail.keys != ("T00:00",)]
            if self.established.times_given(value) or (found and all(map(self.established.covers, found))):
                return _Value(value, True)
        elif (grounded := bool(self.established.times_given(value))) or abs(value) in CONSTANTS | _UNIT_RATES:
            return _Value(value, grounded)
        raise Refused(f"{value if isinstance(value, str) else plain(value)} is in no quotation or earlier line")

    def value(self, node: ast.expr, *, scaled: bool = False) -> _Value:
        """Evaluate a node. It is `scaled` if it is a factor in a product or a quotient."""
        if (literal := _literal(node)) is not None:
            return self.operand(literal)
        match node:
            case ast.UnaryOp(op=ast.USub() | ast.Not()):
                inner = self.value(node.operand)
                return _Value(-inner.value if isinstance(node.op, ast.USub) else not inner.value, inner.grounded)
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
        is_sum = sign in ("+", "-")
        left, right = (self.value(side, scaled=not is_sum) for side in (node.left, node.right))
        if not (isinstance(left.value, Fraction) and isinstance(right.value, Fraction)):
            raise Refused(f"{sign} needs two numbers")
        if is_sum and left.grounded != right.grounded:
            constant, other = (right.value, left.value) if left.grounded else (left.value, right.value)
            is_the_rest = sign == "-" and right.grounded and constant in (1, 100) and 0 <= other <= constant
            if not (is_the_rest or _may_be_added(constant, other, scaled=scaled)):
                raise Refused(f"it adds {plain(constant)}, which is in no quotation")
        # A value over itself is a constant in disguise.
        cancels = sign in ("/", "//") and ast.dump(node.left) == ast.dump(node.right)
        result = apply(sign, Number(left.value), Number(right.value)).known
        return _Value(result, (left.grounded or right.grounded) and not cancels)

    def compare(self, left: ast.expr, sign: ast.cmpop, right: ast.expr) -> bool:
        """Compare two sides. A literal that equals a computed side is its result, and is established by that."""
        left, right = (right, left) if isinstance(sign, ast.Eq) and _literal(left) is not None else (left, right)
        stated = _literal(right) if isinstance(sign, ast.Eq) and _literal(left) is None else None
        one, other = self.value(left), self.value(right) if stated is None else _Value(stated, False)
        if not (one.grounded or other.grounded):
            raise Refused("it rests on no quotation")
        a, b = one.value, other.value
        if isinstance(a, datetime) or isinstance(b, datetime):
            a, b = _moment(a), _moment(b)
        elif isinstance(a, str) and isinstance(b, str):
            a, b = a.casefold(), b.casefold()
        elif isinstance(stated, Fraction) and isinstance(a, Fraction) and stated.denominator > 1:
            a = rounded(a, len(plain(stated).partition(".")[2]))
        if (holds := _COMPARISONS[type(sign)](a, b)) and stated is not None:
            self.results.append(stated if isinstance(stated, str) else plain(stated))
        return holds

    def call(self, name: str, node: ast.Call) -> _Value:
        items = node.args[0].elts if node.args and isinstance(node.args[0], ast.List | ast.Tuple) else node.args
        if name == "len":
            listed = Counter(map(_literal, items))
            if any(item is None or self.established.times_given(item) < count for item, count in listed.items()):
                raise Refused("it counts something that is in no quotation")
            return _Value(Fraction(len(items)), True)
        given = [self.value(item) for item in items]
        if name in ("days", "minutes") and len(given) == 2:
            first, last = (_moment(each.value) for each in given)
            span = (last.date() - first.date()).days if name == "days" else (last - first) / timedelta(minutes=1)
            return _Value(Fraction(span), True)
        if name == "weekday" and len(given) == 1:
            return _Value(WEEKDAYS[_moment(given[0].value).weekday()], True)
        if name == "shift" and len(given) == 1:
            return _Value(_moment(given[0].value) + self.span(node.keywords), True)
        terms = given[:1] if name == "round" else given
        if node.keywords or not all(isinstance(each.value, Fraction) for each in given):
            raise Refused(f"it calls {name[:40]} in a form that working does not have")
        return _Value(function(name, [Number(each.value) for each in given]).known, all(t.grounded for t in terms))

    def span(self, options: list[ast.keyword]) -> timedelta:
        """Read how far a moment is shifted. One day or one week needs no quotation, since words often give those."""
        lengths = {option.arg or "": self.value(option.value) for option in options}
        for unit, length in lengths.items():
            if not length.grounded and not (unit == "days" and abs(length.value) in (1, 7)):
                raise Refused(f"it shifts by {length.value} {unit}, which is in no quotation")
        return timedelta(**{unit: float(length.value) for unit, length in lengths.items()})


def check_line(line: str, established: Established) -> list[str]:
    """Return the results that a line establishes, or raise `Refused` if it does not hold."""
    walk = _Line(established)
    try:
        holds = walk.value(parse_line(line)).value is True
    except Refused:
        raise
    except (ArithmeticError, TypeError, ValueError):
        raise Refused("it cannot be worked out") from None
    if not holds:
        raise Refused("it is not true")
    return walk.results
