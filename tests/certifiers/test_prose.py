import json

import pytest

from langgraph_elgate import get_decision, select
from tests.helpers import ASK, HARBOR, gated, scripted

POLICY = (
    "Unopened items can be returned within 30 days of delivery. "
    "Refunds go to the original card and take 5 business days."
)
QUESTION = "Can I return an unopened kettle, and how do I get my money?"
GOOD = "You can return it within 30 days of delivery. The refund goes to your original card."
BAD = "You can return it within 30 days of delivery. A courier collects it free of charge."
CHAT = {"messages": [("user", QUESTION)]}
RECORD = json.dumps(
    {"name": "Cafe Luna", "state": "CA", "hours": "9:0-17:0", "OutdoorSeating": True, "WiFi": "no", "Music": None}
)


def proof(reply, evidence=POLICY):
    return select(QUESTION, [reply], evidence=[evidence], kind="prose").proof


def test_greetings_offers_and_markers_are_not_claims_and_each_claim_has_its_place():
    reply = (
        "Hi Dana! Thanks for reaching out.\n1. Return it within thirty days [1].\n"
        "- Refunds go to the original card.\nLet me know if you need anything else!"
    )
    claims = proof(reply).claims
    assert [reply[c.reply_start : c.reply_end] for c in claims] == [
        "Return it within thirty days [1].",
        "Refunds go to the original card.",
    ]
    assert [POLICY[c.start : c.end][:7] for c in claims if c.supported] == ["Unopene", "Refunds"]


@pytest.mark.parametrize(
    "claim",
    [
        "Refunds take 7 business days.",
        "Refunds take two business days.",
        "Refunds take 30 business days.",
        "Refunds go to the original Visa card.",
        "Items can be returned until 3 March 2025.",
        "Unopened items cannot be returned.",
        "Shipping is free.",
        "I cannot say for sure, but you get a bonus voucher.",
    ],
)
def test_one_bad_claim_voids_the_reply(claim):
    assert [c.supported for c in proof(f"{GOOD} {claim}").claims] == [True, True, False]


@pytest.mark.parametrize(
    ("claim", "held"),
    [
        ("Cafe Luna has outdoor seating.", True),
        ("Its hours are 9 am to 5 pm.", True),
        ("Cafe Luna has no WiFi.", True),
        ("Its hours are 9 am to 6 pm.", False),
        ("Cafe Luna has WiFi.", False),
        ("Cafe Luna has no outdoor seating.", False),
        ("Cafe Luna has no music.", False),
    ],
)
def test_a_json_record_is_evidence(claim, held):
    assert (proof(claim, RECORD).support == "supported") == held


@pytest.mark.parametrize(
    ("evidence", "faithful", "changed"),
    [
        ("Shipping is free on orders over $50.", "Orders above $50 ship free.", "Orders under $50 ship free."),
        ("Shipping is free on orders over $50.", "Orders over $50 ship free.", "Orders over €50 ship free."),
        (POLICY, "Items can be returned within 30 days.", "Items can be returned within 30 weeks."),
        ("The dose is 5 mg daily.", "The daily dose is 5mg.", "The daily dose is 5 g."),
        ("Revenue increased to $4.2 million.", "Revenue rose to $4.2M.", "Revenue rose to $4.2 billion."),
        ("Revenue increased to $4.2 million.", "Revenue grew to $4.2 million.", "Revenue fell to $4.2 million."),
        ("The warranty lasts two years.", "It is a 2-year warranty.", "The warranty lasts 2 months."),
        ("Oslo is cloudy at -5°C.", "Oslo is cloudy, at −5 °C.", "Oslo is cloudy at 5°C."),
        ("Oslo is cloudy at 5°C.", "Oslo is cloudy, at 5°.", "Oslo is cloudy at 5°F."),
        ("Support opens at 9 am.", "Support opens at 9:00.", "Support opens at 9 pm."),
        ("Write to help@acme.io.", "Write to help@acme.io today.", "Write to help@acme.com."),
        ("Read acme.io/help.", "Read https://www.acme.io/help.", "Read https://acme.io/refund."),
        ("Dogs are not allowed.", "No, dogs aren't allowed.", "Yes, dogs are allowed."),
        ("Dogs are allowed.", "Yes, dogs are allowed.", "No, dogs are not allowed."),
        ("Calder runs the Harbor Line.", "Currently Calder runs the Harbor Line.", "Acme runs the Harbor Line."),
        ('{"order": "A-104", "carrier": "UPS"}', "UPS has order A-104.", "UPS has order B-104."),
        ('{"order": 15, "due": "2026-03-14"}', "The order is due March 14, 2026.", "The order is due March 15, 2026."),
        ('{"order": 15, "due": "2026-03-14"}', "The order is due on 14 March.", "The order is due on 14 April."),
        ("In 2026, the fair opens on 3 May.", "The fair opens on May 3, 2026.", "The fair opens on May 4, 2026."),
        (
            f"{POLICY} Sale items cannot be returned.",
            "No, sale items cannot be returned.",
            "Yes, sale items can be returned within 30 days.",
        ),
        (
            "Sale items cannot be returned. Faulty sale items can be returned.",
            "Faulty sale items can be returned.",
            "Faulty sale items cannot be returned.",
        ),
    ],
)
def test_one_changed_unit_direction_code_or_date_voids_a_claim(evidence, faithful, changed):
    assert proof(faithful, evidence).support != "unsupported"
    assert proof(changed, evidence).support != "supported"


@pytest.mark.parametrize(
    ("question", "replies"),
    [
        ("Can I return a sale item?", ["Yes, sale items can be returned.", "Sorry, sale items cannot be returned."]),
        ("Where is my order?", ["Your order has shipped with FedEx.", "Your order has shipped with UPS."]),
        ("What is the weather in Oslo?", ["It is 15°C and sunny in Oslo.", "It's 12°C and cloudy in Oslo."]),
        ("What is the weather in Oslo?", ["It is sunny and 15°C.", "It is cloudy with a temperature of 12°C."]),
    ],
)
def test_advice_or_a_sentence_of_several_facts_is_prose(question, replies):
    evidence = ["Sale items cannot be returned.", '{"status": "shipped", "carrier": "UPS"}', "Oslo: cloudy, 12°C"]
    decision = select(question, replies, evidence=evidence)
    assert (decision.kind, decision.support) in [("prose", "supported"), ("prose", "unchecked")]


@pytest.mark.parametrize(
    "empty", ["", "I cannot answer that.", "Happy to help! Let me know if you need anything else."]
)
def test_saying_nothing_never_wins(empty):
    assert select(QUESTION, [empty, empty, BAD], evidence=[POLICY]).winner == 2


@pytest.mark.parametrize(("rewrite", "outcome"), [(GOOD, "repair"), ("You get cash in any store.", "kept")])
def test_the_repair_rewrites_the_best_reply_and_needs_a_certificate(way, rewrite, outcome):
    repair, wrong = scripted(rewrite), GOOD.replace("30", "45")
    state = gated(way, scripted(wrong), n=2, evidence=[POLICY], repair=repair).invoke(CHAT)
    assert (get_decision(state).outcome, state["messages"][-1].text) == (outcome, GOOD if rewrite == GOOD else wrong)
    assert 'Unsupported claim 1: "You can return it within 45' in repair.prompts[0][-1].text


@pytest.mark.parametrize(
    ("ask", "reply"),
    [
        (CHAT, BAD),
        (CHAT, "A courier collects it free of charge, and"),
        (ASK, "The answer is Norwick. A courier drives you there free."),
    ],
)
def test_with_abstain_no_unsupported_claim_reaches_the_user(way, ask, reply):
    graph = gated(way, scripted(reply), evidence=[POLICY, HARBOR], on_uncertified="abstain", repair=False)
    assert "courier" not in graph.invoke(ask)["messages"][-1].text


@pytest.mark.parametrize(
    ("quotation", "held"),
    [
        ("refunds go to the original card", True),
        ("Money is refunded to your card", False),
        ("within 30 days", False),
        (None, False),
    ],
)
def test_a_chat_models_support_needs_a_real_quotation(quotation, held):
    checker = scripted(json.dumps({"1": quotation}))
    replies = ["Your money lands back on the card.", "Your money lands back on the card. Thanks!"]
    decision = select(QUESTION, replies, evidence=[POLICY], certifier=checker)
    assert (decision.certified, decision.calls["certify"], decision.proof.method) == (held, 1, "quotation")


def test_when_the_chat_model_fails_the_default_stands_in():
    decision = select(QUESTION, [BAD, GOOD], evidence=[POLICY], certifier=scripted("no idea"))
    assert (decision.winner, decision.proof.method, decision.errors[0].stage) == (1, "claims", "certify")
