"""Pools: questions with recorded replies, one JSON object on each line. Logged decisions serve as one too."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import ValidationError

from .._core.files import InputError, json_lines, refuse_line
from .._core.proof import Passage
from .._core.record import DECISION_RUN, TRACE_FORMAT, Decision
from .._evidence.conversation import question_of
from .._evidence.passages import as_passages
from .._kinds import KINDS
from .._kinds.calls import CALLS
from .._kinds.sql import Sql, sql_at
from .._models.calls import Reply, recorded_reply
from .._models.schemas import as_schemas
from .._models.transcript import as_messages
from .._models.types import Json, Message
from .._pipeline.select import turn_in_hand
from .._pipeline.settings import Settings
from .._pipeline.stages import run_stages
from .._pipeline.turn import Turn
from .failures import FailedTurns

POOL_FORMAT = 1


def passed_a_call(decision: Decision) -> bool:
    """Say whether a step only called a tool, and the gate let that through unchecked."""
    return decision.outcome == "skipped" and bool(decision.tool_calls)


def first_sample(decision: Decision) -> int:
    """Return the index of the reply that the user gets with no gate: the first that did not fail."""
    return next((at for at, sample in enumerate(decision.samples) if sample.note != "failed"), 0)


def is_changed(decision: Decision) -> bool:
    """Say whether the gate's reply differs from the first. Older decisions lack `changed`, so the texts tell."""
    if not decision.samples:
        return False
    first = decision.samples[first_sample(decision)]
    return (decision.text, decision.tool_calls) != (first.text or "", first.tool_calls)


def every_sample_failed(decision: Decision) -> bool:
    return bool(decision.samples) and all(sample.note == "failed" for sample in decision.samples)


@dataclass(frozen=True)
class Row:
    """One question with its recorded replies. `gold` and `correct` are for scoring. No selector sees them."""

    id: object
    question: str
    replies: list[Reply]
    documents: list[Passage]
    derivations: list[Reply]
    gold: list[str]
    correct: list[bool | None]
    logged: Decision | None = None
    messages: Sequence[Message] = ()
    tools: Sequence[Json] = ()
    database: Path | None = None
    baseline: str = "consensus"
    """The selector that the gate is compared with. It is chosen over all the rows."""

    @property
    def skipped(self) -> Decision | None:
        """The logged decision, if the gate had nothing to decide. Such a turn is never decided again."""
        return self.logged if self.logged and self.logged.outcome == "skipped" else None

    @property
    def labelled(self) -> bool:
        return bool(self.gold) or any(label is not None for label in self.correct)

    def only(self, order: list[int]) -> "Row":
        """Return the row with just these samples, in this order."""
        return replace(self, replies=[self.replies[i] for i in order], correct=[self.correct[i] for i in order])

    def first(self, n: int | None) -> "Row":
        """Return the row with at most `n` samples. A skipped turn keeps all those that its decision names."""
        return self if self.skipped else self.only(list(range(len(self.replies)))[:n])

    def with_database(self, settings: Settings) -> Settings:
        """Return the settings with the row's database as their kind, unless they name a kind."""
        if self.database and not settings.kind:
            return settings.but(kind=sql_at(self.database))
        if self.logged and self.logged.kind == Sql.name and not settings.kind:
            raise ValueError(f"Decision {self.id} is about SQL, and its queries must run again: pass --database.")
        return settings

    def prepare(self, settings: Settings) -> Turn:
        """Run the row through `certify`. The settings' evidence replaces its own; a logged turn keeps its kind."""
        documents = self.documents if settings.evidence is None else []
        settings = self.with_database(settings)
        if self.logged and not settings.kind:
            settings = settings.but(kind=KINDS.get(self.logged.kind or ""))
        if self.logged and self.logged.kind == CALLS.name:
            settings = settings.but(actions=settings.actions or True)
        turn = turn_in_hand(
            settings, self.messages or self.question, self.replies, self.derivations, documents, self.tools
        )
        turn.record.passages = list(documents) if self.logged else []
        if self.logged and not (
            callable(settings.prover) or hasattr(settings.prover, "invoke") or turn.policy.papers_certificates
        ):
            turn.record.proofs = list(self.logged.proofs)
        turn.record.n = self.logged.n if self.logged else None
        return run_stages(turn, through="certify")

    def decide(self, settings: Settings) -> Decision:
        return self.skipped or run_stages(self.prepare(settings), after="certify").record


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _reply(item: object, key: str) -> Reply:
    item = item if isinstance(item, dict) else {"text": item}
    if "text" not in item and "tool_calls" not in item:
        raise ValueError(f"each object in `{key}` needs a `text`")
    if isinstance(item.get("text"), dict | list):
        raise ValueError(f"a text in `{key}` must be a string, not a {type(item['text']).__name__}")
    return recorded_reply(item)


def _replies(items: object, key: str) -> list[Reply]:
    if not isinstance(items, list | None):
        raise ValueError(f"`{key}` must be a list")
    return [_reply(item, key) for item in items or ()]


def _label(item: object) -> bool | None:
    value = item.get("correct") if isinstance(item, dict) else None
    labels = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False, "none": None, "": None}
    if (word := str(value).strip().lower()) not in labels:
        raise ValueError(f"`correct` must be true or false, not {value!r}")
    return labels[word]


def _gold(value: object) -> list[str]:
    answers = [("yes" if a else "no") if isinstance(a, bool) else a for a in _listed(value) if a is not None]
    return [text for answer in answers if (text := str(answer).strip())]


def _logged_row(data: Json, name: object) -> Row:
    """Make a row of a logged decision. Its `answer` is what it chose, so gold is `gold`, or `answer` as a list."""
    gold = data.get("gold")
    if isinstance(data.get("answer"), list):
        gold, data = data["answer"], {**data, "answer": None}
    try:
        logged = Decision.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"the decision's `{'.'.join(map(str, first['loc']))}` is wrong: {first['msg']}") from None
    if not any("text" in sample for sample in data["samples"]):
        raise ValueError("this is the short decision from a message; log the `elgate` state key, or use JsonlTracer")
    replies, derivations = (
        _replies([d.model_dump() for d in part], "") for part in (logged.samples, logged.derivations)
    )
    labels = list(map(_label, data["samples"]))
    return Row(
        name,
        logged.question,
        replies,
        logged.passages,
        derivations,
        _gold(gold),
        labels,
        logged,
        as_messages(logged.conversation) if logged.conversation else (),
        logged.tools,
    )


def as_row(data: Json, place: object, *, needs_replies: bool = True) -> Row:
    name = place if data.get("id") in (None, "") else data["id"]
    if "outcome" in data and "samples" in data:
        return _logged_row(data, name)
    if isinstance(version := data.get("format"), int) and version > POOL_FORMAT:
        raise ValueError(f"this row has format {version}; upgrade langgraph-elgate to read it")
    if not isinstance(data.get("messages"), list | None):
        raise ValueError("`messages` must be a list")
    messages = as_messages(data["messages"]) if data.get("messages") else []
    question = question_of(messages).text if messages else data.get("question")
    if not isinstance(question, str) or not (messages or question.strip()):
        raise ValueError("it needs a `question` that is a non-empty string, or `messages`")
    replies = _replies(data.get("candidates"), "candidates")
    if needs_replies and not replies:
        raise ValueError("it needs `candidates`, a list of at least one reply")
    return Row(
        id=name,
        question=question,
        replies=replies,
        documents=as_passages(_listed(data.get("documents"))),
        derivations=_replies(data.get("derivations"), "derivations"),
        gold=_gold(data.get("gold", data.get("answer"))),
        correct=list(map(_label, data.get("candidates") or ())),
        messages=messages,
        tools=as_schemas(_listed(data["tools"])) if data.get("tools") else (),
    )


def _database(name: object, pool: Path) -> Path | None:
    """Find a row's SQLite file. A pool is data, so it cannot name a server."""
    if not isinstance(name, str | None) or "://" in (name or ""):
        raise ValueError("`database` must be a SQLite file, relative to the pool; give a URL with --database")
    return (pool.parent / name).absolute() if name else None


def row_of_run(run: Json) -> Json | None:
    if (version := (run.get("extra") or {}).get("elgate_format", 1)) > TRACE_FORMAT:
        raise ValueError(f"this trace has format {version}; upgrade langgraph-elgate to read it")
    decision = (run.get("outputs") or {}).get("decision") if run.get("name") == DECISION_RUN else None
    return {"id": run.get("id"), "gold": run.get("gold"), **decision} if isinstance(decision, dict) else None


def _is_trace(path: Path) -> bool:
    return "dotted_order" in next(json_lines(path, lambda problem: None), (0, {}))[1]


def read_pool(path: Path, *, with_failed: bool = False) -> Iterator[Row]:
    """Yield rows one at a time, from a pool, decisions or a trace. A row with no `id` gets its place, from 1.

    `with_failed` adds a trace's turns in which every sample failed, which count but hold no reply.
    """
    failed = FailedTurns()

    def from_run(run: Json) -> Json | None:
        return row_of_run(run) or (failed.read(run) if with_failed else None)

    def bad_line(problem: str) -> None:
        if not (path.is_file() and _is_trace(path)):
            refuse_line(problem)
        warnings.warn(f"{problem}. A writer was probably killed there; the line is left out.", stacklevel=1)

    count = 0
    for line, data in json_lines(path, bad_line):
        try:
            if (found := from_run(data) if "dotted_order" in data else data) is None:
                continue
            row = replace(as_row(found, count := count + 1), database=_database(found.get("database"), path))
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{path}:{line}: {error}.") from None
        yield row
    if not count:
        raise InputError(f"{path} holds no rows. It needs a question or a decision on each line, as a JSON object.")
