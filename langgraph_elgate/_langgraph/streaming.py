"""What the user's stream sees: progress, and the winner once."""

import json
from collections.abc import Callable, Iterator

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langgraph.constants import TAG_NOSTREAM

from .._core.jobs import Job
from .._models.types import Config
from .unstable import streams


def handlers(config: Config) -> list[BaseCallbackHandler]:
    return getattr(config.get("callbacks"), "handlers", [])


def is_streamed(config: Config) -> bool:
    return any(map(streams, handlers(config)))


def without(config: Config, is_unwanted: Callable[[object], bool]) -> Config:
    """Return the config with some of its callback handlers left out."""
    callbacks = config.get("callbacks")
    if isinstance(callbacks, BaseCallbackManager) and any(map(is_unwanted, callbacks.handlers)):
        callbacks = callbacks.copy()
        callbacks.handlers = [h for h in callbacks.handlers if not is_unwanted(h)]
        callbacks.inheritable_handlers = [h for h in callbacks.inheritable_handlers if not is_unwanted(h)]
    return {**config, "callbacks": callbacks}


def hidden(config: Config) -> Config:
    """Return the config for inner calls. Tracers and usage callbacks see them, and no stream does.

    The `nostream` tag alone is not enough, since `astream_events` ignores it. With no streaming
    handler a model also makes a plain call, and so keeps its token usage.
    """
    return {**without(config, streams), "tags": [*config.get("tags", ()), TAG_NOSTREAM]}


def as_chunk(message: AIMessage) -> AIMessageChunk:
    """Write a message as the last chunk of a stream, without its usage."""
    written = [(call, json.dumps(call["args"], default=str)) for call in message.tool_calls]
    calls = [
        tool_call_chunk(name=call["name"], args=arguments, id=call["id"], index=index)
        for index, (call, arguments) in enumerate([*written, *((c, c["args"]) for c in message.invalid_tool_calls)])
    ]
    fields = message.model_dump(include={"content", "id", "name", "additional_kwargs", "response_metadata"})
    return AIMessageChunk(**fields, tool_call_chunks=calls, chunk_position="last")


class _Echo(BaseChatModel):
    """Says a reply that is already chosen. It reports no usage: the real call has been counted."""

    message: AIMessage

    @property
    def _llm_type(self) -> str:
        return "elgate-winner"

    def _generate(self, *args: object, **kwargs: object) -> ChatResult:
        uncounted = self.message.model_copy(update={"usage_metadata": None})
        return ChatResult(generations=[ChatGeneration(message=uncounted)])

    def _stream(self, *args: object, **kwargs: object) -> Iterator[ChatGenerationChunk]:
        yield ChatGenerationChunk(message=as_chunk(self.message))


def replay(message: AIMessage, config: Config) -> Job:
    """Make the job that streams the winner as one chunk from a model, which is what chat clients listen for."""
    echo = _Echo(message=message, cache=False, name="winner")
    # With no tags of its own, the call would inherit those that hide a node's inner calls.
    config = {**config, "tags": config.get("tags", [])}
    return Job("replay", lambda: echo.invoke([], config), lambda: echo.ainvoke([], config))
