"""How the page shows what an answer rests on, in Chromium."""

import json

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from langgraph_elgate import create_elgate, get_decision, select
from langgraph_elgate._core.record import Decision
from langgraph_elgate._evaluation.pool import as_row
from langgraph_elgate._evaluation.report import render
from tests.helpers import scripted

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=alert(1)>"
ROWS = [
    ["Item", "2018", "2019"],
    *([f"🚋 Line {name}", "31", "32"] for name in "ABCDEFGHIJKL"),
    ["Freight", "44.1", "56.7"],
    ["Other", "56.7", "44.1"],
]
TABLES = {
    "bars": "\n".join(" | ".join(row) for row in ROWS),
    "markdown": "\n".join(f"| {' | '.join(row)} |" for row in [ROWS[0], ["---"] * 3, *ROWS[1:]]),
    "csv": "\n".join(",".join(row) for row in ROWS),
    "html": f"<table>{''.join('<tr><td>' + '</td><td>'.join(row) + '</td></tr>' for row in ROWS)}</table>",
}
REPORT = (
    "— | — | Years ended | —\n— | 2019 | 2018 | 2017\nOpening | 1,264 | 1,100 | 900\nClosing | 1,500 | 1,264 | 1,100"
)
STACKED = "\n".join(
    f"— | — | At June 30, {year}\n— | Cost | Gains\nBonds | {bonds}\nLoans | 77 | 88\nTotal | {total}"
    for year, bonds, total in [(2022, "510 | 32", "587 | 120"), (2021, "430 | 22", "507 | 110")]
)
ORDER = {
    "order_id": "W1234567",
    "note": HOSTILE,
    "items": [{"name": f"part {name}", "stock": "plenty"} for name in "abcdefgh"],
    "total_cost": 84.50,
}
TRAM = "The tram company is based in Norwick."
FARES = ["The museum opens at 9 am.", "A tram ticket costs $4. A ferry ticket costs $6."]
REFUND = {
    "name": "refund",
    "description": "Refund an order.",
    "parameters": {"type": "object", "properties": {"order_id": {"type": "string"}, "amount": {"type": "number"}}},
}


def looked_up(question):
    return [
        HumanMessage(question),
        AIMessage("", tool_calls=[{"name": "get_order", "args": {}, "id": "1"}]),
        ToolMessage(json.dumps(ORDER), tool_call_id="1", name="get_order"),
    ]


def derived(question, table, answer, derivation):
    return select(question, [answer, answer], evidence=[table], derivations=[derivation])


def sampled_by_the_gate():
    """Run a real graph. Give its decision, and the prompt that its model got."""
    model = scripted("Norwick")
    graph = create_elgate(model, evidence=[*FARES, TRAM])
    state = graph.invoke({"messages": [HumanMessage("Where is the tram company based?")]})
    return get_decision(state), model.prompts[0][-1].text


def decisions():
    change = "other_2018 = 56.7\nother_2019 = 44.1\nanswer = other_2019 - other_2018"
    for name, table in TABLES.items():
        yield name, derived("What is the change in Other in 2019 from 2018?", table, "-12.6", change)
    yield "unnamed", derived("What is the change in the closing balance?", REPORT, "236", "answer = 1500 - 1264")
    yield "stacked", derived("What share of the gains in 2021 is from bonds?", STACKED, "0.2", "answer = 22 / 110")
    asked = looked_up("What is the total cost, and what is the delivery date?")
    yield "total", select(asked, ["The total cost is $84.50, and the delivery date is unknown."], kind="prose")
    calls = [{"name": "refund", "args": {"order_id": "W1234567", "amount": 977.13}}]
    yield "call", select(looked_up("Refund my order."), [{"tool_calls": calls}], tools=[REFUND])
    yield "record", select("Extract the fare.", ['{"tram_fare": 4, "town": "Norwick"}'], evidence=[TRAM, FARES[1]])
    for name, reply, evidence in [
        ("both", "The museum opens at 9 am and a tram ticket costs $4.", FARES),
        ("untraced", "The ferry takes 17 hours.", FARES),
        ("long", TRAM, [f"First words. {'It rains a lot. ' * 30}{TRAM} {'It snows too. ' * 30}Last words.", FARES[0]]),
    ]:
        yield name, select("Describe the tram.", [reply], evidence=evidence, kind="prose")
    yield "unchecked", select(looked_up("Tell me about it."), ["The parcel travels slowly."], kind="prose")
    yield "sampled", sampled_by_the_gate()[0]


@pytest.fixture(scope="module")
def decided() -> dict[str, Decision]:
    return dict(decisions())


@pytest.fixture(scope="module")
def report(decided, tmp_path_factory):
    path = tmp_path_factory.mktemp("sources") / "page.html"
    rows = [(as_row({"question": d.question}, name, needs_replies=False), d) for name, d in decided.items()]
    path.write_text(render("Sources", rows, []), encoding="utf-8")
    return path


@pytest.fixture
def proof(page, report, decided):
    """Open a decision by its name, and give its first proof."""

    def opened(name):
        page.goto(report.as_uri())
        row = page.locator(".row").nth(list(decided).index(name))
        row.locator("> summary").click()
        return row.locator(".proof").first

    return opened


@pytest.mark.parametrize("form", TABLES)
def test_a_table_keeps_its_header_and_marks_the_cells_that_the_operands_name(proof, form):
    shown = proof(form)
    assert shown.locator(".operands li").all_inner_texts() == [
        "44.1 from passage 1, cell Other / 2019",
        "56.7 from passage 1, cell Other / 2018",
    ]
    assert shown.locator("th").all_inner_texts() == ROWS[0]
    assert shown.locator("tr:has(mark) td").all_inner_texts() == ROWS[-1]
    assert shown.locator(".cited-cell mark").all_inner_texts() == ["56.7", "44.1"]
    assert "Freight" not in shown.inner_text()
    shown.get_by_text("Show whole passage").click()
    assert shown.locator("tbody td:first-child").all_inner_texts() == [row[0] for row in ROWS[1:]]


def test_the_question_picks_the_cell_of_an_operand_with_no_name(proof):
    shown = proof("unnamed")
    assert "1264 from passage 1, cell Closing / Years ended 2018" in shown.inner_text()
    assert shown.locator("thead tr").count() == 2


def test_a_cell_stands_under_its_own_header_where_two_years_are_stacked(proof):
    shown = proof("stacked")
    assert shown.locator(".operands li").all_inner_texts() == [
        "22 from passage 1, cell Bonds / At June 30, 2021 Gains",
        "110 from passage 1, cell Total / At June 30, 2021 Gains",
    ]
    assert "2021" in shown.locator("table:has(mark) thead").inner_text()
    assert "2022" not in shown.inner_text()
    shown.get_by_text("Show whole passage").click()
    assert [len(table.locator("tr").all()) for table in shown.locator("table").all()] == [5, 5]


def test_a_claim_is_cited_to_the_field_that_holds_its_detail(proof):
    shown = proof("total")
    assert shown.locator("cite").all_inner_texts() == ["tool:get_order"]
    assert shown.locator(".record mark").inner_text() == '"total_cost": 84.5'
    assert "part c" not in shown.inner_text()
    shown.get_by_text("Show whole passage").click()
    assert json.loads(shown.locator(".record").inner_text()) == ORDER
    assert '\n      "name": "part c",\n' in shown.locator(".record").inner_text()
    assert shown.locator("img").count() == 0


def test_every_passage_that_a_claim_rests_on_is_shown(proof):
    claim = proof("both").locator(".claim")
    assert sorted(claim.locator("mark").all_inner_texts()) == ["A tram ticket costs $4.", FARES[0]]
    assert sorted(claim.locator("cite").all_inner_texts()) == ["passage 1", "passage 2"]


def test_each_argument_of_a_call_has_its_source_or_its_fault(proof):
    order, amount = proof("call").locator(".field").all()
    assert order.locator("mark").inner_text() == "W1234567"
    assert amount.locator(".tag").inner_text() == "unsupported"
    assert amount.locator(".why").inner_text() == "Nothing in the conversation gives 977.13."


def test_each_field_of_a_record_has_its_source(proof):
    assert proof("record").locator(".field cite").all_inner_texts() == ["passage 2", "passage 1"]


def test_a_claim_has_the_reason_that_its_decision_prints(proof, decided):
    reason = proof("untraced").locator(".why").inner_text()
    assert "17" in reason
    assert reason in str(decided["untraced"])


def test_an_unchecked_claim_is_not_shown_as_unsupported(proof):
    assert proof("unchecked").locator(".claim .tag").all_inner_texts() == ["unchecked"]


def test_any_passage_opens_whole_even_one_that_is_not_cited(proof):
    shown = proof("long")
    assert "Last words." not in shown.inner_text()
    shown.get_by_text("Show whole passage").click()
    assert shown.locator(".prose").inner_text().startswith("First words.")
    assert shown.locator(".prose").inner_text().endswith("Last words.")
    shown.get_by_text("Show all the evidence").click()
    shown.locator(".evidence .passage:has-text('passage 2')").get_by_text("Show whole passage").click()
    assert FARES[0] in shown.inner_text()


def test_a_passage_has_the_number_that_the_gate_showed_it_under(proof):
    decision, prompt = sampled_by_the_gate()
    assert f'Passage 1: "{TRAM}"' in prompt
    assert (decision.proof.source, decision.proof.passage) == ("passage 2", 0)
    assert '"Norwick" in passage 1, characters' in str(decision)
    assert proof("sampled").locator("cite").all_inner_texts() == ["passage 1"]
