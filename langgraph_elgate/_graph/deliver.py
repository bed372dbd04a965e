"""From a decision to the messages that the user gets."""

from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, BaseMessage, messages_from_dict
from langchain_core.utils.utils import LC_AUTO_PREFIX

from .._record import Decision, for_clients
from .._stages.jobs import Stage
from .._stages.models import Reply
from .._stages.turn import Turn
from .streaming import is_streamed, replay


def returned_reply(turn: Turn) -> Reply | None:
    """The sample that goes out. `None` when the gate, or a person, wrote the text."""
    if turn.record.shadow:
        return next(filter(None, turn.replies))
    return None if turn.record.winner is None else turn.replies[turn.record.winner]


def stamp(message: BaseMessage, record: Decision) -> None:
    message.response_metadata = {**message.response_metadata, "elgate": for_clients(record)}


def deliver(record: Decision, reply: Reply | None, config: Any) -> Stage[list[BaseMessage]]:
    messages: list[BaseMessage] = messages_from_dict(reply["messages"]) if reply else [AIMessage(record.text)]
    first = messages[0]
    # Streams tell messages apart by id, which is how the winner reaches them only once.
    # LangChain would replace an id of its own making on the streamed copy.
    if not first.id or first.id.startswith(LC_AUTO_PREFIX):
        first.id = str(uuid4())
    stamp(first, record)
    if isinstance(first, AIMessage) and is_streamed(config):
        yield [replay(first, config)]
    return messages
