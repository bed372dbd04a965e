"""Makes a conversation of a log's row, of a run, or of the gate's decision."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from ..._core.proof import Passage
from ..._evidence.conversation import last_question
from ..._evidence.passages import as_passages
from ..._evidence.tools import TOOL
from ..._models.messages import text_of
from ..._models.schemas import as_schemas
from ..._models.transcript import as_messages
from ..._models.types import Json, Message
from ..pool import as_row
from . import Entry
from .exchanges import ANSWERED, opened, request, response
from .fields import fields, first, time_of
from .messages import GAP, unread


@dataclass(frozen=True)
class Conversation:
    """Messages to audit. Those before `start` are history, which other entries answer for."""

    messages: list[Message]
    start: int = 0
    tools: Sequence[Json] = ()
    documents: Sequence[Passage] = ()
    subagents: Collection[str] = ()
    time: datetime | None = None

    @property
    def unread(self) -> list[str]:
        """Name the parts that were not understood, since the last reply that another entry answers for."""
        since = max((at + 1 for at in range(self.start) if self.messages[at].type == "ai"), default=0)
        return [kind for message in self.messages[since:] for kind in unread(message)]


def _of_row(row: Json, continues: bool) -> Conversation:
    asked, stored = request(row), {key: row[key] for key in ANSWERED if first(row, key)}
    own = fields(row.get("message")) or {key: row[key] for key in ("role", "content") if key in row}
    stored = stored or (own if own.get("role") == "assistant" else {})
    reply = response(stored) if stored else []
    if last_question(reply) is not None:
        asked = []
    elif reply and asked and asked[-1].type == "ai":
        # The conversation has its reply, so what stands beside it may be a copy or a label.
        is_new = text_of(asked[-1]) != text_of(reply[-1]) and not isinstance(first(row, *ANSWERED), str)
        reply = reply if is_new else []
    start = len(asked) if continues else 0
    return Conversation(asked + reply, start, as_schemas(row.get("tools")), as_passages(row.get("documents")))


def _of_run(run: Json) -> Conversation:
    if "outputs" not in run:
        raise ValueError("the model's call has no reply. It failed, or the tracer is not set to record content")
    opening = [*run["earlier"], run][0]
    asked = {"system": opening.get("system"), "tools": opening.get("tools")} | opened(opening.get("inputs"))
    reply, tools = response(run["outputs"]), as_schemas(asked["tools"])
    if (at := last_question(reply)) is not None:
        # A graph's state has the whole thread, and earlier runs answer for the turns before this question.
        return Conversation(reply, at, tools)
    history = request(asked) or as_messages([GAP])
    for each in run["earlier"]:
        result = {"role": "tool", "name": each.get("name"), "content": each.get("outputs")}
        history += response(result if each.get("run_type") == "tool" else each["outputs"])
    return Conversation([*history, *reply], len(history), tools)


def _of_decision(data: Json, samples: Sequence[Json] = ()) -> Conversation:
    """Give the reply that the user got, after the conversation that the gate saw. One of a tool step keeps none."""
    row = as_row(data, None)
    assert row.logged
    history, got = list(row.messages), row.logged.samples[0] if row.logged.shadow else row.logged
    with suppress(ValueError, IndexError):
        history = history or request(opened(samples[0].get("inputs")))
    if not history:
        history = as_messages([*([] if row.logged.candidates else [GAP]), {"role": "user", "content": row.question}])
    reply = as_messages([{"role": "assistant", "content": got.text, "tool_calls": got.tool_calls}])
    agents = {passage.source for passage in row.documents if passage.speaker == "agent"}
    relayed = tuple(f"{agent}/" for agent in agents)
    documents = [p for p in row.documents if p.speaker == "document" or p.source.startswith(relayed)]
    return Conversation([*history, *reply], len(history), row.tools, documents, {a.removeprefix(TOOL) for a in agents})


def conversation_of(entry: Entry) -> Conversation:
    """Read an entry's messages and tools, or raise a `ValueError` that says what is wrong with it."""
    try:
        if entry.is_run:
            row = entry.data
            found = _of_decision(row["decision"], row["earlier"]) if "decision" in row else _of_run(row)
        elif {"outcome", "samples"} <= (row := opened(entry.data)).keys():
            found = _of_decision(entry.data)
        else:
            found = _of_row(row, entry.continues)
        return replace(found, time=time_of(row) or time_of(fields(row.get("response"))))
    except (TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ValueError(f"it is in no format that the audit knows ({type(error).__name__}: {error})") from None
