"""Tells when two formulas are equal: fractions, radicals, expressions, tuples, intervals, sets and matrices.

A formula is evaluated to 60 digits, with a fixed irrational value for each letter, and equal values
group. The kept LaTeX parsers bound their time with a signal, which works only in the main thread.
This one does work in proportion to the text, so it needs no timer.
"""

import re
import threading
from collections.abc import Hashable
from fractions import Fraction
from functools import lru_cache
from typing import Any

LONGEST = 300

_DEEPEST, _LARGEST_EXPONENT, _LARGEST_BITS = 48, 1024, 1024
_DECORATION = re.compile(
    r"\\(?:left|right|displaystyle|[bB]igg?)(?![a-z])|\\[!,;: ](?<!\\\\ )|\^\{?\\circ\}?|°|\\?[$%]"
)
_BARE_COMMAND = re.compile(r"(?<![\\a-z])(?:sqrt|pi\b)")
_LEFT_SIDE = re.compile(r"^\s*(?:[a-zA-Z](?:\(\w\))?|\([a-z](?:, ?[a-z])+\))\s*(?:=|\\in\b)(?![^=]*(?<![a-z\\])[xy])")
_SPELLINGS = {
    **{"\\dfrac": "\\frac", "\\tfrac": "\\frac", "√": " \\sqrt ", "π": "\\pi ", "∞": "\\infty ", "∪": "\\cup "},
    **{"\\cdot": "*", "\\times": "*", "×": "*", "·": "*", "\\div": "/", "÷": "/", "**": "^", "−": "-"},
    **{"{pmatrix}": " ", "{bmatrix}": " "},
}
WORD = re.compile(r"(?<![\\{a-zA-Z])(?!sqrt)[a-zA-Z]{4}")
"""Four letters in a row, outside a command, show that a text is no formula."""
_TOKEN = re.compile(r"\d+(?:\.\d+)?|\.\d+|\\[a-zA-Z]+|\\.|\S")
_FUNCTIONS = {f"\\{name}": name for name in "sin cos tan cot sec csc ln log exp".split()}
_GREEK = {f"\\{name}" for name in "alpha beta gamma delta theta lambda mu sigma phi omega".split()}
_ENDS = {"", "+", "-", ",", ")", "]", "}", "\\}", "=", "&", "\\\\", "\\end", "\\cup"}
_contexts = threading.local()


class _Parser:
    """Evaluates a formula by recursive descent. A value is a number, or a tuple that starts with its brackets."""

    def __init__(self, text: str) -> None:
        if not hasattr(_contexts, "math"):
            import mpmath

            _contexts.math = mpmath.mp.clone()
            _contexts.math.dps = 60
        self.math = _contexts.math
        self.tokens = _TOKEN.findall(text)[::-1]
        self.depth = 0

    @property
    def next(self) -> str:
        return str(self.tokens[-1]) if self.tokens else ""

    def take(self, *wanted: str) -> str:
        return str(self.tokens.pop()) if self.next in wanted else ""

    def need(self, *wanted: str) -> str:
        if not (token := self.take(*wanted)):
            raise ValueError
        return token

    def number(self, value: Any, most: int = 1 << _LARGEST_BITS) -> Any:
        if isinstance(value, tuple) or (
            abs(value) > most and (most <= _LARGEST_EXPONENT or abs(value) != self.math.inf)
        ):
            raise ValueError
        return value

    def items(self) -> list[Any]:
        found = [self.union()]
        while self.take(","):
            found.append(self.union())
        return found

    def union(self) -> Any:
        parts = [self.sum()]
        while self.take("\\cup"):
            parts.append(self.sum())
        return ("set", *parts) if len(parts) > 1 else parts[0]

    def sum(self) -> Any:
        value = self.product()
        while self.next in ("+", "-"):
            value = self.number(value) + self.number(self.product())
        return value

    def product(self) -> Any:
        value = self.power()
        while self.next not in _ENDS:
            sign = self.take("*", "/")
            if not sign and self.next[-1].isdigit():
                raise ValueError
            value, other = self.number(value), self.number(self.power())
            value = value / other if sign == "/" else value * other
        return value

    def power(self) -> Any:
        if sign := self.take("+", "-"):
            return self.number(self.power()) * int(sign + "1")
        value = self.atom()
        if self.take("!"):
            value = self.math.factorial(self.number(value, _LARGEST_EXPONENT))
        if self.take("^"):
            sign = self.take("-")
            value = self.number(value) ** (self.number(self.atom(), _LARGEST_EXPONENT) * int(sign + "1"))
        return value

    def argument(self) -> Any:
        r"""Read a command's argument. In `\frac12`, each digit is an argument."""
        if self.next.isdigit() and len(self.next) > 1:
            self.tokens[-1:] = [self.next[1:], self.next[0]]
        return self.number(self.atom())

    def atom(self) -> Any:
        self.depth += 1
        if self.depth > _DEEPEST or not self.tokens:
            raise ValueError
        value = self.begun_by(self.tokens.pop())
        self.depth -= 1
        return value

    def begun_by(self, token: str) -> Any:
        math = self.math
        if token[-1].isdigit():
            mixed = re.match(r"\\frac \{ \d+ \} \{ \d+ \}", " ".join(self.tokens[:-8:-1]))
            return math.mpf(token) + (self.atom() if mixed else 0)
        if token in ("(", "[", "{", "\\{"):
            items, closing = self.items(), self.need(")", "]", "}", "\\}")
            return items[0] if len(items) == 1 else ("set" if "{" in token else token + closing, *items)
        if token == "\\begin":
            cells = [self.sum()]
            while gap := self.take("&", "\\\\"):
                cells += [(gap,), self.sum()] if self.next != "\\end" else []
            return (self.need("\\end"), *cells)
        if token == "\\frac":
            return self.argument() / self.argument()
        if token == "\\sqrt":
            degree = self.number(self.atom(), _LARGEST_EXPONENT) if self.next == "[" else math.mpf(2)
            return self.number(self.atom()) ** self.number(1 / degree, _LARGEST_EXPONENT)
        if token in _FUNCTIONS:
            exponent = self.number(self.atom(), _LARGEST_EXPONENT) if self.take("^") else 1
            inner = self.number(self.atom() if self.next in ("(", "{") else self.power())
            while self.next.isalpha():
                inner *= self.atom()
            return self.number(getattr(math, _FUNCTIONS[token])(self.number(inner, _LARGEST_EXPONENT))) ** exponent
        if token in (constants := {"\\pi": math.pi, "\\infty": math.inf, "i": math.j, "e": math.e}):
            return +constants[token]
        if token.isalpha() or token in _GREEK:
            return math.frac(math.log(sum(map(ord, token)) + 0.5) * 997) + 1
        raise ValueError

    def key(self, value: Any) -> Hashable:
        if isinstance(value, tuple):
            parts = [self.key(part) for part in value[1:]]
            return value[0], frozenset(parts) if value[0] == "set" else tuple(parts)
        real, imaginary = (self.math.chop(part, 1e-50) for part in (self.number(value).real, value.imag))
        if not imaginary and (not real or 1e-12 < abs(real) < 1e30):
            exact = Fraction(self.math.nstr(real, 55))
            if abs((simple := exact.limit_denominator(10**12)) - exact) < 1e-40:
                return simple
        return self.math.nstr(real, 45), self.math.nstr(imaginary, 45)


@lru_cache(maxsize=4096)
def formula_key(text: str) -> Hashable | None:
    """Return a key that equal formulas share: a `Fraction` if rational, and `None` if it cannot be read."""
    if len(text) > LONGEST or WORD.search(text):
        return None
    text = _BARE_COMMAND.sub(r" \\\g<0> ", _DECORATION.sub(" ", text))
    for written, usual in _SPELLINGS.items():
        text = text.replace(written, usual)
    parser = _Parser(_LEFT_SIDE.sub("", text))
    try:
        items = parser.items()
        value = items[0] if len(items) == 1 else ("set", *items)
        if parser.take("="):
            difference = parser.number(value) - parser.number(parser.sum())
            value = ("=", difference * difference)
        return None if parser.tokens else parser.key(value)
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        return None
