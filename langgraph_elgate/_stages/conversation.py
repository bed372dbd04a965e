"""Reads the question out of a conversation."""

from collections.abc import Sequence
from typing import Any

from .prompts import clip

_EARLIER = 8


def last_question(messages: Sequence[Any]) -> int | None:
    return next((i for i in range(len(messages) - 1, -1, -1) if messages[i].type == "human"), None)


def question_of(messages: Sequence[Any]) -> str:
    at = last_question(messages)
    return "" if at is None else str(messages[at].text)


def earlier_turns(messages: Sequence[Any]) -> list[str]:
    """What was said just before the question, for a judge or a repair to read."""
    before = messages[: last_question(messages) or 0]
    return [
        f"({message.type}) {clip(message.text)}"
        for message in before[-_EARLIER:]
        if message.text and message.type != "tool"
    ]
