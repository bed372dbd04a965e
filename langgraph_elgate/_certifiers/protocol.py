"""What a certifier is, and what it is told about the turn."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from .._core.case import Case
from .._core.jobs import Job, Stage, T
from .._core.policy import Policy
from .._core.proof import Candidate, Certificate, ToolCalls
from .._core.record import Decision
from .._evidence.search import Page
from .._evidence.tools import ToolUse
from .._language.question import Question
from .._language.reading import Extractor
from .._language.votes import Answer, Group
from .._models.calls import Reply
from .._models.prompts import Material
from .._models.types import ChatModel, Json, Message
from .derivation import Derived


@dataclass
class Ballot:
    """Each sample's answer or why it has no vote, and the groups that agree, in the candidates' order."""

    readings: list[Answer | str] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    derived: list[Derived | None] = field(default_factory=list)
    """What each of the record's derivations computes, if it passed."""


class Traits(Protocol):
    """What a certifier may know of the kind of reply."""

    certifier: "Certifier"
    has_claims: bool
    is_computed: bool
    is_quoted: bool


class Form(Protocol):
    """The structured response that an agent expects."""

    @property
    def schema(self) -> Json: ...

    def accepts(self, text: str, replies: Sequence[Reply | None]) -> bool:
        """Say whether the agent could parse this JSON in place of its samples'."""


class TurnView(Protocol):
    """What your own kind or certifier is told about the turn."""

    record: Decision
    """The decision so far, with its samples and candidates. Read it, and change nothing."""
    tools: Sequence[Json]
    """The tools on offer. Each has a `name`, and `parameters` where `actions` is set."""

    @property
    def case(self) -> Case:
        """The question, the evidence and the messages."""


class Inquiry(TurnView, Protocol):
    """A turn, as the built-in kinds and certifiers see it. The pipeline's `Turn` documents each member."""

    question: Question
    heard: list[Page]
    messages: Sequence[Message]
    form: Form | None
    replies: list[Reply | None]
    released: str
    ballot: Ballot
    memo: dict[Hashable, Any]

    @property
    def pages(self) -> list[Page]: ...
    @property
    def uses(self) -> list[ToolUse]: ...
    @property
    def in_conversation(self) -> bool: ...
    @property
    def is_live(self) -> bool: ...
    @property
    def stops_early(self) -> bool: ...
    @property
    def can_repair(self) -> bool: ...
    @property
    def asks_a_person(self) -> bool: ...
    @property
    def kind(self) -> Traits: ...
    @property
    def default_certifier(self) -> "Certifier": ...
    @property
    def policy(self) -> Policy: ...
    @property
    def has_evidence(self) -> bool: ...
    @property
    def extractor(self) -> Extractor | None: ...
    @property
    def may_withhold(self) -> bool: ...
    @property
    def step_threshold(self) -> float: ...
    def is_gated(self, calls: ToolCalls) -> bool: ...
    def reader_of(self, tool: str) -> object: ...
    def fail(self, stage: str, error: BaseException | str) -> None: ...
    def run(self, jobs: list[Job]) -> Stage[list[Any]]: ...
    def ask(
        self, role: str, model: ChatModel, prompt: str, material: Material, index: int = 0
    ) -> Stage[Reply | None]: ...


Proofs = list[Certificate] | None


class Certifier(ABC):
    """Says which candidates are supported, and by what. Subclass it, write `certify`, and pass it as `certifier=`."""

    cost = 1
    """Combined certifiers run cheapest first: 0 for a rule, 1 for a user's code, 2 for a local model, 3 for chat."""
    remembers = False
    """A proof depends on its candidate alone, so each candidate is asked about once in a turn."""
    ranks = False
    """Each reply gets its own proof, and the proofs' strengths order the answers that have as many votes."""

    includes_default = False
    """It supports nothing that the default refuses."""
    uses_default = False
    """The default is one of its parts, so a prover's proof bears on it."""

    def applies(self, turn: Inquiry) -> bool:
        """Say whether it can check this turn. Where it cannot, the default stands in."""
        return True

    @abstractmethod
    def certify(self, turn: Inquiry, candidates: Sequence[Candidate]) -> "Proofs | Stage[Proofs]":
        """Return a certificate for each candidate, in order, and change none. With `None`, the default stands in.

        A built-in certifier that calls a model is a generator, which yields its calls and returns the same.
        """


class Rule(Certifier):
    """A certifier that calls nothing. `check` gives a proof for each of the turn's candidates."""

    cost = 0

    def __init__(self, check: Callable[[Inquiry], list[Certificate]]) -> None:
        self.check = check

    def certify(self, turn: Inquiry, candidates: Sequence[Candidate]) -> list[Certificate]:
        return among(turn, self.check(turn), candidates)


class ByModel(Certifier):
    """A certifier that asks a chat model, or a local one by its Hugging Face name. `None` is the usual one."""

    def __init__(self, model: ChatModel | str | None = None) -> None:
        self.model, self.cost = model, 3 if hasattr(model, "invoke") else 2

    def applies(self, turn: Inquiry) -> bool:
        return not any(error.stage == "certify" for error in turn.record.errors)


def locally(turn: Inquiry, work: Callable[[], T]) -> Stage[T | None]:
    """Run a local model within the turn's limits. A failure is recorded, and gives `None`."""
    [result] = yield from turn.run([Job("certify", work)])
    return None if isinstance(result, BaseException) else result


def among(turn: Inquiry, proofs: Sequence[Certificate], asked: Sequence[Candidate]) -> list[Certificate]:
    """Pick the proofs of the candidates asked about from those of all the turn's candidates."""
    # A certifier that ranks is asked about copies of a candidate, which share its lists.
    by_group = {id(c.samples): proof for c, proof in zip(turn.record.candidates, proofs, strict=True)}
    return [by_group[id(candidate.samples)] for candidate in asked]


def remember(turn: Inquiry, certifier: Certifier, candidate: Candidate, proof: Certificate) -> None:
    """Keep a proof for the rest of the turn, if its certifier would only give it again."""
    if certifier.remembers:
        turn.memo[certifier, candidate.answer, candidate.text] = proof


def _finished(proofs: Proofs | Stage[Proofs]) -> Stage[Proofs]:
    return (yield from proofs) if isinstance(proofs, Generator) else proofs


def proofs_by(certifier: Certifier, turn: Inquiry, candidates: Sequence[Candidate]) -> Stage[list[Certificate]]:
    """Ask a certifier about the candidates that are new to it."""
    known: list[Certificate | None] = [turn.memo.get((certifier, c.answer, c.text)) for c in candidates]
    new = [candidate for candidate, proof in zip(candidates, known, strict=True) if proof is None]
    proofs = (yield from _finished(certifier.certify(turn, new))) if new and certifier.applies(turn) else None
    if proofs and len(proofs) != len(new):
        raise ValueError(f"{type(certifier).__name__} gave {len(proofs)} certificates for {len(new)} candidates")
    for candidate, proof in zip(new, proofs or (), strict=False):
        remember(turn, certifier, candidate, proof)
    if new and not proofs:
        proofs = yield from _finished(turn.default_certifier.certify(turn, new))
    found = iter(proofs or ())
    return [proof or next(found) for proof in known]
