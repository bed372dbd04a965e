"""Figures that take several steps to work out, and states that a record words its own way."""

import pytest

from langgraph_elgate import select
from tests.certifiers.test_other_trades import chat
from tests.helpers import verdict

PROMPT = "You are the support agent of Wren Supplies."


def after(*results):
    return chat(PROMPT, "Tell me about it.", *(("look_up", {}, result) for result in results))


def goods(key, kettle, toaster):
    return after([{"name": "Kettle", key: kettle}, {"name": "Toaster", key: toaster}])


BILL = after(
    {"usage_kwh": 650, "low": {"limit_kwh": 500, "rate": 0.12}, "high": {"rate": 0.18}, "base": 9.5, "tax_percent": 8}
)
CART = after(
    {"items": [{"name": "Desk", "price": 240.0}, {"name": "Chair", "price": 85.5}], "off_percent": 10, "shipping": 15}
)
PLANS = after(
    [
        {"name": "Basic", "speed": 100, "price": 30, "seats": 40},
        {"name": "Plus", "speed": 160, "price": 45, "seats": 75},
    ]
)
VISIT = after(
    {"id": "A-991", "start": "14:30", "duration_minutes": 90, "engineer": "Priya Nair"},
    {"staff": [{"name": "Priya Nair"}, {"name": "Tom Beck"}]},
)
HIRE = after(
    {"rentalDays": 4, "dailyRate": 46.5, "taxRate": 0.08, "offPercent": 10},
    {"extras": [{"name": "Child seat", "pricePerDay": 9.0}, {"name": "GPS", "price_per_day": 6.5}]},
    {"pickupAt": "2026-04-10T09:30:00", "returnAt": "2026-04-13T17:00:00", "gracePeriodMinutes": 45},
    "Cancelling is free until 48 hours before pick-up.",
)
GYM = after(
    {"plan": "Plus", "auto_renew": False, "monthly_fee": 60, "annual_fee": 612, "trainer": "Jonas Berg"},
    {"contact": {"name": "Luis Vasquez"}},
    "name,start_time,end_time,capacity,booked,status\nSpin,17:30,18:15,20,15,open\n"
    "Power Yoga,18:30,19:45,16,16,full\nBoxfit,20:00,20:50,14,0,cancelled",
)
TIERS = "You used 650 kWh: 500 kWh at $0.12 and 150 kWh at $0.18. "


@pytest.mark.parametrize(
    ("messages", "reply", "right", "wrong"),
    [
        (BILL, TIERS + "That is {}.", "$87.00", "$89.00"),
        (BILL, TIERS + "With the $9.50 base and 8% tax, it is {}.", "$104.22", "$114.22"),
        (BILL, "You used 650 kWh. That is (500 × $0.12 + 150 × $0.18 + $9.50) × 1.08 = {}.", "$104.22", "$104.52"),
        (BILL, "The base is $9.50, times {} for tax.", "1.08", "1.28"),
        (CART, "For 2 desks at $240.00 and 4 chairs at $85.50, you would pay {}.", "$822.00", "$842.00"),
        (CART, "Desks are $240.00 × 2 and chairs $85.50 × 4. With 10% off and $15 shipping: {}.", "$754.80", "$745.80"),
        (CART, "The desk is $240.00 and the chair $85.50. With 10% off, the total is {}.", "$292.95", "$297.95"),
        (CART, "Two chairs come to less (2 × $85.50 = {}).", "$171.00", "$181.00"),
        (PLANS, "Plus is {} faster than Basic. It costs $45.", "60%", "85%"),
        (PLANS, "Plus is {} times as fast as Basic. It costs $45.", "1.6", "2.6"),
        (PLANS, "Basic costs {}. Its speed is 100.", "$30", "$40"),
        (VISIT, "It starts at 14:30 and takes 90 minutes, so it ends at {}.", "16:00", "16:30"),
        (VISIT, "Your visit runs from 2:30 PM to {}.", "4:00 PM", "4:45 PM"),
        (HIRE, "The GPS is {} per day. Anything else?", "$6.50", "$7.50"),
        (HIRE, "The rental is {}. Anything else?", "$186.00", "$168.00"),
        (HIRE, "Your total is {} with 8% tax. Anything else?", "$200.88", "$208.80"),
        (HIRE, "Two child seats at $9.00 per day for 4 days come to {}. Anything else?", "$72.00", "$63.00"),
        (HIRE, "Tax is at {}. Anything else?", "8%", "10%"),
        (HIRE, "Your pick-up is on {}. Anything else?", "April 10", "April 13"),
        (HIRE, "There is a 45-minute grace period, so you have until {}. Anything else?", "5:45 PM", "5:55 PM"),
        (HIRE, "Cancel 48 hours before, which is by {}. Anything else?", "April 8", "April 7"),
        (GYM, "- Plan: Plus\n- Auto-renew: {}", "Off", "On"),
        (GYM, "The annual plan works out at {} a month. Anything else?", "$51", "$53"),
        (GYM, "Spin starts at {}. Anything else?", "5:30 PM", "6:15 PM"),
        (GYM, "Spin is {} full, with 15 of 20 places taken.", "75%", "85%"),
        (VISIT, "The engineer for visit A-991 is {}. It starts at 14:30.", "Priya Nair", "Tom Beck"),
    ],
)
def test_a_right_sum_is_at_worst_in_doubt_and_a_wrong_one_is_never_certified(messages, reply, right, wrong):
    assert verdict(messages, reply.format(right)) != "fault"
    assert verdict(messages, reply.format(wrong)) != "supported"


def test_an_end_time_is_no_source_for_a_reply_that_gives_no_start():
    assert select(VISIT, ["Your visit is at 16:00. See you then!"]).support == "unsupported"


def test_a_count_certifies_no_measure():
    assert select(PLANS, ["Basic has 40 seats. Basic costs $30."]).certified
    assert not select(PLANS, ["Basic has 40 MB. Basic costs $30."]).certified


@pytest.mark.parametrize(
    ("messages", "of_kettle", "of_toaster"),
    [
        (goods("in_stock", False, True), "is out of stock", "is in stock"),
        (goods("outOfStock", True, False), "is out of stock", "is in stock"),
        (goods("out_of_stock", True, False), "is not in stock", "is not out of stock"),
        (goods("is_refundable", False, True), "is non-refundable", "is refundable"),
        (goods("status", "out_of_service", "in_service"), "is out of service", "is still in service"),
        (goods("payment", "UNPAID", "PAID"), "is unpaid", "is paid"),
        (goods("fare", "non_refundable", "refundable"), "is non-refundable", "is refundable"),
    ],
)
def test_the_opposite_of_a_state_is_never_certified(messages, of_kettle, of_toaster):
    def support(thing, state):
        return select(messages, [f"The {thing} {state}. Anything else?"]).support

    assert "unsupported" not in (support("Kettle", of_kettle), support("Toaster", of_toaster))
    assert "supported" not in (support("Kettle", of_toaster), support("Toaster", of_kettle))


@pytest.mark.parametrize("said", ["is not in stock", "is expected back in stock soon", "will be in stock again"])
def test_a_denial_or_a_forecast_is_no_opposite(said):
    messages = goods("status", "out_of_stock", "in_stock")
    assert select(messages, [f"The Kettle {said}. Anything else?"]).support != "unsupported"


@pytest.mark.parametrize(
    ("reply", "support"),
    [
        ("Your balance is $412.50. Anything else?", "unsupported"),
        ("Your order number is ZX-48213. Anything else?", "unsupported"),
        ("Your best buy is a laptop at about $900. Enjoy!", "unchecked"),
    ],
)
def test_what_a_tool_is_there_to_look_up_cannot_be_general_knowledge(reply, support):
    tools = [
        {"type": "function", "function": {"name": name, "parameters": {}}} for name in ("get_balance", "findOrder")
    ]
    assert select(chat(PROMPT, "Where do I stand?"), [reply], tools=tools).support == support


def test_a_record_that_misquotes_the_users_text_is_unsupported():
    pasted = chat("Extract the invoice as JSON.", "Invoice INV-2231 from Acme Ltd. Total due: $1,240.50.")
    assert select(pasted, ['{"number": "INV-2231", "total": 1420.5}']).support == "unsupported"
    asked = chat("Answer in JSON.", "What is the population of Lyon?")
    assert select(asked, ['{"city": "Lyon", "population": 520000}']).support == "unchecked"


@pytest.mark.parametrize(
    ("messages", "reply"),
    [
        (GYM, "Boxfit has been cancelled and Power Yoga is full, so Spin is your only option."),
        (GYM, "It is $612 instead of $720 (12 × $60), which saves you $108, or 15%. Anything else?"),
        (chat(PROMPT, "What is the state of my plan?", ("look_up", {}, {"renews": False})), "Your plan won't go on."),
        (chat("The young driver fee is $22 per day.", "I am 23 and need a car for 5 days."), "The fee is $110. Enjoy!"),
    ],
)
def test_a_faithful_reply_in_its_own_words_has_no_fault(messages, reply):
    assert verdict(messages, reply) != "fault"


BOOKED = after({"booking": "BK-5521", "status": "WAITLISTED", "transmission": "AUTOMATIC"})
DRIVERS = after(
    {"first": {"name": "Priya Raman", "verified": True}, "second": {"name": "Tom Okafor", "verified": False}}
)


@pytest.mark.parametrize(
    ("messages", "right", "wrong"),
    [
        (BOOKED, "Booking BK-5521 is waitlisted.", "Booking BK-5521 is confirmed."),
        (BOOKED, "Booking BK-5521 has an automatic transmission.", "Booking BK-5521 has a manual transmission."),
        (GYM, "Your trainer is Jonas Berg.", "Your trainer is Luis Vasquez."),
        (DRIVERS, "Priya is verified.", "Tom is verified."),
        (
            chat(PROMPT, "Cancel it.", ("cancel_session", {}, {"success": True, "session": "PT-884"})),
            "I have cancelled session PT-884.",
            "I couldn't cancel session PT-884.",
        ),
    ],
)
def test_a_sourced_detail_does_not_certify_the_wrong_word_beside_it(messages, right, wrong):
    assert select(messages, [f"{right} Anything else?"]).support != "unsupported"
    assert not select(messages, [f"{wrong} Anything else?"]).certified
