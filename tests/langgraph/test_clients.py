import pytest
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from langgraph_elgate import get_decision
from tests.helpers import ASK, HARBOR, gated
from tests.provider import CUT, STALL, provider

KEY = "sk-test-0123456789abcdef"


@pytest.fixture(params=[ChatOpenAI, ChatAnthropic], ids=["openai", "anthropic"])
def client(request):
    return lambda url: request.param(model="mock", base_url=url, api_key=KEY, max_retries=0)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["graph", "middleware"])
def test_a_turn_survives_every_fault_and_stores_no_key(way, run, client, clock):
    saver = InMemorySaver()
    with provider(["Lyle", 429, 500, STALL, "Lyle" + CUT, "Lyle", "Norwick"]) as (url, requests):
        graph = gated(way, client(url), saver, n=7, early_stop=False, evidence=[HARBOR], timeout=0.6)
        state = run(graph, ASK, {"configurable": {"thread_id": "1"}})
    decision = get_decision(state)
    assert (state["messages"][-1].text, decision.outcome) == ("Norwick", "override")
    assert sorted(sample.note for sample in decision.samples if sample.note) == ["cut off", *["failed"] * 3]
    assert decision.tokens["total"] == 4 * 12
    assert all(request == requests[0] and "n" not in request for request in requests)
    assert KEY not in str((state, saver.storage, saver.writes, saver.blobs))


def test_the_providers_own_error_is_raised(run, client):
    with provider([429]) as (url, _), pytest.raises(Exception, match="429") as caught:
        run(gated("graph", client(url)), ASK)
    assert caught.value.status_code == 429


def test_usage_survives_streaming(client):
    with provider(["Norwick"]) as (url, requests):
        [(chunk, _)] = gated("graph", client(url), n=2).stream(ASK, stream_mode="messages")
    assert (chunk.text, get_decision(chunk).tokens["total"]) == ("Norwick", 24)
    assert not any(request.get("stream") for request in requests)
