import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from langgraph_elgate._models.tools import as_chat, with_tool_calls
from tests.helpers import calls

TOOLS = [{"name": "search"}]


def test_tools_are_offered_until_one_has_answered():
    assert "<tools>" in as_chat([HumanMessage("Who?")], TOOLS)[0]["content"]
    answered = [HumanMessage("Who?"), calls("search"), ToolMessage("Ines", name="search", tool_call_id="1")]
    assert as_chat(answered, TOOLS) == [{"role": "user", "content": "search returned: Ines\n\nWho?"}]


@pytest.mark.parametrize(("body", "count"), [('[{"name": "search", "arguments": {"q": 1}}]', 1), ("[{", 0), ("[1]", 0)])
def test_a_call_is_read_or_left_as_text(body, count):
    message = with_tool_calls(AIMessage(f"<tool_call>{body}</tool_call>"), TOOLS)
    assert (len(message.tool_calls), bool(message.text)) == (count, not count)


def test_a_tag_that_is_repeated_or_never_closed_still_gives_the_call():
    written = AIMessage('<tool_call>\n<tool_call>{"name": "search", "arguments": {}}<tool_call>')
    assert [call["name"] for call in with_tool_calls(written, TOOLS).tool_calls] == ["search"]
