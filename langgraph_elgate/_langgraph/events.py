"""Speaks to the third version of `stream_events`, which takes a message as one run of events and ignores chunks."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast
from uuid import NAMESPACE_OID, uuid5
from weakref import WeakKeyDictionary

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessageChunk, message_chunk_to_message
from langchain_core.outputs import ChatGenerationChunk, LLMResult

from .._models.types import Config, Json
from .streaming import handlers
from .unstable import events_of, wants_events

_UNFINISHED: WeakKeyDictionary[BaseCallbackHandler, dict[str | None, AIMessageChunk]] = WeakKeyDictionary()
"""What each stream has heard of its unfinished messages, by id. A resumed run's stream is new, and has heard none."""


def _events(chunk: AIMessageChunk) -> list[Json]:
    """Return a message's events. If more of it is to come, they stop at its latest text."""
    events = events_of(message_chunk_to_message(chunk))
    while chunk.chunk_position != "last" and "text" not in events[-1].get("delta", ()):
        events.pop()
    return events


def tell(config: Config, chunk: AIMessageChunk) -> None:
    """Add a chunk to the message with its id. Every chunk but the last must end in text."""
    run_id = uuid5(NAMESPACE_OID, str(chunk.id))
    for handler in filter(wants_events, handlers(config)):
        heard = _UNFINISHED.setdefault(handler, {}).pop(chunk.id, None)
        events = _events(whole := heard + chunk if heard else chunk)
        if heard:
            *sent, latest = _events(heard)
            events = events[len(sent) :]
            events[0]["delta"]["text"] = events[0]["delta"]["text"].removeprefix(latest["delta"]["text"])
        else:
            metadata = dict(config.get("metadata", {}))
            handler.on_chat_model_start({}, [[]], run_id=run_id, tags=config.get("tags"), metadata=metadata)
        for event in events:
            handler.on_stream_event(cast(Any, event), run_id=run_id)
        if chunk.chunk_position == "last":
            # This keeps LangGraph from sending the message again when a node returns it.
            handler.on_llm_end(LLMResult(generations=[[ChatGenerationChunk(message=whole)]]), run_id=run_id)
        else:
            _UNFINISHED[handler][chunk.id] = whole


@contextmanager
def ending_if_stopped(config: Config, relayed: Json | None) -> Iterator[None]:
    """End the message that was `relayed` if the turn stops short, as it does to ask a person."""
    try:
        yield
    except BaseException:
        if relayed and any(relayed["id"] in _UNFINISHED.get(h, ()) for h in filter(wants_events, handlers(config))):
            tell(config, AIMessageChunk(content="", id=relayed["id"], chunk_position="last"))
        raise
