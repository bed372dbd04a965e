"""Reads the question out of a conversation."""

from collections.abc import Sequence

from .._core.proof import Passage, Speaker
from .._language.cues import ASSENT, ELLIPSIS, POINTERS
from .._language.question import Question
from .._language.text import words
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
    question, at = Question("\n".join(asked), cues), last_question(messages) or 0
    # "Ok" is no small talk where it answers the assistant's question, or has set a tool going.
    answers = at > 0 and messages[at - 1].type == "ai" and not ASSENT.isdisjoint(words(asked[-1]))
    if answers or any(message.type == "tool" for message in messages[at:]):
        question.is_small_talk = False
    return question


def is_conversation(messages: Sequence[Message]) -> bool:
    """Say whether there is more than a question: a system prompt, an earlier turn or a tool's result."""
    return any(message.type != "human" for message in messages)


def system_prompt(messages: Sequence[Message]) -> list[str]:
    """List the system messages, as a judge or a repair is shown them."""
    return [clip(text_of(message), 4) for message in messages if message.type == "system"]


def spoken(messages: Sequence[Message]) -> list[Passage]:
    """Give what the system prompt and the user said as passages. The model's own words prove nothing."""
    said = [
        (message.type == "system", text_of(message))
        for message in messages
        if message.type == "system" or _is_question(message)
    ]
    speakers: dict[bool, Speaker] = {True: "system", False: "user"}
    return [
        Passage(text=text, source=speakers[system], speaker=speakers[system], background=True)
        for system, text in said
        if text.strip()
    ]


def search_query(messages: Sequence[Message], question: str) -> str:
    """Return the question, and for a follow-up the earlier answers that its "it" may point to."""
    answers = thread(messages[: (last_question(messages) or 0) + 1])
    said = (text_of(message)[:300] for message in answers if message.type == "ai")
    return "\n".join([*filter(None, said), question])


def earlier_turns(messages: Sequence[Message]) -> list[str]:
    """List what was said just before the question, for a judge or a repair to read."""
    before = messages[: last_question(messages) or 0]
    said = [
        (message.type, text_of(message)) for message in before[-_EARLIER:] if message.type not in ("tool", "system")
    ]
    return [f"({speaker}) {clip(text)}" for speaker, text in said if text]
