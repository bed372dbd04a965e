"""Takes a sub-agent's proof up to its supervisor, in the state that `deepagents` hands from one to the other."""

from collections.abc import Sequence
from hashlib import sha256

from .._core.record import for_clients
from .._models.messages import text_of
from .._models.types import Config, Json, Message
from .unstable import namespaces

REPORTS = "elgate_reports"
"""The state's key for the decisions on sub-agents' answers, each under a digest of its answer."""


def _digest(text: str) -> str:
    return sha256(text.strip().encode(errors="replace")).hexdigest()[:32]


def latest(old: Json | None, new: Json | None) -> Json | None:
    """Keep the last decision. Sub-agents that ran at once each hand back their own."""
    return new


def merged(old: Json | None, new: Json | None) -> Json:
    return {**(old or {}), **(new or {})}


def report(stored: Json, answer: Message, config: Config) -> Json:
    """Give the update that reports a decision upward, if it is on the answer of an agent that runs inside a tool."""
    is_in_a_tool = any(name.startswith("tools:") for name in namespaces(config))
    if not is_in_a_tool or stored["tool_calls"] or stored["text"].strip() != text_of(answer).strip():
        return {}
    return {REPORTS: {_digest(stored["text"]): {"elgate": for_clients(stored)}}}


def with_decisions(messages: Sequence[Message], reports: Json | None) -> list[Message]:
    """Give each tool's result that is a sub-agent's answer the decision on it, as its artifact."""
    found = (reports and message.type == "tool" and reports.get(_digest(text_of(message))) for message in messages)
    return [m.model_copy(update={"artifact": own}) if own else m for m, own in zip(messages, found, strict=True)]
