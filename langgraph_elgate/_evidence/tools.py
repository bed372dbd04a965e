"""Tool results as evidence."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from .._answers.reply import json_object
from .._record import Passage
from .._text import sentence_spans, terms
from .passages import as_passage

TOOL = "tool:"
"""Starts the source of a passage that a tool returned."""

_ERROR = re.compile(r"\W*(?:(?:\w*Error|\w*Exception|error|ERROR|Failed)\s*[:(]|Error \w|Traceback\b)")
_NOTHING = re.compile(
    r"\b(?:no|0|zero) (?:\w+ )?(?:results?|match\w*|hits?|records?|documents?|entr\w+|data|information|such)\b"
    r"|\b(?:not|nothing)(?: be| was)? found\b|\b(?:could not|couldn't|cannot|can't|unable to|did not|didn't) find\b",
    re.IGNORECASE,
)
_ECHO = re.compile(
    r"(?:\b(?:results? for|search\w*(?: for)?|query|q|input|term|matching|you asked(?: about)?)\W{1,5}|^\W{0,2})$", re.I
)


def _failed(message: Any) -> bool:
    if message.status == "error" or _ERROR.match(message.text):
        return True
    record = json_object(message.text) if '"error' in message.text else None
    return bool(record and (record.get("error") or record.get("status") == "error"))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif isinstance(value, str | int | float) and not isinstance(value, bool) and str(value).strip():
        yield str(value).strip()


def _without_echoes(text: str, arguments: Any, known: set[str], asked: set[str]) -> str:
    """Blank out the model's own guesses where the tool only repeats them. Offsets stay as they were.

    A guess stays where the result ties it to the question: a real hit on "Norwick" contains "Norwick".
    """
    for guess in _strings(arguments):
        guessed = set(terms(guess))
        if guessed <= known or len(guess) > 500:
            continue
        pattern = re.compile(rf"(?<![\w.]){re.escape(guess)}(?!\w|\.\d)", re.IGNORECASE)
        pieces, at = [], 0
        for start, end in sentence_spans(text) if pattern.search(text) else ():
            sentence = text[start:end]
            said = set(terms(sentence))
            relevant = (said & asked) - guessed and not _NOTHING.search(sentence)
            for match in pattern.finditer(sentence):
                before, after = sentence[max(0, match.start() - 30) : match.start()], sentence[match.end() :]
                announced = _ECHO.search(before) and (before.strip() or after.startswith(":"))
                if announced or not relevant:
                    pieces += [text[at : start + match.start()], "·" * len(match[0])]
                    at = start + match.end()
        text = "".join([*pieces, text[at:]])
    return text


def _artifacts(artifact: Any, source: str) -> Iterator[Passage]:
    for item in artifact if isinstance(artifact, list | tuple) else [artifact]:
        if isinstance(item, str | dict) or hasattr(item, "page_content"):
            passage = as_passage(item, "")
            yield passage.model_copy(update={"source": f"{source}/{passage.source}".rstrip("/")})


def tool_passages(messages: Sequence[Any], question: str, tools: Collection[str] | None) -> list[Passage]:
    """What the named tools, or all tools, returned. Errors and echoes of the query are left out."""
    if not any(message.type == "tool" for message in messages):
        return []
    calls = {call["id"]: call for message in messages for call in getattr(message, "tool_calls", ())}
    asked = set(terms(question))
    known, passages = set(asked), []
    for message in messages:
        if message.type != "tool" or _failed(message):
            continue
        call = calls.get(message.tool_call_id, {})
        name = message.name or call.get("name", "")
        if tools is not None and name not in tools:
            continue
        whole = Passage(text=str(message.text), source=TOOL + name)
        for passage in [*_artifacts(message.artifact, TOOL + name), whole]:
            text = _without_echoes(passage.text, call.get("args"), known, asked)
            if text.strip():
                passages.append(passage.model_copy(update={"text": text}))
                known.update(terms(text))
    return passages
