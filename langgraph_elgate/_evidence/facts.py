"""Reads a passage into things and facts, whether it is prose, Markdown, JSON, a Python literal, CSV or HTML."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .._language.outline import Line, Span, outline
from .._language.reports import spaced
from .._language.text import sentence_spans
from .literals import OPENING, literal_end, read_literal
from .things import Fact, Thing, add_field

_TAG = re.compile(r"<(script|style)\b.*?</\1>|<!--.*?-->|</?([a-zA-Z][a-zA-Z\d]*)(?:\s[^<>]*)?/?>", re.DOTALL)
_CLOSING_TAGS = [f"</{name}>" for name in "td p div li body h1 h2 h3 h4 h5 h6".split()]
_BLOCKS = frozenset("p div br li ul ol table h1 h2 h3 h4 h5 h6 section dd caption title".split())
_LABELLED = re.compile(r"\**([^\W\d][\w ]{0,30})\**:\**\s+(?=\S)")


def _html_as_markdown(text: str) -> str:
    """Replace each tag by as many other characters, so that rows become a table's and offsets stay as they were."""
    in_row = False
    pieces, at = [], 0
    for tag in _TAG.finditer(text):
        name, closing = (tag[2] or "").lower(), tag[0][1] == "/"
        pieces.append(text[at : tag.start()].replace("\n", " "))
        in_row = not closing if name == "tr" else in_row
        if name in ("td", "th"):
            mark = "" if closing else "|"
        elif name == "tr":
            mark = "|\n" if closing else ""
        else:
            mark = "\n" if name in _BLOCKS and not in_row else ""
        pieces.append(mark.rjust(len(tag[0])))
        at = tag.end()
    return "".join([*pieces, text[at:]]).replace("&nbsp;", " " * 6).replace("&amp;", " " * 5)


def _add_row(table: Thing, text: str, header: Sequence[str], cells: Sequence[Span]) -> None:
    row = table.new_part()
    for place, cell in enumerate(cells):
        if cell[0] < cell[1]:
            add_field(row, header[place] if place < len(header) else f"#{place}", text, cell)


class Delimited(NamedTuple):
    """A CSV table: where it starts, its columns' names, and the span of each cell, the header's too."""

    start: int
    names: list[str]
    rows: list[list[Span]]


def csv_table(text: str, start: int, end: int) -> Delimited | None:
    """Find the delimited table with which `start:end` closes."""
    lines = text[start:end].rstrip().splitlines(keepends=True)
    if all(" | " in line or line.startswith("|") for line in lines[-2:]):
        # The commas in a barred table's figures can pass for delimiters.
        return None
    # Commas come last, since a table with another delimiter may have them in its figures.
    for delimiter in "\t;," if len(lines) > 1 else "":
        try:
            rows = list(csv.reader(lines, delimiter=delimiter)) if delimiter in lines[-2] else [[]]
        except csv.Error:
            continue
        width = len(rows[-2]) if len(rows) > 2 else len(rows[-1])
        first = next((at for at, row in enumerate(rows[:10]) if len(row) == width), len(rows))
        body = rows[first + 1 :]
        is_table = width > 1 and body and sum(len(row) == width for row in body) >= max(1, 0.9 * len(body) - 1)
        if not is_table or any(len(name) > 40 or name[:1] == " " or name.endswith(".") for name in rows[first]):
            continue
        opens = start + sum(map(len, lines[:first]))
        spans = [*_spans_of(rows[first:][:1], text, opens), *_spans_of(body, text, opens + len(lines[first]))]
        return Delimited(opens, rows[first], spans)
    return None


def _spans_of(rows: Sequence[Sequence[str]], text: str, at: int) -> Iterator[list[Span]]:
    for row in rows:
        cells = []
        for cell in row:
            found = text.find(cell, at, at + 2 * len(cell) + 8)
            cells.append((found, at := found + len(cell)) if found >= 0 else (at, at := at + len(cell)))
        yield cells


def _read_csv(parent: Thing, text: str, start: int, end: int) -> int:
    """Add the delimited table with which `start:end` closes, if any. Return where the text before it ends."""
    if not (found := csv_table(text, start, end)):
        return end
    table, header = parent.new_part(), list(map(spaced, found.names))
    for cells in found.rows[1:]:
        _add_row(table, text, header, cells)
    return found.start


def barred_tables(text: str, lines: Sequence[Line]) -> Iterator[dict[Line, list[Span]]]:
    """Yield each table whose cells are split by bars, as the cells of each of its lines."""
    lines = [line for line in lines if line.cells]
    firsts = [at for at, line in enumerate(lines) if line.role == "header"]
    for first, last in pairwise([*firsts, len(lines)]):
        table = {line: list(line.cells) for line in lines[first:last]}
        opened = [line for line in table if text[line.start] == "|"]
        # In a table with no frame, a line that opens with a bar has an empty first cell.
        for line in opened if len(opened) < len(table) else ():
            table[line].insert(0, (line.start, line.start))
        yield table


def _read_text(parent: Thing, text: str, start: int, end: int) -> None:
    piece = text[start : _read_csv(parent, text, start, end)]
    things: dict[Line | None, Thing] = {None: parent}
    header: list[str] = []
    table, lines = parent, outline(piece)
    cells = {line: row for rows in barred_tables(piece, lines) for line, row in rows.items()}
    for line in lines:
        above = things[line.above]
        if line.role == "row":
            _add_row(table, text, header, [(start + first, start + last) for first, last in cells[line]])
            continue
        things[line] = thing = table = above.new_part()
        if line.role == "header":
            header = [spaced(piece[slice(*cell)]) or f"#{place}" for place, cell in enumerate(cells[line])]
        at = start + line.start
        for first, last in sentence_spans(piece[line.start : line.end]):
            opens, closes = at + first, at + last
            label = _LABELLED.match(text, opens, closes) if line.role == "item" and closes - opens < 80 else None
            key, value_start, owner = (label[1], label.end(), above) if label else ("", opens, thing)
            owner.facts.append(Fact(key, text[value_start:closes], opens, closes, owner))


def is_record(text: str) -> bool:
    """Say whether a passage is JSON or a Python literal."""
    return bool(OPENING.match(text.lstrip()))


def is_html(text: str) -> bool:
    return not is_record(text) and "</" in text and any(tag in text for tag in _CLOSING_TAGS)


def readable(text: str) -> str:
    """Give a passage as the readers take it: HTML as Markdown of the same length, and anything else as it is."""
    return _html_as_markdown(text) if is_html(text) else text


def stretches(text: str) -> Iterator[tuple[int, int, bool]]:
    """Cut a passage into its literals and the text between them. Yield each span, and whether it is a literal."""
    at = 0
    while opening := OPENING.search(text, at):
        yield at, opening.start(), False
        yield opening.start(), (at := literal_end(text, opening.start())), True
    yield at, len(text), False


def read_things(text: str) -> Thing:
    """Read a passage. All that it holds are parts of the thing returned."""
    whole, at, text = Thing(), 0, readable(text)
    while opening := OPENING.search(text, at):
        _read_text(whole, text, at, opening.start())
        at = read_literal(whole, text, opening.start())
    _read_text(whole, text, at, len(text))
    return whole
