"""Walks a derivation's syntax tree. Any construct that is not named here is refused."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from .._language.figures import rounded
from .arithmetic import Number, apply, derived, function
from .limits import MAX_NODES, MAX_UNKNOWNS, Refused, bounded
from .parse import parse, program

SIGNS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
}
_RESULT_NAMES = ("answer", "ans", "final_answer", "result")
_LITERAL = re.compile(r"[\d.]{1,300}(?:[eE][-+]?\d{1,3})?")


@dataclass(frozen=True)
class Solution:
    """A derivation's result. `operands` are the literals that the result rests on; `unused` are those it ignores."""

    value: Fraction
    source: str
    operands: frozenset[Fraction]
    unused: frozenset[Fraction]
    computed: bool
    names: Mapping[Fraction, str] = field(default_factory=dict, compare=False)
    """The name that each literal was first assigned under, which says what it stands for."""


@dataclass(frozen=True)
class _Equation:
    zero: Number


@dataclass(frozen=True)
class _System:
    """What `solve(...)` gives: it can be indexed by position or by unknown."""

    equations: list[_Equation]
    wanted: list[Number]


Value = Number | str | _Equation | _System | list["Value"] | dict[Fraction | str, "Value"]


class _Evaluator:
    def __init__(self, source: str, swaps: Mapping[Fraction, Fraction]) -> None:
        self.lines = [line.encode() for line in source.split("\n")]
        self.swaps = swaps
        self.names: dict[str, Value] = {}
        self.equations: list[_Equation] = []
        self.positive: list[Number] = []
        self.literals: dict[Fraction, str] = {}
        self.target = ""
        self.unknowns = self.systems = self.terms = 0

    def run(self, tree: ast.Module) -> Number:
        for statement in tree.body:
            first = statement.targets[0] if isinstance(statement, ast.Assign) else None
            self.target = first.id if isinstance(first, ast.Name) else ""
            self.step(statement)
        name = next((name for name in _RESULT_NAMES if name in self.names), None)
        match tree.body[-1:]:
            case [ast.Assign(targets=[ast.Name(id=last)])]:
                name = name or last
        if name is None:
            raise Refused("it does not end by assigning `answer`")
        result = self.number(self.names[name])
        if isinstance(result.value, Fraction):
            return result
        return self.only(self.roots(_System(self.equations, [result]), result))

    def step(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)]):
                value, old = self.value(node.value), self.names.get(name)
                if isinstance(old, Number) and not isinstance(old.value, Fraction) and not old.computed:
                    # The name was already used as an unknown, so this line constrains it.
                    self.equations.append(_Equation(apply("-", old, self.number(value))))
                self.names[name] = value
            case ast.Assign(targets=[ast.Tuple(elts=targets)]):
                values = self.value(node.value)
                if not isinstance(values, list) or len(values) != len(targets):
                    raise Refused("an assignment's two sides differ in length")
                for target, value in zip(targets, values, strict=True):
                    self.names[target.id if isinstance(target, ast.Name) else ""] = value
            case ast.AugAssign(target=ast.Name(id=name)):
                self.names[name] = self.value(ast.BinOp(node.target, node.op, node.value))
            case ast.Expr():
                self.value(node.value)
            case _:
                raise Refused(f"it uses a statement that the solver does not have ({type(node).__name__})")

    def value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(value=str(text)):
                return text
            case ast.Constant(value=int() | float()):
                return self.literal(node)
            case ast.Name(id=name):
                if name not in self.names:
                    self.names[name] = self.unknown()
                return self.names[name]
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
                inner = self.number(self.value(node.operand))
                sign = SIGNS[ast.Sub if isinstance(node.op, ast.USub) else ast.Add]
                signed = apply(sign, Number(Fraction(0)), inner)
                return replace(signed, computed=inner.computed or not isinstance(inner.value, Fraction))
            case ast.BinOp() if type(node.op) in SIGNS:
                left, right = (self.number(self.value(side)) for side in (node.left, node.right))
                return apply(SIGNS[type(node.op)], left, right)
            case ast.Compare(ops=[ast.Eq()], comparators=[other]):
                return self.equation([self.value(node.left), self.value(other)])
            case ast.List() | ast.Tuple():
                return [self.value(item) for item in node.elts]
            case ast.Dict() if all(node.keys):
                pairs = zip(node.keys, node.values, strict=True)
                return {self.key(key): self.value(item) for key, item in pairs if key}
            case ast.Subscript():
                return self.item(self.value(node.value), node.slice)
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="values"), args=[]):
                if isinstance(table := self.names.get(name), dict):
                    return list(table.values())
            case ast.Call(func=ast.Name(id=name)):
                return self.call(name, node)
        raise Refused(f"it uses an expression that the solver does not have ({type(node).__name__})")

    def literal(self, node: ast.Constant) -> Number:
        # The digits are read from the source: the parser's float has already lost 0.1.
        text = self.lines[node.lineno - 1][node.col_offset : node.end_col_offset].decode().replace("_", "")
        if not _LITERAL.fullmatch(text):
            raise Refused("a number is not plain digits, or is too long")
        value = bounded(Fraction(text))
        self.literals.setdefault(value, self.target)
        return Number(self.swaps.get(value, value), frozenset([value]))

    def key(self, node: ast.expr) -> Fraction | str:
        key = self.value(node)
        if isinstance(key, str):
            return key
        written = self.number(key)
        return next((old for old, new in self.swaps.items() if new == written.known), written.known)

    def unknown(self) -> Number:
        from .algebra import Expression

        self.unknowns += 1
        return Number(Expression.unknown(self.unknowns - 1))

    def number(self, value: Value) -> Number:
        if isinstance(value, _System) and len(value.wanted) == 1:
            return self.only(self.roots(value, value.wanted[0]))
        if not isinstance(value, Number):
            raise Refused("a value is not a single number")
        return value

    def equation(self, sides: list[Value]) -> _Equation:
        if len(sides) != 2:
            raise Refused("an equation needs two sides")
        self.equations.append(_Equation(apply("-", self.number(sides[0]), self.number(sides[1]))))
        return self.equations[-1]

    def item(self, whole: Value, index: ast.expr) -> Value:
        if isinstance(whole, _System):
            wanted = self.number(self.value(index))
            if not isinstance(wanted.value, Fraction):
                return self.only(self.roots(whole, wanted))
            return whole
        key = self.key(index)
        if isinstance(whole, dict) and key in whole:
            return whole[key]
        if isinstance(whole, list) and key in range(-len(whole), len(whole)):
            return whole[int(key)]
        raise Refused("an index finds nothing")

    def call(self, name: str, node: ast.Call) -> Value:
        arguments = [self.value(argument) for argument in node.args]
        options = {option.arg for option in node.keywords}
        if name in ("Symbol", "symbols") and len(arguments) == 1 and isinstance(arguments[0], str):
            made = [self.unknown() for _ in arguments[0].replace(",", " ").split()[: 1 if name == "Symbol" else None]]
            if any(o.arg == "positive" and getattr(o.value, "value", None) is True for o in node.keywords):
                self.positive += made
            return made[0] if len(made) == 1 else list(made)
        if name == "Eq":
            return self.equation(arguments)
        if "solve" in name and len(arguments) >= 2:
            given = arguments[0] if isinstance(arguments[0], list) else arguments[:1]
            equations = [e if isinstance(e, _Equation) else _Equation(self.number(e)) for e in given]
            return _System(equations, self.flat(arguments[1:]))
        if options:
            raise Refused(f"it passes options to {name[:40]}")
        if name == "len" and len(arguments) == 1 and isinstance(arguments[0], list | dict):
            return Number(Fraction(len(arguments[0])))
        return function(name, self.flat(arguments))

    def flat(self, arguments: list[Value]) -> list[Number]:
        numbers: list[Number] = []
        for argument in arguments:
            if isinstance(argument, _System) and len(argument.wanted) == 1:
                numbers += self.roots(argument, argument.wanted[0])
            else:
                numbers += map(self.number, argument if isinstance(argument, list) else [argument])
        # A named list can be summed many times over, which the size of the tree does not show.
        self.terms += len(numbers)
        if self.terms > MAX_NODES:
            raise Refused(f"it has more than {MAX_NODES} terms")
        return numbers

    def roots(self, system: _System, wanted: Number) -> list[Number]:
        from .algebra import Expression, solutions

        self.systems += 1
        if self.systems > 2 * MAX_UNKNOWNS:
            raise Refused(f"it solves more than {2 * MAX_UNKNOWNS} times")
        zeros = [equation.zero for equation in system.equations]
        values = solutions(
            [Expression.of(zero.value) for zero in zeros],
            Expression.of(wanted.value),
            [Expression.of(unknown.value) for unknown in self.positive],
        )
        return [derived(value, wanted, *zeros) for value in values]

    @staticmethod
    def only(roots: list[Number]) -> Number:
        if len(roots) != 1:
            raise Refused(f"the equations have {len(roots) or 'no'} solutions, not one")
        return roots[0]


def solve(reply: str, swaps: Mapping[Fraction, Fraction] | None = None) -> Solution:
    """Solve a derivation, or raise `Refused`. `swaps` replaces literals, to see what the result depends on."""
    source = program(reply)
    tree = parse(source)
    evaluator = _Evaluator(source, swaps or {})
    try:
        result = evaluator.run(tree)
    except ZeroDivisionError:
        raise Refused("it divides by zero") from None
    value = result.known if result.exact else rounded(result.known, 10)
    unused = frozenset(evaluator.literals) - result.operands
    return Solution(value, source, result.operands, unused, result.computed, evaluator.literals)
