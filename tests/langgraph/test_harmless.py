"""An agent that works without the gate works with it."""

import datetime
import math
import sys
from dataclasses import dataclass
from typing import Union

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain.agents import create_agent
from langchain.agents.middleware import (
    ClearToolUsesEdit,
    ContextEditingMiddleware,
    ModelCallLimitMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    SummarizationMiddleware,
)
from langchain.agents.structured_output import ProviderStrategy, StructuredOutputValidationError, ToolStrategy
from langchain_core.caches import InMemoryCache
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel, Field, SecretStr, computed_field, create_model, field_validator

from langgraph_elgate import ELGateMiddleware, get_decision, select
from tests.helpers import ASK, HARBOR, QUESTION, Slow, calls, gated, hang, scripted

THREAD = {"configurable": {"thread_id": "1"}}


class Approve(BaseModel):
    city: str


class Reject(BaseModel):
    city: str


class Awkward(BaseModel):
    city: str = Field(serialization_alias="town")
    key: SecretStr
    note: str = Field(exclude=True)
    stops: int

    @field_validator("stops")
    @classmethod
    def doubled(cls, value):
        return value * 2

    @computed_field
    def size(self) -> int:
        return len(self.city)


AWKWARD = {"city": "Lyle", "key": "hunter2", "note": "n", "stops": 4}
VERDICT = ToolStrategy(Union[Approve, Reject])  # noqa: UP007
FORMS = {
    "union": (VERDICT, calls("Reject", city="Lyle"), Reject(city="Lyle")),
    "tool": (ToolStrategy(Awkward), calls("Awkward", **AWKWARD), Awkward(**AWKWARD)),
    "provider": (ProviderStrategy(Awkward), str(AWKWARD).replace("'", '"'), Awkward(**AWKWARD)),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("resumed", [False, True])
def test_the_structured_response_is_what_the_agent_parsed(run, form, resumed):
    response_format, reply, parsed = FORMS[form]
    options = {"certifier": lambda case, candidate: False, "on_uncertified": "interrupt"} if resumed else {}
    agent = create_agent(
        scripted(reply),
        middleware=[ELGateMiddleware(**options)],
        response_format=response_format,
        checkpointer=InMemorySaver() if resumed else None,
    )
    state = run(agent, ASK, THREAD)
    if resumed:
        state = run(agent, Command(resume=0), THREAD)
    assert state["structured_response"] == parsed


def test_the_members_of_a_union_vote_apart():
    model = scripted(calls("Approve", city="Lyle"), calls("Reject", city="Lyle"))
    state = create_agent(model, middleware=[ELGateMiddleware()], response_format=VERDICT).invoke(ASK)
    assert state["structured_response"] == Reject(city="Lyle")


def test_a_block_that_fails_to_parse_is_not_sampled_around():
    model = scripted(AIMessage("", response_metadata={"finish_reason": "content_filter"}), '{"city": "Lyle"}')
    with pytest.raises(StructuredOutputValidationError):
        create_agent(model, middleware=[ELGateMiddleware()], response_format=ProviderStrategy(Approve)).invoke(ASK)
    assert len(model.prompts) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_abstaining_ends_the_run_beside_a_call_limit(run, order):
    model = scripted(calls("Approve", city="Lyle"))
    gate = ELGateMiddleware(n=2, field="city", evidence=[HARBOR], on_uncertified="abstain")
    middleware = [ModelCallLimitMiddleware(run_limit=50), gate][::order]
    state = run(create_agent(model, middleware=middleware, response_format=ToolStrategy(Approve)), ASK)
    assert (get_decision(state).outcome, len(state["messages"]), len(model.prompts)) == ("abstain", 2, 2)


def test_the_default_gate_adds_no_step_to_the_agent():
    plain = create_agent(scripted("x"))
    assert set(gated("middleware", scripted("x")).get_graph().nodes) == set(plain.get_graph().nodes)


@pytest.mark.parametrize("outer", ["fallback", "retry"])
def test_after_a_failed_attempt_a_person_gets_the_answer_that_they_chose(run, outer, request):
    if sys.version_info < (3, 11) and request.node.callspec.params["run"] == "async":
        pytest.skip("async middleware needs Python 3.11, and a retry turns the gate's refusal into a reply")
    down = [OSError("down")] * 2
    primary = scripted(*down, *(["Lyle", "Lyle"] if outer == "retry" else []), "Marden")
    first = ModelFallbackMiddleware(scripted("Lyle")) if outer == "fallback" else ModelRetryMiddleware(initial_delay=0)
    gate = ELGateMiddleware(n=2, evidence=[HARBOR], repair=False, on_uncertified="interrupt")
    agent = create_agent(primary, middleware=[first, gate], checkpointer=InMemorySaver())
    assert run(agent, ASK, THREAD)["__interrupt__"][0].value["candidates"][0]["answer"] == "Lyle"
    drawn = len(primary.prompts)
    assert (run(agent, Command(resume=0), THREAD)["messages"][-1].text, len(primary.prompts)) == ("Lyle", drawn)


def test_a_turn_that_the_gate_never_saw_has_no_decision(run):
    middleware = [ModelCallLimitMiddleware(thread_limit=1), ELGateMiddleware()]
    agent = create_agent(scripted("Lyle"), middleware=middleware, checkpointer=InMemorySaver())
    assert get_decision(run(agent, ASK, THREAD)).answer == "Lyle"
    assert get_decision(run(agent, ASK, THREAD)) is None


def looked_up(*results, **fields):
    messages = [HumanMessage(QUESTION)]
    for at, result in enumerate(results):
        call = {"name": "search", "args": {}, "id": str(at)}
        messages += [AIMessage("", tool_calls=[call]), ToolMessage(result, tool_call_id=str(at), **fields)]
    return {"messages": messages}


@pytest.mark.parametrize(
    "trimmer",
    [
        SummarizationMiddleware(scripted("They asked who runs it."), trigger=("messages", 3), keep=("messages", 2)),
        ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=1, keep=1)]),
    ],
    ids=["summary", "editing"],
)
def test_trimmed_evidence_leaves_the_consensus_unchecked(run, trimmer):
    gate = ELGateMiddleware(n=3, early_stop=False, on_uncertified="abstain")
    agent = create_agent(scripted("Norwick", "Norwick", "Lyle"), middleware=[trimmer, gate])
    decision = get_decision(run(agent, looked_up(HARBOR, "The Harbor Line stops in Lyle.")))
    assert (decision.text, decision.outcome, decision.support) == ("Norwick", "kept", "unchecked")
    assert "summary" not in decision.question


async def later():
    return True


@pytest.mark.parametrize("verdict", [lambda: (False, "why"), dict, lambda: "no", lambda: 0.2, lambda: math.nan, later])
def test_a_certifier_that_returns_something_else_certifies_nothing(verdict):
    decision = select(QUESTION, ["Lyle"], certifier=lambda case, candidate: verdict())
    assert decision.support == "unchecked"
    assert "Return True, False" in decision.errors[0].message


@pytest.mark.parametrize("verdict", [np.True_, np.False_, 0, 1, np.int64(1)])
def test_numpys_bools_and_zero_and_one_are_verdicts(verdict):
    decision = select(QUESTION, ["Lyle"], certifier=lambda case, candidate: verdict)
    assert (decision.support, decision.errors) == ("supported" if verdict else "unsupported", [])


def passages(case):
    yield HARBOR


async def async_passages(case):
    yield HARBOR


@pytest.mark.parametrize(
    "evidence", [passages, async_passages, np.array([HARBOR, "x"]), lambda _: np.array([HARBOR, "x"])]
)
def test_passages_may_come_from_a_generator_or_an_array(way, run, evidence):
    assert get_decision(run(gated(way, scripted("Norwick"), evidence=evidence), ASK)).certified


def breaks(*arguments):
    yield 1 / 0


@pytest.mark.parametrize(
    ("options", "stage", "text"),
    [
        ({"evidence": breaks}, "retrieve", "Lyle"),
        ({"evidence": lambda case: 7}, "retrieve", "Lyle"),
        ({"evidence": [HARBOR], "judge": breaks}, "judge", "Norwick"),
        ({"evidence": [HARBOR], "extractor": lambda reply: reply[99], "on_uncertified": "abstain"}, "read", "Lyle"),
    ],
)
def test_a_fault_costs_the_check_and_not_the_reply(way, run, options, stage, text):
    graph = gated(way, scripted("Lyle", "Lyle", "Norwick"), n=3, **options)
    state = run(graph, ASK)
    assert (state["messages"][-1].text, [error.stage for error in get_decision(state).errors]) == (text, [stage])


def test_an_artifact_with_odd_keys_still_certifies(way):
    artifact = {datetime.date(2020, 1, 2): HARBOR, (1, 2): "x"}
    assert get_decision(gated(way, scripted("Norwick")).invoke(looked_up("1 row", artifact=artifact))).certified


@pytest.mark.parametrize(("text", "skip"), [("Hi there", None), (QUESTION, lambda case: True)])
def test_a_turn_that_passes_through_keeps_the_timeout(run, text, skip):
    with pytest.raises(TimeoutError, match=r"timeout=0\.1"):
        run(gated("middleware", scripted(Slow("Hello")), timeout=0.1, skip=skip), {"messages": [("user", text)]})


def test_a_step_timeout_is_not_the_deadline(run):
    graph = gated("graph", scripted("Lyle"), evidence=hang, timeout=3600, step_timeout=0.05)
    decision = get_decision(run(graph, ASK))
    assert (decision.limit, decision.errors[0].stage) == (None, "retrieve")


@dataclass
class Stop:
    name: str


WORDS = st.lists(
    st.sampled_from("Norwick 12 $4.50 no is the order, shipped. Why? 海 {} **A** \n".split(" ")), min_size=1
)
TEXTS = WORDS.map(" ".join)
VALUES = st.one_of(
    st.tuples(st.just(str), TEXTS),
    st.tuples(st.just(SecretStr), TEXTS),
    st.tuples(st.just(float), st.floats(-1e6, 1e6)),
    st.tuples(st.just(bool | None), st.none() | st.booleans()),
    st.tuples(st.just(set[int]), st.lists(st.integers(0, 9))),
    st.tuples(st.just(datetime.date), st.dates().map(str)),
    st.tuples(st.just(Stop), TEXTS.map(lambda text: {"name": text})),
)


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from(["system", "user", "ai", "tool"]), TEXTS), max_size=5),
    TEXTS,
    TEXTS | st.dictionaries(st.sampled_from(["answer", "city", "why"]), VALUES, min_size=1),
)
def test_when_every_sample_is_the_same_the_gated_agent_returns_what_the_plain_one_does(history, question, reply):
    messages = []
    for at, (role, text) in enumerate([*history, ("user", question)]):
        if role == "tool":
            call = {"name": "search", "args": {"query": question}, "id": str(at)}
            messages += [AIMessage("", tool_calls=[call]), ToolMessage(text, tool_call_id=str(at))]
        else:
            messages.append({"system": SystemMessage, "user": HumanMessage, "ai": AIMessage}[role](text))
    response_format = None
    if isinstance(reply, dict):
        response_format = ToolStrategy(create_model("Form", **{name: (kind, ...) for name, (kind, _) in reply.items()}))
        reply = calls("Form", **{name: value for name, (_, value) in reply.items()})

    def result(*middleware):
        agent = create_agent(scripted(reply), middleware=middleware, response_format=response_format)
        state = agent.invoke({"messages": messages})
        said = [message.model_dump(exclude={"id", "response_metadata"}) for message in state["messages"]]
        return said, state.get("structured_response")

    assert result(ELGateMiddleware()) == result()


def test_a_cache_behind_a_lambda_that_rebuilds_the_prompt_gives_one_vote():
    model = scripted("Lyle", cache=InMemoryCache())
    gate = gated("graph", RunnableLambda(lambda messages: model.invoke(messages[-1].text)))
    assert get_decision(gate.invoke(ASK, {"max_concurrency": 1})).candidates[0].votes == 1
