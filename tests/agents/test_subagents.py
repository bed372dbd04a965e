import json
import runpy

import numpy
import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

from langgraph_elgate import ELGateMiddleware, get_decision, select
from tests.helpers import ROOT, calls, scripted, verdict
from tests.provider import CALL, provider

FACT = "Revenue at Kestrel was $2.7 billion."
INVENTED = "Kestrel faces a $420 million class action."
ASK = HumanMessage("Write a brief on Kestrel.")


def delegated(name, **arguments):
    return [ASK, calls(name, **arguments), ToolMessage(INVENTED, tool_call_id=f"call-{name}", name=name)]


def quoting(case, candidate):
    return {"claims": [{"says": candidate.text, "verdict": "backed", "quotes": [candidate.text]}]}


@pytest.mark.parametrize("proving", [{}, {"prover": quoting, "prove": "all"}])
def test_what_an_ungated_sub_agent_said_proves_nothing_and_raises_no_doubt(proving):
    assert verdict(delegated("search"), INVENTED, **proving) == "supported"
    assert verdict(delegated("task", subagent_type="researcher"), INVENTED, **proving) == "unchecked"
    assert verdict(delegated("ask_analyst"), INVENTED, subagents=["ask_analyst"], **proving) == "unchecked"


def test_a_sub_agents_words_certify_no_short_answer():
    messages = [HumanMessage("How large is the class action?"), *delegated("task", subagent_type="researcher")[1:]]
    assert not select(messages, ["$420 million"]).certified


def test_a_sub_agent_may_have_taken_the_action_that_is_reported():
    assert verdict(delegated("search"), "I have sent the brief.") == "fault"
    assert verdict(delegated("task", subagent_type="mailer"), "I have sent the brief.") == "unchecked"


@tool
def search(query: str) -> str:
    """Search the news."""
    return FACT


def analyst(reply, **options):
    gate = ELGateMiddleware(**{"prover": False, "repair": False, "n": 1} | options)
    return create_agent(scripted(calls("search", query="Kestrel"), reply), [search], middleware=[gate], name="analyst")


def supervisor(reply, said, **options):
    @tool(response_format="content_and_artifact")
    def ask_analyst(question: str):
        """Ask the analyst."""
        answer = analyst(said, **options).invoke({"messages": [question]})["messages"][-1]
        return answer.text, answer

    model = scripted(calls("ask_analyst", question="Write about the firm."), reply)
    return create_agent(model, [ask_analyst], middleware=[ELGateMiddleware(prover=False, repair=False, n=1)])


def test_a_supervisor_rests_on_what_was_proved_down_to_its_source():
    decision = get_decision(supervisor(FACT, f"{FACT} {INVENTED}").invoke({"messages": [ASK]}))
    assert decision.certified
    assert decision.proof.claims[0].source == "tool:ask_analyst/tool:search"


def test_what_the_sub_agents_gate_flagged_is_flagged_again():
    decision = get_decision(supervisor(f"{FACT} {INVENTED}", f"{FACT} {INVENTED}").invoke({"messages": [ASK]}))
    assert [claim.support for claim in decision.proof.claims] == ["supported", "unsupported"]


def test_a_supervisors_own_words_do_not_come_back_as_evidence():
    @tool(response_format="content_and_artifact")
    def ask_analyst(question: str):
        """Ask the analyst."""
        decided = analyst(INVENTED, prover=quoting, prove="all").invoke({"messages": [f"{INVENTED} Write it up."]})
        assert get_decision(decided).certified
        return INVENTED, decided

    model = scripted(calls("ask_analyst", question="Write it up."), INVENTED)
    agent = create_agent(model, [ask_analyst], middleware=[ELGateMiddleware(prover=False, repair=False, n=1)])
    assert get_decision(agent.invoke({"messages": [ASK]})).support == "unchecked"


def test_a_handoff_carries_the_workers_proof():
    def handed(answer):
        there = ToolMessage("Successfully transferred to analyst", tool_call_id="call-transfer_to_analyst")
        return [ASK, calls("transfer_to_analyst"), there, answer]

    gated = analyst(f"{FACT} {INVENTED}").invoke({"messages": [ASK]})["messages"][-1]
    assert verdict(handed(gated), FACT) == "supported"
    assert verdict(handed(gated), INVENTED) == "doubt"
    assert verdict(handed(AIMessage(INVENTED, name="analyst")), INVENTED) == "unchecked"


RUN, MADE_UP = "The Harbor Line has 31 stops.", "It carries 90,000 riders a day."


def deep_model(request):
    """Play the supervisor, two archivists that each invent a figure, and their prover."""
    system, last = json.dumps(request["messages"][0]["content"]), request["messages"][-1]
    if "You check an agent's reply" in system:
        invents = {"2": {"verdict": "unsourced", "why": "No page gives riders."}} if "Item 2" in last["content"] else {}
        return json.dumps({"1": {"quotes": ["It has 31 stops"]}, **invents})
    if "unsupported claims are not in the passages" in system:
        return RUN if "tool:task" in last["content"] or "Who runs" in last["content"] else f"{RUN} {MADE_UP}"
    if last["role"] == "tool":
        return f"{RUN} {MADE_UP}"
    if "Search the archive" in system:
        return f'{CALL}search {{"query": "harbor"}}'
    return f'{CALL}task {{"description": "Write about the line.", "subagent_type": "archivist"}}'


@pytest.mark.slow
@pytest.mark.parametrize("is_async", [False, True])
async def test_a_deep_researcher_drops_what_its_sub_agent_invented(is_async):
    with provider(deep_model) as (url, _):
        model = ChatOpenAI(model="loopback", base_url=url, api_key="none")
        agent = runpy.run_path(ROOT / "examples" / "deep_researcher.py")["researcher"](model)
        asked = {"messages": [("user", "Who runs the Harbor Line? Write a report.")]}
        state = await agent.ainvoke(asked) if is_async else agent.invoke(asked)
    decision = get_decision(state)
    assert MADE_UP in state["messages"][-2].text
    assert (decision.text, decision.outcome, decision.errors) == (RUN, "repair", [])
    assert decision.proof.claims[0].source == "tool:task/tool:search"


@pytest.mark.slow
def test_two_sub_agents_may_run_at_once():
    from deepagents import create_deep_agent

    tasks = [{"name": "task", "args": {"description": "Write.", "subagent_type": name}, "id": name} for name in "ab"]
    workers = [{"name": name, "description": name, "runnable": analyst(FACT)} for name in "ab"]
    model = scripted(AIMessage("", tool_calls=tasks), FACT)
    agent = create_deep_agent(model, subagents=workers, middleware=[ELGateMiddleware(prover=False)])
    assert get_decision(agent.invoke({"messages": [ASK]})).certified


def test_an_agent_with_no_tools_to_run_still_hands_its_call_back():
    agent = create_agent(scripted(calls("track", order="A1")), middleware=[ELGateMiddleware()])
    state = agent.invoke({"messages": [ASK]}, {"recursion_limit": 20})
    assert (set(state), len(state["messages"])) == ({"messages", "elgate"}, 2)


@pytest.mark.parametrize("artifact", [{"messages": 5}, numpy.zeros(3)])
def test_any_other_artifact_is_no_decision(artifact):
    *before, result = delegated("search")
    assert verdict([*before, result.model_copy(update={"artifact": artifact})], INVENTED) == "supported"


def test_an_argument_that_only_a_sub_agent_gave_certifies_no_call():
    call, tools = calls("pay", amount="$420 million"), [{"name": "pay"}]
    assert verdict(delegated("search"), call, tools=tools) == "supported"
    decision = select(delegated("task", subagent_type="clerk"), [call], tools=tools, on_uncertified="abstain")
    assert (decision.tool_calls, decision.candidates[0].proof.fields[0].support) == ([], "unchecked")
