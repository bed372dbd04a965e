"""Passes the first sample on to the user's stream, a checked sentence at a time."""

import asyncio
import threading
from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast
from uuid import uuid4

from langchain_core.callbacks import BaseCallbackManager, CallbackManager, CallbackManagerForLLMRun
from langchain_core.messages import AIMessageChunk, BaseMessageChunk
from langchain_core.outputs import ChatGenerationChunk, LLMResult

from .._core.jobs import Job, OutOfTime
from .._models.calls import Reply
from .._models.types import Config, Json, Message
from .._pipeline.release import asking_for_the_rest, breaks, first_doubt, joined, releasable
from .._pipeline.turn import Turn
from .content import REASONING_KEYS, opening_text, piece
from .events import tell
from .streaming import handlers, hidden
from .unstable import TokenTap, streams, wants_events

_LONG = 2000
HostDraw = Callable[[Config, list[Message], int], Job]


class Relay(TokenTap):
    """Hears the first sample's tokens, and makes every later sample a continuation of what it let through.

    `state` is what later nodes need: the message's id, the released text, and the reasoning that went before it.
    """

    raise_error = True

    def __init__(self, turn: Turn, draw: HostDraw, config: Config, audience: Config) -> None:
        self.state: Json | None = None
        self._turn, self._draw, self._config, self._audience = turn, draw, hidden(config), audience
        self._lock, self._closed, self._deaf = threading.Lock(), False, False
        self._run: CallbackManagerForLLMRun | None = None
        self._forget()

    def _forget(self) -> None:
        self._text = ""
        self._chunks: list[BaseMessageChunk] = []
        self._ends: list[int] = []
        self._checked = 0

    def draw(self, prompt: list[Message], index: int) -> Job:
        turn = self._turn
        if index:
            self.close()
            job = self._draw(self._config, asking_for_the_rest(turn, prompt) if turn.released else prompt, index)
        else:
            callbacks = cast(BaseCallbackManager, self._config["callbacks"]).copy()
            callbacks.add_handler(self)
            job = self._draw({**self._config, "callbacks": callbacks}, prompt, index)

        def run() -> Reply:
            try:
                return self._whole(job.run(), index)
            finally:
                self.close()

        async def arun() -> Reply:
            try:
                return await asyncio.to_thread(self._whole, await cast(Callable[[], Any], job.arun)(), index)
            finally:
                self.close()

        return replace(job, run=run, arun=arun)

    def _whole(self, reply: Reply, index: int) -> Reply:
        turn = self._turn
        if turn.released:
            reply["text"] = joined(turn.released, reply["text"])
            with self._lock, turn.guarded("stream"):
                # No other sample could displace a sound reply that the user is already reading.
                turn.once |= not (index or reply["note"] or self._closed) and first_doubt(turn, reply["text"]) is None
        return reply

    def on_chat_model_start(self, *args: object, **kwargs: object) -> None:
        """Start afresh on a retry or a fallback. Once a sentence has gone out, only its own call may add to it."""
        self._deaf = bool(self._turn.released)
        self._forget()

    def on_llm_new_token(self, token: object, *, chunk: Any = None, **kwargs: object) -> None:
        with self._lock:
            if self._closed:
                # Nothing else stops a call that runs in a thread.
                raise OutOfTime
            if not self._deaf and isinstance(message := getattr(chunk, "message", None), BaseMessageChunk):
                self._deaf = True
                with self._turn.guarded("stream"):
                    self._hear(message)
                    self._deaf = False

    def _hear(self, message: BaseMessageChunk) -> None:
        self._chunks.append(message)
        self._text += message.text
        self._ends += breaks(self._text, self._ends[-1] if self._ends else 0)
        # Each check reads the reply from its start, so a long one is checked in larger steps.
        if not self._ends or self._ends[-1] <= self._checked + max(0, self._checked - _LONG) // 10:
            return
        self._checked, self._chunks = self._ends[-1], [whole := self._chunks[0] + self._chunks[1:]]
        text = opening_text(whole.content)
        ends = [end for end in self._ends if end < len(text)] if self._text.startswith(text) else []
        if (end := releasable(self._turn, text, ends)) > len(self._turn.released):
            self._release(whole, text[:end])

    def _release(self, whole: BaseMessageChunk, text: str) -> None:
        """Send the new sentences. The space after them waits, since what follows may be a list."""
        start, reasoning = len(self._turn.released.rstrip()), {}
        if self.state is None or self._run is None:
            reasoning = {key: value for key, value in whole.additional_kwargs.items() if key in REASONING_KEYS}
            self.state = {"id": str(uuid4()), "content": whole.content, "additional_kwargs": reasoning}
            self._run = _listeners(self._audience).on_chat_model_start({}, [[]], name="winner")[0]
        content = piece(whole.content, start, len(text.rstrip()))
        message = AIMessageChunk(content=content, id=self.state["id"], additional_kwargs=reasoning)
        # LangChain reads a message's blocks by its provider, and they must be numbered alike to the end.
        message.response_metadata = {
            key: value for key, value in whole.response_metadata.items() if key == "model_provider"
        }
        self._turn.released = self.state["text"] = text
        self._run.on_llm_new_token(message.text, chunk=ChatGenerationChunk(message=message))
        tell(self._audience, message)

    def close(self) -> None:
        with self._lock:
            run, self._run, self._closed = self._run, None, True
        if run and self.state:
            sent = AIMessageChunk(content=self._turn.released.rstrip(), id=self.state["id"])
            run.on_llm_end(LLMResult(generations=[[ChatGenerationChunk(message=sent)]]))


def _listeners(config: Config) -> CallbackManager:
    """Return a manager that tells only those of the user's streams that take chunks. Tracers have the real call."""
    return CallbackManager(
        [handler for handler in handlers(config) if streams(handler) and not wants_events(handler)],
        parent_run_id=getattr(config.get("callbacks"), "parent_run_id", None),
        tags=list(config.get("tags", ())),
        metadata=dict(config.get("metadata", {})),
    )
