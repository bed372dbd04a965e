import asyncio
import threading
from dataclasses import replace

import pytest
from langchain.agents import create_agent
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver

from langgraph_elgate import ELGateMiddleware, create_elgate, get_decision
from langgraph_elgate._core.jobs import drive
from langgraph_elgate._models.calls import model_job
from langgraph_elgate._pipeline.pace import Pace
from langgraph_elgate._pipeline.sample import sample
from langgraph_elgate._pipeline.settings import Settings
from langgraph_elgate._pipeline.turn import Turn
from tests.helpers import AGES, ASK, HARBOR, QUESTION, Slow, calls, gated, scripted, until

pytestmark = pytest.mark.usefixtures("clock")
THREAD = {"configurable": {"thread_id": "1"}}
STALL = Slow("never")
QUICK = {"evidence": [HARBOR], "repair": False, "timeout": 10}
"""With this deadline, a call is slow after a second if the turn has a reply, and after two if only earlier turns do."""


def notes(decision):
    return [sample.note for sample in decision.samples]


@pytest.mark.parametrize("config", [None, THREAD])
def test_a_turn_ends_once_the_samples_in_hand_settle_it(way, run, config):
    model = scripted("Lyle", "Lyle", "Lyle", "Norwick", "Norwick", STALL)
    graph = gated(way, model, config and InMemorySaver(), evidence=[HARBOR], n=8, eager=True, timeout=20)
    decision = get_decision(run(graph, ASK, config))
    assert (decision.answer, decision.errors, decision.limit) == ("Norwick", [], None)
    assert (decision.calls["sample"], notes(decision)[-1]) == (6, "not needed")


@pytest.mark.parametrize("replies", [("Norwick", STALL), (STALL, "Norwick")])
async def test_a_stalled_sample_is_replaced_and_then_cancelled(way, replies):
    model = scripted(*replies, "Norwick")
    decision = get_decision(await gated(way, model, eager=True, **QUICK).ainvoke(ASK))
    await until(lambda: model.cancelled)
    assert (decision.candidates[0].votes, decision.limit, len(model.prompts)) == (2, None, 3)
    assert model.cancelled == ["never"]


def test_a_failed_sample_is_replaced_while_its_wave_goes_on():
    third, seen = threading.Event(), iter(range(5))

    def model(messages):
        if (call := next(seen)) == 0:
            raise OSError("down")
        if call == 2:
            third.set()
        return "Norwick" if third.wait(AGES) else "Lyle"

    decision = get_decision(create_elgate(RunnableLambda(model), evidence=[HARBOR]).invoke(ASK))
    assert sorted(str(sample.answer) for sample in decision.samples) == ["None", "Norwick", "Norwick"]


@pytest.mark.parametrize("cap", [{"n": 2}, {"max_calls": 2}, {"max_tokens": 30}])
def test_with_no_room_to_replace_a_stalled_sample_the_turn_goes_on_without_it(run, cap):
    model = scripted("Norwick", STALL, "Norwick")
    decision = get_decision(run(create_elgate(model, **cap, **QUICK), ASK))
    assert (decision.answer, len(model.prompts), set(notes(decision))) == ("Norwick", 2, {None, "failed"})
    assert decision.limit != "deadline"


def test_earlier_turns_show_that_a_lone_first_sample_is_slow(run):
    model = scripted("Norwick", "Norwick", STALL, "Norwick")
    agent = gated("middleware", model, **QUICK)
    run(agent, ASK)
    decision = get_decision(run(agent, ASK))
    assert (decision.answer, decision.limit, notes(decision)) == ("Norwick", None, ["failed", None, None])


def test_a_model_that_is_always_slow_costs_no_more_calls(run):
    model = scripted(Slow("Norwick", 1.1), Slow("Norwick", 2.3))
    assert notes(get_decision(run(create_elgate(model, **QUICK), ASK))) == [None, None]


@pytest.mark.parametrize(
    ("earlier", "timeout", "has_reply", "seconds"),
    [
        ([], None, False, float("inf")),
        ([], 60, False, 30),
        ([1], None, False, 30),
        ([1], 60, False, 12),
        ([1], None, True, 5),
        ([1, 20, 1], 600, True, 60),
        ([20, *[1] * 100], 600, True, 5),
    ],
)
def test_patience_follows_recent_replies_and_the_deadline(earlier, timeout, has_reply, seconds):
    pace = Pace()
    for took in earlier:
        pace.note(took)
    assert pace.patience(timeout, has_reply=has_reply) == seconds


@pytest.mark.parametrize(("flag", "drawn"), [("once", 1), ("relayed", 2)])
def test_a_first_sample_with_effects_or_a_reader_runs_alone_however_slow(flag, drawn):
    model, settings = scripted(Slow("Norwick", 1.4), "Lyle"), Settings.of({"n": 2, "timeout": 2, "eager": True})
    turn = Turn.begin(settings, QUESTION, draw=lambda prompt, index: model_job("sample", model, prompt, {}, index))
    drive(sample(turn := replace(turn, **{flag: True})))
    assert [reply["text"] for reply in turn.replies] == ["Norwick", "Lyle"][:drawn]


@pytest.mark.parametrize(("eager", "together"), [(True, True), (False, False)])
def test_eager_draws_the_middlewares_first_wave_at_once(eager, together):
    model = scripted(Slow("Norwick", 0.2))
    begun_at_each_end = []

    class Watcher(BaseCallbackHandler):
        def on_llm_end(self, *arguments, **options):
            begun_at_each_end.append(len(model.prompts))

    gated("middleware", model, eager=eager, evidence=[HARBOR]).invoke(ASK, {"callbacks": [Watcher()]})
    assert (begun_at_each_end[0] == 2) is together


@pytest.mark.parametrize(
    ("replies", "ran"),
    [
        ((Slow("Norwick", 0.3), calls("refund", order="later")), []),
        ((Slow(calls("refund", order="first"), 0.3), calls("refund", order="later")), ["first"]),
    ],
)
async def test_under_eager_a_later_samples_tool_call_never_runs_though_it_arrives_first(replies, ran):
    orders = []

    def refund(order: str):
        """Refund an order."""
        orders.append(order)
        return HARBOR

    agent = create_agent(scripted(*replies, "Norwick"), [refund], middleware=[ELGateMiddleware(eager=True)])
    assert ((await agent.ainvoke(ASK))["messages"][-1].text, orders) == ("Norwick", ran)


async def test_a_sample_is_checkpointed_while_its_wave_goes_on(way):
    saver, options = InMemorySaver(), {"n": 3, "early_stop": False, "eager": True}
    doomed = gated(way, scripted(OSError("down"), "Lyle", STALL), saver, **options)
    turn = asyncio.ensure_future(doomed.ainvoke(ASK, THREAD))
    while not turn.done() and not any(w[1] == "done" and w[2] for c in saver.list(THREAD) for w in c.pending_writes):
        await asyncio.sleep(0.02)
    turn.cancel()
    with pytest.raises(asyncio.CancelledError):
        await turn
    model = scripted("Marden")
    state = await gated(way, model, saver, **options).ainvoke(None, THREAD)
    assert sorted(sample.answer for sample in get_decision(state).samples) == ["Lyle", "Marden", "Marden"]
    assert (state["messages"][-1].text, len(model.prompts)) == ("Marden", 2)
