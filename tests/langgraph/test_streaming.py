import pytest
from langgraph.checkpoint.memory import InMemorySaver

from tests.helpers import ASK, HARBOR, gated, scripted

THREAD = {"configurable": {"thread_id": "1"}}


@pytest.fixture(params=[False, True], ids=["plain", "checkpointed"])
def graph(way, request):
    saver = InMemorySaver() if request.param else None
    model, judge = scripted("Lyle", "Lyle", "Norwick"), scripted("[5, 5]")
    return gated(way, model, saver, n=3, evidence=[HARBOR], judge=judge).with_config(THREAD if saver else {})


@pytest.mark.parametrize("subgraphs", [False, True])
def test_stream_shows_the_winner_once_and_nothing_else(graph, subgraphs):
    items = graph.stream(ASK, stream_mode="messages", subgraphs=subgraphs)
    assert [(item[1] if subgraphs else item)[0].text for item in items] == ["Norwick"]


async def test_astream_shows_the_winner_once_and_nothing_else(graph):
    assert [chunk.text async for chunk, _ in graph.astream(ASK, stream_mode="messages")] == ["Norwick"]


async def test_astream_events_shows_the_winner_once_with_progress(graph):
    events = [event async for event in graph.astream_events(ASK, version="v2")]
    assert [e["data"]["chunk"].text for e in events if e["event"] == "on_chat_model_stream"] == ["Norwick"]
    assert [e["data"]["output"].text for e in events if e["event"] == "on_chat_model_end"] == ["Norwick"]
    stages = [e["data"]["elgate"] for e in events if e["event"] == "on_custom_event"]
    assert list(dict.fromkeys(stages)) == ["retrieve", "sample", "certify", "judge", "gate"]


def test_progress_reaches_the_custom_stream(graph, way):
    events = list(graph.stream(ASK, stream_mode="custom", subgraphs=way == "node"))
    assert "'outcome': 'override'" in str(events[-1])
    assert "Lyle" not in str(events)


def test_updates_hold_no_sample_before_the_decision(graph):
    *earlier, last = graph.stream(ASK, stream_mode="updates")
    assert "Lyle" not in str(earlier)
    assert "Norwick" in str(last)


async def test_a_repair_is_streamed_and_its_call_is_not(way):
    graph = gated(way, scripted("Lyle"), evidence=[HARBOR], repair=scripted("Norwick"))
    [text] = [chunk.text async for chunk, _ in graph.astream(ASK, stream_mode="messages")]
    assert text.startswith("The answer is Norwick.")


def test_an_abstention_is_streamed_once(way):
    graph = gated(way, scripted("Lyle"), evidence=[HARBOR], on_uncertified="abstain", abstain_message="No.")
    assert [chunk.text for chunk, _ in graph.stream(ASK, stream_mode="messages")] == ["No."]
