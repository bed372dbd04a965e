"""The record of a decision. Stored, it is plain JSON; `docs/decisions.md` gives the format."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from ._version import __version__

FORMAT = 1
TRACE_FORMAT = 1
DECISION_RUN = "decision"
"""The name of the run that holds a decision in a trace."""

Kind = Literal["number", "span", "yesno", "prose"]
Limit = Literal["deadline", "calls", "tokens"]
Outcome = Literal["kept", "override", "repair", "abstain", "skipped"]
Policy = Literal["default", "paper"]
Support = Literal["supported", "unsupported", "unchecked"]


class Passage(BaseModel):
    """A piece of evidence. `offset` is where `text` starts in its source, in characters."""

    model_config = ConfigDict(frozen=True)

    text: str
    source: str = ""
    title: str = ""
    offset: int = 0


class Citation(BaseModel):
    """A place in the evidence: `quote` is `start:end` of the source's original text, or title."""

    source: str | None = None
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


class Claim(Citation):
    """One statement of a prose reply, at `reply_start:reply_end`, and the passage behind it."""

    text: str
    reply_start: int
    reply_end: int
    supported: bool
    missing: list[str] = []


class Step(BaseModel):
    """One step of a reply, scored from 0 to 1 on each channel. A channel that cannot be scored is `None`."""

    text: str
    logic: float | None = None
    fact: float | None = None
    epist: float | None = None
    info: float | None = None
    triang: float | None = None
    adv: float | None = None
    min: float | None = None
    contradicted: float | None = None


class Certificate(Citation):
    """The result of checking an answer. Supported does not mean true: evidence can be wrong."""

    support: Support = "supported"
    method: str = "custom"
    note: str | None = None
    derivation: str | None = None
    operands: list[Operand] = []
    claims: list[Claim] = []
    steps: list[Step] = []
    strength: float | None = None


class Sample(BaseModel):
    """One reply. `note` says why it had no vote."""

    text: str | None = None
    answer: str | None = None
    note: str | None = None


class Derivation(BaseModel):
    """What a repair call wrote. `note` says why it did not count."""

    text: str | None = None
    answer: str | None = None
    note: str | None = None


class Candidate(BaseModel):
    """A distinct answer. `text` is the reply that stands for it; a repair has no `samples`."""

    answer: str | None = None
    unit: str | None = None
    text: str | None = None
    votes: int = 0
    samples: list[int] = []
    derivations: list[int] = []
    consensus: bool = False
    score: float | None = None
    proof: Certificate | None = None

    @property
    def support(self) -> Support:
        return self.proof.support if self.proof else "unchecked"

    @property
    def certified(self) -> bool:
        return self.support == "supported"


class Failure(BaseModel):
    """A call that failed. The turn went on without it."""

    stage: str
    message: str


class Decision(BaseModel):
    """What won, what it beat, and the proof. Print it to read it."""

    format: int = FORMAT
    version: str = __version__
    question: str = ""
    answer: str | None = None
    unit: str | None = None
    text: str = ""
    winner: int | None = None
    outcome: Outcome = "skipped"
    support: Support = "unchecked"
    certified: bool = False
    confidence: float | None = None
    consensus: str | None = None
    reason: str = ""
    proof: Certificate | None = None
    kind: Kind | None = None
    policy: Policy = "default"
    samples: list[Sample] = []
    candidates: list[Candidate] = []
    derivations: list[Derivation] = []
    passages: list[Passage] = []
    judge: str | None = None
    verdict: str | None = None
    n: int | None = None
    shadow: bool = False
    by_person: bool = False
    limit: Limit | None = None
    calls: dict[str, int] = Field(default_factory=lambda: {"sample": 0, "judge": 0, "repair": 0})
    tokens: dict[str, int] = Field(default_factory=lambda: {"input": 0, "output": 0, "total": 0})
    seconds: dict[str, float] = {}
    errors: list[Failure] = []

    @field_validator("format")
    @classmethod
    def _known_format(cls, value: int) -> int:
        if value > FORMAT:
            raise ValueError(f"this decision has format {value}; upgrade langgraph-elgate to read it")
        return value

    def __str__(self) -> str:
        from ._describe import describe

        return describe(self)


def for_clients(stored: dict[str, Any]) -> dict[str, Any]:
    """A stored decision as it goes on a message, which clients see: no losing text and no passages."""

    def without(part: dict[str, Any], *keys: str) -> dict[str, Any]:
        return {key: value for key, value in part.items() if key not in keys}

    return {
        **without(stored, "passages", "verdict"),
        "samples": [without(sample, "text") for sample in stored["samples"]],
        "derivations": [without(derivation, "text") for derivation in stored["derivations"]],
        "candidates": [
            {**without(c, "text"), "proof": c["proof"] and without(c["proof"], "claims", "derivation", "steps")}
            for c in stored["candidates"]
        ],
    }


def get_decision(source: Any) -> Decision | None:
    """Read the decision from a graph's state or from a message. `None` if the gate did not run.

    A state's `elgate` key has the whole record. A state without that key, or a message,
    gives the shorter one that clients see.
    """
    if not isinstance(source, Mapping) and not hasattr(source, "response_metadata"):
        source = getattr(source, "value", source)
    for key in ("elgate", "response_metadata", "messages"):
        value = source.get(key) if isinstance(source, Mapping) else getattr(source, key, None)
        if not value:
            continue
        if key == "elgate":
            return Decision.model_validate(value)
        for inner in reversed(value) if key == "messages" else [value]:
            if found := get_decision(inner):
                return found
            if (inner.get("type") if isinstance(inner, Mapping) else getattr(inner, "type", "")) == "human":
                break
    return None
