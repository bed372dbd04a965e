"""Tool results as evidence."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from .._core.proof import Passage
from .._language.cues import ECHO, NOTHING_FOUND, TOOL_ERROR
from .._language.reply import json_object
from .._language.text import STOPWORDS, sentence_spans, stem, terms, words
from .._models.messages import content_text, parts_of, text_of
from .passages import as_passage

TOOL = "tool:"
"""Starts the source of a passage that a tool returned."""

_FIRST_WORD = re.compile(r"\w+|\S")
_GOES_ON = re.compile(r"\w|\.\d")
_LONGEST_GUESS = 500


def _failed(message: Any) -> bool:
    text = text_of(message)
    if message.status == "error" or TOOL_ERROR.match(text):
        return True
    record = json_object(text) if '"error' in text else None
    return bool(record and (record.get("error") or record.get("status") == "error"))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif isinstance(value, str | int | float) and not isinstance(value, bool) and str(value).strip():
        yield str(value).strip()


def _distinct_terms(text: str) -> set[str]:
    return set(map(stem, set(words(text)) - STOPWORDS))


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


def _blanked(sentence: str, guesses: _Guesses, known: set[str], asked: set[str], again: bool = True) -> str:
    if not (found := list(guesses.found_in(sentence, known))):
        return sentence
    shared = _distinct_terms(sentence) & asked
    if shared and NOTHING_FOUND.search(sentence):
        shared = set()
    pieces, at = [], 0
    for start, end, guessed in found:
        before = sentence[max(0, start - 30) : start]
        echoed = shared <= guessed or (ECHO.search(before) and (before.strip() or sentence.startswith(":", end)))
        if echoed and end > at:
            pieces += [sentence[at:start], "·" * (end - max(start, at))]
            at = end
    blanked = "".join([*pieces, sentence[at:]])
    # An echoed query may have been all that tied another guess to the question.
    return _blanked(blanked, guesses, known, asked, again=False) if again and shared and pieces else blanked


def _without_echoes(text: str, guesses: _Guesses, known: set[str], asked: set[str]) -> str:
    """Blank out the model's own guesses where the tool only repeats them. Offsets stay as they were.

    A guess stays where the result ties it to the question: a real hit on "Norwick" contains "Norwick".
    """
    pieces, at = [], 0
    for start, end in sentence_spans(text):
        pieces += [text[at:start], _blanked(text[start:end], guesses, known, asked)]
        at = end
    return "".join([*pieces, text[at:]])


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


def tool_passages(messages: Sequence[Any], question: str, tools: Collection[str] | None) -> list[Passage]:
    """What the named tools, or all tools, returned. Errors and echoes of the query are left out."""
    if not any(message.type == "tool" for message in messages):
        return []
    calls = {call["id"]: call for message in messages for call in getattr(message, "tool_calls", ())}
    asked = set(terms(question))
    passages: list[Passage] = []
    known, learnt = set(asked), 0
    for message in messages:
        if message.type != "tool" or _failed(message):
            continue
        call = calls.get(message.tool_call_id, {})
        name = message.name or call.get("name", "")
        if tools is not None and name not in tools:
            continue
        guesses = _Guesses(call.get("args"))
        for passage in _returned(message, TOOL + name):
            if any(guesses.found_in(passage.text, known)):
                # What an earlier result said is no guess. It is read only now, since most results hold no guess.
                known.update(*(_distinct_terms(earlier.text) for earlier in passages[learnt:]))
                learnt = len(passages)
                passage = passage.model_copy(update={"text": _without_echoes(passage.text, guesses, known, asked)})
            if passage.text.strip():
                passages.append(passage)
    return passages
