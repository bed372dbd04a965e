"""Puts evidence before the question for the sampler, and keeps it there while a reply depends on it.

Anthropic signs a thinking block together with all that came before it. So a reply that has one
carries the evidence that it was shown, and every later call repeats that evidence in its place.
"""

from collections.abc import Sequence

from .._evidence.conversation import last_question
from .._evidence.tools import TOOL
from .._models.calls import Reply
from .._models.messages import text_of
from .._models.prompts import SHOWN, as_data, passage_texts
from .._models.types import Message
from .turn import Turn

_KEY = "elgate_evidence"


def _before(lead: str, question: Message) -> Message:
    content = question.content
    joined = lead + content if isinstance(content, str) else [{"type": "text", "text": lead}, *content]
    return question.model_copy(update={"content": joined}) if lead else question


def _carried(messages: Sequence[Message]) -> dict[int | None, str]:
    """Find the evidence that earlier replies carry, by the index of its question."""
    leads = ((at, message.additional_kwargs.get(_KEY)) for at, message in enumerate(messages) if message.type == "ai")
    return {last_question(messages, at): lead for at, lead in leads if isinstance(lead, str)}


def as_shown(messages: Sequence[Message], lead: str | None = None) -> list[Message]:
    """Give the conversation as the model has seen it, with `lead` before the last question."""
    leads = _carried(messages) | ({last_question(messages): lead} if lead else {})
    return [_before(leads[at], message) if at in leads else message for at, message in enumerate(messages)]


def new_evidence(turn: Turn) -> str | None:
    """Quote the top passages that the conversation lacks. `None` if there is nothing to show, now or later."""
    settings, at = turn.settings, last_question(turn.messages)
    if not settings.show_evidence or at is None or at in _carried(turn.messages):
        return None
    # What a tool returned is in the conversation already, or was kept from the model on purpose.
    top = [p for p in turn.shown if not p.source.startswith(TOOL)][:SHOWN]
    said = list(map(text_of, turn.messages)) if top else []
    if unseen := [p for p in top if not any(p.text.strip() in text for text in said)]:
        return f"{settings.prompts['evidence']}\n{as_data({'Passage': passage_texts(unseen)})}\n\n"
    return "" if settings.evidence is not None or settings.evidence_key else None


def carry(reply: Reply, lead: str | None) -> None:
    """Have a reply that holds reasoning carry the evidence that it was shown."""
    for message in reply["messages"][:1] if lead is not None else ():
        blocks = [block for block in message["data"]["content"] if isinstance(block, dict)]
        kinds = [str(block.get("value", block).get("type")) for block in blocks]
        if any("thinking" in kind or "reasoning" in kind for kind in kinds):
            message["data"]["additional_kwargs"][_KEY] = lead
