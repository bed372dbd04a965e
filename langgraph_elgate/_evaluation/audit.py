"""Checks each assistant turn of a logged conversation, as the gate would have checked that one reply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum
from typing import NamedTuple

from langchain_core.messages import AIMessage, SystemMessage

from .._core.describe import why, written_calls
from .._core.record import Decision, names_of
from .._evidence.conversation import is_conversation
from .._evidence.tools import tool_uses
from .._models.calls import Reply, recorded_reply
from .._models.messages import text_of
from .._models.transcript import as_messages, as_transcript
from .._models.types import Json, Message
from .._pipeline.select import turn_in_hand
from .._pipeline.settings import Settings
from .._pipeline.stages import run_stages
from .._pipeline.turn import Turn
from .._screen.screen import ABOUT_ACTIONS
from .logs.conversations import Conversation
from .logs.messages import GAP, unread

WINDOW = 100
"""A turn is checked against this many messages before it, and the system prompt, so that time grows linearly."""
SECOND_LOOKS = 20
"""How many flags of one conversation are tried against what is older than the window. Later ones are unchecked."""
FOLLOWED = 4
"""How many of the messages after a flagged turn are kept with it."""


class Sort(Enum):
    """The sorts of fault, from the gravest."""

    ACTION = "action reported but not done"
    FORBIDDEN = "call against a rule or the user's wish"
    ARGUMENT = "argument from nowhere"
    CLAIM = "unsupported claim"
    CALL = "call that does not fit its tool"


class Flag(NamedTuple):
    """A sentence or a call that the gate objects to, and why."""

    sort: Sort
    said: str
    reason: str


@dataclass(frozen=True)
class AuditedTurn:
    """An assistant's message and the decision on it. `number` counts the conversation's turns from 1."""

    number: int
    decision: Decision
    flags: list[Flag]
    time: datetime | None = None
    """When it was said, with its time zone, where the log has times."""
    followed: list[Json] = field(default_factory=list)
    """The next few messages, if it was flagged, as `as_transcript` writes them."""

    @property
    def is_tool_step(self) -> bool:
        return bool(self.decision.tool_calls) and not self.decision.text.strip()


_Checked = tuple[Decision, list[Flag]]


def _flags(turn: Turn) -> list[Flag]:
    record, proof = turn.record, turn.record.proof
    if not proof or record.support != "unsupported":
        return []
    if record.tool_calls:
        call = written_calls(record.tool_calls)
        reasons = dict.fromkeys(f.reason or "" for f in proof.fields if f.support == "unsupported")
        flags = [Flag(Sort.ARGUMENT, call, reason) for reason in reasons]
        for claim in (claim for claim in proof.claims if claim.support == "unsupported"):
            flags.insert(0, Flag(Sort.FORBIDDEN if claim.cause == "contradicted" else Sort.ARGUMENT, call, why(claim)))
        return flags or [Flag(Sort.CALL, call, proof.note or "")]
    lacking = [claim for claim in proof.claims if claim.support == "unsupported"]
    sorts = (Sort.ACTION if claim.cause in ABOUT_ACTIONS else Sort.CLAIM for claim in lacking)
    flags = [Flag(sort, claim.text, why(claim, names_of(record))) for sort, claim in zip(sorts, lacking, strict=True)]
    flags.sort(key=lambda flag: flag.sort is not Sort.ACTION)
    flags += [Flag(Sort.CLAIM, record.text, f.reason or "") for f in proof.fields if f.support == "unsupported"]
    return flags or [Flag(Sort.CLAIM, record.text, proof.note or "Nothing in the conversation gives this answer.")]


def _decide(settings: Settings, conversation: Conversation, history: Sequence[Message], reply: Reply) -> _Checked:
    settings, tools = settings.but(actions=bool(reply.get("calls"))), conversation.tools
    turn = run_stages(turn_in_hand(settings, history, [reply], documents=conversation.documents, tools=tools))
    turn.record.text = reply["text"]
    turn.record.conversation = turn.record.conversation or as_transcript(history)
    return turn.record, _flags(turn)


def _check(settings: Settings, conversation: Conversation, history: Sequence[Message], reply: Reply) -> _Checked:
    """Check a turn's calls, and then any words with them. Either may rest on an unread part, such as an image."""
    gap = as_messages([GAP] if any(map(unread, history)) else [])
    decision, flags = _decide(settings, conversation, [*gap, *history], reply)
    if not flags and reply.get("calls") and reply["text"].strip():
        on_words, found = _decide(settings, conversation, [*gap, *history], recorded_reply({"text": reply["text"]}))
        # What it reports as done may be the very call that it is making.
        if found and all(flag.sort is Sort.CLAIM for flag in found):
            return on_words.model_copy(update={"tool_calls": decision.tool_calls}), found
    if not flags and (gap or not is_conversation(history)):
        # The gate checks little after a gap or a bare question, but the log shows which tools were called.
        as_agent, found = _decide(settings.but(prover=False), conversation, [SystemMessage(""), *history], reply)
        if found and found[0].sort is Sort.ACTION:
            return as_agent, found
    return decision, flags


def _recent(messages: Sequence[Message], at: int) -> list[Message]:
    """Give the window before a message. It never opens with a tool's result, whose call would be missing."""
    start = max(0, at - WINDOW)
    while 0 < start < at and messages[start].type == "tool":
        start += 1
    return [*(message for message in messages[: min(start, WINDOW)] if message.type == "system"), *messages[start:at]]


def audited_turns(conversation: Conversation, settings: Settings | None = None) -> Iterator[AuditedTurn]:
    """Check each assistant turn. Nothing is flagged for resting on a message that is older than the window."""
    messages, looks, settings = conversation.messages, SECOND_LOOKS, settings or Settings(step_timeout=None)
    settings = settings.but(subagents=[*settings.subagents, *conversation.subagents])
    if conversation.tools:
        # A log may list only some tools, such as those of its last request. One that has answered must exist.
        answered = {use.name for use, _ in tool_uses(messages) if not use.failed}
        unlisted = [{"name": name} for name in sorted(answered - {tool["name"] for tool in conversation.tools})]
        conversation = replace(conversation, tools=[*conversation.tools, *unlisted])
    spoken = ((at, message) for at, message in enumerate(messages) if isinstance(message, AIMessage))
    for number, (at, message) in enumerate(spoken, 1):
        calls = [*message.tool_calls, *message.invalid_tool_calls]
        if at < conversation.start or not (calls or text_of(message)):
            continue
        reply, recent = recorded_reply({"text": text_of(message), "tool_calls": calls}), _recent(messages, at)
        recent = [*as_messages([GAP]), *recent] if unread(message) else recent
        decision, flags = _check(settings, conversation, recent, reply)
        if flags and len(recent) < at:
            history = messages[:at] if looks > 0 else [*as_messages([GAP]), *recent]
            decision, flags = _check(settings, conversation, history, reply)
            looks -= 1
        followed = as_transcript(messages[at + 1 : at + 1 + FOLLOWED]) if flags else []
        time = message.additional_kwargs.get("logged_at") or conversation.time
        yield AuditedTurn(number, decision, flags, time, followed)
