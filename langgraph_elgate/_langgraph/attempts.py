"""Lets a second attempt at a turn take the checkpoints of one that failed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langgraph.errors import GraphBubbleUp

_SCRATCHPAD = "__pregel_scratchpad"


@contextmanager
def reusing_failed_attempts(config: Any) -> Iterator[None]:
    """Give the next subgraph of this node the place of the one inside the block, if that one fails.

    LangGraph numbers a node's subgraphs in order, and a resume runs the node from its start. After a
    fallback or a retry, the resumed first attempt would then sample again, and never reach the interrupt.
    """
    if (scratchpad := config["configurable"].get(_SCRATCHPAD)) is None:
        yield
        return
    counter = scratchpad.subgraph_counter
    number = counter()

    def hand_out_again() -> None:
        waiting = [number]
        object.__setattr__(scratchpad, "subgraph_counter", lambda: waiting.pop() if waiting else counter())

    hand_out_again()
    try:
        yield
    except GraphBubbleUp:
        raise
    except Exception:
        hand_out_again()
        raise
