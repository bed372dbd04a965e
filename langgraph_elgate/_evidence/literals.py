"""Reads JSON and Python literals into things.

The standard parsers give no offsets to cite, and refuse a result that was cut short or holds a `Decimal(...)`.
"""

import re
from typing import NamedTuple

from .._language.outline import Span
from .._language.reports import spaced
from .things import Fact, Thing, add_field, unescaped

_TOKEN = re.compile(
    r"""[{\[(]|[}\])]|[:=]|"(?P<double>(?:[^"\\]|\\.)*)"?|'(?P<single>(?:[^'\\\n]|\\.)*)'?"""
    r"|datetime\.date(?:time)?\((?P<date>\d+, \d+, \d+)[\d, ]*\)|(?P<call>[A-Za-z_][\w.]*\()"
    r"""|(?P<bare>[^\s,:={}\[\]()"']+)"""
)
OPENING = re.compile(
    r"""(?:\[\s*){0,20}(?:\{\s*(?:["'][^"'\n]*["']|\d+)\s*:|\[\s*(?:\(|[A-Z]\w*\(\w+=))"""
    r"""|\A\s*[\[(]\s*["'\d-](?=.*[\])]\s*\Z)"""
)
_DEEPEST = 100


class _Value(NamedTuple):
    """A scalar's span, or a container's items, each with its key's span."""

    span: Span
    items: "list[tuple[Span | None, _Value]] | None" = None
    text: str | None = None


def _parse(text: str, start: int) -> tuple[_Value, int]:
    """Read the container that opens at `start`, and give where it ends."""
    stack: list[list[tuple[Span | None, _Value]]] = [[]]
    key: Span | None = None
    for token in _TOKEN.finditer(text, start):
        group, items = token.lastgroup, stack[-1]
        if group == "call" or token[0] in "{[(":
            inner: list[tuple[Span | None, _Value]] = []
            items.append((key, _Value(token.span(), inner)))
            stack.append(inner if len(stack) < _DEEPEST else items)
            key = None
        elif group:
            day = "{}-{:0>2}-{:0>2}".format(*token[group].split(", ")) if group == "date" else None
            items.append((key, _Value(token.span(group), None, day)))
            key = None
        elif token[0] in ":=":
            key = items.pop()[1].span if items and items[-1][0] is None and items[-1][1].items is None else None
        elif len(stack.pop()) == 1 and token[0] == ")" and len(stack) > 1 and items[0][1].items is None:
            stack[-1][-1] = (stack[-1][-1][0], items[0][1])
        if len(stack) == 1:
            return stack[0][0][1], token.end()
    return stack[0][0][1], len(text)


def _holds_records_by_name(items: list[tuple[Span | None, _Value]], text: str) -> bool:
    """Say whether a mapping is a table, as {"basic": {"fee": 5}, "plus": {"fee": 9}} is."""
    shapes = [{text[slice(*key)] for key, _ in value.items or () if key} for _, value in items]
    return len(items) > 1 and bool(set.intersection(*shapes))


def _fill(thing: Thing, name: str, value: _Value, text: str, *, in_list: bool) -> None:
    items = value.items or []
    is_list = not any(key for key, _ in items)
    is_table = is_list or _holds_records_by_name(items, text)
    for place, (key, item) in enumerate(items):
        written = unescaped(text[slice(*key)]) if key else ""
        label = spaced(written) if key else f"#{place}" if in_list else name
        named = key and (is_table or (written[-1:].isdigit() and len(written) > 4))
        if item.items is not None:
            owner = thing.new_part() if is_list or named else thing
            if key and named:
                add_field(owner, name, text, key)
            _fill(owner, label, item, text, in_list=is_list)
        elif item.text:
            thing.facts.append(Fact(label, item.text, *item.span, thing))
        elif key and named:
            add_field(owner := thing.new_part(), "", text, key)
            add_field(owner, name, text, item.span, key[0] - 1)
        else:
            add_field(thing, label, text, item.span, key and key[0] - (text[key[0] - 1] in "\"'"))
        if key and item.items is not None and not named:
            thing.keys.add(label)


def literal_end(text: str, start: int) -> int:
    """Give where the literal that opens at `start` ends."""
    return _parse(text, start)[1]


def read_literal(parent: Thing, text: str, start: int) -> int:
    """Add the literal that opens at `start` as a part of `parent`, and return where it ends."""
    value, end = _parse(text, start)
    _fill(parent.new_part(), "", value, text, in_list=False)
    return end
