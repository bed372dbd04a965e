"""One turn's working state: the decision so far, and the means to make calls."""

import time
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

from .._certifiers.protocol import Ballot, Certifier, Form
from .._core.case import Case
from .._core.describe import written_calls
from .._core.jobs import PROVE, Job, OutOfTime, Stage, as_result
from .._core.policy import POLICIES, Policy
from .._core.proof import Failure, Passage, Proof, Sample, ToolCalls
from .._core.record import Decision
from .._evidence.conversation import earlier_turns, is_conversation, question_of, system_prompt
from .._evidence.passages import as_passages
from .._evidence.search import Page, pages_of
from .._evidence.tools import ToolUse, tool_uses
from .._kinds import KINDS
from .._kinds.kind import Kind
from .._kinds.record import Record
from .._kinds.span import SPAN
from .._kinds.structured import Structured
from .._language.question import Question
from .._language.reading import Extractor
from .._models.calls import Reply, call_config, is_cached_copy, model_job
from .._models.messages import PASSES, TOOL_CALL
from .._models.prompts import Material, clip, passage_texts, request
from .._models.types import ChatModel, Config, Json, Message
from .._verifier import read_proof
from .redact import rewritten, without_keys
from .roles import Helper
from .settings import Settings

_LONGEST_ERROR = 500
_SHARE_OF_TIME = {"retrieve": 1 / 3, PROVE: 2 / 3}
"""A retriever or a prover that hangs must leave time for the samples."""

NOT_NEEDED = "not needed"
"""The note on a sample that was still under way when the others settled the turn."""


Draw = Callable[[list[Message], int], Job]
"""Makes the job for one sample, from the prompt and the sample's index."""


def _nobody(request: Json) -> object:
    raise ValueError('on_uncertified="interrupt" needs a graph; here, use "keep" or "abstain"')


@dataclass
class Turn:
    """One question on its way through the stages.

    `record` and `replies` are the state. The rest is given anew by the way in, or can be worked out from them.
    """

    settings: Settings
    record: Decision
    question: Question
    replies: list[Reply | None] = field(default_factory=list)
    messages: Sequence[Message] = ()
    documents: Iterable[object] | None = None
    """Passages that came with the question."""
    in_hand: Sequence[Reply] = ()
    """The samples, where there is no `draw` to get them from a model."""
    draw: Draw | None = None
    model: ChatModel | None = None
    has_tools: bool = False
    form: Form | None = None
    relayed: bool = False
    """The first sample streams to the user, so it is drawn alone, and no other starts until it has ended."""
    released: str = ""
    """The opening that the user has already read, with the space after it. Every reply starts with it."""
    once: bool = False
    """Calling the model again would have effects, so it is sampled once and makes no repair."""
    config: Config = field(default_factory=lambda: cast(Config, {}))
    deadline: float | None = None
    emit: Callable[..., None] = lambda stage, **facts: None
    ask_person: Callable[[Json], object] = _nobody
    heard: list[Page] = field(default_factory=list)
    """All the evidence, with the conversation's."""
    tools: Sequence[Json] = ()
    """The tools on offer, in OpenAI's format."""
    ballot: Ballot = field(default_factory=Ballot)
    memo: dict[Hashable, Any] = field(default_factory=dict)
    """What kinds and certifiers have worked out about this turn's evidence and replies."""

    @classmethod
    def begin(cls, settings: Settings, asked: str | Sequence[Message], **given: Any) -> "Turn":
        """Start a turn outside a graph, from a question or a conversation."""
        question, messages = (Question(asked), ()) if isinstance(asked, str) else (question_of(asked), asked)
        record = Decision(
            question=question.text, policy=settings.policy, judge=settings.judge_name, prover=settings.prover_name
        )
        return cls(settings, record, question, messages=messages, **given)

    @property
    def pages(self) -> list[Page]:
        """The evidence that came with this question, or was fetched for it."""
        return [page for page in self.heard if not page.passage.background]

    @cached_property
    def uses(self) -> list[ToolUse]:
        """The conversation's tool calls, each with its result."""
        return [use for use, _ in tool_uses(self.messages)]

    @property
    def in_conversation(self) -> bool:
        return is_conversation(self.messages)

    @property
    def is_live(self) -> bool:
        """Whether the gate drew the samples, so that the first is the agent's own reply."""
        return self.record.n is not None

    @property
    def stops_early(self) -> bool:
        return self.settings.early_stop

    @property
    def repairer(self) -> Helper | None:
        """The model or the function that makes repairs."""
        setting = self.settings.repair
        return (None if self.once else self.model) if setting is True else setting or None

    @property
    def can_repair(self) -> bool:
        return hasattr(self.repairer, "invoke")

    @property
    def asks_a_person(self) -> bool:
        return self.settings.on_uncertified == "interrupt"

    @property
    def kind(self) -> Kind:
        """The kind of the replies. Until one has a vote, they count as short answers."""
        named, found = self.settings.kind, self.record.kind
        kind = named if named and found in (None, named.name) else KINDS[found or SPAN.name]
        return Structured(kind) if self.form and not (kind.reads_calls or isinstance(kind, Record)) else kind

    @property
    def policy(self) -> Policy:
        return POLICIES[self.record.policy]

    @property
    def default_certifier(self) -> Certifier:
        return self.kind.certifier_under(self.policy)

    @property
    def has_evidence(self) -> bool:
        """Whether the question came with evidence, even if that could not be retrieved."""
        return bool(self.pages) or self.lost_evidence

    @property
    def extractor(self) -> Extractor | None:
        return self.settings.extractor

    @property
    def may_withhold(self) -> bool:
        """Whether an unsupported answer is kept from the user."""
        return self.settings.on_uncertified != "keep"

    @property
    def step_threshold(self) -> float:
        return self.settings.step_threshold

    @property
    def case(self) -> Case:
        asserted = [p for p in self.record.passages if p.speaker in ("document", "tool", "system")]
        return Case(self.record.question, asserted, self.messages)

    @property
    def shown(self) -> list[Passage]:
        """The documents and tool results that a model may see."""
        public = (passage for passage in self.record.passages if not passage.private)
        return [passage for passage in public if passage.speaker in ("document", "tool", "error")]

    @property
    def lost_evidence(self) -> bool:
        return any(error.stage == "retrieve" for error in self.record.errors)

    @property
    def nothing_to_decide(self) -> bool:
        first = next(filter(None, self.replies), None)
        if first and first["note"] == TOOL_CALL and self.is_gated(first.get("calls", [])):
            return self.unreadable
        return self.question.is_small_talk or self.unreadable or bool(first and first["note"] in PASSES)

    @property
    def unreadable(self) -> bool:
        return any(error.stage == "read" for error in self.record.errors)

    def is_gated(self, calls: ToolCalls) -> bool:
        """Say whether any of these calls is to a tool that `actions` names."""
        actions = self.settings.actions
        return any(actions if isinstance(actions, bool) else call["name"] in actions for call in calls)

    def reader_of(self, tool: str) -> object:
        """Give the kind that reads a tool's query: the one that `actions` maps it to, or else the turn's own."""
        actions = self.settings.actions
        return actions.get(tool) if isinstance(actions, Mapping) else self.settings.kind

    @contextmanager
    def guarded(self, stage: str) -> Iterator[None]:
        """Record a fault in the gate's own work and go on, so that it costs the check and not the reply."""
        try:
            yield
        except Exception as error:
            self.fail(stage, as_result(error))

    def add(self, reply: Reply | None) -> None:
        """Take in a sample, or `None` for one that failed."""
        earlier = list(filter(None, self.replies))
        self.replies.append(reply)
        if not reply:
            self.record.samples.append(Sample(note="failed"))
            return
        if any(is_cached_copy(reply, other) for other in earlier):
            reply["note"] = "a cached copy"
        sample = Sample(text=reply["text"], tool_calls=reply.get("calls", []), note=reply["note"])
        self.record.samples.append(sample)
        if "proof" in reply and not self.policy.papers_certificates:
            with self.guarded("proof"):
                about = written_calls(sample.tool_calls) or reply["text"]
                self.record.proofs.append(Proof(about=about, prover="recorded", claims=read_proof(reply["proof"])))
        searched = as_passages(reply["found"], "search") if reply.get("found") else ()
        if found := [passage for passage in searched if passage not in self.record.passages]:
            self.record.passages = [*self.record.passages, *found]
            self.heard, self.memo = pages_of(self.record.passages), {}

    def fail(self, stage: str, error: BaseException | str) -> None:
        text = error if isinstance(error, str) else f"{type(error).__name__}: {error}"
        text = without_keys(text[:2000])
        if len(text) > _LONGEST_ERROR and self.settings.redact:
            text = rewritten(text, self.settings.redact)
        failure = Failure(stage=stage, message=text[:_LONGEST_ERROR])
        if stage == "sample" or failure not in self.record.errors:
            self.record.errors.append(failure)

    def _until(self, role: str) -> tuple[float | None, bool]:
        """Return when to give up on a call, and whether it is the turn's deadline that says so."""
        now, step = time.monotonic(), self.settings.step_timeout
        ends = [] if step is None or role == "sample" else [(now + step, False)]
        if self.deadline is not None:
            ends.append((now + (self.deadline - now) * _SHARE_OF_TIME.get(role, 1), True))
        return min(ends) if ends else (None, False)

    def run(self, jobs: list[Job]) -> Stage[list[Any]]:
        """Run jobs within the time limits, and record the ones that fail."""
        ends = [self._until(job.role) for job in jobs]
        results = yield [replace(job, until=until) for job, (until, _) in zip(jobs, ends, strict=True)]
        for job, result, (_, by_deadline) in zip(jobs, results, ends, strict=True):
            if isinstance(result, BaseException):
                self.fail(job.role, result)
            if isinstance(result, OutOfTime) and by_deadline:
                self.record.limit = "deadline"
        return results

    def allowance(self, wanted: int) -> int:
        """Return how many of the wanted model calls the limits leave room for."""
        record, settings = self.record, self.settings
        calls, spent = sum(record.calls.values()), record.tokens["total"]
        room = wanted
        if settings.max_calls is not None and (left := settings.max_calls - calls) < room:
            record.limit, room = "calls", left
        if settings.max_tokens and spent:
            # A call is expected to cost what the earlier ones did, and so is a sample that never reported its cost.
            unreported = sum(e.stage == "sample" and e.message.startswith(OutOfTime.__name__) for e in record.errors)
            unreported += sum(sample.note == NOT_NEEDED for sample in record.samples)
            if (left := (settings.max_tokens - spent) * (calls - unreported) // spent - unreported) < room:
                record.limit, room = "tokens", left
        if self.deadline is not None and time.monotonic() >= self.deadline:
            record.limit, room = "deadline", 0
        return max(room, 0)

    def count(self, role: str, result: object) -> None:
        calls, tokens = self.record.calls, self.record.tokens
        calls[role] = calls.get(role, 0) + 1
        if isinstance(result, dict) and "tokens" in result:
            tokens["input"] += result["tokens"][0]
            tokens["output"] += result["tokens"][1]
            tokens["total"] = tokens["input"] + tokens["output"]

    def call(self, jobs: list[Job]) -> Stage[list[Any]]:
        """Run model calls, and count them and their tokens."""
        results = yield from self.run(jobs)
        for job, result in zip(jobs, results, strict=True):
            self.count(job.role, result)
        return results

    def material(self, passages: Sequence[Passage] | None = None) -> Material:
        """Give a judge or a repair the conversation and some passages, by default a repair's, and never the samples."""
        return {
            "System prompt": system_prompt(self.messages),
            "Earlier message": earlier_turns(self.messages),
            "Passage": passage_texts(self.shown[: self.policy.repair_passages] if passages is None else passages),
            "Question": clip(self.record.question),
        }

    def ask(self, role: str, model: ChatModel, prompt: str, material: Material, index: int = 0) -> Stage[Reply | None]:
        """Make one model call with a prompt or its name. `None` if it failed, or a limit left no room for it."""
        if not self.allowance(1):
            return None
        messages = request(self.settings.prompts.get(prompt, prompt), material)
        facts = {"elgate_replies": len(material["Reply"])} if role == "judge" else {}
        config = call_config(role, self.config, **facts)
        [result] = yield from self.call([model_job(role, model, messages, config, index)])
        return None if isinstance(result, BaseException) else result
