import pytest
from langchain_core.runnables import RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command, interrupt

from langgraph_elgate import create_elgate, get_decision
from tests.helpers import ASK, HARBOR, Slow, gated, hang, scripted

THREAD = {"configurable": {"thread_id": "1"}}


def test_an_unsupported_answer_is_withheld(way, run):
    graph = gated(way, scripted("Lyle"), evidence=[HARBOR], on_uncertified="abstain", abstain_message="Ask the desk.")
    state = run(graph, ASK)
    decision = get_decision(state)
    assert (state["messages"][-1].text, decision.outcome, decision.winner) == ("Ask the desk.", "abstain", None)


@pytest.mark.parametrize("retriever", [lambda case: 1 / 0, hang])
def test_a_failed_retriever_leaves_the_consensus_unchecked(way, run, retriever):
    graph = gated(way, scripted("Lyle"), evidence=retriever, on_uncertified="abstain", step_timeout=0.1)
    decision = get_decision(run(graph, ASK))
    assert (decision.text, decision.support, decision.errors[0].stage) == ("Lyle", "unchecked", "retrieve")


def test_a_hung_retriever_leaves_time_for_the_samples(run, clock):
    assert get_decision(run(create_elgate(scripted("Lyle"), evidence=hang, timeout=0.6), ASK)).answer == "Lyle"


@pytest.mark.parametrize(
    ("choice", "text", "outcome"),
    [(1, "Marden", "override"), ("lyle", "Lyle", "kept"), ("Try Easton.", "Try Easton.", "override")],
)
def test_a_person_chooses_and_nothing_is_sampled_again(way, run, choice, text, outcome):
    model = scripted("Lyle", "Lyle", "Marden")
    options = {"n": 3, "evidence": [HARBOR], "repair": False, "on_uncertified": "interrupt", "judges": {"a": hang}}
    graph = gated(way, model, InMemorySaver(), **options)
    [asked] = run(graph, ASK, {"configurable": {"thread_id": "1", "elgate_judge": "a"}})["__interrupt__"]
    assert [candidate["answer"] for candidate in asked.value["candidates"]] == ["Lyle", "Marden"]
    assert "not a choice" in run(graph, Command(resume=7), THREAD)["__interrupt__"][0].value["error"]
    state = run(graph, Command(resume=choice), THREAD)
    decision = get_decision(state)
    assert (state["messages"][-1].text, decision.outcome, decision.by_person) == (text, outcome, True)
    assert (len(model.prompts), decision.judge) == (3, "a")


def test_an_interrupt_inside_a_call_is_not_swallowed(way, run):
    graph = gated(way, scripted("Lyle"), InMemorySaver(), evidence=RunnableLambda(lambda query: [interrupt("which?")]))
    assert run(graph, ASK, THREAD)["__interrupt__"][0].value == "which?"
    assert get_decision(run(graph, Command(resume="It is based in Lyle."), THREAD)).certified


def test_shadow_returns_the_first_reply_and_records_the_rest(way, run):
    graph = gated(way, scripted("Lyle", "Lyle", "Norwick"), n=3, evidence=[HARBOR], shadow=True)
    state = run(graph, ASK, {"max_concurrency": 1})
    assert (state["messages"][-1].text, get_decision(state).answer, get_decision(state).outcome) == (
        "Lyle",
        "Norwick",
        "override",
    )


def test_at_the_deadline_the_gate_decides_from_what_it_has(way, run, clock):
    decision = get_decision(run(gated(way, scripted("Lyle", Slow("Marden")), timeout=0.3), ASK))
    assert (decision.answer, decision.limit) == ("Lyle", "deadline")
    assert "deadline" in decision.reason


def test_no_reply_by_the_deadline_is_a_clear_error(way, run):
    with pytest.raises(TimeoutError, match=r"timeout=0\.1"):
        run(gated(way, scripted(Slow("Lyle")), timeout=0.1), ASK)


@pytest.mark.parametrize(("role", "third", "answer"), [("judge", "Norwick", "Norwick"), ("repair", "Marden", "Lyle")])
def test_a_hung_judge_or_repair_never_costs_the_answer(run, role, third, answer):
    graph = create_elgate(
        scripted("Lyle", "Lyle", third), n=3, evidence=[HARBOR], step_timeout=0.1, **{role: scripted(Slow(""))}
    )
    decision = get_decision(run(graph, ASK))
    assert (decision.answer, decision.errors[0].stage) == (answer, role)


@pytest.mark.parametrize(("cap", "limit"), [({"max_calls": 3}, "calls"), ({"max_tokens": 40}, "tokens")])
def test_a_cap_is_kept_and_named(way, cap, limit):
    model = scripted("Lyle", "Marden", "Easton")
    decision = get_decision(gated(way, model, evidence=[HARBOR], **cap).invoke(ASK))
    assert (len(model.prompts), decision.limit) == (3, limit)
    assert f"cap on {limit}" in decision.reason


def test_small_talk_passes_after_one_call(way):
    model = scripted("Hello!")
    state = gated(way, model, evidence=[HARBOR], on_uncertified="abstain").invoke({"messages": [("user", "Hi there")]})
    assert (state["messages"][-1].text, get_decision(state).outcome, len(model.prompts)) == ("Hello!", "skipped", 1)


@pytest.mark.parametrize(("second", "linked"), [("And in 2012?", True), ("Who founded Alder Rail?", False)])
def test_a_follow_up_is_retrieved_and_judged_with_its_earlier_turns(way, second, linked):
    queries, judge = [], scripted("[0, 9]")
    retriever = RunnableLambda(
        lambda query: queries.append(query) or ["Brandt founded Alder Rail, and ran the Harbor Line in 2012."]
    )
    history = [("user", "Who ran the Harbor Line in 2011?"), ("ai", "Calder."), ("user", second)]
    gated(way, scripted("Lyle", "Lyle", "Brandt"), n=3, evidence=retriever, judge=judge).invoke({"messages": history})
    assert ("Harbor" in queries[0]) == linked
    assert "in 2011?" in judge.prompts[0][-1].text
