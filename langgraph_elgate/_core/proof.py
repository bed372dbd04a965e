"""The parts of a decision: evidence, samples, candidates and their certificates."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Support = Literal["supported", "unsupported", "unchecked"]
Speaker = Literal["document", "system", "user", "tool", "error", "call", "agent"]
"""Who said it. An `error` is a tool's, and a `call` is the arguments of an action that succeeded.

An `agent` is another model, whose words raise no doubt and prove nothing.
"""

RULE = "rule"
"""The method of a refusal by a rule in `actions`, which holds the call under every setting."""
BY_USER = (RULE, "custom")
"""The methods of a user's own checks."""
PROOF = "proof"
"""The method of a certificate that rests on a prover's proof."""
RULES = "rules"
"""The name of the built-in prover, which needs no model."""


class Passage(BaseModel):
    """A piece of evidence. `offset` is where `text` starts in its source, in characters.

    A `private` passage, such as a tool's artifact, may certify, but reaches no prompt, reply or message metadata.
    """

    model_config = ConfigDict(frozen=True)

    text: str
    source: str = ""
    title: str = ""
    offset: int = 0
    private: bool = False
    speaker: Speaker = "document"
    background: bool = False
    """It is from the conversation around the question, and was not fetched for it."""


class Citation(BaseModel):
    """A place in the evidence: `quote` is `start:end` of the source's original text, or title."""

    source: str | None = None
    speaker: Speaker | None = None
    passage: int | None = None
    start: int | None = None
    end: int | None = None
    quote: str | None = None
    in_title: bool = False


class Operand(Citation):
    """A number that a derivation used. Its source is a passage, `question` or `constant`.

    In a table, `cell` names its row and column.
    """

    value: str
    cell: str | None = None
    sum: str | None = None
    """How it was computed from other figures."""


class Claim(Citation):
    """One statement of a prose reply, at `reply_start:reply_end`, and the passage behind it."""

    text: str
    reply_start: int
    reply_end: int
    supported: bool
    missing: list[str] = Field(default_factory=list)
    checked: bool = True
    doubted: bool = False
    """It is unsupported only because a detail could not be traced. No fault was shown."""
    cause: str | None = None
    """The rule that objects to it, or the prover's verdict: `contradicted` or `unsourced`."""
    reason: str | None = None
    """Why it is unsupported or was not checked."""
    sources: list[Operand] = Field(default_factory=list)
    """Where each detail comes from, or what contradicts one. A prover's quotations and working have no `value`."""

    @property
    def support(self) -> Support:
        return "supported" if self.supported else "unsupported" if self.checked else "unchecked"


class Value(Citation):
    """One argument of a call or field of a record, and its source. `votes` counts the samples that give the same."""

    path: str
    value: Any = None
    votes: int = 0
    support: Support = "unchecked"
    doubted: bool = False
    """It is unsupported only because it could not be traced. No fault was shown."""
    missing: list[str] = Field(default_factory=list)
    """Its details that have no source."""
    sum: str | None = None
    reason: str | None = None


class Step(BaseModel):
    """One step of a reply. Its other fields are the scores that a certifier gave it, from 0 to 1, or `None`."""

    model_config = ConfigDict(extra="allow")

    text: str

    @property
    def scores(self) -> dict[str, float | None]:
        return self.model_extra or {}


class Certificate(Citation):
    """The result of checking an answer. Supported does not mean true: evidence can be wrong."""

    support: Support = "supported"
    doubted: bool = False
    """It is unsupported by doubts alone: details that could not be traced, with no fault shown."""
    method: str = "custom"
    prover: str | None = None
    """Who said that the quotations mean what the claims say: `rules`, or a prover's name."""
    note: str | None = None
    derivation: str | None = None
    operands: list[Operand] = Field(default_factory=list)
    claims: list[Claim] = Field(default_factory=list)
    steps: list[Step] = Field(default_factory=list)
    fields: list[Value] = Field(default_factory=list)
    strength: float | None = None


ToolCalls = list[dict[str, Any]]
"""Each call's `name` and `args`."""


class Sample(BaseModel):
    """One reply. `note` says why it had no vote."""

    text: str | None = None
    tool_calls: ToolCalls = Field(default_factory=list)
    answer: str | None = None
    note: str | None = None


class Derivation(Sample):
    """What a repair call wrote. `note` says why it did not count."""


class Proof(BaseModel):
    """What a prover wrote `about` a reply's text or some calls, unverified. An unreadable one has no `claims`."""

    about: str
    prover: str
    claims: list[dict[str, Any]] = Field(default_factory=list)


class Candidate(BaseModel):
    """A distinct answer. `text` is the reply that stands for it; a repair has no `samples`."""

    answer: str | None = None
    unit: str | None = None
    text: str | None = None
    tool_calls: ToolCalls = Field(default_factory=list)
    votes: int = 0
    samples: list[int] = Field(default_factory=list)
    derivations: list[int] = Field(default_factory=list)
    consensus: bool = False
    score: float | None = None
    proof: Certificate | None = None
    barred: str | None = None
    """Why it may not replace the consensus, although it has a certificate."""

    @property
    def support(self) -> Support:
        return self.proof.support if self.proof else "unchecked"

    @property
    def certified(self) -> bool:
        return self.support == "supported"

    @property
    def doubted(self) -> bool:
        return bool(self.proof and self.proof.doubted and self.support == "unsupported")

    @property
    def may_win(self) -> bool:
        return self.certified and not self.barred


class Failure(BaseModel):
    """A call that failed. The turn went on without it."""

    stage: str
    message: str


def unchecked(note: str | None = None) -> Certificate:
    """Make the proof of an answer that could not be checked."""
    return Certificate(support="unchecked", method="none", note=note)
