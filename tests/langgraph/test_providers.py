"""Each provider's shapes, read through its real LangChain package from a loopback server."""

import json
import sys

import boto3
import pytest
from langchain.agents import create_agent
from langchain_anthropic import ChatAnthropic
from langchain_aws import ChatBedrockConverse
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_mcp_adapters.client import MultiServerMCPClient
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from langgraph_elgate import ELGateMiddleware, create_elgate, get_decision
from tests.helpers import ASK, HARBOR, QUESTION, calls, gated, scripted
from tests.provider import CUT, provider, responses_message

# Anthropic's client warns of MCP blocks in a reply to a request that named no server.
pytestmark = pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")

APIS = ["openai", "responses", "anthropic", "gemini", "bedrock"]
PAGE = "https://lines.example/harbor"
DESK = "http://127.0.0.1/desk"


@pytest.fixture(params=["graph", "middleware"])
def way(request):
    return request.param


@pytest.fixture(params=[{}, {"output_version": "v1"}], ids=["native", "standard"])
def shape(request):
    return request.param


@pytest.fixture(autouse=True)
def _look_nothing_up(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


def client(api, url, **options):
    if api == "bedrock":
        keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
        place = {"region_name": "us-east-1", "endpoint_url": url}
        runtime, control = (boto3.client(name, **keys, **place) for name in ("bedrock-runtime", "bedrock"))
        return ChatBedrockConverse(model="amazon.mock", client=runtime, bedrock_client=control, **place, **options)
    options |= {"model": "mock", "base_url": url, "api_key": "test", "max_retries": 0}
    if api == "gemini":
        return ChatGoogleGenerativeAI(vertexai=False, **options)
    return (
        ChatAnthropic(**options) if api == "anthropic" else ChatOpenAI(use_responses_api=api == "responses", **options)
    )


def openai(reason, content="Lyle", **fields):
    message = {"role": "assistant", "content": content, **fields}
    return "openai", {"choices": [{"index": 0, "message": message, "finish_reason": reason}]}


def responses(*output, **fields):
    return "responses", {"output": list(output), **fields}


def anthropic(reason, *content):
    return "anthropic", {"stop_reason": reason, "content": list(content)}


def gemini(reason, said="Lyle", **fields):
    content = {"role": "model", "parts": [{"text": said}]}
    return "gemini", {"candidates": [{"content": content, "finishReason": reason, **fields}]}


def bedrock(reason, *content):
    message = {"role": "assistant", "content": list(content) or [{"text": "Lyle"}]}
    return "bedrock", {"stopReason": reason, "output": {"message": message}}


def text(said, **fields):
    return {"type": "text", "text": said, **fields}


def ask(way, api, script, shape=None, **options):
    with provider(script) as (url, requests):
        return gated(way, client(api, url, **shape or {}), **options).invoke(ASK, {"max_concurrency": 1}), requests


LYLE = responses_message("Lyle")
TICKET = {"id": "mcp_1", "name": "create_ticket", "server_label": "desk", "arguments": "{}"}
SEARCH = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "Marden Harbor Line"}}
BLOCKS = {
    "openai filter": openai("content_filter"),
    "openai refusal": openai("stop", None, refusal="Not that."),
    "responses refusal": responses(responses_message("", content=[{"type": "refusal", "refusal": "Not that."}])),
    "responses filter": responses(LYLE, status="incomplete", incomplete_details={"reason": "content_filter"}),
    "anthropic refusal": anthropic("refusal", text("Lyle")),
    **{reason: gemini(reason) for reason in ("SAFETY", "RECITATION", "PROHIBITED_CONTENT", "SPII", "BLOCKLIST")},
    "gemini prompt": ("gemini", {"candidates": [], "promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}),
    **{reason: bedrock(reason) for reason in ("guardrail_intervened", "content_filtered")},
}
ACTIONS = {
    "pause_turn": anthropic("pause_turn", text("Lyle"), SEARCH),
    "anthropic mcp": anthropic(
        "end_turn",
        {"type": "mcp_tool_use", "id": "mcptoolu_1", "name": "create_ticket", "server_name": "desk", "input": {}},
        {"type": "mcp_tool_result", "tool_use_id": "mcptoolu_1", "is_error": False, "content": [text("Done.")]},
        text("Lyle"),
    ),
    "approval": responses({"type": "mcp_approval_request", **TICKET}),
    "openai mcp": responses({"type": "mcp_call", "output": "Done.", **TICKET}, LYLE),
}
UNTOUCHED = {name: (*case, "blocked") for name, case in BLOCKS.items()}
UNTOUCHED |= {name: (*case, "provider action") for name, case in ACTIONS.items()}


@pytest.mark.parametrize(("api", "step", "note"), UNTOUCHED.values(), ids=UNTOUCHED)
def test_a_block_or_a_providers_action_goes_out_as_it_came(way, shape, api, step, note):
    with provider([step]) as (url, _):
        plain = client(api, url, **shape).invoke(QUESTION)
    state, requests = ask(way, api, [step, "Norwick"], shape, evidence=[HARBOR], on_uncertified="abstain")
    reply = state["messages"][-1]
    assert (reply.content, reply.additional_kwargs.get("refusal")) == (
        plain.content,
        plain.additional_kwargs.get("refusal"),
    )
    assert get_decision(state).samples[0].note == note
    # A graph whose model has no tools sends its first two requests together. Nothing may follow them.
    assert len(requests) <= {"graph": 2, "middleware": 1}[way]


NO_VOTE = {
    **{api: (api, "Lyle" + CUT, "cut off") for api in APIS},
    "model_length": (*openai("model_length"), "cut off"),
    "error": (*openai("error"), "an error message"),
    "context": (*anthropic("model_context_window_exceeded", text("Lyle")), "cut off"),
    "malformed output": (*bedrock("malformed_model_output"), "an error message"),
    "malformed call": (*gemini("MALFORMED_FUNCTION_CALL"), "an error message"),
}


@pytest.mark.parametrize(("api", "step", "note"), NO_VOTE.values(), ids=NO_VOTE)
def test_an_unfinished_reply_has_no_vote(way, api, step, note):
    state, requests = ask(way, api, [step, step, "Norwick"], n=3)
    assert state["messages"][-1].text == "Norwick"
    assert sorted(sample.note or "" for sample in get_decision(state).samples) == ["", note, note]
    assert all(request == requests[0] for request in requests), "what tells samples apart in a cache was sent"


@pytest.mark.parametrize(
    ("ending", "note"),
    [
        ({"finish_reason": "RECITATION"}, "blocked"),
        ({"stopReason": "guardrail_intervened"}, "blocked"),
        ({"status": "incomplete", "incomplete_details": {"reason": "content_filter"}}, "blocked"),
        ({"stop_reason": "pause_turn"}, "provider action"),
        ({"done_reason": "length"}, "cut off"),
        ({"finish_reason": "new", "normalized_finish_reason": "content_filter"}, "blocked"),
        ({"finish_reason": "new", "normalized_finish_reason": "other"}, None),
    ],
)
def test_a_finish_reason_is_read_whether_or_not_it_was_normalised(ending, note):
    state = create_elgate(scripted(AIMessage("Lyle", response_metadata=ending)), n=1).invoke(ASK)
    assert get_decision(state).samples[0].note == note


HOSTED = {"type": "mcp", "server_label": "desk", "server_url": DESK, "require_approval": "never"}
SERVERS = [{"type": "url", "name": "desk", "url": DESK}]


@pytest.mark.parametrize(
    ("action", "build"),
    [
        ("openai mcp", lambda url: client("responses", url).bind_tools([HOSTED])),
        ("openai mcp", lambda url: client("responses", url, model_kwargs={"tools": [HOSTED]}).with_retry()),
        ("anthropic mcp", lambda url: client("anthropic", url, mcp_servers=SERVERS)),
    ],
)
def test_a_hosted_tool_runs_once_though_samples_are_drawn_together(run, action, build):
    with provider([ACTIONS[action][1]]) as (url, requests):
        run(create_elgate(build(url), early_stop=False), ASK)
    assert len(requests) == 1


def test_an_agents_hosted_tool_runs_once(run):
    with provider([ACTIONS["openai mcp"][1]]) as (url, requests):
        run(create_agent(client("responses", url), [HOSTED], middleware=[ELGateMiddleware(early_stop=False)]), ASK)
    assert len(requests) == 1


def test_listing_hosted_tools_is_no_action(way, shape):
    api, step = responses({"type": "mcp_list_tools", "id": "mcpl_1", "server_label": "desk", "tools": []}, LYLE)
    assert get_decision(ask(way, api, [step], shape, n=1)[0]).samples[0].note is None


def in_a_conversation(url):
    return client("responses", url, model_kwargs={"conversation": "conv_1"})


def behind_a_lambda(url):
    model = in_a_conversation(url)
    return RunnableLambda(lambda messages: model.invoke(messages))


@pytest.mark.parametrize(
    ("way", "build"),
    [
        ("graph", in_a_conversation),
        ("middleware", in_a_conversation),
        ("graph", lambda url: client("responses", url).bind(conversation="conv_1").with_retry()),
        ("graph", lambda url: in_a_conversation(url).with_fallbacks([client("openai", url)])),
        ("graph", behind_a_lambda),
    ],
)
def test_a_stored_conversation_gets_one_reply_and_no_repair(way, build):
    with provider(["Lyle", "Norwick"]) as (url, requests):
        state = gated(way, build(url), evidence=[HARBOR]).invoke(ASK)
    assert ([request["conversation"] for request in requests], state["messages"][-1].text) == (["conv_1"], "Lyle")


def test_commentary_is_not_part_of_the_answer(way, shape):
    api, step = responses(
        responses_message("Checking line 4", phase="commentary"), responses_message("12", phase="final_answer")
    )
    state, _ = ask(way, api, [step], shape, n=1)
    assert get_decision(state).samples[0].text == "12"


@pytest.mark.parametrize(
    ("case", "said"),
    [
        (responses(responses_message("Lyle", phase="commentary")), "Lyle"),
        (responses(responses_message("4"), responses_message("12")), "4\n\n12"),
        (anthropic("end_turn", text("4"), text("12")), "4\n\n12"),
    ],
)
def test_separate_blocks_stay_apart(way, shape, case, said):
    state, _ = ask(way, case[0], [case[1]], shape, n=1)
    assert get_decision(state).samples[0].text == said


CITED = {
    "type": "web_search_result_location",
    "url": PAGE,
    "title": "Lines",
    "cited_text": HARBOR,
    "encrypted_index": "",
}
FETCHED = {"type": "document", "title": "Lines", "source": {"type": "text", "media_type": "text/plain", "data": HARBOR}}
SAID = "It is in Norwick."
FOUND = {
    "citation": anthropic("end_turn", SEARCH, text("It is in "), text("Norwick", citations=[CITED]), text(".")),
    "fetched page": anthropic(
        "end_turn",
        SEARCH | {"name": "web_fetch"},
        {
            "type": "web_fetch_tool_result",
            "tool_use_id": SEARCH["id"],
            "content": {"type": "web_fetch_result", "url": PAGE, "content": FETCHED},
        },
        text(SAID),
    ),
    "file search": responses(
        {
            "type": "file_search_call",
            "id": "fs_1",
            "status": "completed",
            "queries": ["Marden Harbor Line"],
            "results": [{"filename": "Lines", "text": HARBOR}],
        },
        responses_message(SAID),
    ),
    "bedrock citation": bedrock(
        "end_turn",
        {"text": "It is in "},
        {
            "citationsContent": {
                "content": [{"text": "Norwick."}],
                "citations": [{"title": "Lines", "sourceContent": [{"text": HARBOR}]}],
            }
        },
    ),
    "gemini store": gemini(
        "STOP", SAID, groundingMetadata={"groundingChunks": [{"retrievedContext": {"title": "Lines", "text": HARBOR}}]}
    ),
}


@pytest.mark.parametrize(("api", "step"), FOUND.values(), ids=FOUND)
def test_what_the_provider_found_is_evidence(way, shape, api, step):
    decision = get_decision(ask(way, api, [step], shape)[0])
    assert [(passage.text, passage.title) for passage in decision.passages] == [(HARBOR, "Lines")]
    assert (decision.samples[0].text, decision.certified) == (SAID, True)


def test_the_models_own_words_are_not_evidence(way, shape):
    grounding = {
        "webSearchQueries": [HARBOR],
        "groundingChunks": [{"web": {"uri": PAGE, "title": "Lines"}}],
        "groundingSupports": [{"segment": {"endIndex": len(HARBOR), "text": HARBOR}, "groundingChunkIndices": [0]}],
    }
    api, step = gemini("STOP", HARBOR, groundingMetadata=grounding)
    decision = get_decision(ask(way, api, [step], shape, n=1)[0])
    assert (decision.passages, decision.certified) == ([], False)


def test_a_second_turn_starts_with_what_the_first_was_sent(way):
    """Anthropic binds a thinking block to all that came before it."""
    thread = {"configurable": {"thread_id": "1"}}
    with provider(["Norwick", "Calder Transit"]) as (url, requests):
        graph = gated(way, client("anthropic", url), InMemorySaver(), n=1, evidence=[HARBOR])
        graph.invoke(ASK, thread)
        graph.invoke({"messages": [("user", "Which company runs the Harbor Line?")]}, thread)
    first, second = requests
    assert HARBOR in json.dumps(first)
    assert (second.get("system"), second["messages"][:1]) == (first.get("system"), first["messages"])
    assert second["messages"][1]["content"][0]["type"] == "thinking"


DEPOT = """
from mcp.server.fastmcp import FastMCP

server = FastMCP("depot")

@server.tool()
def trams() -> list[int]:
    "How many trams each depot has."
    return [4, 12]

server.run()
"""


async def test_the_items_of_an_mcp_result_are_not_run_together():
    server = {"transport": "stdio", "command": sys.executable, "args": ["-c", DEPOT]}
    tools = await MultiServerMCPClient({"depot": server}).get_tools()
    model = scripted(calls("trams"), "412", "412", "12")
    agent = create_agent(model, tools, middleware=[ELGateMiddleware(n=3, early_stop=False)])
    state = await agent.ainvoke({"messages": [("user", "How many trams does the larger depot have?")]})
    assert [block["text"] for block in state["messages"][2].content] == ["4", "12"]
    assert {c.answer: c.certified for c in get_decision(state).candidates if c.samples} == {"412": False, "12": True}
