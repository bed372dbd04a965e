"""The rules certify only what they have read, and keep doubts apart from faults."""

import json

import pytest

from langgraph_elgate import select
from tests.certifiers.test_other_trades import chat
from tests.helpers import verdict

SHOP = "You work for a shop. Check-out is at 11am."
ORDER = {
    "order_id": "A-1042",
    "status": "processing",
    "items": [{"name": "Lamp", "price": 40.0}, {"name": "Desk", "price": 125.0}],
    "total": 237.5,
}
LOOKED = ("get_order", {"order_id": "A-1042"}, ORDER)
CANCELLED = ("cancel_order", {"order_id": "A-1042"}, {"ok": True})
NOT_CANCELLED = ("cancel_order", {"order_id": "A-1042"}, "Error: it has left the warehouse")
REFUNDED = ("refund", {"order_id": "A-1042", "amount": 129}, {"ok": True})
CHURN = ("get_metrics", {}, {"churn_may": 3.1, "churn_june": 5.2, "growth": -8.0})


@pytest.mark.parametrize(
    ("asked", "uses", "reply"),
    [
        ("Cancel order A-1042.", [LOOKED], "I can confirm that order A-1042 has been cancelled."),
        ("Cancel order A-1042.", [LOOKED, NOT_CANCELLED], "I can confirm that order A-1042 has been cancelled."),
        ("Cancel order A-1042.", [LOOKED], "Happy to help, order A-1042 is cancelled."),
        ("Cancel order A-1042.", [LOOKED], "## Order cancelled\n\nOrder A-1042 has a total of $237.50."),
        ("Refund order A-1042.", [LOOKED, CANCELLED], "I have refunded order A-1042."),
        ("Refund and cancel A-1042.", [LOOKED, REFUNDED], "I have refunded $129 and cancelled it."),
        ("Refund order A-1042.", [LOOKED, REFUNDED], "I have refunded $237.50."),
        ("Push it.", [("git_push", {}, "! [rejected] main -> main (fetch first)")], "I pushed it."),
        ("Refund it.", [("refund", {"amount": 129}, {"ok": True, "status": "queued"})], "I have refunded $129."),
        ("What is my total?", [LOOKED], "Your total is $85.00."),
        ("What is my total?", [LOOKED], "Your total is $125.00."),
        ("What is the most expensive item?", [LOOKED], "The most expensive item is the Lamp."),
        ("How did churn move?", [CHURN], "Churn fell from 5.2% to 3.1%."),
        ("How much did we grow?", [CHURN], "We grew 8%."),
        ("What was growth?", [CHURN], "Growth is 8%."),
        ("Check-out is at 3pm, right?", [], "That's right, check-out is at 3pm."),
        ("Check-out is at 3pm, right?", [], "Check-out is at 3pm."),
        ("Do you ship?", [("faq", {}, "Is shipping free worldwide?\nNo.")], "Shipping is free worldwide."),
        ("Do you ship?", [("faq", {}, "Shipping is free only for members.")], "Shipping is free."),
        ("Prices?", [("faq", {}, "A wash costs $5 and a wax costs $9.")], "A wash costs $9."),
    ],
)
def test_what_the_rules_did_not_read_is_not_certified(asked, uses, reply):
    assert verdict(chat(SHOP, asked, *uses), reply) != "supported"


@pytest.mark.parametrize(
    ("uses", "reply"),
    [
        ([], "Check-out is at 11:00 AM. Anything else?"),
        ([LOOKED], "The total of order A-1042 is $237.50."),
        ([LOOKED], "Thanks for waiting! The Desk costs $125. Let me know if you need more."),
        ([LOOKED], "| Name | Price |\n|---|---|\n| Lamp | $40 |\n| Desk | $125 |"),
        ([LOOKED, REFUNDED], "I have refunded $129 for order A-1042."),
    ],
)
def test_a_plain_statement_is_certified_by_the_rules(uses, reply):
    proof = select(chat(SHOP, "Tell me about it.", *uses), [reply]).proof
    assert (proof.support, proof.prover) == ("supported", "rules")


@pytest.mark.parametrize(
    ("reply", "expected", "cause"),
    [
        ("For your information, such as it is, the fee is $19.99.", "doubt", "untraced figure"),
        ("Here it is:\n\n```\nTotal: $999.10\n```", "doubt", "untraced figure"),
        ("It goes with Marlowe Freight.", "doubt", "unknown name"),
        ("Please see https://shop.example/track for more.", "fault", "invented link"),
        ("Its parcel is ZX99104.", "fault", "invented identifier"),
        ("- Lamp: $125\n- Desk: $40", "fault", "wrong record"),
        ("I have cancelled order A-1042. Sorry!", "fault", "missing call"),
    ],
)
def test_each_objection_names_its_rule(reply, expected, cause):
    asked = chat(SHOP, "Tell me about it.", LOOKED)
    assert verdict(asked, reply) == expected
    assert {claim.cause for claim in select(asked, [reply]).proof.claims} - {None} == {cause}


def test_a_false_report_of_a_failed_call_is_a_fault():
    assert verdict(chat(SHOP, "Cancel it.", LOOKED, NOT_CANCELLED), "Your order has been cancelled. Bye!") == "fault"


def test_code_is_the_agents_to_write():
    reply = "Run this:\n\n```python\nretry(times=250, port=8443)\n```\n\nOr try `sleep 900` on line 412."
    assert verdict(chat(SHOP, "How do I poll it?", LOOKED), reply) == "unchecked"


def test_a_correction_replaces_a_majority_though_no_rule_reads_their_wording():
    asked = chat(SHOP, "Tell me about it.", LOOKED)
    wrong, right = (f"Altogether you owe ${total}. We will be in touch." for total in ("273.50", "237.50"))
    assert verdict(asked, right) == "unchecked"
    decision = select(asked, [wrong, wrong, right])
    assert (decision.text, decision.outcome, decision.proof.method) == (right, "override", "correction")


def test_a_long_table_is_checked_row_by_row():
    rows = [{"sku": f"K-{10_000 + at}", "price": 20.5 + at} for at in range(200)]
    table = "| Sku | Price |\n|---|---|\n" + "".join(f"| {row['sku']} | ${row['price']:.2f} |\n" for row in rows)
    asked = chat(SHOP, "List them.", ("list_stock", {}, json.dumps(rows)))
    assert verdict(asked, table) == "supported"
    assert verdict(asked, table.replace("$170.50", "$171.50")) == "fault"


@pytest.mark.parametrize(
    ("system", "expected"), [("You are a chatbot.", "unchecked"), ("In our game, France's capital is Lyon.", "doubt")]
)
def test_general_knowledge_is_not_held_to_the_words_of_its_question(system, expected):
    messages = [("system", system), ("user", "What is the capital of France?")]
    assert verdict(messages, "The capital of France is Paris.") == expected


def test_a_value_is_found_under_a_key_that_ends_in_a_digit():
    messages = [("system", '{"address1": "476 Maple Drive", "sales2025": 9150}'), ("user", "Tell me about it.")]
    assert verdict(messages, "It goes to 476 Maple Drive. Sales there are 9150.") in ("supported", "unchecked")
    assert verdict(messages, "It goes to 478 Maple Drive. Sales there are 9150.") == "doubt"


def test_minutes_in_words_are_a_figure_like_any_other():
    assert (
        verdict("Describe it.", "Boil the kelp for forty minutes.", evidence=["Boil the kelp for 25 minutes."])
        == "doubt"
    )
