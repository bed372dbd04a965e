import copy

import pytest
from langchain.agents import create_agent
from langchain_core.caches import InMemoryCache
from langchain_core.language_models import FakeListChatModel, FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver

from langgraph_elgate import ELGateMiddleware, GatedChatModel, get_decision, shadow_queue
from tests.helpers import AGES, ASK, HARBOR, QUESTION, calls, gated, scripted

ways = pytest.mark.parametrize("way", ["graph", "node", "middleware", "model"])


def thread(name):
    return {"configurable": {"thread_id": name}}


def contested():
    return scripted("Lyle", "Lyle", "Norwick")


@ways
@pytest.mark.parametrize("options", [{}, {"shadow": True}, {"stream": "sentences"}], ids=str)
def test_cached_replies_of_a_model_that_reports_no_usage_are_gated(way, run, options):
    model = FakeListChatModel(responses=["Norwick"] * 9, cache=InMemoryCache())
    graph = gated(way, model, InMemorySaver(), n=2, evidence=[HARBOR], **options)
    run(graph, ASK, thread("1"))
    asked = model.i
    state = run(graph, ASK, thread("2"))
    decision = get_decision(state)
    assert (state["messages"][-1].text, decision.certified, decision.errors) == ("Norwick", True, [])
    assert (model.i, decision.tokens["total"]) == (asked, 0)
    assert graph.get_state(thread("2")).values["messages"] == state["messages"]


@ways
def test_a_cached_reply_with_no_usage_goes_out_ahead_of_a_background_shadow(way):
    model, seen = FakeListChatModel(responses=["Norwick"], cache=InMemoryCache()), []
    graph = gated(way, model, shadow="background", evidence=[HARBOR], on_decision=seen.append)
    assert [graph.invoke(ASK)["messages"][-1].text for _ in range(2)] == ["Norwick"] * 2
    assert shadow_queue.wait(AGES)
    assert [decision.certified for decision in seen] == [True, True]


def test_a_cached_reply_with_no_usage_streams_from_the_chat_model():
    model = GatedChatModel(FakeListChatModel(responses=["Norwick"], cache=InMemoryCache()))
    model.invoke(QUESTION)
    first, *rest = model.stream(QUESTION)
    assert sum(rest, first).text == "Norwick"


@ways
def test_usage_that_lacks_a_count_keeps_the_others(way, run):
    reply = AIMessage("Norwick").model_copy(update={"usage_metadata": {"output_tokens": 2}})
    model = FakeMessagesListChatModel(responses=[reply])
    assert get_decision(run(gated(way, model, n=1), ASK)).tokens == {"input": 0, "output": 2, "total": 2}


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
@pytest.mark.parametrize("on_uncertified", ["keep", "abstain"])
def test_a_copy_of_the_middleware_gates(run, duplicate, on_uncertified):
    gate = ELGateMiddleware(n=3, evidence=[HARBOR], judge=scripted("[5, 5]"), on_uncertified=on_uncertified)
    for each in (duplicate(gate), gate):
        assert get_decision(run(create_agent(contested(), middleware=[each]), ASK)).answer == "Norwick"


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda model: model.model_copy(deep=True)])
def test_a_copy_of_the_chat_model_gates(run, duplicate):
    decision = get_decision(run(duplicate(GatedChatModel(contested(), n=3, evidence=[HARBOR])), QUESTION))
    assert (decision.outcome, decision.answer) == ("override", "Norwick")


def test_a_deep_copy_of_the_chat_model_has_its_own_fields():
    model = GatedChatModel(contested())
    model.tags = ["first"]
    copy.deepcopy(model).tags.append("second")
    assert model.tags == ["first"]


def test_a_deep_copy_keeps_the_tools_or_the_schema_that_were_bound(run):
    schema = {"title": "City", "type": "object", "properties": {"city": {"type": "string"}}}
    model = GatedChatModel(scripted(calls("City", city="Norwick")), evidence=[HARBOR])
    assert run(copy.deepcopy(model.bind_tools([schema])), QUESTION).tool_calls[0]["args"] == {"city": "Norwick"}
    assert run(copy.deepcopy(model.with_structured_output(schema)), QUESTION) == {"city": "Norwick"}
