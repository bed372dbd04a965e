"""Reads the conversations in a log, one at a time, whichever tool wrote it."""

import codecs
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

from ..._core.files import InputError
from ..._core.proof import Passage
from ..._evidence.conversation import last_question
from ..._evidence.passages import as_passages
from ..._models.schemas import as_schemas
from ..._models.transcript import as_messages
from ..._models.types import Json, Message
from ..pool import as_row, row_of_run
from .exchanges import ANSWERED, opened, request, response
from .fields import THREAD, fields, first, time_of
from .messages import GAP, is_message, unread

_PEEK = 1 << 20


class Entry(NamedTuple):
    """A conversation or a run as the log has it. It is plain data, so that another process can read it."""

    place: str
    name: object
    data: Any
    continues: bool = False
    """It is a later run of the conversation before it."""


@dataclass(frozen=True)
class Conversation:
    """Messages to audit. Those before `start` are history, which other entries answer for."""

    messages: list[Message]
    start: int = 0
    tools: Sequence[Json] = ()
    documents: Sequence[Passage] = ()
    time: datetime | None = None

    @property
    def unread(self) -> list[str]:
        """Name the parts that were not understood, since the last reply that another entry answers for."""
        since = max((at + 1 for at in range(self.start) if self.messages[at].type == "ai"), default=0)
        return [kind for message in self.messages[since:] for kind in unread(message)]


def _is_run(value: object) -> bool:
    return isinstance(value, dict) and "messages" not in value and bool({"run_type", "dotted_order"} & value.keys())


def _is_one_document(head: bytes) -> bool:
    """Say whether a file's first value runs on past its first line, or is an array too long to take as a line."""
    first, _, rest = head.lstrip().partition(b"\n")
    if not first.startswith(b"["):
        return first.strip() == b"{"
    return not (first.rstrip().endswith(b"]") and rest.lstrip().startswith((b"[", b"{")))


def _items(read: Callable[[int], str]) -> Iterator[object]:
    """Yield each value in an array, or in a run of indented values."""
    text, decoder = read(_PEEK).lstrip().removeprefix("["), json.JSONDecoder(strict=False)
    while text := text.lstrip(" \t\r\n,]") or read(_PEEK).lstrip(" \t\r\n,]"):
        try:
            value, end = decoder.raw_decode(text)
        except ValueError:
            if not (more := read(len(text) + _PEEK)):
                raise
            text += more
        else:
            yield value
            text = text[end:]


def _values(file: BufferedReader, name: str, skip: Callable[[str], None]) -> Iterator[tuple[str, int, object]]:
    """Yield each line of JSON Lines, or each item of an array, with its place and its number."""
    if file.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.")
    if file.peek().startswith(codecs.BOM_UTF8):
        file.read(len(codecs.BOM_UTF8))
    if _is_one_document(file.peek()):
        number, reader = 0, codecs.getreader("utf-8")(file)
        try:
            for number, value in enumerate(_items(reader.read), 1):
                yield f"{name}, item {number}", number, value
        except (ValueError, RecursionError):
            skip(f"{name}, item {number + 1}: not valid JSON in UTF-8, so nothing after it could be read")
        return
    for number, line in enumerate(file, 1):
        try:
            if text := line.decode("utf-8-sig").strip():
                yield f"{name}:{number}", number, json.loads(text, strict=False)
        except UnicodeDecodeError:
            skip(f"{name}:{number}: not UTF-8 text; save the file as UTF-8")
        except (ValueError, RecursionError) as error:
            skip(f"{name}:{number}: not valid JSON ({getattr(error, 'msg', 'too deep or too long')})")


class _Runs:
    """A log's runs, set aside on disk, since a trace's runs come in any order and all repeat the same turns.

    One sort of run speaks for each trace: the gate's decisions, or else the model's calls, or else the root.
    """

    _DECISION, _MODEL, _ROOT, _SAMPLE = range(4)

    def __init__(self) -> None:
        self._store = sqlite3.connect("")
        self._store.execute("CREATE TABLE runs (id UNIQUE, trace, thread, sort, position, place, data)")
        self._store.execute("CREATE INDEX by_trace ON runs (trace, sort, position)")

    def close(self) -> None:
        self._store.close()

    def add(self, run: Json, place: str, trace: object = None) -> None:
        name, metadata = run.get("id") or place, (run.get("extra") or {}).get("metadata") or {}
        trace = trace or run.get("trace_id") or run.get("parent_run_id") or name
        for child in run.get("child_runs") or ():
            self.add(child, f"{place}, run {child.get('id')}", trace)
        # A background shadow decides, in a trace of its own, a reply that another trace has too.
        if not run.get("outputs") or "elgate_message_id" in metadata:
            return
        position = str(run.get("dotted_order") or run.get("start_time") or "")
        if decision := row_of_run(run):
            sort, run = self._DECISION, decision
        elif run.get("run_type") in ("llm", "chat_model"):
            if (role := metadata.get("elgate_role")) not in (None, "sample"):
                return
            sort = self._SAMPLE if role else self._MODEL
        elif not run.get("parent_run_id"):
            sort = self._ROOT
        else:
            return
        thread = first(metadata, *THREAD) or trace
        self._store.execute(
            "INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*map(json.dumps, (name, trace, thread)), sort, position, place, json.dumps(run)),
        )

    def _prompt(self, trace: str, position: str) -> object:
        """Find what the model was given for a decision. One that let a tool call through keeps no conversation."""
        query = "SELECT data FROM runs WHERE trace = ? AND sort = ? AND position < ? ORDER BY position DESC LIMIT 1"
        found = self._store.execute(query, (trace, self._SAMPLE, position)).fetchone()
        return json.loads(found[0]).get("inputs") if found else None

    def entries(self) -> Iterator[Entry]:
        query = """SELECT id, trace, thread, sort, position, place, data FROM runs AS run
            WHERE sort = (SELECT min(sort) FROM runs WHERE trace = run.trace) AND sort != ?
            ORDER BY thread, position, rowid"""
        last = None
        for name, trace, thread, sort, position, place, text in self._store.execute(query, (self._SAMPLE,)):
            data = json.loads(text)
            if sort == self._DECISION and not data.get("conversation"):
                data["inputs"] = self._prompt(trace, position)
            yield Entry(place, json.loads(name), data, continues=thread == last)
            last = thread


def entries(path: Path, skip: Callable[[str], None]) -> Iterator[Entry]:
    """Yield a log's conversations in order, and then its runs. `skip` is told of each part that cannot be read."""
    try:
        file: BufferedReader = BufferedReader(path.open("rb", buffering=0), _PEEK)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    loose: dict[str, list[object]] = {}
    with file, closing(_Runs()) as runs:
        for place, number, value in _values(file, path.name, skip):
            if is_message(value):
                loose.setdefault(str(first(fields(value), *THREAD) or path.stem), []).append(value)
            elif isinstance(value, dict) and _is_run(value):
                try:
                    runs.add(value, place)
                except (ValueError, TypeError, AttributeError) as error:
                    skip(f"{place}: this is not a run that can be read ({error})")
            else:
                name = value.get("id") if isinstance(value, dict) else None
                yield Entry(place, number if name in (None, "") else name, value)
        yield from (Entry(path.name, session, messages) for session, messages in loose.items())
        yield from runs.entries()


def _of_run(run: Json) -> Conversation:
    asked, reply = opened(run.get("inputs")), response(run["outputs"])
    tools = as_schemas(asked.get("tools") or ((run.get("extra") or {}).get("invocation_params") or {}).get("tools"))
    if (at := last_question(reply)) is not None:
        # A graph's state has the whole thread, and earlier runs answer for the turns before this question.
        return Conversation(reply, at, tools)
    history = request(asked)
    return Conversation([*history, *reply], len(history), tools)


def _of_row(row: Json) -> Conversation:
    asked, stored = request(row), {key: row[key] for key in ANSWERED if first(row, key)}
    reply = response(stored) if stored and not (asked and asked[-1].type == "ai") else []
    return Conversation(asked + reply, 0, as_schemas(row.get("tools")), as_passages(row.get("documents")))


def _of_decision(data: Json) -> Conversation:
    """Give the reply that the user got, after the conversation that the gate saw."""
    row = as_row(data, None)
    assert row.logged
    history, got = list(row.messages), row.logged.samples[0] if row.logged.shadow else row.logged
    with suppress(ValueError):
        history = history or request(opened(data.get("inputs")))
    if not history:
        history = as_messages([*([] if row.logged.candidates else [GAP]), {"role": "user", "content": row.question}])
    reply = as_messages([{"role": "assistant", "content": got.text, "tool_calls": got.tool_calls}])
    documents = [passage for passage in row.documents if passage.speaker == "document"]
    return Conversation([*history, *reply], len(history), row.tools, documents)


def conversation_of(data: object) -> Conversation:
    """Read an entry's messages and tools, or raise a `ValueError` that says what is wrong with it."""
    try:
        if not isinstance(data, dict | list):
            raise ValueError(f"found a {type(data).__name__}, not a conversation")
        if isinstance(data, dict) and "outcome" in data and "samples" in data:
            return _of_decision(data)
        row = opened(data)
        return replace(_of_run(fields(data)) if _is_run(data) else _of_row(row), time=time_of(row))
    except (TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ValueError(f"it is in no format that the audit knows ({type(error).__name__}: {error})") from None
