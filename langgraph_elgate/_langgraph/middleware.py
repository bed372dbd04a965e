"""The gate as middleware for `create_agent`."""

import copy
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, cast

from langchain_core.messages import AnyMessage, message_to_dict, messages_from_dict
from langchain_core.runnables import ensure_config
from langgraph.types import Command
from typing_extensions import NotRequired, Self, Unpack

from .._core.case import Case
from .._core.jobs import Job, Stage, adrive, drive
from .._evidence.conversation import question_of
from .._models.calls import Reply, as_reply, call_config, distinct
from .._models.messages import BLOCKED, ERROR, PROVIDER_ACTION
from .._models.parameters import has_effects, warn_if_greedy
from .._models.schemas import as_schemas, names_only
from .._models.types import Config, Json
from .._pipeline.gate import pass_through
from .._pipeline.sample import no_reply
from .._pipeline.settings import Options, Settings
from .._pipeline.shown import as_shown
from .._pipeline.stages import timed
from .._pipeline.turn import Turn
from .audit import share_redaction, store
from .background import Answered, is_drawn, muted
from .backlog import shadow_queue
from .create import build
from .deliver import deliver, stamp
from .host import HOST, Host
from .per_run import begin_record, in_background
from .state import HostedOutput
from .structured import ResponseForm
from .subagents import REPORTS, latest, merged, report, with_decisions
from .unstable import RETRIES_SPENT, current, namespaces, reusing_failed_attempts

try:
    from langchain.agents.middleware import (
        AgentMiddleware,
        AgentState,
        ExtendedModelResponse,
        ModelRequest,
        ModelResponse,
        hook_config,
    )
except ImportError:
    raise ImportError("ELGateMiddleware needs LangChain: install langgraph-elgate's `agents` extra") from None

_Request = ModelRequest[Any]
_Response = ModelResponse[Any]
_Result = ExtendedModelResponse[Any]
_Responses = dict[int | None, _Response]


class _State(AgentState[Any]):
    elgate: NotRequired[Annotated[Json | None, latest]]
    elgate_reports: NotRequired[Annotated[Json | None, merged]]


@hook_config(can_jump_to=["end"])
def _end_if_withheld(self: object, state: _State, runtime: object) -> Json | None:
    decision = state["messages"][-1].response_metadata.get("elgate")
    withheld = decision and decision["winner"] is None and not decision["shadow"] and decision["outcome"] != "repair"
    return {"jump_to": "end"} if withheld and state.get("structured_response", True) is None else None


def _able_to_end(middleware: type) -> type:
    """Add a hook that ends the run when a structured response is withheld, or the agent would ask again for ever.

    A hook is a step in the agent's graph, and counts towards its recursion limit. So a gate that never withholds
    goes without.
    """
    hook = {} if middleware.after_model is not AgentMiddleware.after_model else {"after_model": _end_if_withheld}  # type: ignore[attr-defined]
    return type(middleware.__name__, (middleware,), hook)


def _as_asked(request: _Request) -> _Request:
    """Give the agent's own request, with only the evidence that earlier replies depend on."""
    return request.override(messages=cast(list[AnyMessage], as_shown(request.messages)))


class ELGateMiddleware(AgentMiddleware[_State, Any]):
    """Samples an agent's final answer, and gates it against what the tools returned.

    List it last, so that other middleware runs once for the turn and not once for each sample.
    It takes the options of `create_elgate`, and two more. `field` names the part, or parts, of a structured
    response to vote on. `skip` is `f(case)`: a turn for which it is true passes through, and streams.
    """

    state_schema = _State

    def __init__(
        self,
        *,
        field: str | Sequence[str] | None = None,
        skip: Callable[[Case], bool] | None = None,
        **options: Unpack[Options],
    ) -> None:
        if skip is not None and not callable(skip):
            raise TypeError(f"skip must be a function f(case), not {skip!r}")
        self._settings, self._field, self._skip = Settings.of(options), field, skip
        self._graph = build(self._settings, None, HostedOutput)
        if self._settings.on_uncertified != "keep" or self._settings.min_confidence or self._settings.actions:
            self.__class__ = _able_to_end(type(self))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Share the settings and the graph, which never change. LangGraph cannot run a deep copy of a graph."""
        other = memo[id(self)] = copy.copy(self)
        shared = {id(part): part for part in (self._settings, self._graph)}
        vars(other).update(copy.deepcopy(vars(self), memo | shared))
        return other

    def wrap_model_call(self, request: _Request, handler: Callable[[_Request], _Response]) -> _Result:
        config, responses = ensure_config(), _Responses()
        turn = self._begin(request, config)
        if in_background(self._settings, config["configurable"], request.runtime.context):
            response = handler(_as_asked(request))
            self._queue(turn, request, handler, response, config, Answered.decide_later)
            return ExtendedModelResponse(response)
        if self._is_exempt(request, turn):
            return drive(self._passed(turn, Job("sample", partial(handler, _as_asked(request))), config))
        with reusing_failed_attempts(config):
            state = self._graph.invoke({"messages": []}, self._hosting(request, handler, config, responses))
        return drive(self._respond(request, state, config, responses))

    async def awrap_model_call(self, request: _Request, handler: Callable[[_Request], Awaitable[_Response]]) -> _Result:
        config, responses = ensure_config(), _Responses()
        if not namespaces(config) and sys.version_info < (3, 11):
            # Going on would ignore the run's judge and shadow mode, and leave its trace unredacted.
            raise RuntimeError(
                "Async ELGateMiddleware needs Python 3.11 or later: on 3.10, LangChain does not pass it the run's "
                "config. Upgrade Python, call the agent with `invoke` or `stream`, or use `create_elgate` as a node."
            )
        turn = self._begin(request, config)
        if in_background(self._settings, config["configurable"], request.runtime.context):
            response = await handler(_as_asked(request))
            self._queue(turn, request, handler, response, config, Answered.adecide_later)
            return ExtendedModelResponse(response)
        if self._is_exempt(request, turn):
            call = partial(handler, _as_asked(request))
            return await adrive(self._passed(turn, Job("sample", call, call), config))
        with reusing_failed_attempts(config):
            state = await self._graph.ainvoke({"messages": []}, self._hosting(request, handler, config, responses))
        return await adrive(self._respond(request, state, config, responses))

    def _begin(self, request: _Request, config: Config) -> Turn:
        share_redaction(self._settings, config)
        question = question_of(request.messages)
        record = begin_record(self._settings, question.text, config["configurable"], request.runtime.context)
        return Turn(self._settings, record, question)

    def _is_exempt(self, request: _Request, turn: Turn) -> bool:
        """Say whether the turn passes through: small talk, or one for which `skip` is true.

        If `skip` fails, it passes through too, unless that could let a gated call out unchecked.
        """
        question = turn.question
        with turn.guarded("skip"):
            is_chat = question.is_small_talk and not self._settings.actions
            return bool(is_chat or (self._skip and self._skip(Case(question.text, (), request.messages))))
        return not self._settings.actions

    def _queue(
        self,
        turn: Turn,
        request: _Request,
        handler: Callable[[_Request], Any],
        response: _Response,
        config: Config,
        put: Callable[[Answered], None],
    ) -> None:
        """Leave the turn to the background. The reply is read now, since other middleware may go on to change it."""
        with shadow_queue._beside_a_turn(self._settings.redact):
            if is_drawn(self._settings, request.messages, config):
                kept = replace(request, messages=list(request.messages), runtime=muted(request.runtime))
                reply = self._as_reply(response, self._form(request))
                host = partial(self._host, kept, handler, responses={})
                put(Answered(self._settings, turn.record, reply, host, config, partial(self._is_exempt, kept)))

    def _passed(self, turn: Turn, call: Job, config: Config) -> Stage[_Result]:
        turn.deadline = self._settings.timeout and time.monotonic() + self._settings.timeout
        [response] = yield from timed(turn, "sample", turn.run([call]))
        if isinstance(response, BaseException):
            raise no_reply(turn, [response])
        turn.add(reply := as_reply(response.result[0]))
        turn.count("sample", reply)
        pass_through(turn)
        stored = yield from store(turn.record, self._settings, config)
        stamp(response.result[0], stored)
        return ExtendedModelResponse(response, Command(update={"elgate": stored}))

    def _as_reply(self, response: _Response, form: ResponseForm | None) -> Reply:
        message: Any = response.result[0]
        reply = as_reply(message)
        reply["messages"] += map(message_to_dict, response.result[1:])
        if form and (structured := response.structured_response) is not None:
            reply["structured"], reply["text"] = True, form.voting_text(structured, message)
            reply["calls"] = []
            reply["note"] = None if reply["note"] not in (BLOCKED, PROVIDER_ACTION) else reply["note"]
        elif len(response.result) > 1:
            # The agent has answered these calls itself, as it does when a structured response fails to parse.
            reply["calls"] = []
        elif reply["text"].startswith(RETRIES_SPENT):
            # ModelRetryMiddleware, listed after the gate, turns failures into replies that would agree.
            reply["note"] = ERROR
        return reply

    def _form(self, request: _Request) -> ResponseForm | None:
        return None if request.response_format is None else ResponseForm(request.response_format, self._field)

    def _hosting(
        self, request: _Request, handler: Callable[[_Request], Any], config: Config, responses: _Responses
    ) -> Config:
        host = self._host(request, handler, config, responses)
        return {**config, "configurable": {**config["configurable"], HOST: host}}

    def _host(
        self, request: _Request, handler: Callable[[_Request], Any], config: Config, responses: _Responses
    ) -> Host:
        form = self._form(request)
        system = [request.system_message] if request.system_message else []

        def draw(inner: Config, prompt: list[Any], index: int) -> Job:
            asked = request.override(messages=distinct(prompt[len(system) :], index))

            def keep(response: _Response) -> Reply:
                responses[index] = response
                return self._as_reply(response, form) | {"index": index}

            def run() -> Reply:
                with current(call_config("sample", inner)):
                    return keep(handler(asked))

            async def arun() -> Reply:
                with current(call_config("sample", inner)):
                    return keep(await handler(asked))

            return Job("sample", run, arun)

        parameters = {**request.model_settings, "tools": request.tools}
        warn_if_greedy(request.model, self._settings.n, parameters)
        return Host(
            messages=[*system, *with_decisions(request.messages, cast(Json, request.state).get(REPORTS))],
            tools=(as_schemas if self._settings.actions else names_only)(request.tools),
            documents=cast(Json, request.state).get(self._settings.evidence_key or ""),
            model=request.model,
            draw=draw,
            runtime=request.runtime,
            has_tools=True,
            form=form,
            config=config,
            once=has_effects(request.model, parameters),
        )

    def _respond(self, request: _Request, state: Json, config: Config, responses: _Responses) -> Stage[_Result]:
        """Hand back the winner as the agent made it. After a resume, it is rebuilt from the checkpoint."""
        reply = state["elgate_reply"]
        messages: list[Any] = messages_from_dict(reply["messages"])
        if (response := responses.get(reply.get("index"))) is None:
            structured = form.parsed(messages[0]) if (form := self._form(request)) and "structured" in reply else None
            response = ModelResponse(messages, structured)
        first = response.result[0].model_copy()
        first.additional_kwargs = messages[0].additional_kwargs | first.additional_kwargs
        yield from deliver(state["elgate"], first, config, reply.get("released", 0))
        update = {"elgate": state["elgate"], **report(state["elgate"], first, config)}
        response = ModelResponse([first, *response.result[1:]], response.structured_response)
        return ExtendedModelResponse(response, Command(update=update))
