"""Reads the question out of a conversation."""

from collections.abc import Sequence

from .._language.cues import ELLIPSIS, POINTERS
from .._language.question import Question
from .._models.messages import text_of
from .._models.prompts import clip
from .._models.types import Message

_EARLIER = 8
_LONGEST_CHAIN = 3
_LONGEST_FOLLOW_UP = 14


def _is_question(message: Message) -> bool:
    """Say whether the user wrote it. Middleware marks the user messages that it writes, such as a summary."""
    return bool(message.type == "human" and "lc_source" not in message.additional_kwargs)


def is_trimmed(message: Message) -> bool:
    """Say whether a message stands in for what middleware has summarised or cleared."""
    if message.type == "tool":
        return bool(message.response_metadata.get("context_editing", {}).get("cleared"))
    return bool(message.additional_kwargs.get("lc_source") == "summarization")


def last_question(messages: Sequence[Message], before: int | None = None) -> int | None:
    end = len(messages) if before is None else before
    return next((i for i in range(end - 1, -1, -1) if _is_question(messages[i])), None)


def _follows_up(text: str) -> bool:
    asked = Question(text)
    if len(asked.words) > _LONGEST_FOLLOW_UP or asked.is_small_talk:
        return False
    return bool(ELLIPSIS.match(text)) or len(asked.words) <= 2 or not POINTERS.isdisjoint(asked.words)


def thread(messages: Sequence[Message]) -> Sequence[Message]:
    """Return the messages from the last question on. For a follow-up, from the question that it depends on."""
    at = last_question(messages)
    for _ in range(_LONGEST_CHAIN):
        if at is None or not _follows_up(text_of(messages[at])) or (earlier := last_question(messages, at)) is None:
            break
        at = earlier
    return messages[at or 0 :]


def question_of(messages: Sequence[Message]) -> Question:
    asked = [text_of(message) for message in thread(messages) if _is_question(message)] or [""]
    # "And in 2012?" asks for the same kind of answer as before. "Who runs it?" asks for its own.
    cues = next((text for text in reversed(asked) if Question(text).stands_alone), None)
    return Question("\n".join(asked), cues)


def search_query(messages: Sequence[Message], question: str) -> str:
    """Return the question, and for a follow-up the earlier answers that its "it" may point to."""
    answers = thread(messages[: (last_question(messages) or 0) + 1])
    said = (text_of(message)[:300] for message in answers if message.type == "ai")
    return "\n".join([*filter(None, said), question])


def earlier_turns(messages: Sequence[Message]) -> list[str]:
    """List what was said just before the question, for a judge or a repair to read."""
    before = messages[: last_question(messages) or 0]
    said = [(message.type, text_of(message)) for message in before[-_EARLIER:] if message.type != "tool"]
    return [f"({speaker}) {clip(text)}" for speaker, text in said if text]
