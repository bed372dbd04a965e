import json
import re
import threading

import pytest
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from langgraph.graph import START, MessagesState, StateGraph

from langgraph_elgate import create_elgate, get_decision
from tests.helpers import AGES, ASK, HARBOR, JARS, TINY, scripted


def test_the_graph_has_the_six_nodes():
    nodes = set(create_elgate(scripted("x")).get_graph().nodes) - {"__start__", "__end__"}
    assert nodes == {"retrieve", "sample", "certify", "judge", "derive_repair", "gate"}


def test_the_gate_adds_one_message_and_a_plain_decision(run):
    state = run(create_elgate(scripted("Lyle", "Lyle", "Norwick"), evidence=[HARBOR], n=3), ASK)
    assert [message.text for message in state["messages"][1:]] == ["Norwick"]
    assert set(state) == {"messages", "elgate"}
    assert json.loads(json.dumps(state["elgate"])) == state["elgate"]
    assert get_decision(state).calls == {"sample": 3, "judge": 0, "repair": 0}


def test_it_works_as_a_node_and_the_message_hides_the_losers(run):
    builder = StateGraph(MessagesState)
    model = scripted("It is based in Lyle.", "It is based in Lyle.", "Norwick")
    builder.add_node("answer", create_elgate(model, evidence=[HARBOR], n=3)).add_edge(START, "answer")
    state = run(builder.compile(), ASK)
    assert get_decision(state) == get_decision(state["messages"][-1])
    assert get_decision(state).outcome == "override"
    shown = json.dumps(state["messages"][-1].response_metadata)
    assert "based in Lyle" not in shown
    assert "Calder" not in shown


def test_samples_are_drawn_concurrently(run):
    together = threading.Barrier(4, timeout=AGES)
    model = RunnableLambda(lambda messages: AIMessage(str(together.wait() * 0)))
    decision = get_decision(run(create_elgate(model, n=4, early_stop=False), ASK))
    assert (decision.candidates[0].votes, decision.errors) == (4, [])


def test_a_failed_sample_is_recorded_and_the_rest_decide(run):
    decision = get_decision(run(create_elgate(scripted(OSError("down"), "Lyle"), n=3), ASK))
    assert decision.answer == "Lyle"
    assert [error.message for error in decision.errors] == ["OSError: down"]


def test_the_models_own_error_is_raised_if_all_fail(run):
    with pytest.raises(PermissionError, match="bad key"):
        run(create_elgate(scripted(PermissionError("bad key"))), ASK)


def test_a_reply_cut_off_by_the_provider_has_no_vote(run):
    cut = AIMessage("Lyle", response_metadata={"finish_reason": "length"})
    assert get_decision(run(create_elgate(scripted(cut, cut, "Norwick"), n=3), ASK)).answer == "Norwick"


@pytest.mark.parametrize(("quoted", "outcome"), [("Norwick", "repair"), ("Marden", "kept")])
def test_a_quoted_repair_needs_a_certificate(run, quoted, outcome):
    decision = get_decision(run(create_elgate(scripted("Lyle"), repair=scripted(quoted), evidence=[HARBOR]), ASK))
    assert (decision.outcome, decision.calls["repair"]) == (outcome, 1)


def test_derivations_never_see_the_samples(run):
    repair = scripted("answer = 6 * 3")
    state = run(create_elgate(scripted("710", "712", "714"), repair=repair, n=3), {"messages": [("user", JARS)]})
    assert (get_decision(state).answer, len(repair.prompts)) == ("18", 2)
    assert not [message for prompt in repair.prompts for message in prompt if re.search("71[024]", message.text)]


def test_no_derivation_is_drawn_when_it_could_change_nothing(run):
    assert get_decision(run(create_elgate(scripted("18")), {"messages": [("user", JARS)]})).calls["repair"] == 0


def test_the_judge_may_veto_an_override_that_derivations_propose(run):
    gate = create_elgate(
        scripted("9", "18", "9"),
        n=3,
        repair=scripted("answer = 6 * 3"),
        judge=lambda case, rs: [r == "9" for r in rs],
    )
    decision = get_decision(run(gate, {"messages": [("user", JARS)]}))
    assert (decision.answer, decision.calls["judge"]) == ("9", 1)


@pytest.mark.parametrize("show", [True, False])
def test_the_sampler_sees_the_evidence_unless_told_not_to(show):
    model = scripted("Norwick")
    state = create_elgate(model, evidence=[HARBOR], show_evidence=show).invoke(ASK)
    assert (HARBOR in model.prompts[0][-1].text) == show
    assert HARBOR not in state["messages"][0].text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n": 0}, "n must be a whole number from 1"),
        ({"policy": "best"}, "'default', 'paper'"),
        ({"evidence": "docs/"}, "Corpus"),
        ({"judge": 3}, "judge must be a chat model"),
        ({"timeout": -1}, "positive number"),
        ({"prompts": {"jduge": ""}}, "'judge'"),
    ],
)
def test_wrong_arguments_fail_at_construction(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        create_elgate(scripted("x"), **options)


@pytest.mark.slow
def test_the_graph_runs_on_a_real_model():
    import torch

    from langgraph_elgate._models.chat import LocalChat

    torch.manual_seed(0)
    model = LocalChat(model=TINY.removeprefix("local:"), temperature=0.2, max_tokens=40)
    decision = get_decision(create_elgate(model, evidence=[HARBOR], n=3).invoke(ASK))
    assert "Norwick" in decision.text
    assert decision.tokens["output"] > 0
    assert decision.errors == []
