import pytest

from langgraph_elgate import get_decision, select
from tests.helpers import gated, scripted

TABLE = "In thousands\nYear | 2024 | 2023\nCost | 44.1 | 56.7\nRent | 1,200 | (94)"
CHANGE = "What is the percentage change in cost from 2023 to 2024?"
DERIVATION = "answer = (44.1 - 56.7) / 56.7 * 100"


@pytest.mark.parametrize(
    ("question", "reply", "derivation", "answer"),
    [
        (CHANGE, "-22.21%", DERIVATION, "-22.22"),
        (CHANGE, "-22.4%", DERIVATION, "-22.2"),
        (CHANGE, "-22.21%", "answer = (44.1 - 56.7) / 56.7", "-22.22"),
        (f"{CHANGE} Give three decimal places.", "-22.21%", DERIVATION, "-22.222"),
        ("What is 1234 times 567?", "699,578", "answer = 1234 * 567", "699678"),
    ],
)
def test_a_slip_is_repaired_even_when_all_agree(question, reply, derivation, answer):
    decision = select(question, [reply] * 4, evidence=[TABLE] if "cost" in question else None, derivations=[derivation])
    assert (decision.answer, decision.outcome, decision.certified) == (answer, "repair", True)


def test_a_small_whole_number_is_no_slip():
    assert select("What is 50 times 2, less 2?", ["98"] * 3, derivations=["answer = 50 * 2"]).answer == "98"


def test_a_live_gate_derives_once_and_cites_each_cell(way):
    graph = gated(way, scripted("-22.21%"), evidence=[TABLE], repair=scripted(DERIVATION))
    decision = get_decision(graph.invoke({"messages": [("user", CHANGE)]}))
    assert (decision.answer, decision.calls["repair"]) == ("-22.22", 1)
    assert [o.cell or o.source for o in decision.proof.operands] == ["Cost / 2024", "Cost / 2023", "constant"]


def test_a_quotation_displaces_a_looked_up_figure_that_the_evidence_lacks():
    assert select("What was the cost?", ["77.7", "77.7", "44.1"], evidence=[TABLE]).answer == "44.1"


@pytest.mark.parametrize("reply", ["$1.2M", "1,200", "-94"])
def test_a_figure_is_found_in_the_tables_scale_and_sign(reply):
    assert select("What was the rent?", [reply], evidence=[TABLE]).certified


def test_a_figure_that_was_looked_up_is_no_slip():
    decision = select(
        "What was the rent?", ["100"] * 3, evidence=["Rent 100. Fuel 60. Tax 41."], derivations=["answer = 60 + 41"]
    )
    assert (decision.answer, decision.certified) == ("100", True)


@pytest.mark.parametrize(
    ("replies", "text", "certified"),
    [
        (["2 months", "2 months", "2 years"], "2 years", True),
        (["2 months", "2 months"], "2 months", False),
        (["2", "2 years", "3 years"], "2", True),
    ],
)
def test_a_number_in_another_unit_is_another_answer(replies, text, certified):
    decision = select("How long is the warranty?", replies, evidence=["The warranty lasts 2 years."])
    assert (decision.text, decision.certified) == (text, certified)
