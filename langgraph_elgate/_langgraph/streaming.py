"""What the user's stream sees: progress, and the winner once."""

import json
from collections.abc import Iterator
from typing import Any

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.messages.tool import tool_call_chunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult

from .._core.jobs import Job


def _streams(handler: Any) -> bool:
    """The handlers behind `stream_mode="messages"` and `astream_events` both tap a run's output."""
    return hasattr(handler, "tap_output_aiter")


def handlers(config: Any) -> list[Any]:
    return getattr(config.get("callbacks"), "handlers", [])


def is_streamed(config: Any) -> bool:
    return any(map(_streams, handlers(config)))


def hidden(config: Any) -> dict[str, Any]:
    """A config for inner calls. Tracers and usage callbacks see them, and no stream does.

    The `nostream` tag alone is not enough, since `astream_events` ignores it. With no streaming
    handler a model also makes a plain call, and so keeps its token usage.
    """
    callbacks = config.get("callbacks")
    if isinstance(callbacks, BaseCallbackManager) and is_streamed(config):
        callbacks = callbacks.copy()
        callbacks.handlers = [h for h in callbacks.handlers if not _streams(h)]
        callbacks.inheritable_handlers = [h for h in callbacks.inheritable_handlers if not _streams(h)]
    return {**config, "callbacks": callbacks, "tags": [*config.get("tags", ()), "nostream"]}


class _Echo(BaseChatModel):
    """Says a reply that is already chosen. It reports no usage: the real call has been counted."""

    message: AIMessage

    @property
    def _llm_type(self) -> str:
        return "elgate-winner"

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        return ChatResult(
            generations=[ChatGeneration(message=self.message.model_copy(update={"usage_metadata": None}))]
        )

    def _stream(self, *args: Any, **kwargs: Any) -> Iterator[ChatGenerationChunk]:
        calls = [
            tool_call_chunk(name=call["name"], args=json.dumps(call["args"], default=str), id=call["id"], index=index)
            for index, call in enumerate(self.message.tool_calls)
        ]
        fields = self.message.model_dump(include={"content", "id", "name", "additional_kwargs", "response_metadata"})
        yield ChatGenerationChunk(message=AIMessageChunk(**fields, tool_call_chunks=calls, chunk_position="last"))


def replay(message: AIMessage, config: Any) -> Job:
    """Chat clients listen for a model's chunks, so the winner is delivered as one."""
    echo = _Echo(message=message, cache=False, name="winner")
    return Job("replay", lambda: echo.invoke([], config), lambda: echo.ainvoke([], config))
