from dataclasses import dataclass

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRetryMiddleware
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.documents import Document
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool
from pydantic import BaseModel

from langgraph_elgate import ELGateMiddleware, get_decision
from tests.helpers import ASK, HARBOR, calls, scripted

SEARCH = calls("search", query="Harbor Line")


def searching(result=HARBOR, ran=None):
    @tool
    def search(query: str):
        """Search."""
        (ran if ran is not None else []).append(query)
        return result

    return search


def agent(model, tools=None, response_format=None, **options):
    middleware = [ELGateMiddleware(**{"n": 3, "repair": False, **options})]
    return create_agent(
        model, [searching()] if tools is None else tools, middleware=middleware, response_format=response_format
    )


def test_a_tool_turn_costs_one_call_and_the_answer_is_gated_by_the_result(run):
    ran, model = [], scripted(SEARCH, "Lyle", "Lyle", "Norwick")
    state = run(agent(model, [searching(ran=ran)]), ASK)
    assert [message.type for message in state["messages"]] == ["human", "ai", "tool", "ai"]
    assert (state["messages"][-1].text, len(model.prompts), len(ran)) == ("Norwick", 4, 1)
    assert get_decision(state["messages"][1]).outcome == "skipped"
    assert get_decision(state).proof.source == "tool:search"
    assert model.prompts[-1][0].text == ASK["messages"][0][1]


def test_a_later_sample_that_calls_a_tool_has_no_vote_and_the_tool_does_not_run(run):
    ran = []
    state = run(agent(scripted("Lyle", SEARCH), [searching(ran=ran)]), ASK)
    assert (state["messages"][-1].text, ran, get_decision(state).samples[1].note) == ("Lyle", [], "tool call")


@pytest.mark.parametrize(
    "result",
    [
        "No results for Lyon.",
        "Results for 'Lyon' about the Harbor Line: none",
        '{"query": "Lyon", "hits": [], "line": "Harbor"}',
        "Error: the Harbor Line operator is not based in Lyon",
        '{"error": "The Harbor Line operator is based in Lyon"}',
        ToolMessage("The operator is based in Lyon.", status="error", tool_call_id="call-search"),
    ],
    ids=range(6),
)
def test_errors_and_echoes_certify_nothing(result):
    state = agent(scripted(calls("search", query="Lyon"), "Lyon"), [searching(result)]).invoke(ASK)
    assert (get_decision(state).answer, get_decision(state).certified) == ("Lyon", False)


def test_a_real_hit_on_the_models_guess_certifies():
    assert get_decision(agent(scripted(calls("search", query="Norwick"), "Norwick")).invoke(ASK)).certified


def test_artifacts_count_and_only_the_named_tools_do():
    @tool(response_format="content_and_artifact")
    def search(query: str):
        """Search."""
        return "1 document", [Document(HARBOR, metadata={"source": "lines.md"})]

    assert get_decision(agent(scripted(SEARCH, "Norwick"), [search]).invoke(ASK)).proof.source == "tool:search/lines.md"
    assert not get_decision(agent(scripted(SEARCH, "Norwick"), [search], evidence_tools=["db"]).invoke(ASK)).certified


class Place(BaseModel):
    city: str
    why: str


@dataclass
class Town:
    city: str
    why: str


@pytest.mark.parametrize("schema", [Place, Town])
def test_the_vote_is_on_the_named_field(run, schema):
    replies = [
        calls(schema.__name__, city=city, why=why) for city, why in zip(["Lyle", "Lyle", "Norwick"], "abc", strict=True)
    ]
    state = run(agent(scripted(SEARCH, *replies), response_format=ToolStrategy(schema), field="city"), ASK)
    assert state["structured_response"] == schema(city="Norwick", why="c")
    assert get_decision(state).outcome == "override"


def test_the_vote_is_on_the_whole_structured_response(run):
    replies = [Place(city=city, why="x").model_dump_json() for city in ("Lyle", "Marden", "Marden")]
    state = run(agent(scripted(*replies), [], response_format=ProviderStrategy(Place)), ASK)
    assert state["structured_response"].city == "Marden"


def test_an_agent_with_a_response_format_can_abstain(run):
    model = scripted(calls("Place", city="Lyle", why="x"))
    options = {"field": "city", "evidence": [HARBOR], "on_uncertified": "abstain"}
    state = run(agent(model, [], response_format=ToolStrategy(Place), **options), ASK)
    assert (state["structured_response"], get_decision(state).outcome, len(model.prompts)) == (None, "abstain", 3)


def test_a_missing_field_is_named():
    with pytest.raises(ValueError, match="Its fields are: city, why"):
        agent(scripted(calls("Place", city="Lyle", why="x")), [], ToolStrategy(Place), field="town").invoke(ASK)


def test_an_exempt_turn_streams_token_by_token():
    model = scripted("Lyle")
    stream = agent(model, skip=lambda case: "Harbor" in case.question).stream(ASK, stream_mode="messages")
    assert [chunk.text for chunk, _ in stream if chunk.text] == list("Lyle")
    assert len(model.prompts) == 1


def test_the_retry_middlewares_error_messages_cannot_win(run):
    model = scripted("Lyle", OSError("down"))
    middleware = [ELGateMiddleware(n=3), ModelRetryMiddleware(max_retries=0)]
    assert run(create_agent(model, middleware=middleware), ASK)["messages"][-1].text == "Lyle"
