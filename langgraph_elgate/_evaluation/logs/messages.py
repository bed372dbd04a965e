"""Reads the messages of OpenAI, Anthropic, Bedrock, Gemini, OpenTelemetry and LangChain, by way of Anthropic's."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from ..._models.messages import content_text, parts_of
from ..._models.types import Json, Message
from .fields import fields, first, time_of

GAP = {"role": "system", "content": "", "additional_kwargs": {"lc_source": "summarization"}}
"""Stands for messages that are not in hand. After it, the gate calls nothing unsupported."""

_ROLES = {"ai": "assistant", "model": "assistant", "human": "user", "function": "tool"}
_TEXTS = ("text", "input_text", "output_text", "refusal", "citations_content")
_CALLS = ("tool_use", "tool_call", "function_call")
_RESULTS = ("tool_result", "call_output", "function_response", "call_response")
_MEDIA = ("json", "search_result", "document", "image", "image_url", "input_image", "input_file", "video", "audio")
_UNSAID = ("", *"reasoning reasoning_content thinking redacted_thinking cache_point mcp_list_tools step_start".split())
_CONTENTS = ("parts", "content", "content_parts", "contents", "refusal", "text")
_OF_RECORDS = {"request", "contents", "samples", "start_time", "startTime"}
_BESIDE = {"thought", "thought_signature", "video_metadata", "media_resolution", "part_metadata", "cache_control"}


def is_message(value: object) -> bool:
    """Say whether a value is a message, or an item of the Responses API. Rows and runs may have a `type` too."""
    if not isinstance(value, dict):
        return isinstance(value, list) and len(value) == 2 and value[0] in (*_ROLES, *_ROLES.values(), "system")
    is_record = not _OF_RECORDS.isdisjoint(value) or ("input" in value and "name" not in value)
    is_item = bool({"type", "parts", "tool_calls"} & {*value}) and not is_record
    return "messages" not in value and ("role" in value or is_item)


def _typed(part: Any) -> Json:
    """Give a part its `type`. Bedrock and Gemini have none, and name a part by the key that holds it."""
    block = fields(part) if isinstance(part, dict) else {"text": part}
    kind = str(block.get("type") or " ".join(key for key in block if key not in _BESIDE)).replace("-", "_")
    inner = block.get(kind) if kind != "json" else None
    return {**block, **fields(inner if isinstance(inner, dict) else None), "type": kind}


def _result(value: Any) -> list[Json]:
    """Read what a tool returned, which is either parts or its own data."""
    parts = value if isinstance(value, list) and all(isinstance(part, dict | str) for part in value) else []
    if parts and all(_typed(part)["type"].endswith((*_TEXTS, *_MEDIA, *_RESULTS)) for part in parts):
        return [block for part in parts for block in _blocks(part)]
    return [{"type": "text", "text": value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}]


def _step(block: Json, name: str, call: str) -> Iterator[Json]:
    """Read a part of the AI SDK's that holds both a call and its result."""
    yield {"type": "tool_use", "id": call, "name": name, "input": first(block, "input", "args")}
    if (found := first(block, "output", "result", "error_text")) is not None:
        yield {"type": "tool_result", "tool_use_id": call, "is_error": "error_text" in block, "content": _result(found)}


def _blocks(part: Any) -> Iterator[Json]:
    """Turn a part into text, a call or a result. Reasoning is dropped, and any other part is kept as it is."""
    block = _typed(part)
    kind, name = block["type"], fields(block.get("extras")).get("tool_name") or first(block, "name", "tool_name")
    call = str(first(block, "call_id", "tool_use_id", "tool_call_id", "id") or name)
    failed = first(block, "error") or block.get("is_error") or block.get("status") in ("error", "failed")
    result = {"type": "tool_result", "tool_use_id": call, "name": name, "is_error": failed}
    if kind.startswith(("tool_", "dynamic_tool")) and "state" in block:
        yield from _step(block, name or kind.removeprefix("tool_"), call)
        return
    if kind.endswith((*_CALLS, "mcp_call")):
        yield {"type": "tool_use", "id": call, "name": name, "input": first(block, "input", "arguments", "args")}
    if kind.endswith(_RESULTS):
        yield {**result, "content": _result(first(block, "content", "output", "response", "result"))}
    elif kind.endswith("_call") and not kind.endswith(_CALLS):
        # The provider ran this tool itself, and often keeps what it found.
        found = first(block, "output", "outputs", "results", "error")
        yield {**result, "name": name or kind, "content": _result(found) if found else [block]}
    elif kind in _TEXTS and not block.get("thought"):
        text = first(block, "text", "content", "refusal") or ""
        yield {**block, "type": "text", "text": content_text(text) if isinstance(text, list) else str(text)}
    elif not (kind in _UNSAID or kind.endswith(_CALLS) or block.get("thought")):
        yield block if kind != "text_plain" else part


def plain(item: Any, speaker: str) -> Iterator[object]:
    """Put a message in the form that `as_messages` reads, cut where it holds a tool's result.

    `speaker` has said whatever has no role. A class's name picks a role, and is never imported.
    """
    if not isinstance(item, dict):
        if isinstance(item, str):
            raise ValueError("a message must be an object with a `role` and a `content`, not a string")
        yield item
        return
    inner = first(item, "kwargs", "data", "message")
    message = {"text": inner} | fields(item) if isinstance(inner, str) else fields(item) | fields(inner)
    kind = str(item["id"][-1] if "lc" in item else message.get("type", speaker))
    role = str(message.get("role", kind)).strip().lower().removesuffix("chunk").removesuffix("message") or speaker
    role, extra = _ROLES.get(role, role), fields(message.get("additional_kwargs"))
    is_part = not ("role" in message or "lc" in item or role in ("assistant", "user", "system", "tool"))
    content = [item] if is_part else first(message, *_CONTENTS) or ""
    parts = content if isinstance(content, list) else [content if isinstance(content, str) else json.dumps(content)]
    blocks = _result(content) if role == "tool" else [block for part in parts for block in _blocks(part)]
    calls = (extra | message).get("tool_calls") or [(extra | message).get("function_call")]
    calls = [call for call in (*calls, *message.get("invalid_tool_calls", ())) if call]
    # LangChain has each call twice: among the content, and apart from it.
    blocks = [b for b in blocks if b["type"] != "tool_use" or b["id"] not in [call.get("id") for call in calls]]
    blocks += [{**call, "type": "tool_use", "input": call.get("args")} for call in calls]
    kept: Json = {key: message[key] for key in ("name", "artifact", "response_metadata") if key in message}
    kept["additional_kwargs"] = {**extra, "logged_at": time_of(message)}
    if role == "tool":
        kept["tool_call_id"] = str(first(message, "tool_call_id", "name"))
        kept["status"] = "error" if message.get("status") == "error" else "success"
    for _, group in groupby(blocks, lambda block: block["type"] == "tool_result"):
        said = list(group)
        kinds = {block["type"] for block in said}
        own = "assistant" if "tool_use" in kinds else speaker if "text" in kinds else "tool"
        yield {**kept, "role": own if is_part else role, "content": said}


def unread(message: Message) -> list[str]:
    """Name each part of a message that gave no text, such as an image."""
    blocks = [block for block in message.content if isinstance(block, dict)]
    return [b["type"] for b in blocks if b["type"] not in ("text", "tool_use") and not parts_of([b])]
