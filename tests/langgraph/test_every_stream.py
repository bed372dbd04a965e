"""Each of LangGraph's streaming calls gives the final reply once, by each way in."""

import asyncio
from typing import get_args

import pytest
from langchain_core.messages import AIMessageChunk
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.stream import (
    CheckpointsTransformer,
    CustomTransformer,
    DebugTransformer,
    TasksTransformer,
    UpdatesTransformer,
)
from langgraph.types import Command, StreamMode

from langgraph_elgate import GatedChatModel, get_decision
from tests.helpers import AGES, calls, gated, needs_a_stream
from tests.langgraph.test_sentences import ASK, OPENING, REST, RIGHT, WRONG, speaking

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:.*beta")
ways = pytest.mark.parametrize("way", ["graph", "node", "middleware", "model"])
modes = pytest.mark.parametrize("mode", ["sync", "async"])
THREAD = {"configurable": {"thread_id": "1"}}
FALSE_FROM_THE_START = WRONG.replace("A1042", "B7781")
TURNS = {
    "whole-kept": ("whole", [RIGHT]),
    "whole-replaced": ("whole", [WRONG, RIGHT]),
    "whole-mended": ("whole", [WRONG, WRONG, RIGHT]),
    "sentences-kept": ("sentences", [RIGHT]),
    "sentences-replaced": ("sentences", [FALSE_FROM_THE_START, RIGHT]),
    "sentences-mended": ("sentences", [WRONG, REST]),
}
QUICK = ("whole-replaced", "sentences-mended")
turns = pytest.mark.parametrize("turn", [t if t in QUICK else pytest.param(t, marks=pytest.mark.slow) for t in TURNS])
EXTRAS = [CheckpointsTransformer, CustomTransformer, DebugTransformer, TasksTransformer, UpdatesTransformer]


def gate(way, turn, mode="sync"):
    needs_a_stream(way, mode)
    stream, replies = TURNS[turn]
    return gated(way, speaking(*replies), InMemorySaver(), n=2, stream=stream)


def gathered(items):
    async def gather():
        return [item async for item in items]

    return asyncio.run(gather()) if hasattr(items, "__aiter__") else list(items)


def check(pieces, way, turn):
    """The pieces add up to the reply, and there are several only if its opening could go out early."""
    assert "".join(pieces) == RIGHT
    assert (len(list(filter(None, pieces))) > 1) is (turn in ("sentences-kept", "sentences-mended"))


def check_states(by_mode, graph):
    """Each kind of event that shows the outer graph's state ends on the reply that was stored."""
    final = graph.get_state(THREAD).values["messages"][-1]
    last = {mode: items[-1] for mode, items in by_mode.items() if items}
    [update] = last["updates"].values()
    states = [last["values"], update, last["checkpoints"]["values"], last["debug"]["payload"]["values"]]
    assert [state["messages"][-1] for state in [*states, last["tasks"]["result"]]] == [final] * 5
    assert (final.text, get_decision(final).support != "unsupported") == (RIGHT, True)
    assert "97.10" not in str([by_mode["custom"], [state["messages"] for state in by_mode["values"]]])
    return final


@ways
@turns
@modes
@pytest.mark.parametrize(("version", "subgraphs"), [("v1", False), ("v1", True), ("v2", False), ("v2", True)])
def test_every_stream_mode_gives_the_reply_once(way, turn, mode, version, subgraphs):
    graph, by_mode = gate(way, turn, mode), {name: [] for name in get_args(StreamMode)}
    stream = graph.stream if mode == "sync" else graph.astream
    for part in gathered(stream(ASK, THREAD, stream_mode=list(by_mode), version=version, subgraphs=subgraphs)):
        place, name, data = (part["ns"], part["type"], part["data"]) if version == "v2" else ((), *part)[-3:]
        if not place or name in ("messages", "custom", "tools"):
            by_mode[name].append(data)
    final, chunks = check_states(by_mode, graph), [chunk for chunk, _ in by_mode["messages"]]
    # Without `subgraphs`, LangGraph passes on only what a nested graph returns.
    check([chunk.text for chunk in chunks], way, "whole" if way == "node" and not subgraphs else turn)
    assert ({chunk.id for chunk in chunks}, by_mode["tools"]) == ({final.id}, [])


@ways
@pytest.mark.parametrize("name", get_args(StreamMode))
def test_a_stream_mode_alone_stores_the_same_reply(way, name):
    graph = gate(way, "sentences-replaced")
    list(graph.stream(ASK, THREAD, stream_mode=name))
    assert [message.text for message in graph.get_state(THREAD).values["messages"][3:]] == [RIGHT]


@ways
@turns
@pytest.mark.parametrize("version", ["v1", "v2"])
def test_the_first_two_versions_of_events_give_the_reply_once(way, turn, version):
    events = gathered(gate(way, turn, "async").astream_events(ASK, THREAD, version=version))
    check([e["data"]["chunk"].text for e in events if e["event"] == "on_chat_model_stream"], way, turn)


@ways
@turns
def test_the_log_gives_the_reply_once(way, turn):
    patches = gathered(gate(way, turn, "async").astream_log(ASK, THREAD))
    check([op["value"] for p in patches for op in p.ops if op["path"].endswith("/streamed_output_str/-")], way, turn)


def messages_of(run):
    """Return each message's pieces of text and its whole, from a run of the third version."""
    return [(list(message.text), message.output) for message in run.messages]


async def amessages_of(run):
    return [([text async for text in message.text], await message.output) async for message in run.messages]


def heard(graph, way, mode, given=ASK):
    """Read the `messages` projection. LangGraph gives a nested graph's under `subgraphs`."""

    async def listen():
        run = await graph.astream_events(given, THREAD, version="v3")
        runs = run.subgraphs if way == "node" else None
        return [said async for inner in runs for said in await amessages_of(inner)] if runs else await amessages_of(run)

    if mode == "async":
        return asyncio.run(asyncio.wait_for(listen(), AGES))
    run = graph.stream_events(given, THREAD, version="v3")
    return [said for inner in (run.subgraphs if way == "node" else [run]) for said in messages_of(inner)]


@ways
@turns
@modes
def test_the_third_version_gives_one_message_with_its_decision(way, turn, mode):
    [(pieces, message)] = heard(graph := gate(way, turn, mode), way, mode)
    check(pieces, way, turn)
    final = graph.get_state(THREAD).values["messages"][-1]
    assert (message.text, message.id, get_decision(message)) == (RIGHT, final.id, get_decision(final))


@ways
@turns
@modes
def test_the_third_versions_raw_events_give_the_reply_once(way, turn, mode):
    async def listen():
        run = await graph.astream_events(ASK, THREAD, version="v3", transformers=EXTRAS)
        return [event async for event in run], await run.output()

    graph = gate(way, turn, mode)
    if mode == "async":
        events, output = asyncio.run(listen())
    else:
        events, output = list(run := graph.stream_events(ASK, THREAD, version="v3", transformers=EXTRAS)), run.output
    said = [event["params"]["data"][0] for event in events if event["method"] == "messages"]
    names = [event["event"] for event in said if "delta" not in event]
    assert names == ["message-start", "content-block-start", "content-block-finish", "message-finish"]
    check([event["delta"]["text"] for event in said if "delta" in event], way, turn)
    assert output["messages"][-1].text == RIGHT


@ways
@turns
def test_the_third_versions_other_projections_end_on_the_reply(way, turn):
    graph = gate(way, turn)
    by_mode = {name: [] for name in ("values", "updates", "checkpoints", "debug", "tasks", "custom", "lifecycle")}
    for name, item in graph.stream_events(ASK, THREAD, version="v3", transformers=EXTRAS).interleave(*by_mode):
        by_mode[name].append(item)
    check_states(by_mode, graph)
    states = [change["event"] for change in by_mode["lifecycle"]]
    assert states.count("started") == states.count("completed") == len(states) / 2


@turns
@modes
def test_the_chat_model_alone_gives_the_third_version_one_message(turn, mode):
    async def listen():
        message = await model.astream_events(ASK["messages"], version="v3")
        return [text async for text in message.text], await message.output

    model = GatedChatModel(speaking(*TURNS[turn][1]), n=2, stream=TURNS[turn][0])
    if mode == "async":
        pieces, message = asyncio.run(listen())
    else:
        pieces, message = list((said := model.stream_events(ASK["messages"], version="v3")).text), said.output
    check(pieces, "alone", turn)
    assert (message.text, get_decision(message).support != "unsupported") == (RIGHT, True)


@pytest.mark.parametrize("way", ["graph", "node", "middleware"])
@modes
def test_in_the_third_version_the_opening_ends_when_a_person_is_asked_and_the_rest_follows(way, mode):
    graph = gated(way, speaking(WRONG), InMemorySaver(), stream="sentences", on_uncertified="interrupt")
    [(_, opening)] = heard(graph, way, mode)
    [(_, rest)] = heard(graph, way, mode, Command(resume=REST))
    assert (opening.text, rest.text) == (OPENING, f" {REST}")


def test_in_the_third_version_the_chat_models_text_adds_up_across_a_persons_answer():
    graph = gated("model", speaking(WRONG), InMemorySaver(), stream="sentences", on_uncertified="interrupt")
    runs = (graph.stream_events(given, THREAD, version="v3") for given in (ASK, Command(resume=REST)))
    assert ["".join(message.text) for run in runs for message in run.messages] == [OPENING, f" {REST}"]


@ways
@pytest.mark.parametrize("stream", ["whole", "sentences"])
def test_the_third_version_gives_a_tool_call_once(way, stream):
    call = calls("track", order="A1042")
    script = [*f"{OPENING} ".partition(" The"), AIMessageChunk("", tool_calls=call.tool_calls)]
    model = speaking(script if stream == "sentences" else call.model_copy(update={"content": f"{OPENING} "}))
    [(pieces, message)] = heard(gated(way, model, stream=stream), way, "sync")
    assert ("".join(pieces), message.tool_calls) == (f"{OPENING} ", call.tool_calls)


@ways
@pytest.mark.parametrize("first", [RIGHT, WRONG], ids=["kept", "mended"])
def test_the_third_version_gives_the_reasoning_once_and_first(way, first):
    thought = {"type": "thinking", "thinking": "The user wants the order.", "signature": "s", "index": 0}
    blocks = [thought, *({"type": "text", "text": f"{word} ", "index": 1} for word in first.split())]
    chunks = [AIMessageChunk([block], response_metadata={"model_provider": "anthropic"}) for block in blocks]
    [(pieces, message)] = heard(gated(way, speaking(chunks, REST), stream="sentences"), way, "sync")
    assert [block["type"] for block in message.content] == ["reasoning", "text"]
    assert (message.content[0]["reasoning"], "".join(pieces).strip()) == (thought["thinking"], RIGHT)


@ways
def test_the_third_version_gives_blocks_that_have_no_index_once(way):
    chunks = [AIMessageChunk([{"type": "text", "text": text}]) for text in RIGHT.partition(" $12.25.")[:2]]
    [(pieces, message)] = heard(gated(way, speaking(chunks), stream="sentences"), way, "sync")
    assert "".join(pieces) == message.text
    assert message.text.split() == RIGHT.split()


@ways
def test_the_third_version_gives_a_background_shadows_own_words_once(way):
    [(pieces, _)] = heard(gated(way, speaking(WRONG), shadow="background", shadow_rate=0), way, "sync")
    assert ("".join(pieces), len(pieces)) == (WRONG, len(WRONG.split()))
