import asyncio
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_config
from langgraph.types import interrupt
from pydantic import BaseModel

from langgraph_elgate import ELGateMiddleware, JsonlTracer, get_decision, shadow_queue
from tests.helpers import AGES, ASK, HARBOR, ROOT, Slow, calls, gated, read_lines, scripted, until

ways = pytest.mark.parametrize("way", ["graph", "node", "middleware"])
modes = pytest.mark.parametrize("mode", ["sync", "async"])
BEHIND = {"shadow": "background", "n": 3, "evidence": [HARBOR]}


@pytest.fixture(autouse=True)
def _leave_the_queue_empty():
    yield
    assert shadow_queue.wait(AGES)


def wrong_at_first():
    return scripted("Lyle", "Norwick")


def run(mode, graph, config=None, given=ASK):
    """Run one turn, and wait for its decision."""

    async def arun():
        state = await graph.ainvoke(given, config)
        assert await shadow_queue.drain(AGES)
        return state

    state = asyncio.run(arun()) if mode == "async" else graph.invoke(given, config)
    assert shadow_queue.wait(AGES)
    return state


@tool
def lookup(line: str) -> str:
    """Look a line up."""
    return HARBOR


def test_a_printed_tool_step_shows_its_call():
    def look(city: str) -> str:
        """Look a city up."""
        return HARBOR

    seen = []
    gate = ELGateMiddleware(shadow=True, on_decision=seen.append)
    create_agent(scripted(calls("look", city="Lyle"), "Norwick"), [look], middleware=[gate]).invoke(ASK)
    assert str(seen[0]).startswith('Answer: look(city="Lyle")')


@ways
@modes
def test_the_user_gets_the_first_reply_and_the_gate_decides_with_it(way, mode):
    seen, model = [], wrong_at_first()
    state = run(mode, gated(way, model, on_decision=seen.append, **BEHIND))
    [decision] = seen
    assert [message.text for message in state["messages"][1:]] == ["Lyle"]
    assert get_decision(state) is None
    assert (decision.samples[0].text, decision.answer) == ("Lyle", "Norwick")
    assert (decision.shadow, decision.changed, decision.errors) == (True, True, [])
    assert decision.calls["sample"] == len(model.prompts)


@ways
def test_the_reply_streams_token_by_token_and_ends_before_the_gate_does(way):
    go, seen = threading.Event(), []
    graph = gated(way, wrong_at_first(), on_decision=lambda decision: go.wait(AGES) and seen.append(decision), **BEHIND)
    parts = list(graph.stream(ASK, stream_mode=["messages", "custom"], subgraphs=True))
    assert [part[0].text for _, _, part in parts if part[0].text] == list("Lyle")
    assert (shadow_queue.pending, shadow_queue.wait(0.01), seen) == (1, False, [])
    go.set()
    assert shadow_queue.wait(AGES)
    assert seen[0].answer == "Norwick"


async def test_a_stream_that_is_still_open_gets_nothing_of_the_background():
    @tool
    async def linger() -> str:
        """Keep the run going until the first step has been decided."""
        assert await shadow_queue.drain(AGES)
        return "done"

    @wrap_model_call
    async def noisy(request, handler):
        request.runtime.stream_writer("called")
        return await handler(request)

    def agent():
        gate = ELGateMiddleware(actions=True, early_stop=False, on_decision=seen.append, **BEHIND)
        return create_agent(scripted(*[calls("linger")] * 3, "Norwick"), [linger], middleware=[gate, noisy])

    seen = []
    events = [event async for event in agent().astream_events(ASK)]
    assert await shadow_queue.drain(AGES)
    assert seen[0].calls["sample"] == 3
    assert sum(event["event"] == "on_chat_model_start" for event in events) == 2
    assert not {"elgate", "decision"} & {event["name"] for event in events}
    assert [part async for part in agent().astream(ASK, stream_mode="custom")] == ["called"] * 2
    assert await shadow_queue.drain(AGES)


@pytest.mark.parametrize(("way", "shown"), [("graph", True), ("middleware", False)])
def test_the_graph_shows_its_evidence_and_an_agent_keeps_its_own_prompt(way, shown):
    model, searches = wrong_at_first(), []
    run("sync", gated(way, model, shadow="background", evidence=lambda case: searches.append(case) or [HARBOR]))
    assert (HARBOR in model.prompts[0][-1].text) is shown
    assert len(searches) == 1


@ways
@modes
def test_the_trace_gets_the_background_calls_and_the_decision_redacted(way, mode, tmp_path):
    seen, path, model = [], tmp_path / "trace.jsonl", wrong_at_first()
    graph = gated(
        way, model, InMemorySaver(), on_decision=seen.append, redact=lambda t: t.replace("Calder", "X"), **BEHIND
    )
    state = run(mode, graph, {"callbacks": [JsonlTracer(path)], "configurable": {"thread_id": "7"}})
    runs = read_lines(path.read_text())
    [decision] = [each for each in runs if each["name"] == "decision"]
    behind = [each for each in runs if each["trace_id"] == decision["trace_id"]]
    assert sum(each["run_type"] == "llm" for each in behind) == len(model.prompts) - 1 > 0
    assert not any(each["error"] for each in runs)
    assert decision["outputs"]["decision"] == seen[0].model_dump()
    assert decision["extra"]["metadata"]["elgate_message_id"] == state["messages"][-1].id
    assert decision["extra"]["metadata"]["thread_id"] == "7"
    assert "Calder" not in path.read_text()


@ways
@modes
@pytest.mark.parametrize("shadow", [False, True, "background"])
@pytest.mark.parametrize("question", [ASK, {"messages": [("user", "Thanks!")]}])
def test_an_async_on_decision_gets_each_decision_in_every_mode(way, mode, shadow, question):
    seen = []

    async def keep(decision):
        await asyncio.sleep(0)
        seen.append(decision)

    state = run(mode, gated(way, scripted("Norwick"), on_decision=keep, **BEHIND | {"shadow": shadow}), given=question)
    assert [decision.outcome for decision in seen] == ["kept" if question is ASK else "skipped"]
    assert shadow == "background" or get_decision(state).seconds == seen[0].seconds


@pytest.mark.parametrize("shadow", [False, "background"])
def test_a_skipped_turn_is_reported_and_costs_one_call(shadow):
    seen, model = [], wrong_at_first()
    run("sync", gated("middleware", model, skip=lambda case: True, shadow=shadow, on_decision=seen.append))
    assert ([(d.outcome, d.text) for d in seen], len(model.prompts)) == ([("skipped", "Lyle")], 1)


@modes
@pytest.mark.parametrize("shadow", [False, "background"])
def test_on_decision_can_read_the_thread(mode, shadow):
    seen = []
    options = {"shadow": shadow, "on_decision": lambda _: seen.append(get_config()["configurable"]["thread_id"])}
    run(mode, gated("middleware", scripted("Norwick"), **options), {"configurable": {"thread_id": "7"}})
    assert seen == ["7"]


def _raises(decision):
    decision.samples.clear()
    raise OSError("Calder is down")


async def _raises_later(decision):
    raise OSError("Calder is down")


@modes
@pytest.mark.parametrize("way", ["graph", "middleware"])
@pytest.mark.parametrize("hook", [_raises, _raises_later, interrupt, lambda decision: asyncio.Event().wait()])
def test_a_failing_on_decision_is_logged_and_never_reaches_the_turn(way, mode, hook, caplog):
    options = {"on_decision": hook, "step_timeout": 0.1, "redact": lambda text: text.replace("Calder", "X")}
    state = run(mode, gated(way, scripted("Norwick"), evidence=[HARBOR], **options))
    assert state["messages"][-1].text == "Norwick"
    assert get_decision(state).samples
    assert "on_decision failed" in caplog.text
    assert "Calder" not in caplog.text


@ways
@modes
def test_failed_samples_are_recorded_and_a_failed_trace_is_counted(way, mode, tmp_path, caplog):
    class Full(JsonlTracer):
        def _write(self, run):
            if run.name == "decision":
                raise OSError("the disk is full")

    seen, failed = [], shadow_queue.failed
    graph = gated(way, scripted("Lyle", RuntimeError("down")), on_decision=seen.append, **BEHIND)
    assert run(mode, graph, {"callbacks": [Full(tmp_path / "trace.jsonl")]})["messages"][-1].text == "Lyle"
    assert seen[0].errors[0].message == "RuntimeError: down"
    assert shadow_queue.failed == failed + 1
    assert "failed to decide" in caplog.text


@ways
def test_the_agents_own_error_is_raised_as_without_a_gate(way):
    with pytest.raises(RuntimeError, match="down"):
        gated(way, scripted(RuntimeError("down"), "Norwick"), **BEHIND).invoke(ASK)


@pytest.mark.parametrize("way", ["graph", "middleware"])
def test_a_full_queue_drops_turns_and_counts_them(way):
    go, seen, dropped = threading.Event(), [], shadow_queue.dropped
    options = {"shadow_backlog": 10, "on_decision": lambda decision: go.wait(AGES) and seen.append(decision)}
    graph = gated(way, scripted("Norwick"), **options, **BEHIND)
    assert {graph.invoke(ASK)["messages"][-1].text for _ in range(13)} == {"Norwick"}
    assert (shadow_queue.pending, shadow_queue.dropped) == (10, dropped + 3)
    go.set()
    assert shadow_queue.wait(AGES)
    assert len(seen) == 10


def test_a_drop_and_an_exit_with_turns_left_are_reported_and_the_process_ends():
    script = (
        "from tests.helpers import *\n"
        "graph = gated('graph', scripted('Lyle', Slow('Lyle')), shadow='background', shadow_backlog=1,"
        " step_timeout=None, evidence=hang, show_evidence=False)\n"
        "graph.invoke(ASK)\n"
        "gated('graph', scripted('Lyle'), shadow='background', shadow_backlog=1).invoke(ASK)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True, timeout=AGES
    )
    assert "the queue is full" in done.stderr
    assert "undecided at exit: 1" in done.stderr


def test_turns_whose_event_loop_ends_are_counted_as_dropped():
    dropped = shadow_queue.dropped
    asyncio.run(gated("middleware", scripted("Lyle", Slow("Norwick")), **BEHIND).ainvoke(ASK))
    assert (shadow_queue.pending, shadow_queue.dropped) == (0, dropped + 1)


@pytest.fixture
def idle_loop():
    loop = asyncio.new_event_loop()
    yield loop
    assert loop.run_until_complete(shadow_queue.drain(AGES))
    loop.close()


def leave_turns(loop, way, count, **options):
    """Put turns in the queue from `loop`, and let it go idle. Return what lets them end, and their decisions."""
    go, seen = threading.Event(), []
    graph = gated(way, scripted("Norwick"), on_decision=lambda d: go.wait(AGES) and seen.append(d), **options, **BEHIND)
    loop.run_until_complete(graph.abatch([ASK] * count))
    return go, seen


def decide_one(mode, way, **options):
    """Run a turn on a thread or another event loop, and return its decisions once the queue has done all it can."""
    seen = []
    graph = gated(way, scripted("Norwick"), on_decision=seen.append, **options, **BEHIND)

    async def arun():
        await graph.ainvoke(ASK)
        return await shadow_queue.drain()

    emptied = asyncio.run(arun()) if mode == "async" else graph.invoke(ASK) and shadow_queue.wait()
    assert not emptied
    return seen


@modes
@pytest.mark.parametrize("way", ["graph", "node", "middleware", "model"])
def test_turns_on_an_idle_event_loop_hold_no_place_and_go_on_when_it_runs(idle_loop, way, mode):
    go, left = leave_turns(idle_loop, way, 9)
    assert (len(decide_one(mode, way)), shadow_queue.pending) == (1, 9)
    go.set()
    assert idle_loop.run_until_complete(shadow_queue.drain(AGES))
    assert len(left) == 9


def test_a_full_queue_drops_a_turn_of_an_idle_event_loop_for_a_new_one(idle_loop):
    dropped, decided = shadow_queue.dropped, shadow_queue.decided
    go, _ = leave_turns(idle_loop, "middleware", 3, shadow_backlog=3)
    assert len(decide_one("sync", "middleware", shadow_backlog=3)) == 1
    go.set()
    assert idle_loop.run_until_complete(shadow_queue.drain(AGES))
    assert (shadow_queue.dropped - dropped, shadow_queue.decided - decided) == (1, 3)


@modes
def test_a_turn_that_waits_behind_an_event_loop_starts_once_that_goes_idle(idle_loop, mode):
    go, _ = leave_turns(idle_loop, "middleware", 8)
    with ThreadPoolExecutor() as threads:

        async def until_one_waits():
            waiting = threads.submit(decide_one, mode, "middleware")
            await until(lambda: shadow_queue.pending == 9 or waiting.done())
            return waiting

        assert len(idle_loop.run_until_complete(until_one_waits()).result()) == 1
    go.set()


async def test_more_async_turns_than_run_at_once_are_all_decided_and_wait_refuses_to_block_them():
    go, seen = threading.Event(), []
    graph = gated("middleware", scripted("Norwick"), on_decision=lambda d: go.wait(AGES) and seen.append(d), **BEHIND)
    await graph.abatch([ASK] * 20)
    with pytest.raises(RuntimeError, match="drain"):
        shadow_queue.wait()
    go.set()
    assert await shadow_queue.drain(AGES)
    assert len(seen) == 20


@pytest.mark.parametrize(("rate", "least", "most"), [(0, 0, 0), (0.3, 6, 18), (1, 40, 40)])
def test_the_rate_gates_a_share_of_turns_with_all_their_steps(rate, least, most):
    seen = []
    gate = ELGateMiddleware(shadow="background", shadow_rate=rate, n=1, repair=False, on_decision=seen.append)
    agent = create_agent(scripted(*[calls("lookup", line="x"), "Norwick"] * 40), [lookup], middleware=[gate])
    for turn in range(40):
        agent.invoke({"messages": [{"role": "user", "content": f"Where is line {turn} based?", "id": str(turn)}]})
    assert shadow_queue.wait(AGES)
    questions = [decision.question for decision in seen]
    assert least <= len(set(questions)) <= most
    assert len(questions) == 2 * len(set(questions))


def test_no_tool_runs_and_no_person_is_asked_in_the_background():
    ran, seen = [], []

    @tool
    def refund(order: str) -> str:
        """Refund an order."""
        return ran.append(order) or "done"

    gate = ELGateMiddleware(on_uncertified="interrupt", on_decision=seen.append, **BEHIND)
    model = scripted("Lyle", calls("refund", order="7"))
    agent = create_agent(model, [refund], middleware=[gate], checkpointer=InMemorySaver())
    state = run("sync", agent, config := {"configurable": {"thread_id": "1"}})
    assert (ran, state["messages"][-1].text, agent.get_state(config).interrupts) == ([], "Lyle", ())
    assert (seen[0].support, seen[0].by_person, len(model.prompts) > 1) == ("unsupported", False, True)


@ways
def test_a_model_whose_calls_have_effects_is_not_called_again(way):
    class Stored(type(scripted())):
        conversation: str = "conv_1"

    seen, model = [], Stored(replies=["Lyle", "Norwick"])
    run("sync", gated(way, model, on_decision=seen.append, **BEHIND))
    assert (len(model.prompts), seen[0].support) == (1, "unsupported")


@ways
def test_supported_prose_costs_no_further_call(way):
    seen, model = [], scripted(HARBOR)
    graph = gated(way, model, on_decision=seen.append, stream="sentences", **BEHIND)
    run("sync", graph, given={"messages": [("user", "Tell me about the Harbor Line.")]})
    assert (len(model.prompts), seen[0].support, seen[0].changed) == (1, "supported", False)


def test_a_structured_response_goes_out_as_the_agent_made_it():
    class City(BaseModel):
        city: str

    seen, model = [], scripted(calls("City", city="Lyle"), calls("City", city="Norwick"))
    gate = ELGateMiddleware(on_decision=seen.append, on_uncertified="abstain", **BEHIND)
    state = run("sync", create_agent(model, response_format=City, middleware=[gate]))
    assert state["structured_response"] == City(city="Lyle")
    assert "Norwick" in seen[0].text


@ways
@pytest.mark.parametrize(("shadow", "text"), [(False, "Norwick"), (True, "Lyle")])
def test_a_run_can_choose_another_mode_unless_it_is_locked(way, shadow, text):
    config = {"configurable": {"elgate_shadow": shadow}}
    model = scripted("Lyle", "Norwick")
    state = gated(way, model, max_tokens=10_000, **BEHIND).invoke(ASK, config)
    assert (state["messages"][-1].text, get_decision(state).shadow, shadow_queue.pending) == (text, shadow, 0)
    with pytest.raises(ValueError, match="lock_shadow"):
        gated(way, model, lock_shadow=True, **BEHIND).invoke(ASK, config)
    with pytest.raises(ValueError, match="built with it"):
        gated(way, model).invoke(ASK, {"configurable": {"elgate_shadow": "background"}})


@pytest.mark.parametrize(
    "options",
    [
        {"shadow": "later"},
        {"shadow_rate": 0.5},
        {"shadow_rate": 2, "shadow": "background"},
        {"shadow_backlog": 0},
        {"on_decision": "log"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises((TypeError, ValueError), match=next(iter(options))):
        ELGateMiddleware(**options)
