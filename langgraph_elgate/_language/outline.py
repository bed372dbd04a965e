"""Reads Markdown into lines, each with its role and the line that it stands under.

markdown-it finds the headings, lists and fences. It gives no offsets inside a line, and knows nothing of a bold line
used as a heading, or of a table with no rule under its header, so those are read here.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARKER = re.compile(r"(?:[#>\s]|[-*•+–·◦▪✓✅]\s|(?:\*\*)?\(?(?:\d{1,2}|[a-z])[.)](?:\*\*)?(?:\s|$))*")
_BOLD_LINE = re.compile(r"\*\*[^*]+(?<!\.)\*\*:?(?: ?\([^()]*\))?:?")
_FOOTNOTE = re.compile(r"\[\^?\d+\]:?\s")
_CELL = re.compile(r"(?:\\\||[^|])+|(?<=\|)(?=\|)")
_BOLD, _TEXT, _ITEM = 7, 8, 9
"""Depths below the six of headings."""

Span = tuple[int, int]
Role = Literal["heading", "item", "text", "row", "header", "code", "footnote"]


@dataclass(eq=False)
class Line:
    """`start:end` of the text, less its marker. A table's row has `cells`, and its table's `header`."""

    start: int
    end: int
    role: Role
    depth: int = _TEXT
    above: "Line | None" = None
    cells: Sequence[Span] = ()
    header: Sequence[Span] = ()
    language: str = ""
    """What the fence around a line of code calls it."""


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Models indent plain text, and underline nothing.
    return MarkdownIt("zero").enable(["fence", "heading", "list", "blockquote", "hr"]).disable(["inline", "text_join"])


def _blocks(text: str) -> tuple[dict[int, int], dict[int, str | None]]:
    """Give, by line number, the depth of each heading and list item, and the language of each fenced line.

    A fence's own lines have `None`.
    """
    depths: dict[int, int] = {}
    fenced: dict[int, str | None] = {}
    for token in _parser().parse(text) if "\n" in text.rstrip() or text[:1] == "#" else ():
        first, end = token.map or (0, 0)
        if token.type == "heading_open":
            depths[first] = int(token.tag[1])
        elif token.type == "list_item_open":
            # Bullets often follow a numbered item with no indent, and then belong to it.
            depths[first] = _ITEM + token.level - 1 + (not token.info)
        elif token.type == "fence":
            inside = range(first + 1, first + 1 + len(token.content.splitlines()))
            fenced |= dict.fromkeys(range(first, end)) | dict.fromkeys(inside, token.info.strip().lower())
    return depths, fenced


def trimmed(text: str, start: int, end: int) -> Span:
    """Narrow a span to leave out the white space at its ends."""
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())


def _source_lines(text: str) -> Iterator[tuple[int, Span]]:
    """Yield each line's number and span. A word that is broken by a hyphen takes the next line in."""
    lines, opened = text.split("\n"), 0
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    for at, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        is_broken = (
            line.endswith(("-", "\u00ad", "\u2010")) and line[-2:-1].isalnum() and following.lstrip()[:1].islower()
        )
        if not is_broken:
            yield opened, (starts[opened], starts[at + 1] - 1)
            opened = at + 1


def _classify(text: str, span: Span, depth: int | None) -> Line:
    start, end = trimmed(text, *span)
    marker = _MARKER.match(text, start, end)
    # The sign of "#12" is no heading's.
    inner = marker.end() if marker and marker[0][-1:] != "#" else start
    if depth is not None and depth < _BOLD:
        return Line(inner, end, "heading", depth)
    if _FOOTNOTE.match(text, start, end):
        return Line(start, end, "footnote")
    if _BOLD_LINE.fullmatch(text, start, end):
        return Line(inner, end, "heading", _BOLD)
    indent = start - span[0]
    if depth is not None or text[start:inner].strip("> "):
        return Line(inner, end, "item", depth or _ITEM + indent + 1)
    return Line(inner, end, "text", _ITEM + indent if indent > 1 else _TEXT)


def outline(text: str) -> list[Line]:
    """List the lines that say something."""
    lines: list[Line] = []
    open_lines: list[Line] = []
    header: Sequence[Span] = ()
    (depths, fenced), spans = _blocks(text.replace("\r", " ")), list(_source_lines(text))
    for (number, span), (_, following) in zip(spans, [*spans[1:], (0, (0, 0))], strict=True):
        raw, (start, end) = text[slice(*span)], trimmed(text, *span)
        above = open_lines[-1] if open_lines else None
        if number in fenced:
            if (language := fenced[number]) is not None and start < end:
                lines.append(Line(start, end, "code", above=above, language=language))
        elif not raw.strip("|:=*_+- \t\r"):
            header = header if "|" in raw else ()
        elif "|" in raw and (header or (number not in depths and raw.count("|") == text.count("|", *following))):
            cells = [trimmed(text, *cell.span()) for cell in _CELL.finditer(text, start, end)]
            lines.append(Line(start, end, "row" if header else "header", _ITEM, above, cells, header))
            header = header or cells
        else:
            line, header = _classify(text, span, depths.get(number)), ()
            # A paragraph after a list has left that list's bold heading behind.
            closes = _BOLD if line.depth == _TEXT and lines and lines[-1].role == "item" else line.depth
            while open_lines and open_lines[-1].depth >= closes:
                open_lines.pop()
            line.above = open_lines[-1] if open_lines else None
            open_lines.append(line)
            lines.append(line)
    return lines
