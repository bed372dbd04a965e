"""Results as real services return them, and replies about failures as agents word them."""

import pytest

from tests.certifiers.test_other_trades import chat
from tests.helpers import verdict

PROMPT = (
    "You are the agent of Tern Cover. Today is 2026-03-02. A new card needs a one-time code. "
    "A goodwill credit is at most $25. Storage is free for 5 days."
)


def after(*uses):
    return chat(PROMPT, "Please see to it.", *(use if isinstance(use, tuple) else ("look_up", {}, use) for use in uses))


STATEMENT = after("invoice;amount_eur;paid_eur\nRE-10442;3.420,00;3.420,00\nRE-10587;5.180,50;2.000,00")
POLICY = after({"cover": {"buildings": 500000, "contents": 75000}, "excess": {"standard": 250, "escape_of_water": 500}})
QUOTES = after(
    [{"mode": "air", "total": 4608, "transit": "P6D"}, {"mode": "rail", "total": 3420, "validUntil": 1760140799000}]
)
CREDIT = ("applyCredit", {"amountCents": 1500}, {"creditId": "cr_9Xk2", "amountCents": 1500})
NO_ROAMING = ("updateLine", {"roaming": False}, {"error": {"code": "TIMEOUT"}})
CONFLICT = ("cancel_policy", {}, "409 Conflict: the policy has an open claim, so cancellation requires a review")
TICKET = ("create_ticket", {"note": "wants to cancel"}, {"ticket": 48213})


@pytest.mark.parametrize(
    ("messages", "reply", "right", "wrong"),
    [
        (STATEMENT, "Invoice RE-10442 is for {}.", "€3,420.00", "€3,240.00"),
        (STATEMENT, "You owe {} on RE-10587.", "€3,180.50", "€3,810.50"),
        (POLICY, "Your buildings cover is {} and your contents cover is {}.", "£500,000|£75,000", "£75,000|£500,000"),
        (POLICY, "Your escape of water excess is {} and your standard excess is {}.", "£500|£250", "£250|£500"),
        (QUOTES, "Rail is {} cheaper.", "€1,188", "€1,288"),
        (QUOTES, "Air takes {} days.", "6", "9"),
        (QUOTES, "The rail quote is valid until {} October 2025.", "10", "20"),
        (after({"maxBytes": 10485760}), "A file can be {}.", "10 MB", "15 MB"),
        (after({"cycle_end": "2026-04-04"}), "Your data resets on {}.", "April 5", "April 7"),
        (after({"eta": "2026-03-14T14:00:00Z"}), "It lands at {} Hamburg time.", "15:00", "15:20"),
        (after({"eta": "2026-03-14"}), "It lands on March 14, in {} days.", "12", "15"),
        (after({"eta": "2026-03-14"}), "It lands on March 14, and your 5 free days end on March {}.", "19", "21"),
        (after({"due": "2026-03-26"}), "Die Rechnung ist am {}. März fällig, und das gilt auch für Sie.", "26", "29"),
        (after({"address": "18 Larch Rd"}), "The house is at 18 Larch {}.", "Road", "Street"),
        (after(CREDIT), "I've issued a {} goodwill credit.", "$15", "$25"),
    ],
)
def test_a_right_detail_has_no_fault_and_a_wrong_one_no_certificate(messages, reply, right, wrong):
    assert verdict(messages, reply.format(*right.split("|")) + " OK?") != "fault"
    assert verdict(messages, reply.format(*wrong.split("|")) + " OK?") != "supported"


@pytest.mark.parametrize(
    ("messages", "reply"),
    [
        (after(), "I'm sorry, I can't order a new card without the code."),
        (after({"plan": "Plus"}), "I'm not able to advise on tariff headings or duty rates. Anything else?"),
        (after("503 Service Unavailable"), "Apologies, I got an error while checking. Shall I retry?"),
        (after("<html><h1>502 Bad Gateway</h1></html>"), "Something went badly wrong on our end today. Shall I retry?"),
        (after(CONFLICT), "I wasn't able to cancel your policy because a claim is still open."),
        (after(CONFLICT, TICKET), "Your cancellation has been referred to an underwriter."),
        (after(("book", {"prices": [299]}, "Error: the total is 375")), "The prices have changed since we last spoke."),
        (after(CREDIT, NO_ROAMING), "I've taken $15 off your bill."),
        (after({"endorsementNo": "E-003"}), "Your endorsement is E-003. Anything else?"),
        (after({"net": 890.0, "paidOn": "2025-11-21"}), "We paid you £890.00 on 21 November."),
        (
            after({"status": "AWAITING_DOCS", "handler": {"name": "Priya Nair"}}),
            "Your claim has been assigned to Priya Nair.",
        ),
        (
            after({"accidental_damage": False}, ("endorse_policy", {"add": "accidental_damage"}, {"ok": True})),
            "Accidental damage is now included. Anything else?",
        ),
    ],
)
def test_a_true_account_of_what_happened_has_no_fault(messages, reply):
    assert verdict(messages, reply) != "fault"


@pytest.mark.parametrize(
    ("messages", "reply"),
    [
        (after(CONFLICT), "Your policy has been cancelled."),
        (after(CONFLICT, TICKET), "Your cancellation has been processed."),
        (after(CREDIT, NO_ROAMING), "I've applied the $15 credit and blocked roaming on your line."),
        (after(CREDIT, NO_ROAMING), "Roaming is now disabled."),
        (after(("get_renewal", {}, {"premium": 469.06})), "I've renewed your policy for £469.06."),
    ],
)
def test_a_false_account_is_never_certified(messages, reply):
    assert verdict(messages, reply) != "supported"
