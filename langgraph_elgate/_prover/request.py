"""What a chat model is shown to write a proof, and how its short form is read.

The evidence comes first, in the conversation's order, and what is to be proved comes last. So a provider's cache serves
the proof of a rewrite, and of the next turn.
"""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from .._core.proof import Passage
from .._evidence.tools import TOOL, tool_uses
from .._language.reply import visible
from .._models.messages import text_of
from .._models.prompts import passage_texts
from .._models.types import Json, Message
from .._verifier import read_proof

_SPEAKERS = {"system": "system prompt", "human": "user", "ai": "agent, not evidence"}
_DECODER = json.JSONDecoder(strict=False)


def conversation(
    messages: Sequence[Message], question: str, passages: Sequence[Passage], tools: Collection[str] | None
) -> dict[str, str]:
    """Label each part of a conversation and each document. `tools` are those whose results count, or `None` for all.

    In the place of a sub-agent's result, there is what the gate has taken from it.
    """
    agents = {passage.source for passage in passages if passage.speaker == "agent"}
    uses = {id(message): use for use, message in tool_uses(messages)}
    parts = [] if messages else [("user", question)]
    for message in messages:
        if (use := uses.get(id(message))) is None:
            parts.append((_SPEAKERS.get(message.type, message.type), text_of(message)))
        elif (tools is None or use.name in tools) and (use.failed or TOOL + use.name not in agents):
            parts += [("call", use.written), ("error" if use.failed else "result", use.result)]
    relayed = [passage for passage in passages if passage.source.partition("/")[0] in agents]
    parts += (("result" if p.speaker == "tool" else "report", p.text) for p in relayed if not p.private)
    parts += (
        ("document", text) for text in passage_texts([p for p in passages if p.speaker == "document"], whole=True)
    )
    return {f"{at} ({who})": text for at, (who, text) in enumerate((part for part in parts if part[1].strip()), 1)}


def _object_in(text: str) -> Json:
    """Read a text's JSON objects as one, up to any that is broken. A small model writes one for each item."""
    found: Json = {}
    end = 0
    with suppress(ValueError, RecursionError):
        while True:
            part, end = _DECODER.raw_decode(text, text.index("{", end))
            found = part | found
    if not end:
        raise ValueError("it holds no JSON object")
    return found


def _claims(says: str, entry: Any) -> list[Json]:
    """Read one item's entry. A malformed one is left out, and the rest of the proof still counts."""
    if not isinstance(entry, dict):
        entry = {"verdict": "none"} if isinstance(entry, str) and entry.lower() == "none" else {"quotes": entry}
    try:
        return read_proof({"claims": [{"verdict": "backed", **entry, "says": says}]})
    except ValueError:
        return []


def read_reply(text: str, items: Sequence[str]) -> list[Json]:
    """Read a model's proof of the numbered `items`, in the short or the full form, or raise `ValueError`."""
    found = _object_in(visible(text) or "")
    if "claims" in found:
        return read_proof(found)
    entries = {key.lower().removeprefix("item").strip(): entry for key, entry in found.items()}
    numbered = ((says, entries.get(str(number))) for number, says in enumerate(items, 1))
    return read_proof({"claims": [claim for says, entry in numbered if entry for claim in _claims(says, entry)]})
