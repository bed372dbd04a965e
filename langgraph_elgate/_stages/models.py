"""Calls a chat model, and keeps its reply as plain JSON."""

import json
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel
from typing_extensions import NotRequired, TypedDict

from .jobs import Job

_CUT_OFF = ("length", "max_tokens", "max_output_tokens", "incomplete", "model_context_window_exceeded")
_BLOCKED = ("content_filter", "refusal", "safety")


class Reply(TypedDict):
    """`messages` are dicts: a message object in a graph's state would leak into the user's stream."""

    text: str
    messages: list[dict[str, Any]]
    tokens: list[int]
    note: str | None
    structured: NotRequired[Any]


TOOL_CALL = "tool call"
PROVIDER_NOTES = (TOOL_CALL, "cut off", "refusal", "an error message", "failed")
"""Reasons for having no vote that a reply's text may not show."""


def text_reply(text: str) -> Reply:
    return {"text": text, "messages": [], "tokens": [0, 0], "note": None}


def recorded_reply(item: Mapping[str, Any]) -> Reply:
    """A reply as a pool holds it."""
    reply = text_reply("" if item["text"] is None else str(item["text"]))
    if item.get("note") in PROVIDER_NOTES:
        reply["note"] = item["note"]
    if isinstance(tokens := item.get("tokens"), list) and [type(count) for count in tokens] == [int, int]:
        reply["tokens"] = tokens
    return reply


def load_model(model: Any, argument: str, **parameters: Any) -> Any:
    """Resolve a `provider:name` string. `local` and `local:NAME` run in this process."""
    if not isinstance(model, str):
        if not (hasattr(model, "invoke") and hasattr(model, "ainvoke")):
            raise TypeError(f'{argument} must be a chat model or a "provider:name" string, not {type(model).__name__}')
        return model
    if model.partition(":")[0] == "local":
        from .._local.chat import DEFAULT_MODEL, LocalChat

        return LocalChat(model=model.partition(":")[2] or DEFAULT_MODEL, **parameters)
    try:
        from langchain.chat_models import init_chat_model
    except ImportError:
        raise ImportError(f"{argument}={model!r} needs LangChain: install langgraph-elgate's `agents` extra") from None
    if not model.strip():
        raise ValueError(f'{argument} is empty; write it as "provider:name"')
    return init_chat_model(model, **parameters)


def chat_model(name: str, **parameters: Any) -> Any:
    """The chat model for "provider:name", or for "local" or "local:NAME", which run in this process with no key."""
    return load_model(name, "name", **parameters)


def model_name(model: Any) -> str:
    names = (getattr(model, key, None) for key in ("model_name", "model", "model_id", "__name__"))
    return next((name for name in names if isinstance(name, str)), type(model).__name__)


def warn_if_greedy(model: Any, n: int) -> None:
    if n > 1 and getattr(model, "temperature", None) == 0:
        warnings.warn(
            "The model's temperature is 0, so its samples will all agree. Raise it, or set n=1.", stacklevel=3
        )


def as_text(value: Any) -> str:
    """A structured reply as JSON."""
    if isinstance(value, BaseModel):
        return value.model_dump_json()
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def as_reply(output: Any) -> Reply:
    from langchain_core.messages import AIMessage, BaseMessage, message_chunk_to_message, message_to_dict

    if isinstance(output, dict) and isinstance(output.get("raw"), BaseMessage):
        parsed = output.get("parsed")
        return as_reply(output["raw"]) | ({} if parsed is None else {"text": as_text(parsed), "note": None})
    message = output if isinstance(output, BaseMessage) else AIMessage("" if output is None else as_text(output))
    message = message_chunk_to_message(message)
    ends = [
        str(message.response_metadata.get(key)).lower()
        for key in ("finish_reason", "stop_reason", "done_reason", "status")
    ]
    note = None
    if getattr(message, "tool_calls", None) or getattr(message, "invalid_tool_calls", None):
        note = TOOL_CALL
    elif any(end in _CUT_OFF for end in ends):
        note = "cut off"
    elif any(end in _BLOCKED for end in ends):
        note = "refusal"
    usage = getattr(message, "usage_metadata", None) or {}
    tokens = [usage.get("input_tokens", 0), usage.get("output_tokens", 0)]
    return {"text": str(message.text), "messages": [message_to_dict(message)], "tokens": tokens, "note": note}


def _is_cached(model: Any) -> bool:
    from langchain_core.globals import get_llm_cache

    parts = getattr(model, "steps", None) or [model]
    return get_llm_cache() is not None or any(getattr(part, "cache", None) not in (None, False) for part in parts)


def distinct(messages: Sequence[Any], model: Any, index: int) -> list[Any]:
    """An LLM cache would return one reply n times, which looks like a consensus.

    `response_metadata` is part of the cache's key and is not sent to the provider. Marking it
    works through any wrapper, which turning the cache off on a copy of the model does not.
    """
    if not index or not messages or not _is_cached(model):
        return list(messages)
    last = messages[-1]
    marked = {**last.response_metadata, "elgate_sample": index}
    return [*messages[:-1], last.model_copy(update={"response_metadata": marked})]


def call_config(role: str, config: Mapping[str, Any], **facts: Any) -> dict[str, Any]:
    return {**config, "metadata": {**config.get("metadata", {}), "elgate_role": role, **facts}}


def model_job(role: str, model: Any, messages: Sequence[Any], config: Mapping[str, Any], index: int = 0) -> Job:
    prompt, named = distinct(messages, model, index), call_config(role, config)

    async def arun() -> Reply:
        return as_reply(await model.ainvoke(prompt, named))

    return Job(role, lambda: as_reply(model.invoke(prompt, named)), arun)
