"""Reads the conversations in a log, one at a time, whichever tool wrote it."""

import codecs
import json
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

import ijson

from .._core.files import InputError
from .._core.proof import Passage
from .._evidence.conversation import last_question
from .._evidence.passages import as_passages
from .._models.schemas import as_schemas
from .._models.transcript import as_messages
from .._models.types import Json, Message
from .pool import as_row, row_of_run

_PEEK = 1 << 20
_CLASSES = re.compile(r"(AI|Human|System|Tool|Function|Chat)Message(?:Chunk)?")
_TYPES = ("ai", "human", "system", "tool", "function", "chat")
_THREAD_KEYS = ("thread_id", "session_id", "conversation_id")

GAP = {"role": "system", "content": "", "additional_kwargs": {"lc_source": "summarization"}}
"""Stands for messages that are not in hand. After it, the gate calls nothing unsupported."""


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


def _is_message(value: object) -> bool:
    return isinstance(value, dict) and not {"messages", "run_type"} & value.keys() and bool({"role", "type"} & {*value})


def _is_run(value: object) -> bool:
    return isinstance(value, dict) and "messages" not in value and bool({"run_type", "dotted_order"} & value.keys())


def _is_one_document(head: bytes) -> bool:
    """Say whether a file's first value runs on past its first line, or is an array too long to take as a line."""
    first, _, rest = head.lstrip().partition(b"\n")
    if not first.startswith(b"["):
        return first.strip() == b"{"
    return not (first.rstrip().endswith(b"]") and rest.lstrip().startswith((b"[", b"{")))


def _values(file: BufferedReader, name: str, skip: Callable[[str], None]) -> Iterator[tuple[str, int, object]]:
    """Yield each line of JSON Lines, or each item of an array, with its place and its number."""
    if file.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{name} is not UTF-8 text. Save it as UTF-8.")
    if file.peek().startswith(codecs.BOM_UTF8):
        file.read(len(codecs.BOM_UTF8))
    if _is_one_document(head := file.peek()):
        number, prefix = 0, "item" if head.lstrip().startswith(b"[") else ""
        try:
            for number, value in enumerate(ijson.items(file, prefix, use_float=True, multiple_values=not prefix), 1):
                yield f"{name}, item {number}", number, value
        except (ijson.JSONError, UnicodeDecodeError):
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
        if not run.get("outputs"):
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
        thread = next(filter(None, map(metadata.get, _THREAD_KEYS)), trace)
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
    loose: list[object] = []
    with file, closing(_Runs()) as runs:
        for place, number, value in _values(file, path.name, skip):
            if _is_message(value):
                loose.append(value)
            elif isinstance(value, dict) and _is_run(value):
                try:
                    runs.add(value, place)
                except (ValueError, TypeError, AttributeError) as error:
                    skip(f"{place}: this is not a run that can be read ({error})")
            else:
                name = value.get("id") if isinstance(value, dict) else None
                yield Entry(place, number if name in (None, "") else name, value)
        if loose:
            yield Entry(path.name, path.stem, loose)
        yield from runs.entries()


def _plain(item: Any) -> object:
    """Put a message in a form that `as_messages` reads. A class's name picks a role, and is never imported."""
    if not isinstance(item, dict):
        if isinstance(item, str):
            raise ValueError("a message must be an object with a `role` and a `content`, not a string")
        return item
    kind = item.get("type")
    if kind == "function_call":
        return {"role": "assistant", "tool_calls": [{**item, "id": item.get("call_id")}]}
    if kind == "function_call_output":
        return {"role": "tool", "content": item.get("output"), "tool_call_id": item.get("call_id")}
    if item.get("function_call") and not item.get("tool_calls"):
        return {"role": "assistant", "content": item.get("content"), "tool_calls": [item["function_call"]]}
    if "role" in item:
        role = str(item["role"]).strip().lower()
        return {**item, "role": "tool" if role == "function" else role}
    if kind == "constructor":
        kind, item = item["id"][-1], item["kwargs"]
    elif isinstance(item.get("data"), dict):
        item = item["data"]
    if named := _CLASSES.fullmatch(str(kind)):
        kind = named[1].lower()
    if kind not in _TYPES:
        raise ValueError(f"a message needs a known `role` or `type`, and one has {kind!r}")
    if kind == "chat":
        return {"role": item.get("role"), "content": item.get("content")}
    if kind == "function":
        kind, item = "tool", {"tool_call_id": "", **item}
    return {"type": kind, "data": {**item, "type": kind, "content": item.get("content") or ""}}


def _messages(items: object) -> list[Message]:
    if not isinstance(items, list):
        raise ValueError("it needs `messages`, a list of the conversation's messages")
    # LangChain logs a model's input as a batch of one conversation.
    if len(items) == 1 and isinstance(items[0], list) and all(isinstance(item, dict) for item in items[0]):
        items = items[0]
    said = (item for item in items if not (isinstance(item, dict) and item.get("type") == "reasoning"))
    return as_messages(map(_plain, said))


def _request(data: Json) -> list[Message]:
    """Read a request's messages, after the system prompt that Anthropic's and OpenAI's APIs take apart from them."""
    system, said = data.get("system") or data.get("instructions"), data.get("messages", data.get("input"))
    if "messages" not in data and isinstance(said, str):
        said = [{"role": "user", "content": said}]
    return [*_messages([{"role": "system", "content": system}] if system else []), *_messages(said)]


def _response(outputs: Json) -> list[Message]:
    """Read what a model's run returned, as LangChain or a provider's own client logs it."""
    if choices := outputs.get("generations") or outputs.get("choices"):
        first = choices[0][0] if isinstance(choices[0], list) else choices[0]
        return _messages([first.get("message") or {"role": "assistant", "content": first["text"]}])
    if "content" in outputs:
        return _messages([{"role": "assistant", **outputs} if outputs.get("type") != "ai" else outputs])
    inner = next(filter(None, map(outputs.get, ("message", "messages", "output"))), None)
    if isinstance(inner, dict):
        return _messages([inner]) if "lc" in inner else _response(inner)
    if isinstance(inner, str):
        return _messages([{"role": "assistant", "content": inner}])
    if inner is None:
        raise ValueError("the run's `outputs` hold no message")
    return _messages(inner)


def _of_run(run: Json) -> Conversation:
    inputs, outputs = run.get("inputs") or {}, run["outputs"]
    tools = as_schemas(inputs.get("tools") or ((run.get("extra") or {}).get("invocation_params") or {}).get("tools"))
    if run.get("run_type") not in ("llm", "chat_model") and "messages" in outputs:
        state = _messages(outputs["messages"])
        if (asked := last_question(state)) is not None:
            # The state has the whole thread, and earlier runs answer for the turns before this question.
            return Conversation(state, asked, tools)
    history = _request(inputs)
    return Conversation([*history, *_response(outputs)], len(history), tools)


def _of_decision(data: Json) -> Conversation:
    """Give the reply that the user got, after the conversation that the gate saw."""
    row = as_row(data, None)
    assert row.logged
    history, got = list(row.messages), row.logged.samples[0] if row.logged.shadow else row.logged
    with suppress(ValueError):
        history = history or _request(data.get("inputs") or {})
    if not history:
        history = as_messages([*([] if row.logged.candidates else [GAP]), {"role": "user", "content": row.question}])
    reply = as_messages([{"role": "assistant", "content": got.text, "tool_calls": got.tool_calls}])
    documents = [passage for passage in row.documents if passage.speaker == "document"]
    return Conversation([*history, *reply], len(history), row.tools, documents)


def conversation_of(data: object) -> Conversation:
    """Read an entry's messages and tools, or raise a `ValueError` that says what is wrong with it."""
    try:
        if isinstance(data, list):
            return Conversation(_messages(data))
        if not isinstance(data, dict):
            raise ValueError(f"found a {type(data).__name__}, not a conversation")
        if "outcome" in data and "samples" in data:
            return _of_decision(data)
        if _is_run(data):
            return _of_run(data)
        return Conversation(_request(data), 0, as_schemas(data.get("tools")), as_passages(data.get("documents")))
    except (TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ValueError(f"it is in no format that the audit knows ({type(error).__name__}: {error})") from None
