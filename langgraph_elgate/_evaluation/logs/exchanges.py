"""Reads a request to a model and its response, as providers' APIs take and give them."""

from typing import Any

from ..._models.transcript import as_messages
from ..._models.types import Json, Message
from .fields import fields, first, parsed
from .messages import GAP, is_message, plain

ASKED = ("messages", "input", "contents", "prompt")
ANSWERED = ("choices", "generations", "candidates", "response", "output", "outputs", "completion", "response_obj")
_WRAPPERS = "request proxy_server_request body values kwargs input inputs input_body_json config tool_config".split()


def opened(data: Any) -> Json:
    """Give a request's fields, out of whatever wraps them."""
    if not isinstance(value := parsed(data), dict) or is_message(value):
        return {"input": data}
    record = fields(value)
    for key in _WRAPPERS:
        if isinstance(record.get(key), dict) and not is_message(record[key]):
            record |= opened(record.pop(key))
    return record


def _messages(data: Any, speaker: str | None) -> list[Message]:
    """Read a message or a list of them. Where a `speaker` is named, anything else is what the speaker said."""
    items = value if isinstance(value := parsed(data), list) else [value]
    # LangChain logs a model's input as a batch of one conversation.
    if len(items) == 1 and isinstance(items[0], list) and all(map(is_message, items[0])):
        items = items[0]
    if speaker and items and not any(map(is_message, items)):
        items = [{"role": speaker, "content": data}]
    return as_messages(message for item in items for message in plain(item, speaker or "user"))


def request(data: Json) -> list[Message]:
    """Read an opened request's messages, after its system prompt and a gap for any that the provider keeps."""
    if data.keys().isdisjoint(ASKED):
        raise ValueError("it needs `messages`, a list of the conversation's messages")
    system = first(data, "system", "instructions", "system_instruction")
    before = [{"role": "system", "content": fields(system).get("parts", system)}] if system else []
    is_kept = first(data, "previous_response_id", "cached_content") or ("input" in data and "conversation" in data)
    gap = [GAP] if is_kept else []
    # Gemini's SDK may run the tools itself, and OpenAI lists a stored completion's messages as a page.
    said = first(fields(data.get("response")), "automatic_function_calling_history") or first(data, *ASKED) or []
    said = said["data"] if isinstance(said, dict) and said.get("object") == "list" else said
    return _messages(before + gap, None) + _messages(said, None if "messages" in data else "user")


def response(data: Any) -> list[Message]:
    """Read the messages of a response. Of several choices, it is the first."""
    value = parsed(data)
    if isinstance(value, dict) and "role" not in value:
        if choices := first(value, *ANSWERED[:3]):
            return response(choices[0][0] if isinstance(choices[0], list) else choices[0])
        own = () if is_message(value) else ("content", "text")
        if inner := first(value, "message", "messages", *ANSWERED[3:], "body", "outputBodyJson", *own):
            return response(inner)
    return _messages(data, "assistant")
