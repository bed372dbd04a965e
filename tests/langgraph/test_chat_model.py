import asyncio
import json
import subprocess
import sys
from typing import TypedDict

import pytest
from langchain.agents import create_agent
from langchain_core.callbacks import get_usage_metadata_callback
from langchain_core.exceptions import OutputParserException
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import create_react_agent
from langgraph.types import Command
from pydantic import BaseModel

from langgraph_elgate import GatedChatModel, JsonlTracer, create_elgate, get_decision, shadow_queue
from tests.helpers import AGES, ASK, HARBOR, QUESTION, USAGE, Slow, calls, read_lines, scripted, until
from tests.langgraph import test_sentences as order
from tests.langgraph.test_tracer import check_tree
from tests.provider import CALL, provider

pytestmark = pytest.mark.filterwarnings("ignore:create_react_agent")
THREAD = {"configurable": {"thread_id": "1"}}
INVOICE = "Extract the invoice."
BILL = "Calder Transit billed us 380 dollars on invoice INV-2291."


def contested(**options):
    return GatedChatModel(scripted("Lyle", "Lyle", "Norwick"), n=3, evidence=[HARBOR], **options)


def openai(url):
    return ChatOpenAI(model="mock", base_url=url, api_key="test", max_retries=0)


@pytest.fixture(params=["sync", "async"])
def stream(request):
    async def gather(runnable, *arguments, **options):
        return [item async for item in runnable.astream(*arguments, **options)]

    if request.param == "sync":
        return lambda runnable, *arguments, **options: list(runnable.stream(*arguments, **options))
    return lambda *arguments, **options: asyncio.run(gather(*arguments, **options))


@pytest.fixture(params=[create_agent, create_react_agent], ids=lambda make: make.__name__)
def agent(request):
    return request.param


@tool
def lookup(line: str) -> str:
    """Look up a transit line."""
    return HARBOR


@tool
def refund(order: str) -> str:
    """Refund an order."""
    return "done"


class Invoice(BaseModel):
    number: str
    total: int


class InvoiceDict(TypedDict):
    number: str
    total: int


def test_a_chain_gets_the_supported_answer(run):
    chain = ChatPromptTemplate([("user", "{question}")]) | contested() | StrOutputParser()
    assert run(chain, {"question": QUESTION}) == "Norwick"


def test_the_reply_holds_its_decision(run):
    decision = get_decision(run(contested(), QUESTION))
    assert (decision.outcome, decision.answer) == ("override", "Norwick")


def test_a_stream_adds_up_to_the_winner(stream):
    first, *rest = stream(contested(), QUESTION)
    whole = sum(rest, first)
    assert (whole.text, whole.usage_metadata, get_decision(whole).outcome) == ("Norwick", USAGE, "override")


def test_generate_is_gated_too():
    assert contested().generate([[HumanMessage(QUESTION)]]).generations[0][0].text == "Norwick"


async def test_events_show_the_winner_once_and_no_sample():
    events = [event async for event in (contested() | StrOutputParser()).astream_events(QUESTION)]
    assert "".join(e["data"]["chunk"].text for e in events if e["event"] == "on_chat_model_stream") == "Norwick"
    assert "Lyle" not in str([e["data"]["output"].text for e in events if e["event"] == "on_chat_model_end"])


def test_a_batch_keeps_its_questions_apart():
    model = GatedChatModel(RunnableLambda(lambda messages: AIMessage(messages[-1].text.split()[-1])), n=2)
    names = [f"N{number}" for number in range(8)]
    questions = [f"Repeat the name {name}" for name in names]
    assert [reply.text for reply in model.batch(questions)] == names
    assert [reply.text for reply in asyncio.run(model.abatch(questions))] == names


def test_usage_callbacks_count_each_call_once(run, stream):
    for call in (run, stream):
        with get_usage_metadata_callback() as counted:
            call(contested(), QUESTION)
        assert counted.usage_metadata["scripted"]["total_tokens"] == 3 * USAGE["total_tokens"]


def test_a_call_is_one_tree_under_the_model(run, tmp_path):
    tracer = JsonlTracer(tmp_path / "runs.jsonl")
    run(contested(judge=scripted("[5, 5]")), QUESTION, {"callbacks": [tracer]})
    *inner, root = read_lines(tracer.path.read_text())
    assert root["name"] == "GatedChatModel"
    check_tree([*inner, root | {"run_type": "chain"}])


def test_stop_and_other_arguments_reach_every_sample_of_that_call_only(run):
    with provider(["Lyle", "Norwick"]) as (url, requests):
        model = GatedChatModel(openai(url), n=3, early_stop=False)
        run(model.bind(top_p=0.5), QUESTION, stop=["."])
        run(model, QUESTION)
    assert [(r.get("stop"), r.get("top_p")) for r in requests] == [(["."], 0.5)] * 3 + [(None, None)] * 3


def test_a_tool_call_passes_through_in_one_call(run):
    with provider([CALL + 'lookup {"line": "Harbor"}']) as (url, requests):
        reply = run(GatedChatModel(openai(url)).bind_tools([lookup], tool_choice="any"), QUESTION)
    assert reply.tool_calls[0]["args"] == {"line": "Harbor"}
    assert [(r["tool_choice"], len(r["tools"])) for r in requests] == [("required", 1)]


def test_an_action_with_a_made_up_argument_loses(run):
    wrong, right = calls("refund", order="A-9999"), calls("refund", order="A-1042")
    model = GatedChatModel(scripted(wrong, wrong, right), n=3, actions=["refund"]).bind_tools([refund])
    assert run(model, "Please refund order A-1042.").tool_calls[0]["args"] == {"order": "A-1042"}


@pytest.mark.parametrize("method", ["json_schema", "function_calling", "json_mode"])
def test_records_are_voted_on(run, method):
    lead = CALL + "Invoice " if method == "function_calling" else ""
    records = [lead + json.dumps({"number": "INV-2291", "total": total}) for total in (830, 830, 380)]
    with provider(records) as (url, _):
        model = GatedChatModel(openai(url), n=3, evidence=[BILL]).with_structured_output(
            Invoice, method=method, include_raw=True
        )
        result = run(model, INVOICE)
    assert result["parsed"] == Invoice(number="INV-2291", total=380)
    assert get_decision(result["raw"]).outcome == "override"


@pytest.mark.parametrize("schema", [Invoice, InvoiceDict, Invoice.model_json_schema()], ids=["model", "dict", "json"])
def test_each_kind_of_schema_streams_one_whole_record(stream, schema):
    with provider(['{"number": "INV-2291", "total": 380}']) as (url, _):
        [record] = stream(GatedChatModel(openai(url)).with_structured_output(schema), INVOICE)
    assert dict(record) == {"number": "INV-2291", "total": 380}
    assert isinstance(record, Invoice) == (schema is Invoice)


def test_a_record_is_mended_from_its_fields_majorities():
    fields = [("INV-2291", 830), ("INV-7777", 380), ("INV-2291", 999), ("INV-5555", 380)]
    samples = scripted(*(calls("Invoice", number=number, total=total) for number, total in fields))
    result = (
        GatedChatModel(samples, n=4, evidence=[BILL]).with_structured_output(Invoice, include_raw=True).invoke(INVOICE)
    )
    assert (result["parsed"], get_decision(result["raw"]).outcome) == (Invoice(number="INV-2291", total=380), "repair")


def test_an_invalid_record_has_no_vote_and_raises_if_it_is_all_there_is():
    bad, good = calls("Invoice", number="INV-2291"), calls("Invoice", number="INV-2291", total=380)
    assert GatedChatModel(scripted(bad, bad, good), n=3).with_structured_output(Invoice).invoke(INVOICE).total == 380
    with pytest.raises(OutputParserException):
        GatedChatModel(scripted("No."), n=2).with_structured_output(Invoice).invoke(INVOICE)


def test_a_withheld_record_is_none():
    model = GatedChatModel(
        scripted(calls("Invoice", number="INV-7777", total=5000)), evidence=[BILL], on_uncertified="abstain"
    )
    assert model.with_structured_output(Invoice).invoke(INVOICE) is None


@pytest.mark.parametrize("subgraphs", [False, True])
@pytest.mark.parametrize("saver", [lambda: None, InMemorySaver], ids=["plain", "saved"])
def test_an_agent_streams_the_winner_once(agent, stream, saver, subgraphs):
    model = GatedChatModel(scripted(calls("lookup", line="Harbor"), "Lyle", "Lyle", "Norwick"), n=3)
    graph = agent(model, [lookup], checkpointer=saver())
    parts = stream(graph, ASK, THREAD, stream_mode="messages", subgraphs=subgraphs)
    said = [message for message, _ in (part[1] if subgraphs else part for part in parts) if message.type != "tool"]
    assert "".join(message.text for message in said) == "Norwick"
    assert [call["name"] for message in said for call in message.tool_calls] == ["lookup"]


def test_an_agent_keeps_only_winners_over_two_turns(agent, run):
    model = GatedChatModel(scripted(calls("lookup", line="Harbor"), "Lyle", "Lyle", "Norwick"), n=3)
    graph = agent(
        model.bind_tools([lookup]) if agent is create_react_agent else model, [lookup], checkpointer=InMemorySaver()
    )
    assert get_decision(run(graph, ASK, THREAD)).outcome == "override"
    state = run(graph, ASK, THREAD)
    assert [message.text for message in state["messages"]] == [QUESTION, "", HARBOR, "Norwick", QUESTION, "Norwick"]


@pytest.mark.skipif(sys.version_info < (3, 11), reason="an async agent passes its config on from Python 3.11")
def test_an_interrupt_resumes_without_sampling_again(agent, run):
    samples = scripted("Lyle")
    model = GatedChatModel(samples, n=2, evidence=[HARBOR], repair=False, on_uncertified="interrupt")
    graph = agent(model, [], checkpointer=InMemorySaver())
    assert run(graph, ASK, THREAD)["__interrupt__"][0].value["candidates"][0]["answer"] == "Lyle"
    assert run(graph, Command(resume="Norwick"), THREAD)["messages"][-1].text == "Norwick"
    assert len(samples.prompts) == 2


def test_options_that_need_a_graph_say_so_before_any_call(run):
    samples = scripted("Lyle")
    with pytest.raises(ValueError, match="needs a graph with a checkpointer"):
        run(GatedChatModel(samples, on_uncertified="interrupt"), QUESTION)
    with pytest.raises(ValueError, match="Put the documents in the prompt"):
        GatedChatModel(samples, evidence_key="documents")
    with pytest.raises(TypeError, match="'temperature' is not an option"):
        GatedChatModel(samples, temperature=0.7)
    assert not samples.prompts


def test_a_run_chooses_its_own_settings(run):
    assert run(contested(), QUESTION, {"configurable": {"elgate_shadow": True}}).text == "Lyle"


def test_the_models_own_error_reaches_a_fallback(run):
    model = GatedChatModel(scripted(OSError("down"))).with_fallbacks(
        [scripted("Norwick")], exceptions_to_handle=(OSError,)
    )
    assert run(model, QUESTION).text == "Norwick"


async def test_cancelling_a_stream_stops_the_samples():
    samples = scripted(Slow("Lyle"))
    waiting = asyncio.ensure_future(anext(GatedChatModel(samples, n=1).astream(QUESTION)))
    await until(lambda: samples.prompts)
    waiting.cancel()
    await asyncio.wait([waiting])
    await until(lambda: samples.cancelled)
    assert samples.cancelled == ["Lyle"]


def test_sentences_are_released_as_they_are_checked_and_mended_on_the_way(stream):
    model = GatedChatModel(order.speaking(order.WRONG, order.RIGHT), stream="sentences")
    first, *rest = stream(model, order.ASK["messages"])
    whole = sum(rest, first)
    assert first.text
    assert order.OPENING.startswith(first.text)
    assert (whole.text, get_decision(whole).text) == (order.RIGHT, order.RIGHT)


def test_an_agent_streams_the_sentences_that_it_keeps(agent, stream):
    graph = agent(GatedChatModel(order.speaking(order.WRONG, order.RIGHT), stream="sentences"), [])
    parts = stream(graph, order.ASK, stream_mode=["messages", "values"])
    said = [part[0].text for mode, part in parts if mode == "messages" and part[0].text]
    # On Python 3.10, an async `create_agent` does not tell its model that the run is streamed.
    assert len(said) > 1 or sys.version_info < (3, 11)
    assert "".join(said) == parts[-1][1]["messages"][-1].text == order.RIGHT


def test_a_background_shadow_streams_the_models_own_words_and_decides_later():
    decisions = []
    model = contested(shadow="background", on_decision=decisions.append)
    assert [chunk.text for chunk in model.stream(QUESTION) if chunk.text] == list("Lyle")
    assert shadow_queue.wait(AGES)
    assert [(decision.outcome, decision.answer) for decision in decisions] == [("override", "Norwick")]


def test_a_background_shadow_keeps_the_calls_tools_and_schema():
    decisions, record = [], '{"number": "INV-2291", "total": %d}'
    with provider(
        [CALL + 'lookup {"line": "Harbor"}', CALL + "Invoice " + record % 830, CALL + "Invoice " + record % 380]
    ) as (url, requests):
        model = GatedChatModel(openai(url), n=3, evidence=[BILL], shadow="background", on_decision=decisions.append)
        assert model.bind_tools([lookup]).invoke(QUESTION, stop=["."]).tool_calls
        assert shadow_queue.wait(AGES)
        assert model.with_structured_output(Invoice, method="function_calling").invoke(INVOICE).total == 830
        assert shadow_queue.wait(AGES)
    assert (requests[0]["stop"], requests[0]["tools"][0]["function"]["name"]) == (["."], "lookup")
    assert (decisions[1].kind, json.loads(decisions[1].text)["total"]) == ("record", 380)


def test_a_gate_that_the_model_calls_keeps_its_own_question(run):
    asked = scripted("Calder Transit")
    other = create_elgate(asked, n=1)

    def evidence(case):
        other.invoke({"messages": [("user", "Who runs the line?")]})
        return [HARBOR]

    assert run(GatedChatModel(scripted("Norwick"), evidence=evidence), QUESTION).text == "Norwick"
    assert [prompt[-1].text for prompt in asked.prompts] == ["Who runs the line?"]


@pytest.mark.slow
def test_it_does_not_load_the_langchain_package():
    code = """
import sys
from langchain_core.language_models import FakeListChatModel
from langgraph_elgate import GatedChatModel
assert GatedChatModel(FakeListChatModel(responses=["4"])).invoke("What is 2 + 2?").text == "4"
assert "langchain.agents" not in sys.modules and "langchain.chat_models" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)
