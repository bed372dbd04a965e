"""Calls a chat model, and keeps its reply as plain JSON."""

import inspect
import json
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from pydantic import BaseModel
from typing_extensions import NotRequired, TypedDict

from .._core.jobs import Job
from .messages import CUT_OFF, ERROR, PASSES, found_by_provider, note_of, text_of


class Reply(TypedDict):
    """`messages` are dicts: a message object in a graph's state would leak into the user's stream."""

    text: str
    messages: list[dict[str, Any]]
    tokens: list[int]
    note: str | None
    structured: NotRequired[Any]
    index: NotRequired[int]
    found: NotRequired[list[dict[str, str]]]


PROVIDER_NOTES = (*PASSES, CUT_OFF, ERROR, "a cached copy", "refusal", "failed")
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
        from .chat import DEFAULT_MODEL, LocalChat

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


_PARAMETERS = ("temperature", "seed", "random_seed", "conversation", "tools", "mcp_servers")
_NESTED = ("model_kwargs", "extra_body", "options", "generation_config")


def _flat(parameters: Mapping[str, Any]) -> dict[str, Any]:
    found = {key: parameters[key] for key in _PARAMETERS if parameters.get(key) is not None}
    for key in _NESTED:
        if isinstance(nested := parameters.get(key), Mapping):
            found |= _flat(nested)
    return found


def _closed_over(function: Any) -> list[Any]:
    """What a function names. LangChain's own `deps` needs its source, which a lambda may not have."""
    named = [function]
    with suppress(TypeError, ValueError):
        variables = inspect.getclosurevars(function)
        named += [*variables.nonlocals.values(), *variables.globals.values()]
    return [value.__self__ if inspect.ismethod(value) else value for value in named]


def _parts(model: Any) -> list[Any]:
    """The runnables that a wrapper, a chain or a lambda calls. A fallback comes after what it stands in for."""
    from langchain_core.runnables import Runnable, RunnableLambda

    fields = getattr(model, "__dict__", {})
    if isinstance(model, RunnableLambda):
        parts = [*model.deps, *_closed_over(fields.get("func") or fields.get("afunc"))]
    else:
        held = (fields.get(key) for key in ("bound", "runnable", "fallbacks", "default", "first", "middle", "last"))
        parts = [part for value in held for part in (value if isinstance(value, list | tuple) else [value])]
    return list({id(part): part for part in parts if isinstance(part, Runnable)}.values())


def _requests(model: Any, bound: Mapping[str, Any], outer: tuple[int, ...] = ()) -> Iterator[dict[str, Any]]:
    """The parameters in force for each model inside a runnable. An outer wrapper's replace an inner one's."""
    fields = getattr(model, "__dict__", {})
    if isinstance(kwargs := fields.get("kwargs"), Mapping):
        bound = {**_flat(kwargs), **bound}
    parts = [part for part in _parts(model) if id(part) not in outer]
    for part in parts:
        yield from _requests(part, bound, (*outer, id(model)))
    if not parts and (request := {**_flat(fields), **bound}):
        yield request


def _parameters(model: Any, settings: Mapping[str, Any] | None) -> list[dict[str, Any]]:
    return list(_requests(model, _flat(settings or {})))


def keeps_conversation(model: Any, settings: Mapping[str, Any] | None = None) -> bool:
    """Whether the provider adds each call to a conversation that it stores. `settings` are the call's own."""
    return any(request.get("conversation") for request in _parameters(model, settings))


def _is_hosted(tool: Any) -> bool:
    if isinstance(tool, Mapping):
        return str(tool.get("type")).startswith("mcp") or bool(tool.get("mcp_servers"))
    return bool(getattr(tool, "mcp_servers", None))


def has_hosted_tools(model: Any, settings: Mapping[str, Any] | None = None) -> bool:
    """Whether the provider may call an MCP server by itself, within one call. `settings` are the call's own."""
    requests = [*_parameters(model, None), *_parameters(model, settings)]
    return any(request.get("mcp_servers") or any(map(_is_hosted, request.get("tools", ()))) for request in requests)


def warn_if_greedy(model: Any, n: int, settings: Mapping[str, Any] | None = None) -> None:
    """Warn if the model is set up to give the same reply each time. `settings` are the call's own."""
    request = next(iter(_parameters(model, settings)), {}) if n > 1 else {}
    if request.get("temperature") == 0:
        problem = "The model's temperature is 0, so its samples will all agree. Raise it, or set n=1."
    elif any(request.get(key, -1) != -1 for key in ("seed", "random_seed")):  # Local servers take -1 for "any seed".
        problem = "The model has a fixed seed, so its samples may all be the same. Remove it, or set n=1."
    else:
        return
    warnings.warn(problem, stacklevel=3)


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
    usage = getattr(message, "usage_metadata", None) or {}
    tokens = [usage.get("input_tokens", 0), usage.get("output_tokens", 0)]
    return {
        "text": text_of(message),
        "messages": [message_to_dict(message)],
        "tokens": tokens,
        "note": note_of(message),
        "found": found_by_provider(message),
    }


def distinct(messages: Sequence[Any], model: Any, index: int) -> list[Any]:
    """An LLM cache would return one reply n times, which looks like a consensus.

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


def call_config(role: str, config: Mapping[str, Any], **facts: Any) -> dict[str, Any]:
    return {**config, "metadata": {**config.get("metadata", {}), "elgate_role": role, **facts}}


def model_job(role: str, model: Any, messages: Sequence[Any], config: Mapping[str, Any], index: int = 0) -> Job:
    prompt, named = distinct(messages, model, index), call_config(role, config)

    async def arun() -> Reply:
        return as_reply(await model.ainvoke(prompt, named))

    return Job(role, lambda: as_reply(model.invoke(prompt, named)), arun)
