"""The gate as middleware for `create_agent`."""

import json
import sys
from collections.abc import Awaitable, Callable
from typing import Any

from langchain_core.messages import message_to_dict
from langchain_core.runnables import ensure_config
from langgraph.types import Command
from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python
from typing_extensions import NotRequired, Unpack

from ._case import Case
from ._graph.audit import share_redaction, store
from ._graph.create import build
from ._graph.deliver import deliver, stamp
from ._graph.host import HOST, Host
from ._graph.nodes import current
from ._graph.per_run import begin_record
from ._graph.state import HostedOutput
from ._record import Decision
from ._stages.conversation import question_of
from ._stages.gate import pass_through
from ._stages.jobs import Job, Stage, adrive, drive
from ._stages.models import Reply, as_reply, as_text, call_config, distinct, warn_if_greedy
from ._stages.settings import Options, Settings
from ._stages.turn import Turn

try:
    from langchain.agents.middleware import (
        AgentMiddleware,
        AgentState,
        ExtendedModelResponse,
        ModelRequest,
        ModelResponse,
    )
except ImportError:
    raise ImportError("ELGateMiddleware needs LangChain: install langgraph-elgate's `agents` extra") from None

_RETRIES_SPENT = "Model call failed after "


class _State(AgentState[Any]):
    elgate: NotRequired[dict[str, Any]]


def _field(value: Any, path: str) -> Any:
    for name in path.split("."):
        if not isinstance(value, dict) or name not in value:
            known = ", ".join(value) if isinstance(value, dict) else "none"
            raise ValueError(f"field={path!r} is not in the structured response. Its fields are: {known}.")
        value = value[name]
    return value


class ELGateMiddleware(AgentMiddleware[_State, Any]):
    """Samples an agent's final answer, and gates it against what the tools returned.

    List it last, so that other middleware runs once for the turn and not once for each sample.
    It takes the options of `create_elgate`, and two more. `field` names the part of a structured
    response to vote on. `skip` is `f(case)`: a turn for which it is true passes through, and streams.
    """

    state_schema = _State

    def __init__(
        self, *, field: str | None = None, skip: Callable[[Case], bool] | None = None, **options: Unpack[Options]
    ) -> None:
        if skip is not None and not callable(skip):
            raise TypeError(f"skip must be a function f(case), not {skip!r}")
        self._settings, self._field, self._skip = Settings.of(options), field, skip
        self._graph = build(self._settings, None, HostedOutput)

    def wrap_model_call(self, request: ModelRequest[Any], handler: Callable[[Any], ModelResponse[Any]]) -> Any:
        config = ensure_config()
        if record := self._exempt(request, config):
            return drive(self._passed(record, handler(request), config))
        state = self._graph.invoke({"messages": []}, self._hosting(request, handler, config))
        return drive(self._respond(request, state, config))

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[Any], Awaitable[ModelResponse[Any]]]
    ) -> Any:
        config = ensure_config()
        if "checkpoint_ns" not in config["configurable"] and sys.version_info < (3, 11):
            # Going on would ignore the run's judge and shadow mode, and leave its trace unredacted.
            raise RuntimeError(
                "Async ELGateMiddleware needs Python 3.11 or later: on 3.10, LangChain does not pass it the run's "
                "config. Upgrade Python, call the agent with `invoke` or `stream`, or use `create_elgate` as a node."
            )
        if record := self._exempt(request, config):
            return await adrive(self._passed(record, await handler(request), config))
        state = await self._graph.ainvoke({"messages": []}, self._hosting(request, handler, config))
        return await adrive(self._respond(request, state, config))

    def _exempt(self, request: ModelRequest[Any], config: Any) -> Decision | None:
        share_redaction(self._settings, config)
        question = question_of(request.messages)
        if not question.is_small_talk and not (self._skip and self._skip(Case(question.text, (), request.messages))):
            return None
        return begin_record(self._settings, question.text, config["configurable"], request.runtime.context)

    def _passed(self, record: Decision, response: ModelResponse[Any], config: Any) -> Stage[Any]:
        pass_through(Turn.begin(self._settings, record), as_reply(response.result[0]))
        stored = yield from store(record, self._settings, config)
        stamp(response.result[0], stored)
        return ExtendedModelResponse(response, Command(update={"elgate": stored}))

    def _as_reply(self, response: ModelResponse[Any]) -> Reply:
        reply = as_reply(response.result[0])
        reply["messages"] += map(message_to_dict, response.result[1:])
        if (structured := response.structured_response) is not None:
            reply["structured"] = to_jsonable_python(structured, by_alias=True)
            whole = to_jsonable_python(structured, by_alias=False)
            reply["text"], reply["note"] = as_text(_field(whole, self._field) if self._field else whole), None
        elif reply["text"].startswith(_RETRIES_SPENT):
            # ModelRetryMiddleware, listed after the gate, turns failures into replies that would agree.
            reply["note"] = "an error message"
        return reply

    def _hosting(self, request: ModelRequest[Any], handler: Callable[[Any], Any], config: Any) -> Any:
        def draw(inner: dict[str, Any], prompt: list[Any], index: int) -> Job:
            asked = request.override(messages=distinct(prompt, request.model, index))

            def run() -> Reply:
                with current(call_config("sample", inner)):
                    return self._as_reply(handler(asked))

            async def arun() -> Reply:
                with current(call_config("sample", inner)):
                    return self._as_reply(await handler(asked))

            return Job("sample", run, arun)

        warn_if_greedy(request.model, self._settings.n)
        host = Host(
            messages=request.messages,
            documents=request.state.get(self._settings.evidence_key or ""),
            model=request.model,
            draw=draw,
            runtime=request.runtime,
            has_tools=True,
            structured=request.response_format is not None,
        )
        return {**config, "configurable": {**config["configurable"], HOST: host}}

    def _respond(self, request: ModelRequest[Any], state: dict[str, Any], config: Any) -> Stage[Any]:
        reply, structured = state["elgate_reply"], None
        messages = yield from deliver(state["elgate"], reply, config)
        update = {"elgate": state["elgate"]}
        if "structured" in reply:
            schema: Any = getattr(request.response_format, "schema", request.response_format)
            structured = reply["structured"]
            if not isinstance(schema, dict):
                structured = TypeAdapter(schema).validate_json(json.dumps(structured))
        elif (
            state["elgate"]["winner"] is None and not state["elgate"]["shadow"] and request.response_format is not None
        ):
            # An agent with no structured response asks again, for ever.
            update["jump_to"] = "end"
        return ExtendedModelResponse(ModelResponse(messages, structured), Command(update=update))
