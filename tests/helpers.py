import asyncio
import json
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import Field

from langgraph_elgate import ELGateMiddleware, GatedChatModel, create_elgate, select

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
TINY = "local:HuggingFaceTB/SmolLM2-135M-Instruct"

QUESTION = "In which city is the operator of the Harbor Line based?"
HARBOR = "The Harbor Line is run by Calder Transit, which is based in Norwick."
JARS = "A crate holds 6 jars. How many jars are in 3 crates?"
ASK = {"messages": [("user", QUESTION)]}
USAGE = {"input_tokens": 10, "output_tokens": 2, "total_tokens": 12}
AGES = 600
"""Seconds to wait for what must happen. Only a test that fails waits so long."""


class Slow:
    """A reply that takes `seconds`, or by default never comes. Give a test that counts on the seconds the `clock`."""

    def __init__(self, reply, seconds=None):
        self.reply, self.seconds = reply, seconds


def hang(*arguments):
    threading.Event().wait()


def sleep(seconds):
    """Sleep by `time.monotonic`, which the `clock` fixture holds back. `None` is for ever."""
    if seconds is None:
        hang()
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        time.sleep(left)


async def until(condition):
    end = time.monotonic() + AGES
    while not condition():
        assert time.monotonic() < end, "the condition never held"
        await asyncio.sleep(0.01)


class Scripted(BaseChatModel):
    """Gives its replies in turn, and then repeats the last. An exception is raised; `Slow` waits first."""

    replies: list[Any]
    prompts: list[Any] = Field(default_factory=list)
    cancelled: list[Any] = Field(default_factory=list)
    temperature: float = 1.0
    lock: Any = Field(default_factory=threading.Lock)

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **kwargs):
        return self

    def _take(self, messages):
        with self.lock:
            self.prompts.append(messages)
            reply = self.replies[min(len(self.prompts), len(self.replies)) - 1]
        return reply if isinstance(reply, Slow) else Slow(reply, 0)

    def _result(self, reply):
        if isinstance(reply, BaseException):
            raise reply
        message = reply.model_copy(deep=True) if isinstance(reply, AIMessage) else AIMessage(reply)
        message.usage_metadata = dict(USAGE)
        message.response_metadata["model_name"] = "scripted"
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        step = self._take(messages)
        sleep(step.seconds)
        return self._result(step.reply)

    async def _agenerate(self, messages, stop=None, run_manager=None, **kwargs):
        step = self._take(messages)
        try:
            await (asyncio.Event().wait() if step.seconds is None else asyncio.sleep(step.seconds))
        except asyncio.CancelledError:
            self.cancelled.append(step.reply)
            raise
        return self._result(step.reply)

    def _stream(self, messages, stop=None, run_manager=None, **kwargs):
        message = self._generate(messages).generations[0].message
        for letter in message.text:
            yield ChatGenerationChunk(message=AIMessageChunk(letter))
        yield ChatGenerationChunk(message=AIMessageChunk("", tool_calls=message.tool_calls))


def scripted(*replies, **fields):
    return Scripted(replies=list(replies), **fields)


def elgate(*arguments, **options):
    command = [sys.executable, "-m", "langgraph_elgate", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def read_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def calls(name, **arguments):
    return AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": f"call-{name}"}])


def nested(gate, state=MessagesState, **options):
    builder = StateGraph(state, context_schema=options.pop("context_schema", None))
    return builder.add_node("answer", gate).add_edge(START, "answer").compile(**options)


def gated(way, model, checkpointer=None, **options):
    """The same gate, by each way in."""
    if way == "graph":
        return create_elgate(model, checkpointer=checkpointer, **options)
    if way == "node":
        return nested(create_elgate(model, **options), checkpointer=checkpointer)
    if way == "model":
        return create_agent(GatedChatModel(model, **options), checkpointer=checkpointer)
    return create_agent(model, middleware=[ELGateMiddleware(**options)], checkpointer=checkpointer)


def needs_a_stream(way, mode):
    if way == "model" and mode == "async" and sys.version_info < (3, 11):
        pytest.skip("on Python 3.10, an async `create_agent` does not tell its model that the run is streamed")


def verdict(messages, reply, **options):
    """Screen one reply: "supported", "unchecked", "doubt" or "fault"."""
    decision = select(messages, [reply], **options)
    assert decision.errors == []
    return decision.support if decision.support != "unsupported" else "doubt" if decision.doubted else "fault"
