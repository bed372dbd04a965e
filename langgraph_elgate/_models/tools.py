"""Tool calls for a local model, in the `<tool_call>` form that small instruct models are trained on."""

import json
import re
from collections.abc import Sequence
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage

from .types import Json

_ROLES = {"system": "system", "ai": "assistant"}
_CALL = re.compile(r"(?:<tool_call>\s*)+(.*?)(?:</?tool_call>|\Z)", re.DOTALL)
_OFFER = """\
You have access to these tools:
<tools>{tools}</tools>
To look something up, reply with only a call, in this format:
<tool_call>[{{"name": "tool_name", "arguments": {{"argument": "value"}}}}]</tool_call>"""


def as_chat(messages: Sequence[BaseMessage], tools: list[Json] | None) -> list[dict[str, str]]:
    """Write messages for a chat template. Tools are offered once a question, or a small model calls for ever."""
    chat: list[dict[str, str]] = []
    for message in messages:
        if message.type == "tool" and chat:
            chat[-1]["content"] = f"{message.name or 'A tool'} returned: {message.text}\n\n{chat[-1]['content']}"
        elif not getattr(message, "tool_calls", None):
            chat.append({"role": _ROLES.get(message.type, "user"), "content": str(message.text)})
    if tools and messages[-1].type != "tool":
        return [{"role": "system", "content": _OFFER.format(tools=json.dumps(tools))}, *chat]
    return chat


def with_tool_calls(message: AIMessage, tools: list[Json] | None) -> AIMessage:
    """Turn the calls in a message's text into tool calls. One that cannot be read stays as text."""
    if not tools or not (match := _CALL.search(message.text)):
        return message
    try:
        found = json.loads(match[1])
        calls = [
            {"name": str(call["name"]), "args": dict(call["arguments"]), "id": uuid4().hex, "type": "tool_call"}
            for call in (found if isinstance(found, list) else [found])
        ]
    except (ValueError, TypeError, KeyError):
        return message
    return message.model_copy(update={"content": "", "tool_calls": calls}) if calls else message
