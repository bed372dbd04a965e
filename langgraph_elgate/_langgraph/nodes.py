"""The six nodes. Each reads the state, runs a stage and writes the state."""

import time
from contextlib import closing
from dataclasses import replace
from typing import Any, cast

from langchain_core.callbacks import adispatch_custom_event, dispatch_custom_event
from langchain_core.messages import messages_from_dict
from langchain_core.runnables import Runnable, ensure_config
from langgraph.runtime import get_runtime
from langgraph.types import Overwrite, interrupt

from .._core.jobs import Job, Stage, adrive, drive
from .._evidence.conversation import question_of
from .._models.calls import model_job
from .._models.parameters import bound_tools, has_effects
from .._models.schemas import as_schemas, names_only
from .._models.types import ChatModel, Config, Json
from .._pipeline.release import can_release
from .._pipeline.settings import Settings
from .._pipeline.stages import timed
from .._pipeline.turn import Turn
from . import durable
from .audit import share_redaction, store
from .deliver import deliver, returned_reply
from .events import ending_if_stopped
from .host import BOUND, HOST, Host, turn_of
from .per_run import begin_record
from .relay import Relay
from .state import CLEARED, read_record, write
from .streaming import hidden, is_streamed
from .unstable import current, namespaces
from .weight import LIGHT, size

_BUSY, _HANDOVERS = 0.1, 40
"""A process that takes over `_BUSY` seconds to pass from one node to the next keeps back `_HANDOVERS` times that wait,
to end the turn in. Under a rising load, ending a turn takes some 35 times its first such wait."""


class Node(Runnable[Any, Json]):
    """Runs one stage, sync or async. A `RunnableLambda` would add a run to every trace, and its cost."""

    def __init__(self, stage: str, settings: Settings, model: ChatModel | None) -> None:
        self.stage, self.settings, self.model = stage, settings, model
        self.tools = (as_schemas if settings.actions else names_only)(bound_tools(model))
        self.once = has_effects(model)

    def host(self, state: Json) -> Host:
        if not state["messages"]:
            raise ValueError('The gate needs a question: pass {"messages": [("user", "...")]}.')
        model = cast(ChatModel, self.model)  # Only the middleware, which brings its own host, gives none.
        host = Host(
            messages=state["messages"],
            documents=state.get(self.settings.evidence_key or ""),
            model=model,
            draw=lambda inner, prompt, index: model_job("sample", model, prompt, inner, index),
            runtime=get_runtime(),
            has_tools=bool(self.tools),
            tools=self.tools,
            once=self.once,
        )
        owner, bound = ensure_config()["configurable"].get(BOUND, (None, {}))
        return replace(host, **bound) if owner is self.settings else host

    def _turn(self, state: Json, config: Config, host: Host) -> Turn:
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
        turn = turn_of(settings, record, host, hidden(config))
        turn.replies, turn.deadline, turn.ask_person = replies, deadline, interrupt
        turn.released = (state.get("elgate_relayed") or {}).get("text", "") if self.stage != "retrieve" else ""
        return turn

    def _run(self, state: Json, config: Config, events: list[Json]) -> Stage[Json]:
        began, hosted = time.monotonic(), config["configurable"].get(HOST)
        share_redaction(self.settings, config)
        host = hosted or self.host(state)
        turn = self._turn(state, config, host)

        def emit(stage: str, **facts: object) -> None:
            host.runtime.stream_writer(event := {"elgate": stage, **facts})
            if is_streamed(config):
                events.append(event)

        turn.emit = emit
        audience, work = host.config or config, timed(turn, self.stage, began=began)
        if self.stage == "sample" and is_streamed(audience) and can_release(turn):
            with closing(Relay(turn, host.draw, config, audience)) as relay:
                turn.relayed, turn.draw = True, relay.draw
                yield from work
            relayed = {"elgate_relayed": relay.state}
        else:
            with ending_if_stopped(audience, state.get("elgate_relayed")):
                yield from work
            relayed = {"elgate_relayed": None} if self.stage == "retrieve" else {}
        if self.stage != "gate":
            return write(turn, self.stage) | relayed
        stored = yield from store(turn.record, self.settings, config)
        update = {"elgate": stored, **CLEARED}
        reply = returned_reply(turn, state.get("elgate_relayed"))
        if hosted:
            return {**update, "elgate_reply": reply}
        messages = messages_from_dict(reply["messages"])
        yield from deliver(stored, messages[0], config, reply.get("released", 0))
        # A parent gets only the new message: with `operator.add`, it would otherwise hold its history twice.
        return {**update, "messages": Overwrite(messages) if len(namespaces(config)) > 1 else messages}

    def invoke(self, input: Json, config: Any = None, **kwargs: object) -> Json:
        events: list[Json] = []

        def run(jobs: list[Job]) -> list[Any]:
            while events:
                dispatch_custom_event("elgate", events.pop(0), config=config)
            return durable.run(config, jobs)

        with current(hidden(config)):
            update = drive(self._run(input, config, events), run)
            run([])
        return update

    async def ainvoke(self, input: Json, config: Any = None, **kwargs: object) -> Json:
        events: list[Json] = []

        async def run(jobs: list[Job]) -> list[Any]:
            while events:
                await adispatch_custom_event("elgate", events.pop(0), config=config)
            return await durable.arun(config, jobs)

        host = config["configurable"].get(HOST)
        given = size([value for key, value in input.items() if key not in ("elgate", "elgate_record")])
        given += size([host and [host.messages, host.documents], self.stage == "retrieve" and self.settings.evidence])

        def is_heavy(results: object) -> bool:
            nonlocal given
            given += size(results)
            # A derivation may load SymPy.
            return self.settings.may_block or given > LIGHT or (self.stage == "derive_repair" and results is not None)

        with current(hidden(config)):
            update = await adrive(self._run(input, config, events), run, is_heavy)
            await run([])
        return update
