"""In a conversation, the words around a short answer are no part of it."""

import pytest
from langchain_core.messages import HumanMessage, ToolMessage

from langgraph_elgate import get_decision, select
from tests.helpers import calls, gated, scripted

ORDER = '{"total": 129.0, "carrier": "Fernway", "eta": "2024-05-04"}'


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("What did I pay for order A1042?", "You paid $129.00.", "You paid $139.00."),
        ("Which carrier has order A1042?", "We used Fernway.", "We used Boxly."),
        ("Which carrier has order A1042?", "It went with Fernway.", "It went with Boxly."),
        ("When does order A1042 arrive?", "Expect it on May 4.", "Expect it on May 9."),
    ],
)
def test_only_the_wrong_one_is_unsupported(question, right, wrong):
    asked = [HumanMessage(question), calls("get", order="A1042"), ToolMessage(ORDER, tool_call_id="call-get")]
    assert select(asked, [right]).support != "unsupported"
    assert select(asked, [wrong]).support == "unsupported"
    assert select(asked, [right, right, wrong]).text == right


@pytest.mark.parametrize("reply", ["I've booked it.", "I've cancelled it.", "I've dispatched an engineer."])
def test_a_short_report_of_an_action_needs_its_call(reply):
    asked = [("system", "You dispatch lift engineers."), ("user", "Book a visit.")]
    assert select(asked, [reply]).support == "unsupported"


def test_a_decision_in_shadow_says_what_the_user_got():
    asked = [HumanMessage("Tell me about A1042."), calls("get"), ToolMessage(ORDER, tool_call_id="call-get")]
    model = scripted("The carrier is Fernway. The total is $139.", "The carrier is Fernway. The total is $129.")
    decision = get_decision(gated("middleware", model, shadow=True).invoke({"messages": asked}))
    assert "the user got the first reply instead: The carrier is Fernway. The total is $139." in str(decision)


@pytest.mark.parametrize("wrong_at", [0, 4])
def test_a_yes_with_a_doubted_figure_does_not_win_on_the_votes_of_other_yeses(wrong_at):
    question = HumanMessage("Is order A1042 on its way, and at what cost?")
    asked = [question, calls("get", order="A1042"), ToolMessage(ORDER, tool_call_id="call-get")]
    replies = [f"Yes, it is, and it costs ${139 if at == wrong_at else 129}." for at in range(5)]
    assert select(asked, replies).text == "Yes, it is, and it costs $129."
