"""What providers' own clients send and get is read whole, and what is not understood is named."""

import json
from datetime import datetime, timezone
from itertools import chain, repeat

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from langgraph_elgate import ELGateMiddleware, JsonlTracer, create_elgate, select, shadow_queue
from langgraph_elgate._evaluation.audit import audited_turns
from langgraph_elgate._evaluation.logs import entries
from langgraph_elgate._evaluation.logs.conversations import conversation_of
from tests.agents.test_subagents import INVENTED, delegated
from tests.cli.test_logs import FAULTS, ROWS, Scripted, agent, audit, faults, get_order, turns, user
from tests.helpers import ASK, HARBOR, calls, scripted, write_lines
from tests.langgraph.test_providers import client
from tests.provider import anthropic_body, bedrock_body, gemini_body, openai_body, provider, responses_body

SYSTEM, ASKED, RESULT = "Returns are free.", "What did I pay for A-1042?", '{"order": "A-1042", "total": 129.0}'
RIGHT, WRONG, DONE = "You paid $129 for A-1042.", "You paid $187 for A-1042.", "I have cancelled order A-1042."
HISTORY = [
    SystemMessage(SYSTEM),
    HumanMessage(ASKED),
    calls("get_order", order_id="A-1042"),
    ToolMessage(RESULT, tool_call_id="call-get_order", name="get_order"),
]
BODIES = {
    "openai": openai_body,
    "responses": responses_body,
    "anthropic": anthropic_body,
    "gemini": gemini_body,
    "bedrock": bedrock_body,
}


def audited(log):
    return [turn for entry in entries(log, pytest.fail) for turn in audited_turns(conversation_of(entry))]


def check(log):
    """Check that each conversation has its system prompt, call, result and reply, and that only `WRONG` is flagged."""
    found = turns(log)
    assert sorted((t["text"], bool(t["faults"])) for t in found if t["text"]) == [(RIGHT, False), (WRONG, True)]
    call = {"name": "get_order", "args": {"order_id": "A-1042"}}
    assert [turn["tool_calls"] for turn in found if not turn["text"]] == [[call]] * 2
    for seen in (turn["conversation"] for turn in found if turn["text"]):
        assert [message["role"] for message in seen] == ["system", "user", "assistant", "tool"]
        assert (seen[0]["content"], seen[1]["content"], json.loads(seen[3]["content"])["total"]) == (SYSTEM, ASKED, 129)
    assert not any(word in audit(log).stderr for word in ("Skipped", "understand"))


@pytest.mark.parametrize("api", BODIES)
def test_a_clients_request_is_read_with_the_reply_stored_beside_it(tmp_path, monkeypatch, api):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    with provider([RIGHT]) as (url, requests):
        client(api, url).bind_tools([get_order]).invoke(HISTORY)
    [request], right, wrong = requests, BODIES[api](RIGHT), BODIES[api](WRONG)
    beside = wrong if api != "anthropic" else {"response": wrong}
    check(log := write_lines(tmp_path / "log", [{"request": request, "response": right}, request | beside]))
    assert all(conversation_of(entry).tools[0]["parameters"] for entry in entries(log, pytest.fail))


def test_a_log_of_every_call_counts_each_turn_once(tmp_path):
    rows = [
        {"messages": row["messages"][:at], "choices": [{"message": message}]}
        for row in ROWS
        for at, message in enumerate(row["messages"])
        if message["role"] == "assistant"
    ]
    assert "15 assistant turns in 5 conversations" in audit(log := write_lines(tmp_path / "log", rows)).stdout
    assert faults(turns(log)) == FAULTS


@pytest.mark.parametrize("beside", [{"output": "passed"}, {"response": openai_body(DONE)}])
def test_a_label_or_a_copy_beside_a_whole_conversation_is_no_turn(tmp_path, beside):
    log = write_lines(tmp_path / "log", [{"messages": [user("Cancel it."), agent(DONE)], **beside}])
    assert [turn["text"] for turn in turns(log)] == [DONE]


@pytest.mark.parametrize("failed", [False, True])
@pytest.mark.parametrize("form", ["anthropic", "responses", "langchain"])
def test_a_tool_that_the_provider_ran_over_mcp_backs_a_report_unless_it_failed(tmp_path, form, failed):
    order, said = {"order": "A-1042"}, {"type": "text", "text": DONE}
    blocks = [
        {"type": "mcp_tool_use", "id": "m", "name": "cancel_order", "server_name": "shop", "input": order},
        {"type": "mcp_tool_result", "tool_use_id": "m", "is_error": failed, "content": [said | {"text": "over"}]},
        said,
    ]
    item = {"type": "mcp_call", "id": "m", "name": "cancel_order", "arguments": json.dumps(order)}
    standard = AIMessage(blocks, response_metadata={"model_provider": "anthropic"}).content_blocks
    reply = {
        "anthropic": [agent(blocks)],
        "responses": [item | {"error" if failed else "output": "over"}, agent([said | {"type": "output_text"}])],
        "langchain": [AIMessage(standard).model_dump()],
    }[form]
    step, last = turns(write_lines(tmp_path / "log", [[user("Cancel order A-1042."), *reply]]))
    assert step["tool_calls"] == [{"name": "cancel_order", "args": order}]
    assert (last["text"], bool(last["faults"])) == (DONE, failed)


@pytest.mark.parametrize(
    ("role", "parts"),
    [
        ("model", [{"text": "Hmm.", "thought": True}, {"text": DONE, "thoughtSignature": "s", "function_call": None}]),
        ("assistant", [{"type": "reasoning", "content": "Hmm."}, {"type": "text", "content": DONE}]),
    ],
)
def test_an_action_reported_with_no_prompt_and_no_tool_is_flagged_but_general_knowledge_is_not(tmp_path, role, parts):
    known = [user("What is the capital of France?"), agent("The capital of France is Paris.")]
    log = write_lines(tmp_path / "log", [[user("Cancel order A-1042."), {"role": role, "parts": parts}], known])
    assert faults(turns(log)) == [("action reported but not done", DONE)]


@pytest.mark.parametrize("key", ["text", "message", "refusal"])
def test_a_messages_words_may_have_another_key(tmp_path, key):
    log = write_lines(tmp_path / "log", [[user("Cancel order A-1042."), {"role": "assistant", key: DONE}]])
    assert [turn["text"] for turn in turns(log)] == [DONE]


@pytest.mark.parametrize("data", [[["A-1042", 0], ["A-1043", 129]], [{"type": "order", "total": 129}], {"total": 0}])
def test_a_tools_own_data_is_kept_whole(tmp_path, data):
    said = [user(ASKED), agent(None, "get_order"), {"role": "tool", "tool_call_id": "1", "content": data}, agent(RIGHT)]
    assert json.loads(turns(write_lines(tmp_path / "log", [said]))[-1]["conversation"][-1]["content"]) == data


def test_parts_that_are_not_understood_are_counted_and_named_and_may_back_a_claim_but_no_action(tmp_path):
    image, odd = {"type": "image_url", "image_url": {"url": "data:,"}}, {"hologram": {"id": 1}}
    asked = [{"role": "system", "content": SYSTEM}, user([{"type": "text", "text": ASKED}, image, image, odd])]
    searched = [asked[0], user(ASKED), {"type": "web_search_call", "id": "w", "status": "completed"}, agent(WRONG)]
    log = write_lines(tmp_path / "log", [[*asked, agent(WRONG)], [*asked, agent(DONE)], searched])
    note = "Did not understand 7 parts of the messages: 4 image_url, 2 hologram, 1 web_search_call."
    assert note in audit(log, "-o", tmp_path / "page.html").stderr
    assert note in (tmp_path / "page.html").read_text("utf-8")
    assert [turn["support"] for turn in turns(log)] == ["unchecked", "unsupported", "unchecked"]


def test_what_the_provider_keeps_of_a_conversation_is_never_called_missing(tmp_path):
    row = {"instructions": SYSTEM, "input": "Cancel order A-1042.", "output": responses_body(DONE)["output"]}
    log = write_lines(tmp_path / "log", [row, row | {"previous_response_id": "resp_1"}])
    assert [turn["support"] for turn in turns(log)] == ["unsupported", "unchecked"]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_nan_or_a_long_id_costs_an_array_nothing(tmp_path, indent):
    rows = [row | {"score": float("nan"), "trace": 2**127, "padding": "x" * 300_000} for row in ROWS]
    (log := tmp_path / "log.json").write_text(json.dumps(rows, indent=indent))
    assert faults(turns(log)) == FAULTS


def test_lines_of_different_sessions_stay_apart(tmp_path):
    lines = [m | {"session_id": row["id"]} for at in range(20) for row in ROWS for m in row["messages"][at : at + 1]]
    write_lines(tmp_path / "lines", lines)
    assert [(t["id"], t["faults"]) for t in turns(tmp_path / "lines")] == [
        (t["id"], t["faults"]) for t in turns(write_lines(tmp_path / "rows", ROWS))
    ]


@pytest.mark.parametrize("text", ['{"event": "click"}\n' * 50, "a,b\n1,2\n" * 50, '[{"a": 1}, {"a": 2}]'])
def test_an_unknown_format_gets_one_line(tmp_path, text):
    (log := tmp_path / "log").write_text(text)
    result = audit(log)
    assert not result.stderr
    assert "log: it is in no format that the audit knows" in str(result.exception)
    assert "\n" not in str(result.exception)


@pytest.mark.parametrize(
    "time", ["2026-03-01T13:00:00+01:00", "2026-03-01 12:00:00.000", 1772366400, 1772366400000, "1772366400000000000"]
)
def test_a_turn_has_its_time_and_a_flagged_one_what_followed(tmp_path, time):
    after = [user("Thanks."), agent("Bye."), user("Wait."), agent("Yes?"), user("Nothing.")]
    said = [user("Cancel order A-1042."), agent(DONE), *after]
    rows = [{"messages": said, "created": time}, [said[0], said[1] | {"timestamp": time}], said[:2]]
    found, noon = audited(write_lines(tmp_path / "log", rows)), datetime(2026, 3, 1, 12, tzinfo=timezone.utc)
    assert [turn.time for turn in found] == [noon] * 4 + [None]
    assert [turn.followed for turn in found] == [after[:4], [], [], [], []]


@pytest.mark.parametrize("rate", [1, 0.5])
def test_a_background_shadows_trace_gives_each_turn_once(tmp_path, rate):
    for _ in range(4):
        model = Scripted(messages=chain([calls("get_order", order_id="FT-99999")], repeat(FAULTS[1][1])))
        graph = create_agent(model, [get_order], middleware=[ELGateMiddleware(shadow="background", shadow_rate=rate)])
        graph.invoke({"messages": [user("Cancel order FT-20588.")]}, {"callbacks": [JsonlTracer(tmp_path / "trace")]})
    shadow_queue.wait()
    assert (
        faults(turns(tmp_path / "trace"))
        == [("argument from nowhere", 'get_order(order_id="FT-99999")'), FAULTS[1]] * 4
    )


def test_a_graphs_background_shadow_is_audited_once_with_its_evidence(tmp_path):
    graph = create_elgate(scripted("Norwick"), evidence=[HARBOR], shadow="background")
    graph.invoke(ASK, {"callbacks": [JsonlTracer(tmp_path / "trace")]})
    shadow_queue.wait()
    assert [(turn["text"], turn["support"]) for turn in turns(tmp_path / "trace")] == [("Norwick", "supported")]


def test_a_logged_decisions_sub_agent_is_still_no_evidence(tmp_path):
    decisions = [select(delegated("ask_analyst"), [INVENTED], subagents=named) for named in ([], ["ask_analyst"])]
    log = write_lines(tmp_path / "log", [decision.model_dump() for decision in decisions])
    assert [turn["support"] for turn in turns(log)] == ["supported", "unchecked"]


BOOK, BOOKED, MADE_UP = "Book a tuning.", {"booking": "TN-55102"}, "The bookings are TN-55102 and TN-90417."
CALLED = [
    user(BOOK),
    {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "book", "arguments": "{}"}}]},
    {"role": "tool", "tool_call_id": "c", "content": json.dumps(BOOKED)},
]


def with_step(step, **beside):
    parts = [{"type": "step-start"}, step, {"type": "text", "text": MADE_UP}]
    return {"messages": [user(BOOK), {"role": "assistant", "parts": parts, **beside}]}


@pytest.mark.parametrize(
    "row",
    [
        with_step({"type": "tool-book", "toolCallId": "c", "state": "output-available", "input": {}, "output": BOOKED}),
        with_step(
            {"type": "tool-invocation", "toolInvocation": {"state": "result", "toolName": "book", "result": BOOKED}},
            content=MADE_UP,
        ),
        {"messages": {"object": "list", "data": CALLED}, "choices": [{"message": agent(MADE_UP)}]},
        {"messages": [*CALLED, {"role": "assistant", "content": None, "content_parts": [{"text": MADE_UP}]}]},
        {"messages": CALLED, "message": agent(MADE_UP)},
        {"messages": CALLED, "response_obj": {"choices": [{"message": agent(MADE_UP)}]}},
        {"messages": CALLED, **agent(MADE_UP)},
        {"contents": BOOK, "response": {"candidates": [agent(MADE_UP)], "automatic_function_calling_history": CALLED}},
    ],
)
def test_a_call_and_a_reply_are_found_wherever_a_client_keeps_them(tmp_path, row):
    _, reply = turns(write_lines(tmp_path / "LOG.JSON", [row]).parent)
    assert [fault["reason"] for fault in reply["faults"]] == ["Nothing in the evidence gives TN-90417."]


def test_a_claim_may_rest_on_an_unread_part_of_its_own_message(tmp_path):
    row = with_step({"type": "lookup-v9", "found": BOOKED})
    row["messages"][:1] = CALLED
    assert faults(turns(write_lines(tmp_path / "log", [row]))) == []
