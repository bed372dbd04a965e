"""Tool calls are decided before they run."""

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from langgraph_elgate import ELGateMiddleware, all_of, create_elgate, get_decision, select
from tests.helpers import calls, elgate, read_lines, scripted, write_lines
from tests.provider import CALL, provider

THREAD = {"configurable": {"thread_id": "1"}}
ASKED = "Pay invoice INV-881. It has two lines, of $29 and $14.50."
ASK = {"messages": [("user", ASKED)]}
DONE = "I have paid it. Goodbye!"


def pay(amount, invoice="INV-881"):
    return calls("pay", invoice=invoice, amount=amount)


@pytest.fixture
def ran():
    return []


@pytest.fixture
def tools(ran):
    @tool
    def pay(invoice: str, amount: float, notify: bool = True):
        """Pay an invoice."""
        ran.append(amount)
        return "ok"

    @tool
    def get_invoice(invoice: str):
        """Look an invoice up."""
        return "It is open."

    return [pay, get_invoice]


def agent(model, tools, *others, **options):
    gate = ELGateMiddleware(**{"actions": ["pay"], "n": 3, "prover": False, **options})
    return create_agent(model, tools, middleware=[*others, gate], checkpointer=InMemorySaver())


def test_the_winning_call_runs_once_and_other_tools_cost_one_call(run, tools, ran):
    model = scripted(calls("get_invoice", invoice="INV-881"), pay(290), pay(29), pay(29.0), DONE)
    state = run(agent(model, tools), ASK, THREAD)
    assert (ran, len(model.prompts), state["messages"][-1].text) == ([29], 5, DONE)
    assert [(field.path, field.source) for field in get_decision(state["messages"][3]).proof.fields] == [
        ("pay.invoice", "user"),
        ("pay.amount", "user"),
    ]


def test_without_actions_the_first_call_runs(tools, ran):
    agent(scripted(pay(290), DONE), tools, actions=False).invoke(ASK, THREAD)
    assert ran == [290]


def test_small_talk_lets_no_action_past(tools, ran):
    agent(scripted(pay(290)), tools, on_uncertified="abstain").invoke({"messages": [("user", "Thanks!")]}, THREAD)
    assert ran == []


@pytest.mark.parametrize(
    ("arguments", "support"),
    [
        ({"since": "2026-05-04", "guest": "Oda Varga"}, "supported"),
        ({"until": "2026-05-19"}, "unsupported"),
        ({"guest_id": "unknown"}, "unsupported"),
    ],
)
def test_a_date_and_an_identifier_need_a_source(arguments, support):
    offered = [{"name": "book", "parameters": {"type": "object"}}]
    assert (
        select("Book Oda a room for 3 nights from May 4.", [calls("book", **arguments)], tools=offered).support
        == support
    )


def test_a_computed_amount_is_a_doubt_and_no_fault(tools):
    assert select(ASKED, [pay(43.5)], tools=tools).doubted


@pytest.mark.parametrize(("repaired", "paid"), [(pay(29), [29]), ("Which line should I pay?", [])])
def test_the_repair_is_told_the_argument_once_and_may_ask_the_user(run, tools, ran, repaired, paid):
    model = scripted(*[pay(29, "INV-404")] * 3, repaired, DONE)
    state = run(agent(model, tools), ASK, THREAD)
    assert "pay.invoice has no source" in model.prompts[3][-1].text
    assert (ran, get_decision(state["messages"][1]).outcome) == (paid, "repair")


def test_under_abstain_an_unsupported_call_does_not_run(run, tools, ran):
    state = run(agent(scripted(pay(29, "INV-404")), tools, on_uncertified="abstain"), ASK, THREAD)
    assert (ran, state["messages"][-1].tool_calls, get_decision(state).outcome) == ([], [], "abstain")


def test_a_person_settles_a_split_vote(run, tools, ran):
    graph = agent(
        scripted(pay(29), pay(29), pay(14.5), DONE),
        tools,
        on_uncertified="interrupt",
        min_confidence=0.8,
        early_stop=False,
    )
    [asked] = run(graph, ASK, THREAD)["__interrupt__"]
    offered = [(c["tool_calls"][0]["args"]["amount"], c["fields"][1]["source"]) for c in asked.value["candidates"]]
    assert (offered, ran) == ([(29, "user"), (14.5, "user")], [])
    run(graph, Command(resume=1), THREAD)
    assert ran == [14.5]


def test_it_works_beside_the_human_in_the_loop_middleware(run, tools, ran):
    graph = agent(
        scripted(pay(290), pay(29), pay(29), DONE),
        tools,
        HumanInTheLoopMiddleware({"pay": True}),
        on_uncertified="interrupt",
    )
    [asked] = run(graph, ASK, THREAD)["__interrupt__"]
    assert asked.value["action_requests"][0]["args"]["amount"] == 29
    run(graph, Command(resume={"decisions": [{"type": "approve"}]}), THREAD)
    assert ran == [29]


def test_taking_an_action_beats_only_saying_so(run, tools, ran):
    run(agent(scripted(DONE, pay(29), pay(29), DONE), tools), ASK, THREAD)
    assert ran == [29]


def test_no_certifier_lets_a_call_override_a_majority_that_calls_nothing(tools):
    replies = ["Which line?", "Both lines?", pay(29)]
    decision = select(ASKED, replies, tools=tools, certifier=lambda case, candidate: bool(candidate.tool_calls))
    assert (decision.outcome, decision.tool_calls) == ("kept", [])


def test_a_business_rule_sees_the_calls(tools):
    def within_limit(case, candidate):
        return all(call["args"]["amount"] < 20 for call in candidate.tool_calls)

    decision = select(ASKED, [pay(29), pay(29), pay(14.5)], tools=tools, certifier=all_of("default", within_limit))
    assert (decision.winner, [c.support for c in decision.candidates]) == (0, ["unsupported", "supported"])


def test_arguments_that_are_not_json_have_no_certificate(tools):
    broken = AIMessage("", invalid_tool_calls=[{"name": "pay", "args": "{oops", "id": "1", "error": None}])
    assert select(ASKED, [broken, broken, pay(29)], tools=tools).winner == 2


def test_the_graph_reads_the_tools_bound_to_a_real_client(run, tools):
    script = [f'{CALL}pay {{"invoice": "INV-881"{amount}}}' for amount in ("", "", ', "amount": 29')]
    with provider(script) as (url, _):
        model = ChatOpenAI(model="mock", base_url=url, api_key="k").bind_tools(tools)
        state = run(create_elgate(model, actions=True, n=3), ASK)
    assert state["messages"][-1].tool_calls[0]["args"]["amount"] == 29
    assert "'amount' is a required property" in get_decision(state).candidates[0].proof.note


@pytest.mark.slow
def test_the_commands_take_calls(tmp_path):
    replies = [
        {"tool_calls": [{"name": "pay", "args": {"id": f"INV-{n}"}}], "correct": n == 881} for n in (404, 404, 881)
    ]
    offered = [{"type": "function", "function": {"name": "pay", "parameters": {"type": "object"}}}]
    pool = write_lines(tmp_path / "pool.jsonl", [{"question": ASKED, "tools": offered, "candidates": replies}])
    (log := tmp_path / "log.jsonl").write_text(elgate("select", pool).stdout)
    scores = read_lines(elgate("eval", pool, "--json").stdout)[0]["selectors"]
    assert (scores["majority"]["accuracy"], scores["elgate"]["accuracy"]) == (0, 100)
    assert "0 of 1 decisions changed" in elgate("replay", log).stderr
    assert elgate("report", log, "-o", tmp_path / "page.html").returncode == 0


def test_a_day_named_from_another_needs_no_source():
    asked = "My stay starts on May 23. Move it to the day after."
    assert select(asked, [calls("move", date="2024-05-24")], tools=[{"name": "move"}]).support != "unsupported"


@pytest.mark.parametrize(("name", "support"), [("think", "supported"), ("send_email", "unsupported")])
def test_a_figure_in_a_note_needs_a_source_only_if_the_tool_acts(name, support):
    note = "If the customer also takes the larger plan next year, then the whole bill could come to $917.35."
    assert select(ASKED, [calls(name, text=note)], tools=[{"name": name}]).support == support


BOOK = [{"name": "book_visit"}]


@pytest.mark.parametrize("said", ["half past nine", "half nine", "930am"])
def test_a_time_in_words_is_not_from_nowhere(said):
    asked = f"Book a visit at {said}."
    assert select(asked, [calls("book_visit", time="09:30")], tools=BOOK).support != "unsupported"
    assert select(asked, [calls("book_visit", time="14:15")], tools=BOOK).support == "unsupported"


@pytest.mark.parametrize("reply", ["I've booked it. Your job number is J-88104.", "Your job number is J-88104."])
def test_a_made_up_confirmation_never_displaces_a_call(reply):
    call = calls("book_visit", lift="LF-9999")
    assert select("Book a visit for LF-2207.", [call, call, reply], tools=BOOK).tool_calls


def test_a_misspelt_action_draws_a_warning(tools):
    with pytest.warns(UserWarning, match="'get_invoce', which is no tool, so 'get_invoice' runs unchecked"):
        agent(scripted("It is open."), tools, actions=["get_invoce"]).invoke(ASK, THREAD)


def test_a_question_for_the_user_may_displace_a_call_from_nowhere():
    call, asking = calls("book_visit", lift="LF-9999"), "Which lift is it? Its number has 4 digits."
    assert select("Book a visit.", [call, call, asking], tools=BOOK).text == asking
