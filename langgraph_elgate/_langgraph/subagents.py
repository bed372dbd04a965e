"""Notes the decisions that are made while a tool runs, so that a sub-agent's proof goes up with its answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from langchain_core.messages import ToolMessage
from langgraph.types import Command

from .._core.record import for_clients
from .._evidence.agents import REPORT
from .._models.messages import text_of
from .._models.types import Json

_MADE: ContextVar[list[Json]] = ContextVar("elgate_decisions")


@contextmanager
def decisions_made() -> Iterator[list[Json]]:
    """Collect the stored decisions of the gates that run inside the block."""
    made: list[Json] = []
    token = _MADE.set(made)
    try:
        yield made
    finally:
        _MADE.reset(token)


def tell_supervisor(stored: Json) -> None:
    _MADE.get([]).append(stored)


def with_proof(result: Any, made: list[Json]) -> Any:
    """Put the certificate of the last decision that was made on a tool's result, if that is the decision's reply."""
    update = result.update if isinstance(result, Command) and isinstance(result.update, dict) else {}
    answers = [stored for stored in made if stored["text"].strip() and not stored["tool_calls"]]
    for message in update.get("messages", [result]) if answers else ():
        if isinstance(message, ToolMessage) and answers[-1]["text"].strip() in text_of(message):
            message.response_metadata = {**message.response_metadata, REPORT: for_clients(answers[-1])["proof"]}
    # A sub-agent hands back its whole state. Its decision is not the supervisor's, and two at once would clash.
    return replace(result, update={k: v for k, v in update.items() if k != "elgate"}) if "elgate" in update else result
