"""Turns a decision into the messages that the user gets."""

from uuid import uuid4

from langchain_core.messages import LC_AUTO_PREFIX, AIMessage, BaseMessage

from .._core.jobs import Stage
from .._core.record import for_clients
from .._models.calls import Reply, as_reply
from .._models.types import Config, Json
from .._pipeline.turn import Turn
from .streaming import is_streamed, replay


def returned_reply(turn: Turn) -> Reply:
    """Return the sample that goes out, or the text that the gate or a person wrote."""
    record = turn.record
    if record.shadow:
        return next(filter(None, turn.replies))
    return (None if record.winner is None else turn.replies[record.winner]) or as_reply(record.text)


def stamp(message: BaseMessage, stored: Json) -> None:
    message.response_metadata = {**message.response_metadata, "elgate": for_clients(stored)}


def deliver(stored: Json, first: BaseMessage, config: Config) -> Stage[None]:
    """Put the decision on the winning message, and send that to the user's stream."""
    # Streams tell messages apart by id, which is how the winner reaches them only once.
    # LangChain would replace an id of its own making on the streamed copy.
    if not first.id or first.id.startswith(LC_AUTO_PREFIX):
        first.id = str(uuid4())
    stamp(first, stored)
    if isinstance(first, AIMessage) and is_streamed(config):
        yield [replay(first, config)]
