"""Reads Markdown as models write it: headings, lists, tables and code, each line with the line that it stands under.

A CommonMark parser gives no offsets inside a line, and takes neither a bold line for a heading nor "•" for a bullet.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

_LINE = re.compile(r"(?:[^\n]|(?<=\w[-\u00ad\u2010])\n(?=[ \t]*[a-zß-ÿ]))*\n?")
_BULLET = re.compile(r"[ \t>]*(?:[-*•+–·◦▪✓✅]\s+|(?:\*\*)?\(?(?:\d{1,2}|[a-z])[.)](?:\*\*)?(?:\s+|$))+")
_HEADING = re.compile(r"\s*(#{1,6})\s+")
_BOLD_LINE = re.compile(r"\s*\*\*[^*]+\*\*:?(?: ?\([^()]*\))?:?\s*")
_RULE = re.compile(r"[\s|:=*_+-]*")
_FOOTNOTE = re.compile(r"\s*\[\^?\d+\]:?\s")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_CELL = re.compile(r"(?:\\\||[^|])+|(?<=\|)(?=\|)")
_BOLD, _TEXT, _ITEM = 7, 8, 9
"""Depths below the six of headings."""

Span = tuple[int, int]


@dataclass(eq=False)
class Line:
    """`start:end` of the text, less its marker. A table's row has `cells`, and its table's `header`."""

    start: int
    end: int
    role: Literal["heading", "item", "text", "row", "header", "code", "footnote"]
    depth: int = _TEXT
    above: "Line | None" = None
    cells: Sequence[Span] = ()
    header: Sequence[Span] = ()


def trimmed(text: str, start: int, end: int) -> Span:
    """Narrow a span to leave out the white space at its ends."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def _cells(text: str, start: int, end: int) -> list[Span]:
    return [trimmed(text, *cell.span()) for cell in _CELL.finditer(text, start, end)]


def _classify(text: str, start: int, end: int, raw: str) -> Line:
    if heading := _HEADING.match(raw):
        return Line(start + heading.end(), end, "heading", len(heading[1]))
    if _FOOTNOTE.match(raw):
        return Line(start, end, "footnote")
    indent = len(raw) - len(raw.lstrip())
    bullet = _BULLET.match(raw)
    inner = min(start + (bullet.end() if bullet else indent), end)
    if _BOLD_LINE.fullmatch(raw) and not raw.rstrip("* \r\n").endswith("."):
        return Line(inner, end, "heading", _BOLD)
    if bullet:
        # Bullets often follow a numbered item with no indent.
        return Line(inner, end, "item", _ITEM + 2 * indent + (not any(map(str.isalnum, bullet[0]))))
    return Line(inner, end, "text", _ITEM + 2 * indent if indent > 1 else _TEXT)


def outline(text: str) -> list[Line]:
    """List the lines that say something."""
    lines: list[Line] = []
    open_lines: list[Line] = []
    header: Sequence[Span] = ()
    fenced = False
    raws = [match for match in _LINE.finditer(text) if match[0]]
    for at, match in enumerate(raws):
        raw, (start, end) = match[0], trimmed(text, *match.span())
        if _FENCE.match(raw):
            fenced ^= raw.count("```") < 2
        elif fenced:
            lines.append(Line(start, end, "code"))
        elif _RULE.fullmatch(raw):
            header = header if "|" in raw else ()
        elif "|" in raw and (header or (at + 1 < len(raws) and _opens_table(raw, raws[at + 1][0]))):
            cells, above = _cells(text, start, end), open_lines[-1] if open_lines else None
            lines.append(Line(start, end, "row" if header else "header", _ITEM, above, cells, header))
            header = header or cells
        else:
            line, header = _classify(text, match.start(), end, raw), ()
            # A paragraph after a list has left that list's bold heading behind.
            closes = _BOLD if line.depth == _TEXT and lines and lines[-1].role == "item" else line.depth
            while open_lines and open_lines[-1].depth >= closes:
                open_lines.pop()
            line.above = open_lines[-1] if open_lines else None
            open_lines.append(line)
            lines.append(line)
    return lines


def _opens_table(line: str, following: str) -> bool:
    return line.count("|") == following.count("|") and not _BULLET.match(line)
