"""The record of a decision. Stored, it is plain JSON; `docs/formats.md` gives the format."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator

from .._version import __version__
from .describe import candidate_lines, claim_lines, label, passage_names, printable, shorten, written_calls
from .policy import PolicyName
from .proof import PROOF, Candidate, Certificate, Derivation, Failure, Passage, Proof, Sample, Support, ToolCalls

FORMAT = 1
TRACE_FORMAT = 1
DECISION_RUN = "decision"
"""The name of the run that holds a decision in a trace."""

Limit = Literal["deadline", "calls", "tokens"]
Outcome = Literal["kept", "override", "repair", "abstain", "skipped"]


class Decision(BaseModel):
    """What won, what it beat, and the proof. Print it to read it."""

    format: int = FORMAT
    version: str = __version__
    question: str = ""
    answer: str | None = None
    unit: str | None = None
    text: str = ""
    tool_calls: ToolCalls = Field(default_factory=list)
    winner: int | None = None
    changed: bool = False
    """Whether `text` is something other than the first reply."""
    streamed: int = 0
    """How many characters of `text` the user had read before the decision."""
    mended_at: int | None = None
    """Where in `text` a streamed reply stops being the first sample's."""
    outcome: Outcome = "skipped"
    support: Support = "unchecked"
    certified: bool = False
    doubted: bool = False
    """The reply is unsupported by doubts alone: details that could not be traced, with no fault shown."""
    confidence: float | None = None
    consensus: str | None = None
    reason: str = ""
    proof: Certificate | None = None
    kind: str | None = None
    policy: PolicyName = "default"
    samples: list[Sample] = Field(default_factory=list)
    candidates: list[Candidate] = Field(default_factory=list)
    derivations: list[Derivation] = Field(default_factory=list)
    proofs: list[Proof] = Field(default_factory=list)
    passages: list[Passage] = Field(default_factory=list)
    conversation: list[dict[str, Any]] = Field(default_factory=list)
    tools: list[dict[str, Any]] = Field(default_factory=list)
    """The schemas of the tools on offer, where calls were decided."""
    judge: str | None = None
    verdict: str | None = None
    prover: str | None = None
    """The name in `provers` that was in force. Each proof names its own prover."""
    n: int | None = None
    shadow: bool = False
    by_person: bool = False
    limit: Limit | None = None
    calls: dict[str, int] = Field(default_factory=lambda: {"sample": 0, "judge": 0, "repair": 0})
    tokens: dict[str, int] = Field(default_factory=lambda: {"input": 0, "output": 0, "total": 0})
    seconds: dict[str, float] = Field(default_factory=dict)
    errors: list[Failure] = Field(default_factory=list)

    @field_validator("format")
    @classmethod
    def _known_format(cls, value: int) -> int:
        if value > FORMAT:
            raise ValueError(f"this decision has format {value}; upgrade langgraph-elgate to read it")
        return value

    def __str__(self) -> str:
        lines = [f"Answer: {headline(self)}", self.reason, *candidate_lines(self.candidates, names_of(self))]
        if self.proof and self.proof.method == PROOF and not any(c.proof and c.proof.claims for c in self.candidates):
            # On a message, only the winner's proof has its claims.
            lines += [f"  {line}" for claim in self.proof.claims for line in claim_lines(claim, ())]
        if self.changed and self.shadow:
            first = next((sample.text for sample in self.samples if sample.note != "failed"), None)
            lines.append(f"  the user got the first reply instead: {shorten(first or 'a tool call', 100)}")
        if self.mended_at is not None:
            lines.append(f"  mended after: ...{self.text[max(0, self.mended_at - 60) : self.mended_at]}")
        lines += [f"  sample {i} had no vote: {s.note}" for i, s in enumerate(self.samples) if s.note]
        lines += [f"  derivation {i} did not count: {d.note}" for i, d in enumerate(self.derivations) if d.note]
        lines += [f"  {error.stage} failed: {shorten(error.message, 200)}" for error in self.errors]
        calls = ", ".join(f"{count} {role}" for role, count in self.calls.items())
        lines.append(f"Calls: {calls}. Tokens: {self.tokens['total']}.")
        if self.certified:
            lines.append("Supported means backed by the evidence or a derivation, not proven true.")
        return printable("\n".join(lines))


def names_of(decision: Decision) -> list[str]:
    """Name each of a decision's passages as the model saw it."""
    return passage_names(decision.passages, decision.conversation, sampled=bool(decision.calls.get("sample")))


def headline(decision: Decision) -> str:
    """Give the answer, the outcome and the support in one line."""
    shown = Candidate(answer=decision.answer, unit=decision.unit)
    said = decision.text.strip() or written_calls(decision.tool_calls)
    answer = shorten(said, 100) if decision.answer is None else label(shown)
    support = f"{decision.support}{', in doubt' if decision.doubted else ''}"
    return f"{answer}  [{decision.outcome}, {support}{', in shadow' if decision.shadow else ''}]"


def _without(part: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in part.items() if key not in keys}


def _public_proof(proof: dict[str, Any] | None, private: set[int]) -> dict[str, Any] | None:
    """Remove a private passage's words from a stored proof, and keep only the name of the tool behind it."""

    def public(citation: dict[str, Any]) -> dict[str, Any]:
        if citation.get("passage") not in private:
            return citation
        hidden = {key: "" if key == "value" else None for key in ("quote", "cell", "value", "note") if key in citation}
        return citation | hidden | {"source": (citation["source"] or "").partition("/")[0]}

    if not proof or not private:
        return proof
    claims = [
        public(claim)
        | {
            "missing": [word for word in claim["missing"] if word.lower() in claim["text"].lower()],
            "sources": [public(source) | {"value": "", "sum": None} for source in claim.get("sources", ())],
        }
        for claim in proof["claims"]
    ]
    fields = [public(field) | {"sum": None} for field in proof.get("fields", ())]
    note = {"note": None} if any(operand["passage"] in private for operand in proof["operands"]) else {}
    return public(proof) | {"claims": claims, "operands": list(map(public, proof["operands"])), "fields": fields} | note


def for_clients(stored: dict[str, Any]) -> dict[str, Any]:
    """Shorten a stored decision for a message, which clients see: no losing text, and no passages."""
    private = {index for index, passage in enumerate(stored["passages"]) if passage.get("private")}

    def candidate(whole: dict[str, Any]) -> dict[str, Any]:
        proof = _public_proof(whole["proof"], private)
        brief = proof and _without(proof, "claims", "derivation", "steps", "fields")
        return _without(whole, "text", "tool_calls") | {"proof": brief}

    return {
        **_without(stored, "passages", "conversation", "tools", "verdict", "proofs"),
        "proof": _public_proof(stored["proof"], private),
        "samples": [_without(sample, "text", "tool_calls") for sample in stored["samples"]],
        "derivations": [_without(derivation, "text", "tool_calls") for derivation in stored["derivations"]],
        "candidates": list(map(candidate, stored["candidates"])),
    }


def _part(source: object, key: str) -> Any:
    return source.get(key) if isinstance(source, Mapping) else getattr(source, key, None)


def _stamp_of(message: object) -> Any:
    return _part(_part(message, "response_metadata"), "elgate")


def get_decision(source: object) -> Decision | None:
    """Read the decision from a graph's state or from a message. `None` if the gate did not run in this turn.

    A state's `elgate` key has the whole record. A state without that key, or a message,
    gives the shorter one that clients see.
    """
    if not isinstance(source, Mapping) and not hasattr(source, "response_metadata"):
        source = getattr(source, "value", source)
    stored, messages = _part(source, "elgate") or _stamp_of(source), _part(source, "messages") or ()
    this_turn = True
    for message in reversed(messages):
        this_turn &= _part(message, "type") != "human"
        if stamp := _stamp_of(message):
            if this_turn:
                stored = stored or stamp
            elif stored and stamp.get("seconds") == _part(stored, "seconds"):
                # The state keeps its last decision when other middleware ends a turn before the gate.
                stored = None
            break
    return Decision.model_validate(stored) if stored else None
