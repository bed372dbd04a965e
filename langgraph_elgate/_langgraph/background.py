"""Decides a turn after its reply has gone out, with that reply as the first sample."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from langchain_core.callbacks import BaseCallbackManager
from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.runtime import Runtime
from langsmith import tracing_context

from .._core.jobs import Stage, adrive, arun_jobs, drive, run_jobs
from .._core.record import Decision
from .._evidence.conversation import last_question
from .._models.calls import Reply
from .._models.types import Config, Json, Message
from .._pipeline.gate import pass_through
from .._pipeline.settings import Settings
from .._pipeline.stages import STAGES, timed
from .._pipeline.turn import Turn
from .audit import store
from .backlog import shadow_queue
from .host import Host, turn_of
from .streaming import hidden
from .unstable import current


def is_drawn(settings: Settings, messages: Sequence[Message], config: Config) -> bool:
    """Say whether a turn is in the share that `shadow_rate` gates. All the steps of one turn get the same answer."""
    if settings.shadow_rate == 1:
        return True
    at = last_question(messages)
    asked = None if at is None else messages[at]
    seed = repr((config["configurable"].get("thread_id"), at, asked.id, asked.text)) if asked and asked.id else None
    return random.Random(seed).random() < settings.shadow_rate


def muted(runtime: Runtime[Any]) -> Runtime[Any]:
    """Keep a run's context and store, and cut its tie to the user's stream."""
    return Runtime(context=runtime.context, store=runtime.store, server_info=runtime.server_info)


def _detached(config: Config, message_id: str | None) -> Config:
    """Make the config for work that outlives a run: its tracers and the user's values, but no stream or checkpoint."""
    inner = hidden(config)
    callbacks = inner.get("callbacks")
    configurable = {
        key: muted(value) if isinstance(value, Runtime) else value
        for key, value in config["configurable"].items()
        if isinstance(value, Runtime) or not key.startswith(("__", "checkpoint_"))
    }
    metadata = {k: v for k, v in config.get("metadata", {}).items() if not k.startswith(("langgraph_", "checkpoint_"))}
    return {
        **inner,
        "callbacks": list(callbacks.inheritable_handlers) if isinstance(callbacks, BaseCallbackManager) else callbacks,
        "configurable": configurable,
        "metadata": {**metadata, "elgate_message_id": message_id},
    }


@dataclass
class Answered:
    """A turn whose reply has gone out. `host` is called in the background, so that it costs the user nothing."""

    settings: Settings
    record: Decision
    reply: Reply
    host: Callable[[Config], Host]
    config: Config
    is_exempt: Callable[[Turn], bool] = lambda turn: False

    def decide_later(self) -> None:
        shadow_queue._put(self._run, self.settings.shadow_backlog, self.settings.redact)

    def adecide_later(self) -> None:
        shadow_queue._aput(self._arun, self.settings.shadow_backlog, self.settings.redact)

    def _decide(self, config: Config) -> Stage[Json]:
        host = self.host(config)
        turn = turn_of(self.settings, self.record, host, config)
        is_exempt = self.is_exempt(turn)
        # The graph has retrieved already, where its reply needed the evidence.
        if not is_exempt and "retrieve" not in self.record.seconds:
            yield from timed(turn, "retrieve")
        turn.add(self.reply)
        turn.count("sample", self.reply)
        if is_exempt:
            pass_through(turn)
        else:
            for name in list(STAGES)[1:]:
                yield from timed(turn, name)
        stored = yield from store(turn.record, self.settings, config)
        return {"outcome": stored["outcome"]}

    @contextmanager
    def _own_trace(self) -> Iterator[Runnable[Json, Json]]:
        """Give the work as the root of a new trace, since the turn's own has ended."""

        def run(_: Json, config: Any) -> Json:
            return drive(self._decide(config), partial(run_jobs, concurrency=config.get("max_concurrency")))

        async def arun(_: Json, config: Any) -> Json:
            jobs = partial(arun_jobs, concurrency=config.get("max_concurrency"))
            with current(config):
                # Every step leaves the event loop, which is serving users.
                return await adrive(self._decide(config), jobs, lambda results: True)

        with current(_detached(self.config, self.reply["messages"][0]["data"]["id"])), tracing_context(parent=False):
            yield RunnableLambda(run, arun, name="elgate")

    def _run(self) -> None:
        with self._own_trace() as work:
            work.invoke({})

    async def _arun(self) -> None:
        with self._own_trace() as work:
            await work.ainvoke({})
