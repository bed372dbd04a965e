"""Conversations as plain JSON: read from the usual chat formats, and written for a decision to keep."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, cast

from .._core.proof import ToolCalls
from .messages import text_of
from .types import Json, Message


def _openai_call(call: Mapping[str, Any]) -> Json:
    """Read one call. Arguments that are not a JSON object are kept whole, since logs hold those too."""
    if custom := call.get("custom"):
        # A custom tool takes one text, which LangChain's own client files under this name.
        return {"name": str(custom.get("name") or ""), "args": {"__arg1": custom.get("input")}, "id": call.get("id")}
    function = call.get("function") or call
    arguments: Any = function.get("arguments", function.get("args")) or {}
    with suppress(TypeError, ValueError, RecursionError):
        arguments = json.loads(arguments)
    arguments = arguments if isinstance(arguments, dict) else {"input": arguments}
    return {"name": str(function.get("name") or ""), "args": arguments, "id": call.get("id")}


def _tidied(item: object) -> Iterator[object]:
    """Make one entry fit for LangChain's converter. Anthropic's format holds calls and results as blocks."""
    if not isinstance(item, Mapping) or "role" not in item:
        yield item
        return
    content = item.get("content") or ""
    blocks = [block for block in content if isinstance(block, Mapping)] if isinstance(content, list) else []
    results = [block for block in blocks if block.get("type") == "tool_result"]
    for result in results:
        status = "error" if result.get("is_error") else "success"
        yield {
            "role": "tool",
            "content": result.get("content") or "",
            "tool_call_id": result.get("tool_use_id"),
            "name": result.get("name"),
            "status": status,
        }
    if results and not (content := [block for block in content if block not in results]):
        return
    uses = [{**block, "args": block.get("input")} for block in blocks if block.get("type") == "tool_use"]
    calls = list(map(_openai_call, item.get("tool_calls") or uses))
    content = content if isinstance(content, str | list) else json.dumps(content, ensure_ascii=False)
    tidied = {**item, "content": content, **({"tool_calls": calls} if "tool_calls" in item or calls else {})}
    yield {"tool_call_id": "", **tidied} if item["role"] == "tool" else tidied


def as_messages(items: Iterable[object]) -> list[Message]:
    """Read a conversation: LangChain's messages or tuples, or dicts in OpenAI's, Anthropic's or LangChain's format."""
    from langchain_core.messages import convert_to_messages, messages_from_dict

    messages: list[Message] = []
    for place, item in enumerate(items, 1):
        try:
            if isinstance(item, dict) and isinstance(item.get("data"), dict):
                messages += messages_from_dict([item])
            else:
                messages += convert_to_messages(cast(Any, list(_tidied(item))))
        except (ValueError, TypeError, KeyError, AttributeError, NotImplementedError) as error:
            cause = str(error).strip().partition("\n")[0][:200]
            raise ValueError(f"message {place} needs a known `role` and a `content` ({cause})") from None
    return messages


def as_transcript(messages: Sequence[Message]) -> list[Json]:
    """Write the text and the tool calls of a conversation in a form that `as_messages` reads."""
    roles = {"human": "user", "ai": "assistant"}
    written = []
    for message in messages:
        entry: Json = {"role": roles.get(message.type, message.type), "content": text_of(message)}
        if calls := getattr(message, "tool_calls", None):
            entry["tool_calls"] = json.loads(json.dumps(list(map(_openai_call, calls)), default=str, skipkeys=True))
        if message.type == "tool":
            entry |= {key: getattr(message, key) for key in ("tool_call_id", "name", "status")}
        marks = {"additional_kwargs": "lc_source", "response_metadata": "context_editing"}
        entry |= {
            part: {key: getattr(message, part)[key]} for part, key in marks.items() if key in getattr(message, part)
        }
        written.append(entry)
    return written


def plain_calls(calls: Iterable[Mapping[str, Any]]) -> ToolCalls:
    """Give each call's `name` and `args` as plain JSON, from OpenAI's format or LangChain's."""
    read = [{"name": call["name"], "args": call["args"]} for call in map(_openai_call, calls)]
    return cast(ToolCalls, json.loads(json.dumps(read, default=str, skipkeys=True))) if read else []
