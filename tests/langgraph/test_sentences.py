import asyncio
import functools
import json
import operator
import re
import threading
import time

import pytest
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGenerationChunk
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from langgraph_elgate import get_decision
from langgraph_elgate._screen.screen import RULES, Screen
from tests.helpers import Scripted, calls, gated

ORDER = '{"order": "A1042", "status": "shipped", "carrier": "Fernway", "total": 84.5, "items": 3, "refund": 12.25}'
ASK = {
    "messages": [
        HumanMessage("Tell me about my order A1042."),
        calls("get_order", order="A1042"),
        ToolMessage(ORDER, tool_call_id="call-get_order", name="get_order"),
    ]
}
OPENING = "Your order A1042 has shipped. The carrier is Fernway."
RIGHT = f"{OPENING} The total is $84.50. The refund is $12.25."
WRONG = f"{OPENING} The total is $97.10. The refund is $12.25."
REST = "The total is $84.50. The refund is $12.25."
ways = pytest.mark.parametrize("way", ["graph", "agent"])


class Speaking(Scripted):
    """Streams a reply word by word, or a list of chunks as they are. `spoken` holds what it got to say."""

    spoken: list
    pause: float = 0

    def _chunks(self, messages):
        reply = self._take(messages).reply
        words = reply if isinstance(reply, list) else re.findall(r"\s*\S+", reply)
        return [AIMessageChunk(word) if isinstance(word, str) else word for word in words]

    def _say(self, chunk):
        if isinstance(chunk, Exception):
            raise chunk
        self.spoken.append(chunk.text)
        return ChatGenerationChunk(message=chunk.model_copy(deep=True))

    def _stream(self, messages, stop=None, run_manager=None, **kwargs):
        for chunk in self._chunks(messages):
            time.sleep(self.pause)
            yield self._say(chunk)

    async def _astream(self, messages, stop=None, run_manager=None, **kwargs):
        for chunk in self._chunks(messages):
            await asyncio.sleep(self.pause)
            yield self._say(chunk)


def speaking(*replies, **fields):
    return Speaking(replies=list(replies), spoken=[], **fields)


def heard(graph, how="stream", given=ASK, config=None):
    """Return the chunks that the user got, and the last state."""

    async def listen():
        if how == "astream":
            return [part async for part in graph.astream(given, config, stream_mode=["messages", "values"])]
        events = [event async for event in graph.astream_events(given, config)]
        chunks = [("messages", [e["data"]["chunk"]]) for e in events if e["event"] == "on_chat_model_stream"]
        return [*chunks, ("values", events[-1]["data"]["output"])]

    parts = list(graph.stream(given, config, stream_mode=["messages", "values"])) if how == "stream" else None
    parts = parts or asyncio.run(listen())
    chunks = [part[0] for mode, part in parts if mode == "messages" and isinstance(part[0], AIMessage)]
    return chunks, [part for mode, part in parts if mode == "values"][-1]


def run(way, model, how="stream", **options):
    chunks, state = heard(gated(way, model, stream="sentences", **options), how)
    final, whole = state["messages"][-1], functools.reduce(operator.add, chunks)
    assert (whole.content, whole.tool_calls, {chunk.id for chunk in chunks}) == (
        final.content,
        final.tool_calls,
        {final.id},
    )
    return [chunk.text for chunk in chunks if chunk.text], final, get_decision(state)


@ways
@pytest.mark.parametrize("how", ["stream", "astream", "events"])
def test_a_sound_reply_goes_out_by_sentences_for_one_call(way, how):
    pieces, final, decision = run(way, model := speaking(RIGHT), how)
    assert (pieces[0], final.text, len(model.prompts)) == ("Your order A1042 has shipped.", RIGHT, 1)
    assert (decision.streamed, decision.mended_at) == (len(f"{OPENING} The total is $84.50."), None)


@ways
@pytest.mark.parametrize("how", ["stream", "astream", "events"])
def test_a_false_sentence_is_held_and_the_reply_goes_on_from_before_it(way, how):
    _, final, decision = run(way, model := speaking(WRONG, REST), how, prover=False)
    assert (final.text, decision.outcome, decision.mended_at) == (RIGHT, "kept", len(OPENING))
    assert [message.type for message in model.prompts[1][-2:]] == ["ai", "human"]
    assert model.prompts[1][-2].text == OPENING
    assert "mended after" in str(decision)


@pytest.mark.parametrize(
    "again", [RIGHT, f"The carrier is Fernway. {REST}", f"Sure! Order A1042 has shipped. {REST}", f"\n{REST}"]
)
def test_a_continuation_that_starts_over_is_not_read_twice(again):
    assert run("agent", speaking(WRONG, again))[1].text == RIGHT


@pytest.mark.parametrize(
    ("opens", "again", "kept"),
    [
        ("Sorry for the wait. ", "I apologize for the delay. ", " "),
        ("## Order summary\n", "## Summary of your order\n", " "),
        ("## Order summary\n", "## Payment\n", "\n## Payment\n"),
    ],
)
def test_a_continuation_does_not_open_the_reply_again_in_other_words(opens, again, kept):
    assert run("agent", speaking(opens + WRONG, again + REST))[1].text == opens + OPENING + kept + REST


def test_only_the_held_part_is_rewritten():
    model = speaking(WRONG, "The total is $97.10.", REST)
    _, final, decision = run("graph", model, n=2, prover=False)
    assert (final.text, decision.outcome) == (RIGHT, "repair")
    assert f'Opening: "{OPENING} "' in model.prompts[-1][-1].text


@ways
def test_a_claim_that_nothing_mends_is_kept_or_withheld_as_the_user_chose(way):
    assert run(way, speaking(WRONG))[1].text == WRONG
    withheld = run(way, speaking(WRONG), on_uncertified="abstain", abstain_message="I must check.")
    assert withheld[1].text == f"{OPENING} I must check."


@ways
def test_a_person_writes_the_rest(way):
    model, config = speaking(WRONG), {"configurable": {"thread_id": "1"}}
    graph = gated(way, model, InMemorySaver(), stream="sentences", on_uncertified="interrupt")
    before, _ = heard(graph, config=config)
    after, state = heard(graph, given=Command(resume=REST), config=config)
    assert "".join(chunk.text for chunk in before + after) == state["messages"][-1].text == RIGHT


@pytest.mark.parametrize(
    ("good", "bad", "mend"),
    [
        (
            "Here is order A1042:\n\n- Carrier: Fernway",
            "\n- Total: $97.10\n- Items: 3",
            "- Total: $84.50\n- Items: 3",
        ),
        (
            "It has shipped.\n\n| Order | Carrier |\n|---|---|\n| A1042 | Fernway |",
            "\n| B7781 | Fernway. Ltd |\nThanks!",
            "Thanks!",
        ),
    ],
)
def test_lists_and_tables_break_between_their_lines(good, bad, mend):
    _, final, decision = run("agent", speaking(good + bad, mend))
    assert (final.text, decision.mended_at) == (f"{good}\n{mend}", len(good))


@pytest.mark.parametrize(
    "reply",
    [
        "$84.50",
        "The total is $84.50.",
        '{"total": "It is 84.5. It has shipped."}',
        f"<think>Hm. Let me see.</think>{RIGHT}",
    ],
)
def test_short_answers_and_data_arrive_whole(reply):
    assert run("agent", speaking(reply))[0] == [reply]


def test_a_sum_arrives_whole():
    reply = "A crate holds 6 jars. There are 3 crates. So 6 * 3 = 18."
    graph = gated("graph", speaking(reply), stream="sentences")
    chunks, _ = heard(graph, given={"messages": [("user", "A crate holds 6 jars. How many jars are in 3 crates?")]})
    assert [chunk.text for chunk in chunks if chunk.text] == [reply]


@pytest.mark.parametrize(("first", "text"), [(RIGHT, RIGHT), (WRONG, RIGHT)])
def test_reasoning_comes_first_and_keeps_its_block(first, text):
    thought = {"type": "thinking", "thinking": "The user wants the order.", "signature": "s", "index": 0}
    words = [[{"type": "text", "text": word, "index": 1}] for word in re.findall(r"\s*\S+", first)]
    pieces, final, _ = run("agent", speaking([AIMessageChunk(c) for c in [[thought], *words]], REST))
    assert final.content == [thought, {"type": "text", "text": text, "index": 1}]
    assert len(pieces) > 2


def test_a_tool_call_after_some_words_arrives_whole():
    parts = [{"name": "track", "args": '{"order": ', "id": "c1", "index": 0}, {"args": '"A1042"}', "index": 0}]
    script = [*re.findall(r"\s*\S+", OPENING), *(AIMessageChunk("", tool_call_chunks=[part]) for part in parts)]
    pieces, final, _ = run("graph", speaking(script))
    assert (len(pieces), final.text, final.tool_calls[0]["args"]) == (2, OPENING, {"order": "A1042"})


@ways
def test_a_stream_that_breaks_is_continued(way):
    script = [*re.findall(r"\s*\S+", f"{OPENING} The"), ConnectionError("reset")]
    _, final, decision = run(way, speaking(script, REST))
    assert (final.text, decision.mended_at) == (RIGHT, len(OPENING))


@ways
def test_cancelling_stops_the_models_stream(way, clock):
    model = speaking(" ".join([RIGHT] * 20), pause=0.01)

    async def listen():
        async def read():
            async for _ in gated(way, model, stream="sentences").astream(ASK, stream_mode="messages"):
                began.set()

        began, task = asyncio.Event(), asyncio.ensure_future(read())
        task.add_done_callback(lambda _: began.set())
        await began.wait()
        if task.done():
            task.result()
        task.cancel()
        await asyncio.wait([task])
        count = len(model.spoken)
        await asyncio.sleep(0.2)
        return count

    assert asyncio.run(listen()) == len(model.spoken) < 200


def test_nothing_changes_for_a_caller_who_does_not_stream():
    model = speaking(WRONG, RIGHT)
    assert get_decision(gated("agent", model, stream="sentences").invoke(ASK)).streamed == 0
    assert not model.spoken


def test_a_call_that_cannot_be_read_reaches_the_stream():
    broken = AIMessage("", invalid_tool_calls=[{"name": "track", "args": "order!", "id": "c1", "error": None}])
    chunks, _ = heard(gated("graph", speaking(broken)))
    assert [call["args"] for chunk in chunks for call in chunk.invalid_tool_calls] == ["order!"]


@pytest.mark.parametrize("marks", [("1.", "2.", "3."), ("-", "-", "-")])
def test_a_mended_item_keeps_its_marker(marks):
    text = "Here is order A1042:\n{} The carrier is Fernway.\n{} The total is $84.50.\n{} The refund is $12.25."
    right = text.format(*marks)
    rest = right[right.index("The total") :]
    assert run("agent", speaking(right.replace("84.50", "97.10"), rest))[1].text == right


def stream_a_table(rows, how="stream"):
    listed = [{"parcel": f"P{4100 + 37 * row}", "kg": 2.5 + row} for row in range(rows)]
    table = "\n".join(["| parcel | kg |", "| --- | --- |", *(f"| {p['parcel']} | {p['kg']} |" for p in listed)])
    result = ToolMessage(json.dumps(listed), tool_call_id="call-parcels", name="parcels")
    given = {"messages": [HumanMessage("Tell me about my parcels."), calls("parcels"), result]}
    _, state = heard(gated("agent", speaking(table), stream="sentences"), how, given)
    assert get_decision(state).streamed > 0.8 * len(table)


def test_the_work_of_streaming_a_table_is_linear_in_its_rows(monkeypatch):
    ruled, read, rulings = [], [], Screen.rulings
    monkeypatch.setitem(RULES, "count", lambda finding: ruled.append(finding) or ())
    monkeypatch.setattr(Screen, "rulings", lambda self, made: read.append(len(made)) or rulings(self, made))
    stream_a_table(150)
    shorter = len(ruled), sum(read)
    ruled.clear()
    read.clear()
    stream_a_table(450)
    assert len(ruled) <= 3 * shorter[0]
    assert sum(read) <= 3 * shorter[1]


def test_streamed_sentences_are_checked_off_the_event_loop(monkeypatch):
    threads = set()
    monkeypatch.setitem(RULES, "thread", lambda finding: threads.add(threading.current_thread()) or ())
    stream_a_table(20, "astream")
    assert threads
    assert threading.current_thread() not in threads
