"""Calls a chat model, and keeps its reply as plain JSON."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, cast

from pydantic import BaseModel
from typing_extensions import NotRequired, TypedDict

from .._core.jobs import Job, then
from .._core.proof import ToolCalls
from .messages import CUT_OFF, ERROR, PASSES, TOOL_CALL, found_by_provider, note_of, text_of
from .transcript import plain_calls
from .types import ChatModel, Config, Json, Message


class Reply(TypedDict):
    """One reply of a model. `messages` are dicts: a message object in the state would leak into the user's stream."""

    text: str
    messages: list[Json]
    tokens: list[int]
    note: str | None
    calls: NotRequired[ToolCalls]
    structured: NotRequired[bool]
    index: NotRequired[int]
    released: NotRequired[int]
    found: NotRequired[list[dict[str, str]]]
    proof: NotRequired[object]


PROVIDER_NOTES = (*PASSES, CUT_OFF, ERROR, "a cached copy", "refusal", "failed")
"""Reasons for having no vote that a reply's text may not show."""


def text_reply(text: str) -> Reply:
    return {"text": text, "messages": [], "tokens": [0, 0], "note": None}


def recorded_reply(item: Mapping[str, Any]) -> Reply:
    """Read a reply from its entry in a pool."""
    reply = text_reply("" if item.get("text") is None else str(item["text"]))
    if calls := plain_calls(item.get("tool_calls") or ()):
        reply["calls"], reply["note"] = calls, TOOL_CALL
    if item.get("note") in PROVIDER_NOTES:
        reply["note"] = item["note"]
    if isinstance(tokens := item.get("tokens"), list) and [type(count) for count in tokens] == [int, int]:
        reply["tokens"] = tokens
    if item.get("proof"):
        reply["proof"] = item["proof"]
    return reply


def load_model(model: object, argument: str, **parameters: Any) -> ChatModel:
    """Resolve a `provider:name` string. `local` and `local:NAME` run in this process."""
    if not isinstance(model, str):
        if not (hasattr(model, "invoke") and hasattr(model, "ainvoke")):
            raise TypeError(f'{argument} must be a chat model or a "provider:name" string, not {type(model).__name__}')
        return cast(ChatModel, model)
    if model.partition(":")[0] == "local":
        from .chat import DEFAULT_MODEL, LocalChat

        return LocalChat(model=model.partition(":")[2] or DEFAULT_MODEL, **parameters)
    try:
        from langchain.chat_models import init_chat_model
    except ImportError:
        raise ImportError(f"{argument}={model!r} needs LangChain: install langgraph-elgate's `agents` extra") from None
    if not model.strip():
        raise ValueError(f'{argument} is empty; write it as "provider:name"')
    return cast(ChatModel, init_chat_model(model, **parameters))


def chat_model(name: str, **parameters: object) -> ChatModel:
    """Load the chat model "provider:name", or "local" or "local:NAME", which run in this process with no key."""
    return load_model(name, "name", **parameters)


def model_name(model: object) -> str:
    names = (getattr(model, key, None) for key in ("model_name", "model", "model_id", "__name__"))
    return next((name for name in names if isinstance(name, str)), type(model).__name__)


def as_text(value: object) -> str:
    """Write a structured reply as JSON. Text stays as it is."""
    if isinstance(value, BaseModel):
        return value.model_dump_json()
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def as_reply(output: object) -> Reply:
    from langchain_core.messages import AIMessage, BaseMessage, message_chunk_to_message, message_to_dict

    if isinstance(output, dict) and isinstance(output.get("raw"), BaseMessage):
        parsed = output.get("parsed")
        return as_reply(output["raw"]) | ({} if parsed is None else {"text": as_text(parsed), "note": None})
    message = output if isinstance(output, BaseMessage) else AIMessage("" if output is None else as_text(output))
    message = message_chunk_to_message(message)
    if usage := getattr(message, "usage_metadata", None) or {}:
        # A cache's hit may report only its cost, and LangChain will not read such a message back.
        counts = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}
        message = message.model_copy(update={"usage_metadata": counts | usage})
    tokens = [usage.get("input_tokens", 0), usage.get("output_tokens", 0)]
    return {
        "text": text_of(message),
        "messages": [message_to_dict(message)],
        "tokens": tokens,
        "note": note_of(message),
        "found": found_by_provider(message),
        "calls": plain_calls([*getattr(message, "tool_calls", ()), *getattr(message, "invalid_tool_calls", ())]),
    }


def distinct(messages: Sequence[Message], index: int) -> list[Any]:
    """Mark a prompt with its sample's index, or an LLM cache would return one reply n times, like a consensus.

    `response_metadata` is part of the cache's key and is not sent to the provider. Marking it
    works through any wrapper, which turning the cache off on a copy of the model does not. It is marked
    whatever the model, since a wrapper can hide that there is a cache.
    """
    if not index or not messages:
        return list(messages)
    last = messages[-1]
    marked = {**last.response_metadata, "elgate_sample": index}
    return [*messages[:-1], last.model_copy(update={"response_metadata": marked})]


def is_cached_copy(reply: Reply, earlier: Reply) -> bool:
    """Whether a cache gave an earlier reply again, as it does behind a lambda that rebuilds the prompt."""
    for one, other in zip(reply["messages"][:1], earlier["messages"][:1], strict=False):
        usages = (message["data"].get("usage_metadata") or {} for message in (one, other))
        # LangChain marks a cache's hit by setting its cost to nothing.
        return one["data"]["id"] == other["data"]["id"] and any(usage.get("total_cost") == 0 for usage in usages)
    return False


def call_config(role: str, config: Config, **facts: object) -> Config:
    return {**config, "metadata": {**config.get("metadata", {}), "elgate_role": role, **facts}}


def model_job(role: str, model: ChatModel, messages: Sequence[Message], config: Config, index: int = 0) -> Job:
    return then(raw_job(role, model, messages, config, index), as_reply)


def raw_job(role: str, model: ChatModel, messages: Sequence[Message], config: Config, index: int) -> Job:
    """Make the job that gives a model's output as it came."""
    prompt, named = distinct(messages, index), call_config(role, config)
    return Job(role, lambda: model.invoke(prompt, named), lambda: model.ainvoke(prompt, named))
