"""Turns a decision into the messages that the user gets."""

from uuid import uuid4

from langchain_core.messages import LC_AUTO_PREFIX, AIMessage, BaseMessage, message_to_dict, messages_from_dict

from .._core.jobs import Stage
from .._core.record import for_clients
from .._models.calls import Reply, as_reply
from .._models.types import Config, Json
from .._pipeline.turn import Turn
from .content import REASONING_KEYS, opening_text, remainder, rewritten
from .events import tell
from .streaming import as_chunk, is_streamed, replay, without
from .structured import ResponseForm
from .unstable import wants_events


def _chosen(turn: Turn) -> Reply:
    """Return the sample that goes out, or the text that the gate or a person wrote."""
    record = turn.record
    if record.shadow:
        return next(filter(None, turn.replies))
    if record.winner is not None and (reply := turn.replies[record.winner]):
        return reply
    calls = [{**call, "id": f"call_{uuid4().hex[:24]}"} for call in record.tool_calls]
    if record.outcome == "repair" and isinstance(turn.form, ResponseForm) and not turn.kind.reads_calls:
        messages, _ = turn.form.mended(record.text, turn.replies)
        return as_reply(messages[0]) | {"messages": list(map(message_to_dict, messages)), "structured": True}
    return as_reply(AIMessage(record.text, tool_calls=calls))


def returned_reply(turn: Turn, relayed: Json | None = None) -> Reply:
    """Return the reply that goes out. If its opening was `relayed`, it has that message's id and reasoning."""
    reply, record = _chosen(turn), turn.record
    if not relayed:
        return reply
    message = messages_from_dict(reply["messages"])[0]
    message.id = relayed["id"]
    if record.winner != 0 or not opening_text(message.content).startswith(relayed["text"]):
        kept = {key: value for key, value in message.additional_kwargs.items() if key not in REASONING_KEYS}
        message.content = rewritten(relayed["content"], record.text)
        message.additional_kwargs = kept | relayed["additional_kwargs"]
    return as_reply(message) | {"released": record.streamed}


def stamp(message: BaseMessage, stored: Json) -> None:
    message.response_metadata = {**message.response_metadata, "elgate": for_clients(stored)}


def deliver(stored: Json, first: BaseMessage, config: Config, released: int = 0) -> Stage[None]:
    """Put the decision on the winning message, and send the user's stream all but the `released` characters."""
    # Streams tell messages apart by id, which is how the winner reaches them only once.
    # LangChain would replace an id of its own making on the streamed copy.
    if not first.id or first.id.startswith(LC_AUTO_PREFIX):
        first.id = str(uuid4())
    stamp(first, stored)
    if isinstance(first, AIMessage) and is_streamed(config):
        unsent = _unsent(first, released) if released else first
        tell(config, as_chunk(unsent))
        if is_streamed(others := without(config, wants_events)):
            yield [replay(unsent, others)]


def _unsent(message: AIMessage, released: int) -> AIMessage:
    extras = {key: value for key, value in message.additional_kwargs.items() if key not in REASONING_KEYS}
    return message.model_copy(update={"content": remainder(message.content, released), "additional_kwargs": extras})
