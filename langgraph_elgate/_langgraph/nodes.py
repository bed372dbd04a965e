"""The six nodes. Each reads the state, runs a stage and writes the state."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from langchain_core.callbacks import adispatch_custom_event, dispatch_custom_event
from langchain_core.messages import messages_from_dict
from langchain_core.runnables import Runnable
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.runtime import get_runtime
from langgraph.types import Overwrite, interrupt

from .._core.jobs import Job, Stage, adrive, drive
from .._evidence.conversation import question_of
from .._evidence.search import pages_of
from .._models.calls import has_hosted_tools, keeps_conversation, model_job
from .._pipeline.settings import Settings
from .._pipeline.stages import STAGES
from .._pipeline.turn import Turn
from . import durable
from .audit import share_redaction, store
from .deliver import deliver, returned_reply
from .host import HOST, Host
from .per_run import begin_record
from .state import CLEARED, read_record, write
from .streaming import hidden, is_streamed

_BUSY, _HANDOVERS = 0.1, 40
"""A process that takes over `_BUSY` seconds to pass from one node to the next keeps back `_HANDOVERS` times that wait,
to end the turn in. Under a rising load, ending a turn takes some 35 times its first such wait."""

_LIGHT = 60_000
"""Characters that a stage can get through in some tens of milliseconds."""


def _size(value: Any) -> int:
    """Roughly how many characters `value` holds. Counting stops past `_LIGHT`."""
    total, waiting = 0, [value]
    while waiting and total <= _LIGHT:
        if isinstance(item := waiting.pop(), str):
            total += len(item)
        elif isinstance(item, dict | list | tuple):
            total += len(item)
            waiting += islice(item.values() if isinstance(item, dict) else item, _LIGHT)
        elif fields := getattr(item, "__dict__", None):
            waiting += map(fields.get, ("content", "page_content", "text", "artifact", "tool_calls"))
    return total


@contextmanager
def current(config: Any) -> Iterator[None]:
    """Make `config` the one that LangChain and LangGraph find. Python 3.10 does not pass it to async nodes."""
    token = var_child_runnable_config.set(config)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


class Node(Runnable[Any, dict[str, Any]]):
    """One stage, sync and async. A `RunnableLambda` would add a run to every trace, and its cost."""

    def __init__(self, stage: str, settings: Settings, model: Any) -> None:
        self.stage = stage
        self.settings = settings
        self.model = model
        self.once = keeps_conversation(model) or has_hosted_tools(model)

    def _host(self, state: dict[str, Any]) -> Host:
        if not state["messages"]:
            raise ValueError('The gate needs a question: pass {"messages": [("user", "...")]}.')
        return Host(
            messages=state["messages"],
            documents=state.get(self.settings.evidence_key or ""),
            model=self.model,
            draw=lambda inner, prompt, index: model_job("sample", self.model, prompt, inner, index),
            runtime=get_runtime(),
            once=self.once,
        )

    def _turn(self, state: dict[str, Any], config: Any, host: Host) -> Turn:
        settings, question = self.settings, question_of(host.messages)
        if self.stage == "retrieve":
            record = begin_record(settings, question.text, config["configurable"], host.runtime.context)
            replies, deadline = [], None
        else:
            record, replies, deadline = read_record(state), list(state["elgate_replies"]), state.get("elgate_deadline")
        if settings.timeout and deadline is None:
            deadline = time.monotonic() + settings.timeout - record.seconds.get("total", 0)
        elif settings.timeout and deadline is not None and self.stage == "sample":
            handover = time.monotonic() - (deadline - settings.timeout) - record.seconds["total"]
            if handover > _BUSY:
                deadline -= min(_HANDOVERS * handover, settings.timeout / 2)
        return Turn(
            settings,
            record,
            question,
            replies=replies,
            pages=pages_of(record.passages),
            messages=host.messages,
            documents=host.documents,
            draw=partial(host.draw, hidden(config)),
            model=host.model,
            has_tools=host.has_tools,
            ask_person=interrupt,
            config=hidden(config),
            deadline=deadline,
            structured=host.structured,
            once=host.once,
        )

    def _run(self, state: dict[str, Any], config: Any, events: list[dict[str, Any]]) -> Stage[dict[str, Any]]:
        began, hosted = time.monotonic(), config["configurable"].get(HOST)
        share_redaction(self.settings, config)
        host = hosted or self._host(state)
        turn = self._turn(state, config, host)

        def emit(stage: str, **facts: Any) -> None:
            host.runtime.stream_writer(event := {"elgate": stage, **facts})
            if is_streamed(config):
                events.append(event)

        turn.emit = emit
        yield from STAGES[self.stage](turn)
        record, took = turn.record, round(time.monotonic() - began, 6)
        record.seconds |= {self.stage: took, "total": round(record.seconds.get("total", 0) + took, 6)}
        if self.stage != "gate":
            return write(turn, self.stage)
        stored = yield from store(record, self.settings, config)
        update = {"elgate": stored, **CLEARED}
        if hosted:
            return {**update, "elgate_reply": returned_reply(turn)}
        messages = messages_from_dict(returned_reply(turn)["messages"])
        yield from deliver(stored, messages[0], config)
        # A parent gets only the new message: with `operator.add`, it would otherwise hold its history twice.
        nested = "|" in config["configurable"].get("checkpoint_ns", "")
        return {**update, "messages": Overwrite(messages) if nested else messages}

    def invoke(self, input: Any, config: Any = None, **kwargs: Any) -> dict[str, Any]:
        events: list[dict[str, Any]] = []

        def run(jobs: list[Job]) -> list[Any]:
            while events:
                dispatch_custom_event("elgate", events.pop(0), config=config)
            return durable.run(config, jobs)

        with current(hidden(config)):
            update = drive(self._run(input, config, events), run)
            run([])
        return update

    async def ainvoke(self, input: Any, config: Any = None, **kwargs: Any) -> dict[str, Any]:
        events: list[dict[str, Any]] = []

        async def run(jobs: list[Job]) -> list[Any]:
            while events:
                await adispatch_custom_event("elgate", events.pop(0), config=config)
            return await durable.arun(config, jobs)

        def is_heavy(results: Any) -> bool:
            # A derivation may load SymPy.
            return given + _size(results) > _LIGHT or (self.stage == "derive_repair" and results is not None)

        host = config["configurable"].get(HOST)
        given = _size([value for key, value in input.items() if key not in ("elgate", "elgate_record")])
        given += _size([host and [host.messages, host.documents], self.stage == "retrieve" and self.settings.evidence])
        with current(hidden(config)):
            update = await adrive(self._run(input, config, events), run, is_heavy)
            await run([])
        return update
