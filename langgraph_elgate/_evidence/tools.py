"""Tool results as evidence."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from .._core.proof import Passage
from .._language.cues import ECHO, FILE_KEYS, FREE_TEXT_KEY, MEMORY_TOOL, NOTHING_FOUND, REFUSED, TOOL_ERROR
from .._language.reply import json_object
from .._language.reports import names_an_action, only_looks
from .._language.text import STOPWORDS, sentence_spans, stem, terms, words
from .._models.messages import content_text, parts_of, text_of
from .conversation import is_trimmed, last_question
from .passages import as_passage
from .sheet import sheet_of

TOOL = "tool:"
"""Starts the source of a passage that a tool returned."""

_FIRST_WORD = re.compile(r"\w+|\S")
_GOES_ON = re.compile(r"\w|\.\d")
_LONGEST_GUESS = 500
_LONGEST_NAME = 3
_MOST_ECHOES = 200
BLANK = "·"
STRUCTURED_RESPONSE = "Returning structured response: "
"""How LangChain hands the model's own structured response back to it."""


def _failed(message: Any, tool: str) -> bool:
    text = text_of(message)
    if message.status == "error" or TOOL_ERROR.match(text):
        return True
    record = (json_object(text) if len(text) < 2000 or '"error' in text else None) or {}
    refused = any(record.get(key) is False for key in ("ok", "success"))
    # A look-up that finds a declined payment has itself succeeded.
    failures = ("error", "failed", *(() if only_looks(tool) else REFUSED))
    return bool(refused or record.get("error") or record.get("errors") or str(record.get("status")).lower() in failures)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif isinstance(value, str | int | float) and not isinstance(value, bool) and str(value).strip():
        yield str(value).strip()


def _distinct_terms(text: str) -> set[str]:
    return set(map(stem, set(words(text)) - STOPWORDS))


def _is_in_any(term: str, texts: Sequence[str]) -> bool:
    """Say whether one of some lower-case texts has a word that starts with this stem, or this very number."""
    root = term[:-1] if len(term) > 3 and term.isalpha() else term
    end = "" if term.isalpha() else r"(?!\w)"
    # With its first letter ahead of the look-behind, the pattern is searched for many times faster.
    pattern = rf"{re.escape(root[0])}(?<![^\W_].){re.escape(root[1:])}{end}"
    return any(root in text and re.search(pattern, text) for text in texts)


class _Guesses:
    """A call's arguments, indexed by their first words so that one pass over a result finds them all."""

    def __init__(self, arguments: Any) -> None:
        self._terms = {g.lower(): set(terms(g)) for g in _strings(arguments) if len(g) <= _LONGEST_GUESS}
        self._lengths: dict[str, set[int]] = {}
        for guess in self._terms:
            self._lengths.setdefault(_FIRST_WORD.findall(guess)[0], set()).add(len(guess))
        initials = re.escape("".join(sorted({guess[0] for guess in self._terms})))
        self._starts = re.compile(rf"(?=[{initials}])(?<![\w.])(?:\w+|\S)" if initials else r"\A(?!)", re.IGNORECASE)

    def found_in(self, text: str, known: set[str]) -> Iterator[tuple[int, int, set[str]]]:
        """Where each guess that says something new stands, and its terms."""
        for first in self._starts.finditer(text):
            for length in self._lengths.get(first[0].lower(), ()):
                start, end = first.start(), first.start() + length
                guessed = self._terms.get(text[start:end].lower())
                if guessed and not guessed <= known and end <= len(text) and not _GOES_ON.match(text, end):
                    yield start, end, guessed


def _blanked(sentence: str, guesses: _Guesses, known: set[str], *, failed: bool) -> str:
    if not (found := list(guesses.found_in(sentence, known))):
        return sentence
    # A sentence that is little more than the query tells nothing about it.
    rest = _distinct_terms(sentence).difference(*(guessed for _, _, guessed in found))
    empty = failed or len(rest) < 2 or NOTHING_FOUND.search(sentence)
    pieces, at = [], 0
    for start, end, _ in found:
        before = sentence[max(0, start - 30) : start]
        if end > at and (
            empty or (ECHO.search(before) and (before.strip() or (sentence.startswith(":", end) and len(rest) < 3)))
        ):
            pieces += [sentence[at:start], BLANK * (end - max(start, at))]
            at = end
    return "".join([*pieces, sentence[at:]])


def _without_echoes(text: str, guesses: _Guesses, known: set[str], *, failed: bool) -> str:
    """Blank out the model's own guesses where the tool only repeats them. Offsets stay as they were.

    A guess stays where the result says something of it: a real hit on "Norwick" contains "Norwick".
    """
    pieces, at = [], 0
    for start, end in sentence_spans(text):
        pieces += [text[at:start], _blanked(text[start:end], guesses, known, failed=failed)]
        at = end
    return "".join([*pieces, text[at:]])


def _written(arguments: object, key: str = "") -> Iterator[str]:
    """Yield each line of the free text that a call hands over, as to a file, a note or a to-do list."""
    if isinstance(arguments, dict | list):
        for name, item in arguments.items() if isinstance(arguments, dict) else ((key, item) for item in arguments):
            yield from _written(item, str(name))
    elif isinstance(arguments, str) and (arguments.count(" ") > _LONGEST_NAME or FREE_TEXT_KEY.search(key)):
        yield from (line.strip() for line in arguments.splitlines() if len(line.strip()) > 2)


def _spellings(lines: Iterable[str]) -> dict[str, None]:
    """Give each line as it is, and as JSON and Python write it in a string."""
    return dict.fromkeys(form for line in lines for form in (line, json.dumps(line)[1:-1], repr(line)[1:-1]))


def _without_own_words(text: str, written: Iterable[str]) -> str:
    for form in written:
        text = text.replace(form, BLANK * len(form))
    return text


def _returned(message: Any, tool: str) -> Iterator[Passage]:
    """A tool's artifact, which is private, then each search result, then the rest of what it said."""
    for item in message.artifact if isinstance(message.artifact, list | tuple) else [message.artifact]:
        if isinstance(item, str | dict) or hasattr(item, "page_content"):
            passage = as_passage(item, "")
            yield passage.model_copy(update={"source": f"{tool}/{passage.source}".rstrip("/"), "private": True})
    rest = []
    for part in parts_of(message.content):
        if name := part["source"] or part["title"]:
            yield Passage(text=part["text"], source=f"{tool}/{name}", title=part["title"])
        else:
            rest.append(part["text"])
    yield Passage(text=content_text(rest), source=tool)


@dataclass(frozen=True)
class ToolUse:
    """A call that has its result. `is_recent` is whether it came after the user last spoke."""

    name: str
    arguments: Mapping[str, Any]
    result: str
    failed: bool
    is_recent: bool

    @cached_property
    def written(self) -> str:
        """The call as a proof may quote it: the tool's name, and its arguments as JSON."""
        return f"{self.name}({json.dumps(self.arguments, ensure_ascii=False, default=str, skipkeys=True)})"

    @cached_property
    def short_arguments(self) -> str:
        """Its values that are names, numbers and addresses, and not the model's own prose."""
        return "\n".join(value for value in _strings(dict(self.arguments)) if value.count(" ") <= _LONGEST_NAME)

    @cached_property
    def has_acted(self) -> bool:
        """Whether it changed something, going by its name or by a result that confirms success."""
        confirms = any((json_object(self.result[:2000]) or {}).get(key) is True for key in ("ok", "success"))
        return not (self.failed or only_looks(self.name)) and (confirms or names_an_action(self.name))


def tool_uses(messages: Sequence[Any]) -> Iterator[tuple[ToolUse, Any]]:
    """Pair each tool's message with the call that it answers. Some providers use an id twice, so the latest counts."""
    calls: dict[str | None, Any] = {}
    asked = last_question(messages) or 0
    for at, message in enumerate(messages):
        calls |= {call["id"]: call for call in getattr(message, "tool_calls", ())}
        if message.type == "tool" and not text_of(message).startswith(STRUCTURED_RESPONSE):
            call = calls.get(message.tool_call_id, {})
            name, arguments = message.name or call.get("name", ""), call.get("args", {})
            yield ToolUse(name, arguments, text_of(message), _failed(message, name), at > asked), message


def call_passages(uses: Iterable[ToolUse]) -> list[Passage]:
    """List the calls that were made. Each shows only that it was made, with those arguments."""
    return [Passage(text=use.written, source=TOOL + use.name, title=use.name, speaker="call") for use in uses]


def tool_passages(
    messages: Sequence[Any], asked: str, tools: Collection[str] | None, recent: int | None = None
) -> list[Passage]:
    """List what the named tools, or all tools, returned, less the model's own words.

    `asked` is what the user said. Errors, calls, and results before the last `recent` messages are background.
    """
    if not messages:
        return []
    fresh = set(map(id, messages[-recent:] if recent else messages))
    passages: list[Passage] = []
    known = _distinct_terms(asked)
    written: dict[str, None] = {}
    for use, message in tool_uses(messages):
        acts = not only_looks(use.name) or "think" in use.name
        written |= _spellings(_written(use.arguments) if acts else ())
        if acts and MEMORY_TOOL.search(use.name):
            written |= _spellings(_written(use.arguments.get("value"), "text"))
        if is_trimmed(message) or (tools is not None and use.name not in tools):
            continue
        # A call that succeeded shows that its file is real, so the file's name is no guess.
        guesses = _Guesses({key: value for key, value in use.arguments.items() if use.failed or key not in FILE_KEYS})
        source = TOOL + use.name
        for passage in _returned(message, source):
            text = _without_own_words(passage.text, written)
            if guessed := set().union(*(terms for _, _, terms in islice(guesses.found_in(text, known), _MOST_ECHOES))):
                # What an earlier result said is no guess. It is read only now, since most results hold no guess.
                earlier = [sheet_of(p.text).lower for p in passages if p.speaker != "call"]
                known.update(term for term in guessed - known if _is_in_any(term, earlier))
            if guessed - known:
                text = _without_echoes(text, guesses, known, failed=use.failed)
            if text.strip():
                marks = {
                    "speaker": "error" if use.failed else "tool",
                    "background": use.failed or id(message) not in fresh,
                }
                passages.append(passage.model_copy(update={"text": text, **marks}))
        if acts and use.arguments and not use.failed:
            done = _without_own_words(json.dumps(use.arguments, ensure_ascii=False, default=str), written)
            passages.append(Passage(text=done, source=source, speaker="call", background=True))
    return passages
