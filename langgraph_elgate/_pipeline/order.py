"""The gate's order among a prompt's replies, for rewards and preference pairs."""

from collections.abc import Sequence

from .._core.proof import Candidate, Derivation
from .._core.record import Decision
from .._core.standing import in_sampling_order
from .._language.reply import json_object
from .._language.text import words
from .._models.calls import Reply, text_reply
from .._models.messages import TOOL_CALL
from .._models.transcript import as_transcript
from .._models.types import Json, Message
from .judge import score_all
from .select import turn_in_hand
from .settings import Settings
from .stages import finish, run_stages
from .turn import Turn

_RUN, _LONGEST_QUOTE, _COPIED = 4, 12, 0.8


def _runs(said: list[str]) -> set[tuple[str, ...]]:
    return {tuple(said[at : at + _RUN]) for at in range(len(said) - _RUN + 1)}


def _copies_a_passage(reply: str, turn: Turn) -> bool:
    """Say whether a reply repeats most of a passage. Such a reply is always supported, and answers nothing."""
    said = _runs(words(reply))
    passages = (_runs(page.words) for page in turn.pages if len(page.words) > _LONGEST_QUOTE)
    return any(len(said & runs) >= _COPIED * len(runs) for runs in passages)


def _as_voter(reply: Reply, turn: Turn) -> Reply:
    """Take the vote from a reply that copies a passage. One that the provider stopped counts as blank."""
    if reply["note"]:
        return reply if reply["note"] == TOOL_CALL and reply.get("calls") else text_reply("")
    voter = reply.copy()
    # A record is meant to copy its values.
    if json_object(reply["text"]) is None and _copies_a_passage(reply["text"], turn):
        voter["note"] = "copies a passage"
    return voter


def checked(
    settings: Settings,
    question: str | Sequence[Message],
    replies: Sequence[Reply],
    documents: Sequence[object],
    derivations: Sequence[str] = (),
    tools: Sequence[Json] = (),
) -> Decision:
    """Certify the replies' answers and have the judge score each, without deciding among them."""
    settings = settings.but(actions=True) if any(reply.get("calls") for reply in replies) else settings
    turn = run_stages(turn_in_hand(settings, question, documents=documents, tools=tools), through="retrieve")
    turn.in_hand = [_as_voter(reply, turn) for reply in replies]
    turn.record.derivations = [Derivation(text=text) for text in derivations]
    sampled = in_sampling_order(run_stages(turn, after="retrieve", through="certify").record.candidates)
    if settings.judge is not None and len(sampled) > 1:
        finish(score_all(turn, settings.judge, sampled))
    return turn.record


def standings(record: Decision) -> list[float]:
    """Rank each reply: 0 with no vote, else 1, plus 2 if certified, plus 1 for the consensus.

    The judge adds less than a half, by rank and not by score, so no score crosses a stratum.
    """
    scores = sorted({c.score for c in record.candidates if c.score is not None})

    def standing(candidate: Candidate) -> float:
        judged = 0 if candidate.score is None else scores.index(candidate.score) / len(scores) / 2
        return 1 + 2 * candidate.certified + candidate.consensus + judged

    by_sample = {index: standing(candidate) for candidate in record.candidates for index in candidate.samples}
    return [by_sample.get(index, 0.0) for index in range(len(record.samples))]


def _as_chat(role: str, text: str | None, calls: Sequence[Json] = ()) -> Json:
    """Write a message in TRL's format."""
    written = [{"type": "function", "function": {"name": call["name"], "arguments": call["args"]}} for call in calls]
    return {"role": role, "content": text, **({"tool_calls": written} if written else {})}


def pairs_of(record: Decision, messages: Sequence[Message] = (), tools: Sequence[Json] = ()) -> list[dict[str, object]]:
    """Pair the best certified reply with each distinct answer that was checked and found unsupported."""
    order = standings(record)
    sampled = sorted((c for c in record.candidates if c.samples), key=lambda c: -order[c.samples[0]])
    if not sampled or not sampled[0].certified:
        return []
    prompt = [_as_chat(said["role"], said["content"], said.get("tool_calls", ())) for said in as_transcript(messages)]
    return [
        {
            "prompt": prompt or [_as_chat("user", record.question)],
            "chosen": [_as_chat("assistant", sampled[0].text, sampled[0].tool_calls)],
            "rejected": [_as_chat("assistant", other.text, other.tool_calls)],
            **({"tools": [{"type": "function", "function": tool} for tool in tools]} if tools else {}),
        }
        for other in sampled
        if other.support == "unsupported"
    ]
