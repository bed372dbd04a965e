"""The six nodes. Each reads the state, runs a stage and writes the state."""

import time
from typing import Any

from langchain_core.messages import AIMessage, messages_from_dict
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.types import Overwrite

from .._answers.question import Question
from .._evidence.search import pages_of
from .._record import Decision, for_clients
from .._stages.certify import certify
from .._stages.conversation import question_of
from .._stages.gate import gate
from .._stages.jobs import Stage, adrive, drive
from .._stages.judge import judge
from .._stages.models import model_job, model_name
from .._stages.repair import derive_repair
from .._stages.retrieve import retrieve
from .._stages.sample import sample
from .._stages.settings import Settings
from .._stages.turn import Turn
from .state import CLEARED, read_record, write

NODES = ("retrieve", "sample", "certify", "judge", "derive_repair", "gate")


class Node(Runnable[Any, dict[str, Any]]):
    """One stage, sync and async. A `RunnableLambda` would add a run to every trace, and its cost."""

    def __init__(self, name: str, settings: Settings, model: Any) -> None:
        self.name = self.stage = name
        self.settings = settings
        self.model = model

    def _run(self, state: dict[str, Any], config: Any) -> Stage[dict[str, Any]]:
        began, settings, messages = time.monotonic(), self.settings, state["messages"]
        if self.stage == "retrieve":
            if not messages:
                raise ValueError('The gate needs a question: pass {"messages": [("user", "...")]}.')
            name = None if settings.judge is None else model_name(settings.judge)
            record = Decision(question=question_of(messages), policy=settings.policy, judge=name)
            turn = Turn(settings, record, [], messages, self.model, config)
        else:
            record = read_record(state)
            turn = Turn(settings, record, list(state["elgate_replies"]), messages, self.model, config)
            turn.pages = pages_of(record.passages)
        writer = config["configurable"]["__pregel_runtime"].stream_writer
        turn.emit = lambda stage, **facts: writer({"elgate": stage, **facts})
        turn.question = Question(record.question)
        if settings.timeout:
            turn.deadline = state.get("elgate_deadline") or began + settings.timeout - record.seconds.get("total", 0)
        if self.stage == "gate":
            gate(turn)
            reply = None if record.winner is None else turn.replies[record.winner]
            message = messages_from_dict(reply["messages"])[0] if reply else AIMessage(record.text)
            message.response_metadata = {**message.response_metadata, "elgate": for_clients(record)}
            nested = "|" in config["configurable"].get("checkpoint_ns", "")
            return {
                "messages": Overwrite([message]) if nested else [message],
                "elgate": record.model_dump(),
                **CLEARED,
            }
        if self.stage == "sample":
            yield from sample(turn, lambda prompt, index: model_job("sample", self.model, prompt, config, index))
        else:
            stages = {
                "retrieve": retrieve,
                "certify": certify,
                "judge": judge,
                "derive_repair": derive_repair,
            }
            yield from stages[self.stage](turn)
            if self.stage == "derive_repair":
                yield from judge(turn)
        return write(turn, self.stage)

    def invoke(self, input: dict[str, Any], config: RunnableConfig | None = None, **kwargs: Any) -> dict[str, Any]:
        return drive(self._run(input, config))

    async def ainvoke(
        self, input: dict[str, Any], config: RunnableConfig | None = None, **kwargs: Any
    ) -> dict[str, Any]:
        return await adrive(self._run(input, config))
