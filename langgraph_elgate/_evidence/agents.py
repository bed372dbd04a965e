"""What other agents reported. Their words are no evidence, but what their own gates proved is carried upward."""

from collections.abc import Collection, Iterator, Sequence

from .._core.proof import Citation, Passage, unchecked
from .._core.record import Decision, get_decision
from .._models.messages import text_of
from .._models.types import Message
from .tools import BLANK, TOOL, ToolUse, tool_uses

_HANDOFF, _HANDBACK = "transfer_to_", "transfer_back_to_"
_SOURCES = ("tool", "document", "system")
"""A sub-agent's user is its supervisor, which is a model too."""


def _decision_on(message: Message) -> Decision | None:
    """Read the decision on an agent's message, or on the message or the state that is a tool's artifact."""
    holder = getattr(message, "artifact", message)
    keys = holder if isinstance(holder, dict) else dir(holder) if hasattr(holder, "response_metadata") else ()
    return get_decision(holder) if "elgate" in keys or "response_metadata" in keys else None


def _is_an_agent(use: ToolUse, message: Message, named: Collection[str]) -> bool:
    is_deep = use.name == "check_async_task" or (use.name == "task" and "subagent_type" in use.arguments)
    is_handoff = use.name.startswith((_HANDOFF, _HANDBACK)) and "transferred" in use.result[:40].lower()
    return is_deep or is_handoff or use.name in named or bool(_decision_on(message))


def _relayed(message: Message, source: str) -> Iterator[Passage]:
    """Give the quotations and the claims that an agent's gate proved, and then what it left unchecked."""
    text, decision = text_of(message), _decision_on(message)
    proof = decision.proof if decision and decision.proof and decision.text.strip() == text.strip() else unchecked()
    cited: list[Citation] = [proof, *proof.operands, *(c for claim in proof.claims for c in (claim, *claim.sources))]
    proved = [(c.source, c.quote) for c in cited if c.quote and c.speaker in _SOURCES]
    for claim in proof.claims:
        quoted = [c for c in (claim, *claim.sources) if c.speaker]
        if is_proved := claim.supported and bool(quoted) and all(c.speaker in _SOURCES for c in quoted):
            proved.append((quoted[0].source, claim.text))
        if is_proved or claim.support == "unsupported":
            text = text.replace(claim.text, BLANK)
    for origin, words in dict.fromkeys(proved):
        yield Passage(text=words, source=f"{source}/{origin}", speaker="tool")
    is_refused = proof.support == "unsupported" and not proof.claims
    yield Passage(text=BLANK if is_refused else text, source=source, speaker="agent", background=True)


def _handed_back(messages: Sequence[Message], named: Collection[str]) -> Iterator[Message]:
    """Yield the answers that agents which share this conversation gave to each other, and not to the user."""
    called = (call["name"] for message in messages for call in getattr(message, "tool_calls", ()))
    agents = {*named, *(name.removeprefix(_HANDOFF) for name in called if name.startswith(_HANDOFF))}
    for message, after in zip(messages, [*(message.type for message in messages[1:]), None], strict=False):
        is_named = not agents.isdisjoint({message.name, str(message.name).lower().replace(" ", "_")})
        if message.type == "ai" and is_named and after not in ("human", "tool"):
            yield message


def with_reports(results: list[Passage], messages: Sequence[Message], named: Collection[str]) -> list[Passage]:
    """Replace what sub-agents returned, among the tools' `results`, with what may be taken from it.

    `named` has the user's own names for tools and agents that are sub-agents.
    """
    heard = {passage.source.partition("/")[0] for passage in results}
    reports = [
        (message, TOOL + use.name)
        for use, message in tool_uses(messages)
        if TOOL + use.name in heard and not use.failed and _is_an_agent(use, message, named)
    ]
    reports += [(message, f"{TOOL}{message.name}") for message in _handed_back(messages, named)]
    agents = {source for _, source in reports}
    kept = [p for p in results if p.speaker == "error" or p.source.partition("/")[0] not in agents]
    return kept + [passage for report in reports for passage in _relayed(*report)]
