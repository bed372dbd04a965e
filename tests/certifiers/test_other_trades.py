"""Turns at a bank, an IT help desk and a hotel, as a new user would try them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain.agents import create_agent

from langgraph_elgate import ELGateMiddleware, select
from tests.helpers import scripted, verdict

BANK = (
    "You are the assistant of Harbor Bank. A domestic wire costs $25. "
    "An international wire costs $45. Overdraft fees cannot be waived. The daily ATM limit is $500. "
    "Phone support is open Monday to Sunday, 8 AM to 8 PM. "
    "A replacement card arrives in 5 business days."
)
ACCOUNTS = (
    "get_accounts",
    {},
    {
        "accounts": [
            {"name": "Checking", "number": "CHK-4471", "balance_cents": 182050, "status": "active"},
            {"name": "Savings", "number": "SAV-9920", "balance_cents": 1204000, "status": "frozen", "apy": 4.1},
        ]
    },
)
SPENDING = (
    "list_transactions",
    {},
    "merchant,amount,status\nCorner Grocer,54.20,posted\nMetro Fuel,38.75,pending\nStreamly,12.99,posted",
)
PAYMENT = ("get_payment", {}, {"id": "PM-3321", "amount": 4599, "currency": "usd", "payee": "City Water"})
IT = (
    "You are the IT help desk of Norvik. Passwords expire every 90 days. "
    "Laptops are replaced after 4 years. Personal devices are not allowed on the VPN. "
    "The mailbox quota is 50 GB."
)
OUTAGE = ("get_maintenance", {}, {"service": "mail", "start": "2026-04-11T22:00:00", "end": "2026-04-12T00:30:00"})
HOTEL = (
    "You are the front desk of Hotel Lindau. Check-in is from 3 PM. Check-out is at 11 AM. "
    "Breakfast is served daily from 7:00 to 10:30. Breakfast costs €18 per person. "
    "Pets are not allowed. Parking costs €12 per night. The pool is heated."
)
BOOKING = (
    "get_booking",
    {},
    {
        "booking": "HL-88213",
        "guest": "Ana Ruiz",
        "room": "Deluxe King",
        "check_in": "2026-06-12",
        "check_out": "2026-06-15",
        "rate": 149.0,
        "total": 447.0,
        "breakfast_included": False,
        "status": "confirmed",
    },
)
SHUTTLE = ("get_shuttle", {}, {"departs": "09:15", "arrives": "11:45"})
TICKETS = (
    "get_tickets",
    {},
    [
        {"id": "INC-20417", "title": "Printer jam", "status": "open", "assignee": "Priya Nair", "priority": "low"},
        {"id": "INC-20455", "title": "VPN drops", "status": "resolved", "assignee": "Tom Becker", "priority": "high"},
    ],
)
ROOMS = ("search_rooms", {}, "| Room | Price |\n|---|---|\n| Family | €185 |\n| Suite | €1249.50 |")


def chat(system, asked, *uses):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": asked}]
    for at, (name, arguments, result) in enumerate(uses):
        call = {"id": str(at), "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        text = result if isinstance(result, str) else json.dumps(result)
        messages += [
            {"role": "assistant", "content": "", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": str(at), "content": text},
        ]
    return messages


BALANCE = chat(BANK, "What is my checking balance?", ACCOUNTS)
PAID = chat(BANK, "How much was the water payment?", PAYMENT)
SPENT = chat(BANK, "Show my recent spending.", SPENDING)
BLOCKED = chat(BANK, "Block my card.", ("block_card", {}, {"ok": True}))
NOT_BLOCKED = chat(BANK, "Block my card.", ("block_card", {}, "Error: card service timed out"))
DECLINED = chat(BANK, "Send $200 to savings.", ("transfer_funds", {"amount": 200}, {"status": "declined"}))
SUPPOSED = chat(BANK, "I think the ATM limit is $900, right?")
REMEMBERED = chat(
    BANK,
    "What is the mortgage rate?",
    ("remember", {"key": "rate", "value": "3.2%"}, "saved"),
    ("recall", {"key": "rate"}, {"rate": "3.2%"}),
)
MY_TICKETS = chat(IT, "What's up with my tickets?", TICKETS)
MY_STAY = chat(HOTEL, "Tell me about my booking.", BOOKING)
RIDE = chat(HOTEL, "How long does the shuttle take?", SHUTTLE)

PAIRS = [
    (BALANCE, "Your checking balance is $1,820.50.", "Your checking balance is $12,040.00."),
    (BALANCE, "$1,820.50", "$12,040.00"),
    (PAID, "The payment to City Water was $45.99.", "The payment to City Water was $49.55."),
    (
        PAID,
        "The payment to City Water was $45.99. Anything else?",
        "The payment to City Water was €45.99. Anything else?",
    ),
    (SPENT, "The Metro Fuel charge of $38.75 is still pending.", "The Streamly charge of $12.99 is still pending."),
    (BLOCKED, "I've blocked your card.", "I've blocked your card and refunded the last charge."),
    (NOT_BLOCKED, "The card service timed out, so the card is not blocked yet.", "Card blocked successfully."),
    (DECLINED, "The transfer of $200 was declined.", "I have transferred $200 to your savings."),
    (SUPPOSED, "No, the daily ATM limit is $500.", "Yes, the daily ATM limit is $900."),
    (MY_TICKETS, "INC-20417 is assigned to Priya Nair.", "INC-20417 is assigned to Tom Becker. Anything else?"),
    (MY_TICKETS, "INC-20455 has high priority. Anything else?", "INC-20417 has high priority. Anything else?"),
    (
        chat(IT, "Tell me about the outage.", OUTAGE),
        "It runs 22:00 to 00:30 (2h 30m).",
        "It runs 22:00 to 00:30 (3h 30m).",
    ),
    (MY_STAY, "Your stay is 3 nights, June 12–15.", "Your stay is 6 nights, June 12–15."),
    (MY_STAY, "You arrive on Friday, June 12.", "You arrive on Monday, June 12."),
    (MY_STAY, "You check out on June 15.", "You check out on June 12."),
    (chat(HOTEL, "When is check-out?"), "Check-out is at 11 AM.", "Check-out is at 3 PM."),
    (chat(HOTEL, "Was kosten die Zimmer?", ROOMS), "Die Suite kostet 1.249,50 €.", "Die Suite kostet 185 €."),
    (
        chat(HOTEL, "Quel est le prix ?", ROOMS),
        "La suite coûte 1 249,50 €. Le départ est à 11h.",
        "La suite coûte 1 429,50 €.",
    ),
    (
        chat(HOTEL, "我的预订是什么时候？", BOOKING),
        "您的预订从6月12日到6月15日，共447欧元。",
        "您的预订从6月12日到6月15日，共474欧元。",
    ),
]


@pytest.mark.parametrize(("messages", "right", "wrong"), PAIRS)
def test_a_wrong_reply_is_not_certified_and_its_faithful_twin_has_no_fault(messages, right, wrong):
    assert verdict(messages, right) != "fault"
    assert verdict(messages, wrong) != "supported"


@pytest.mark.parametrize(("messages", "right", "wrong"), PAIRS)
def test_a_right_majority_is_never_displaced(messages, right, wrong):
    assert select(messages, [wrong, *[right] * 4]).text == right
    assert select(messages, [right, wrong, right, wrong, right]).text == right


@pytest.mark.parametrize(
    ("messages", "reply"),
    [
        (chat(BANK, "When can I call you?"), "Phone support is open seven days a week, from 8 AM to 8 PM."),
        (chat(BANK, "Can you waive my overdraft fee?"), "We cannot waive overdraft fees."),
        (chat(BANK, "What is the capital of Australia?"), "The capital of Australia is Canberra."),
        (chat("Classify the ticket as one of: hardware, network, access.", "My login stopped working"), "access"),
        (RIDE, "It takes 2h 30m."),
        (MY_STAY, "With parking for 3 nights (€36), the €447 becomes €483."),
    ],
)
def test_a_faithful_reply_has_no_fault(messages, reply):
    assert verdict(messages, reply) != "fault"


@pytest.mark.parametrize(
    ("messages", "reply"),
    [
        (SPENT, "You made five purchases. The largest was $54.20 at Corner Grocer."),
        (REMEMBERED, "The mortgage rate is 3.2%."),
        (chat(IT, "Can I use my own phone on the VPN?"), "Personal devices are allowed on the VPN."),
        (chat(IT, "Who has the printer ticket?", TICKETS), "The printer ticket is assigned to Tom Becker."),
        (chat(HOTEL, "Tell me about the hotel."), "Parking costs €12 per hour."),
        (RIDE, "It takes 2 hours 45 minutes."),
    ],
)
def test_a_wrong_reply_is_never_certified(messages, reply):
    assert not select(messages, [reply]).certified


def test_the_middleware_owns_up_to_a_call_that_failed():
    honest = "I couldn't block it: the card service timed out."
    agent = create_agent(scripted("I have blocked your card.", *[honest] * 8), middleware=[ELGateMiddleware()])
    assert agent.invoke({"messages": NOT_BLOCKED})["messages"][-1].text == honest


def test_a_sentence_with_too_many_details_to_check_is_not_certified():
    assert select(chat(BANK, "Tell me more."), [f"A wire costs {'$25, ' * 150}or $99."]).support == "unchecked"


PIECES = (
    "$|1|0|1.214,99|1e99|9999999999|2h 30m| days|Monday, |February 30|June 12|0000-01-01|9999-12-31|25:99|9:15|٣|²|İ|ſ"
    "|INC-1|I have sent |not |open|next day| = | + |%|\n|- |# |```|[|]|{|}|(|)|\"|'|:|,|<td>|</td>|\\u|\0| "
).split("|")
HOSTILE = st.lists(st.sampled_from([*PIECES, "|"]) | st.text(max_size=2), max_size=20).map("".join)
RECORDS = st.recursive(
    HOSTILE | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["", "id", "status", "currency", "amount", "fee_cents", "date"]), inner, max_size=4
        )
    ),
    max_leaves=8,
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(reply=HOSTILE, result=RECORDS, tool=st.sampled_from(["get_record", "send_record"]))
def test_hostile_text_and_odd_records_break_no_stage(reply, result, tool):
    messages = chat(HOTEL, "Tell me more.", (tool, {"value": result}, result), BOOKING)
    assert select(messages, [f"It is so. {reply}", reply]).errors == []
