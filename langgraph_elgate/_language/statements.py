"""Splits a reply into statements by its structure alone: sentences, table rows and fenced lines."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from .details import Detail, details, is_link
from .outline import Line, Role, outline
from .reply import json_object, visible
from .text import sentence_spans, sentences

CITATION = re.compile(r"\[\^?(\d{1,3}(?:, ?\d{1,3})*)\](?!\()")
"""A number in brackets, or several."""
_COMMAND = re.compile(r"(?<!`)`[^`\s][^`\n]*`")
_LABEL = re.compile(r"\W*([^\W\d][^:.!?]{0,40}?)\**:\**\s+(?=\S)")
_DATA = frozenset({"", "text", "txt", "plain", "plaintext", "output", "log", "json", "csv", "tsv", "markdown", "md"})
"""What a fence is called that shows results. Any other holds code, which is the agent's to write."""


def blanked(pattern: re.Pattern[str], text: str) -> str:
    """Put spaces in the place of each match, so that offsets stay as they were."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


def _is_command(code: str) -> bool:
    """Say whether inline code is more than one name or value."""
    return not set(code).isdisjoint(" (=")


@dataclass(frozen=True)
class Statement:
    """`text` is `start:end` of the reply. `context` is what it stands under, nearest first."""

    text: str
    start: int
    end: int
    role: Role = "text"
    context: tuple[str, ...] = ()
    labels: tuple[tuple[int, str], ...] = ()
    """Each label, such as a column's header, with the place in `text` from which it applies."""
    foreign: bool = False

    @cached_property
    def plain(self) -> str:
        """Its text with citation marks and code blanked out."""
        if self.role == "code":
            return " " * len(self.text)
        text = _COMMAND.sub(lambda code: " " * len(code[0]) if _is_command(code[0]) else code[0], self.text)
        return blanked(CITATION, text)

    @cached_property
    def details(self) -> list[Detail]:
        """Its figures, dates, identifiers and links. A count in words is left out, as "one" is often no number."""
        found = details(self.plain, foreign=self.foreign)
        found = [d for d in found if not (d.is_count and d.text.isalpha())]
        return [d for d in found if self.role != "footnote" or is_link(d)]


def _leaves(value: Any) -> Iterator[str]:
    stack = [value]
    while stack:
        if isinstance(item := stack.pop(), dict | list):
            stack += reversed(list(item.values()) if isinstance(item, dict) else item)
        elif isinstance(item, str | int | float) and not isinstance(item, bool):
            yield item if isinstance(item, str) else json.dumps(item)


def _of_record(reply: str, record: dict[str, object]) -> Iterator[Statement]:
    at = 0
    for sentence in (sentence for leaf in _leaves(record) for sentence in sentences(leaf)):
        at = max(at, reply.find(sentence, at))
        yield Statement(sentence, at, min(len(reply), at + len(sentence)))


def _of_line(text: str, line: Line, context: tuple[str, ...]) -> Iterator[Statement]:
    whole = Statement(text[line.start : line.end], line.start, line.end, line.role, context)
    if line.role == "row":
        pairs = zip(line.cells, line.header, strict=False)
        yield replace(whole, labels=tuple((cell[0] - line.start, text[slice(*name)]) for cell, name in pairs))
    elif line.role == "code":
        yield replace(whole, role="text") if line.language in _DATA else whole
    elif line.role in ("header", "footnote"):
        yield whole
    else:
        for start, end in sentence_spans(whole.text):
            label = _LABEL.match(said := whole.text[start:end])
            labels = ((label.end(), label[1]),) if label else ()
            yield Statement(said, line.start + start, line.start + end, line.role, context, labels)


def _of_text(text: str) -> Iterator[Statement]:
    openers: dict[tuple[Line | None, int], Statement] = {}
    for line in outline(text):
        context, above = [], line.above
        while above:
            context.append(text[above.start : above.end][-300:])
            above = above.above
        made = list(_of_line(text, line, tuple(context)))
        if line.role != "item" or not (made and made[0].labels):
            openers.clear()
        else:
            # In "- Order: A1, - Total: $5", the first labelled item names what its neighbours describe.
            opener, label = openers.get((line.above, line.depth)), made[0].labels[0][1]
            if opener and opener.labels[0][1] != label and not any(map(str.isdigit, label)):
                made = [replace(each, context=(opener.text, *each.context)) for each in made]
            else:
                openers[line.above, line.depth] = made[0]
        yield from made


@lru_cache(maxsize=32)
def statements(reply: str, *, foreign: bool = False) -> list[Statement]:
    """List all that a reply says, less its thinking. A JSON reply's statements are its values."""
    shown = visible(reply) or ""
    if record := json_object(shown):
        found = list(_of_record(reply, record))
    else:
        # Where an escape was decoded, the visible text is no longer a part of the reply.
        offset, shown = (at, shown) if (at := reply.rfind(shown)) >= 0 else (0, reply)
        found = [replace(s, start=offset + s.start, end=offset + s.end) for s in _of_text(shown)]
    return [replace(s, foreign=foreign) for s in found if any(map(str.isalnum, s.text))]
