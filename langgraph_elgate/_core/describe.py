"""The parts of a decision as text for a person."""

import json
import re
from collections.abc import Iterator, Sequence

from .proof import Candidate, Certificate, Citation, Claim, ToolCalls

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Show control characters as escapes, so that a reply cannot drive a terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def shorten(text: str, width: int = 60) -> str:
    line = " ".join(text.split())
    return line if len(line) <= width else line[: width - 1] + "…"


def label(candidate: Candidate) -> str:
    if candidate.answer is None:
        return f"sample {candidate.samples[0]}" if candidate.samples else "the rewrite"
    unit = candidate.unit or ""
    return shorten(candidate.answer + (unit if unit == "%" else f" {unit}"))


def written_calls(calls: ToolCalls) -> str:
    """Write tool calls as a program would."""
    arguments = (
        [f"{name}={json.dumps(value, ensure_ascii=False, default=str)}" for name, value in c["args"].items()]
        for c in calls
    )
    return "; ".join(f"{call['name']}({', '.join(each)})" for call, each in zip(calls, arguments, strict=True))


def place(citation: Citation) -> str:
    if citation.start is None:
        return citation.source or "no source"
    if cell := getattr(citation, "cell", None):
        return f"{citation.source}, cell {cell}"
    part = "title " if citation.in_title else ""
    return f"{citation.source}, {part}characters {citation.start}-{citation.end}"


def why(claim: Claim) -> str:
    """Give the reason that a claim has no support. A decision of an earlier release has only what was missing."""
    return claim.reason or (f"Not in the evidence: {', '.join(claim.missing)}." if claim.missing else "")


def proof_lines(proof: Certificate) -> list[str]:
    lines = [proof.note] if proof.note else []
    if proof.quote:
        lines.append(f'"{shorten(proof.quote, 200)}" in {place(proof)}')
    if proof.derivation:
        lines += proof.derivation.splitlines()
    lines += [f"{operand.value} from {place(operand)}" for operand in proof.operands if operand.quote]
    for claim in proof.claims:
        verdict = place(claim) if claim.supported else f"{claim.support.upper()}. {why(claim)}"
        lines.append(f'"{shorten(claim.text, 90)}": {"supported" if verdict == "no source" else verdict}')
        lines += [f"    {source.sum}" for source in claim.sources if source.sum]
    for field in proof.fields:
        source = field.reason or field.sum or (place(field) if field.source else "voted on")
        lines.append(
            f"{field.path} = {shorten(json.dumps(field.value, ensure_ascii=False))} (in {field.votes} of the "
            f"samples): {source}"
        )
    for step in proof.steps:
        scores = ", ".join(f"{name} {value:.2f}" for name, value in step.scores.items() if value is not None)
        lines.append(f'"{shorten(step.text, 90)}": {scores or "not scored"}')
    return lines


def candidate_lines(candidates: Sequence[Candidate]) -> Iterator[str]:
    """List the candidates, each with its votes and its proof."""
    width = max((len(label(candidate)) for candidate in candidates), default=0)
    for candidate in candidates:
        facts = [f"{candidate.votes} vote{'' if candidate.votes == 1 else 's'}", candidate.support]
        if candidate.consensus:
            facts.append("consensus")
        if candidate.derivations:
            facts.append(f"derived {len(candidate.derivations)}x")
        if candidate.score is not None:
            facts.append(f"judge's score {candidate.score:g}")
        yield f"  {label(candidate):<{width}}  {', '.join(facts)}"
        if candidate.proof:
            yield from (f"      {line}" for line in proof_lines(candidate.proof))
