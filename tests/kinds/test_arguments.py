"""Each argument is traced to the conversation. One with no source is a doubt or a fault."""

import json

import pytest
from langchain_core.messages import ToolMessage

from langgraph_elgate import select
from tests.helpers import calls

MEETING = "Book the review for 4 May 2026 at 9am. It takes 30 minutes."
PUMP = {"name": "Floor Pump", "qty": 1, "unit_price": 38.0}
ORDER = {"order_id": "TC-4471", "items": [{"name": "Gravel Tyre", "qty": 2, "unit_price": 42.5}, PUMP], "total": 123.0}


def verdict(asked, key, value, schema=None, tool="book", **others):
    """Say what the gate makes of one argument: it passes, or is a doubt or a fault."""
    parameters = {"properties": {key: schema or {}}, "additionalProperties": True}
    decision = select(asked, [calls(tool, **{key: value}, **others)], tools=[{"name": tool, "parameters": parameters}])
    field = decision.proof.fields[0]
    assert (decision.support == "unsupported") == (field.support == "unsupported")
    return "passes" if field.support != "unsupported" else "doubt" if field.doubted else "fault"


def after_a_look_up(request, record, *earlier):
    look_up = calls("get_order", order_id="TC-4471")
    return [*earlier, ("user", request), look_up, ToolMessage(json.dumps(record), tool_call_id="call-get_order")]


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("start", "2026-05-04T09:00:00.000Z", "2026-05-04T17:00:00.000Z"),
        ("start", "2026-05-04T09:00:00+02:00", "2026-05-21T09:00:00+02:00"),
        ("start", "2026-05-04 09:00:00.000000", "2027-05-21 09:00:00.000000"),
        ("start", "09:00:00.000Z", "17:45:00.000Z"),
        ("end", "2026-05-04T23:59:59Z", "2026-05-21T23:59:59Z"),
        ("duration", "PT30M", "PT45M"),
        ("duration", "PT1800S", "P3D"),
        ("start_time", 1777885200, 1779354000),
        ("sendAt", 1777885200000, 1779354000000),
        ("timestamp", "1777878000", "1779354000"),
    ],
)
def test_a_time_is_traced_in_a_machines_format(key, right, wrong):
    assert [verdict(MEETING, key, right), verdict(MEETING, key, wrong)] == ["passes", "doubt"]


@pytest.mark.parametrize(
    ("said", "period"),
    [("half an hour", "PT30M"), ("an hour", "PT1H"), ("an hour and a half", "PT1H30M"), ("two weeks", "P14D")],
)
def test_a_period_may_be_given_in_words(said, period):
    assert verdict(f"Block {said} for the review.", "duration", period) == "passes"


def test_a_large_amount_is_no_unix_time():
    assert verdict(MEETING, "amount", 1777885200) == "doubt"


@pytest.mark.parametrize(
    ("said", "right", "wrong"),
    [
        ("(415) 555-0132", "+14155550132", "+15155550132"),
        ("415.555.0132", "+14155550132", "+14155550133"),
        ("020 7946 0958", "+442079460958", "+443079460958"),
        ("+44 (0)20 7946 0958", "+442079460958", "+44207946095"),
        ("+353 1 555 0132", "+35315550132", "+35315550123"),
    ],
)
def test_a_phone_number_is_traced_in_e164(said, right, wrong):
    assert [verdict(f"Text me on {said}.", "to", number) for number in (right, wrong)] == ["passes", "fault"]


@pytest.mark.parametrize(
    ("tool", "key", "value", "expected"),
    [
        ("book", "calendar_id", "primary", "passes"),
        ("send", "userId", "me", "passes"),
        ("book", "calendar_id", "unknown", "fault"),
        ("issues", "perPage", 30, "passes"),
        ("issues", "page_size", 100, "passes"),
        ("issues", "maxResults", 25, "passes"),
        ("list_issues", "limit", 50, "passes"),
        ("raise_credit", "limit", 5000, "doubt"),
    ],
)
def test_the_agent_may_choose_a_page_size_or_an_alias(tool, key, value, expected):
    assert verdict("Go ahead with my request.", key, value, tool=tool) == expected


@pytest.mark.parametrize(
    ("key", "value", "schema", "expected"),
    [
        ("amount", 500, {"maximum": 500}, "doubt"),
        ("amount", 20, {"minimum": 20}, "doubt"),
        ("amount", 500, {"description": "At most 500 dollars."}, "doubt"),
        ("order_id", 123, {"description": "The order, e.g. 123."}, "fault"),
        ("order_id", 123, {"description": "Such as 123 or 456."}, "fault"),
        ("order_id", "ORD-12345", {"description": "Such as ORD-12345.", "examples": ["ORD-12345"]}, "fault"),
        ("username", "jdoe", {"description": "For example 'jdoe'."}, "fault"),
        ("account_id", "sandbox", {"description": "Use 'sandbox' if none is given."}, "passes"),
        ("service_id", 24, {"description": "For example, 24 for ironing."}, "passes"),
        ("service_id", 24, {"description": "Cleaning is 23, and ironing is 24."}, "passes"),
    ],
)
def test_a_bound_or_an_example_is_no_source_but_a_listed_choice_is(key, value, schema, expected):
    assert verdict("Go ahead with my request.", key, value, schema) == expected


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("order", "T-999", "fault"),
        ("order_id", 88104, "fault"),
        ("order_id", 143, "fault"),
        ("to", "oda@tarn.example", "fault"),
        ("page", "https://tarn.example/returns", "fault"),
        ("body", "We owe you $917 for T-999.", "fault"),
        ("body", "We owe you $917 for T-310.", "doubt"),
        ("amount", 917, "doubt"),
        ("day", "2026-05-21", "doubt"),
        ("hour", "16:45", "doubt"),
    ],
)
def test_an_identifier_from_nowhere_is_a_fault_and_a_figure_is_a_doubt(key, value, expected):
    assert verdict("Order T-310 cost $129, and its delivery $14. Sort it out.", key, value) == expected


@pytest.mark.parametrize(
    ("asked", "record", "stated"),
    [
        ("Refund the pump on TC-4471.", ORDER, "unit price: 38.0"),
        ("Could you please refund order TC-4471?", {"order_id": "TC-4471", "total": 129}, "total: 129"),
    ],
)
def test_an_amount_that_is_not_the_stated_one_is_a_fault(asked, record, stated):
    call = calls("refund", order_id="TC-4471", amount=57)
    field = select(after_a_look_up(asked, record), [call], tools=[{"name": "refund"}]).proof.fields[1]
    assert (field.support, field.doubted) == ("unsupported", False)
    assert stated in field.reason


@pytest.mark.parametrize(
    "conversation",
    [
        after_a_look_up("Refund half of the pump on TC-4471.", ORDER),
        after_a_look_up("Refund all but the pump on TC-4471.", ORDER),
        after_a_look_up("Refund the pump on TC-4471, less the wear.", ORDER),
        after_a_look_up("Refund the tyre on TC-4471.", ORDER),
        after_a_look_up("Refund TC-4471.", ORDER),
        after_a_look_up("Refund TC-4471.", {"order_id": "TC-4471", "total": 5713}),
        after_a_look_up("Refund the pump on TC-4471.", ORDER | {"items": [PUMP, PUMP | {"name": "Hand Pump"}]}),
        after_a_look_up("Refund the pump on TC-4471.", ORDER | {"tax": 0.07}),
        after_a_look_up("Refund the pump on TC-4471.", ORDER, ("system", "Keep 15% of a refund.")),
    ],
)
def test_an_amount_is_only_a_doubt_if_it_may_have_been_worked_out(conversation):
    others = {"order_id": "TC-4471", "reason": "Less the wear."}
    assert verdict(conversation, "amount", 57.13, tool="refund", **others) == "doubt"


def test_a_price_says_nothing_against_a_figure_that_is_no_amount():
    conversation = after_a_look_up("Refund the pump on TC-4471.", ORDER)
    assert verdict(conversation, "delay", 57, tool="refund", order_id="TC-4471") == "doubt"
