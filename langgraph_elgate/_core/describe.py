"""The parts of a decision as text for a person."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from .proof import RULES, Candidate, Certificate, Citation, Claim, Passage, ToolCalls

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_CHECKABLE = 400
"""How much of a proved claim, or of its quotation, is printed. A rule's condition often comes last."""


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


def passage_names(
    passages: Sequence[Passage], conversation: Sequence[Mapping[str, object]], *, sampled: bool
) -> list[str]:
    """Name each passage as the model saw it.

    When the gate has `sampled`, it numbered the documents that the conversation lacked from 1, best first. Any other
    prompt was the user's own, and had them in the order given. A stored `source` counts that order from 0.
    """
    said = json.dumps([message.get("content") for message in conversation], default=str) if sampled else ""
    names, count = [], 0
    # With no "passage 0", such names are the user's own.
    from_zero = any(passage.source == "passage 0" for passage in passages)
    for passage in passages:
        unnamed = from_zero and passage.source.startswith("passage ") and passage.source[8:].isdecimal()
        is_document = passage.speaker == "document" and not passage.private
        if sampled and is_document and json.dumps(passage.text.strip())[1:-1] not in said:
            count += 1
            names.append(f"passage {count}" if unnamed else f"passage {count} ({passage.source})")
        else:
            names.append(f"passage {int(passage.source.split()[1]) + 1}" if unnamed else passage.source)
    return names


def source_name(citation: Citation, names: Sequence[str]) -> str | None:
    return names[at] if (at := citation.passage) is not None and at in range(len(names)) else citation.source


def renamed(reason: str, citations: Iterable[Citation], names: Sequence[str]) -> str:
    """Give the passage that a stored reason quotes the name that it is shown under."""
    shown = {citation.source: source_name(citation, names) for citation in citations}
    return re.sub(r'passage \d+(?= has ")', lambda match: shown.get(match[0]) or match[0], reason, count=1)


def place(citation: Citation, names: Sequence[str] = ()) -> str:
    source = source_name(citation, names)
    if citation.start is None:
        return source or "no source"
    if cell := getattr(citation, "cell", None):
        return f"{source}, cell {cell}"
    part = "title " if citation.in_title else ""
    return f"{source}, {part}characters {citation.start}-{citation.end}"


def why(claim: Claim, names: Sequence[str] = ()) -> str:
    """Give the reason that a claim has no support.

    A decision of an earlier release has only `missing`: what the claim's own passages lacked, which others may have.
    """
    if claim.reason:
        return renamed(claim.reason, claim.sources, names)
    return f"No passage was found that says this with: {', '.join(claim.missing)}." if claim.missing else ""


def quoted_against(proof: Certificate, passages: Sequence[Passage]) -> list[str]:
    """List the evidence and the working behind a prover's objections, less anything from a private passage."""
    sources = (s for claim in proof.claims if claim.support == "unsupported" for s in claim.sources if not s.value)
    public = (s for s in sources if s.passage is None or not passages[s.passage].private)
    return list(dict.fromkeys(filter(None, (source.quote or source.sum for source in public))))


def claim_lines(claim: Claim, names: Sequence[str]) -> Iterator[str]:
    is_proved = any(not source.value for source in claim.sources)
    backing = "supported" if is_proved else place(claim, names)
    verdict = backing if claim.supported else f"{claim.support.upper()}. {why(claim, names)}"
    said = shorten(claim.text, _CHECKABLE if is_proved else 90)
    yield f'"{said}": {"supported" if verdict == "no source" else verdict}'
    for source in claim.sources:
        if source.sum:
            yield f"    {source.sum}"
        elif source.quote and not source.value:
            yield f'    "{shorten(source.quote, _CHECKABLE)}" in {source_name(source, names)}'
        elif claim.supported and source.value and (source.passage, source.source) != (claim.passage, claim.source):
            yield f"    {source.value} from {place(source, names)}"


def proved_by(proof: Certificate) -> str:
    """Say whose word a certificate rests on, unless it is only the rules'."""
    said = f"Proof by {proof.prover}. Its quotations and working were verified; their meaning is its word."
    return "" if proof.prover in (None, RULES) else said


def proof_lines(proof: Certificate, names: Sequence[str] = ()) -> list[str]:
    lines = [renamed(proof.note, [proof], names)] if proof.note else []
    lines += filter(None, [proved_by(proof)])
    if proof.quote:
        lines.append(f'"{shorten(proof.quote, 200)}" in {place(proof, names)}')
    if proof.derivation:
        lines += proof.derivation.splitlines()
    lines += [f"{operand.value} from {place(operand, names)}" for operand in proof.operands if operand.quote]
    for claim in proof.claims:
        lines += claim_lines(claim, names)
    for field in proof.fields:
        source = field.reason or field.sum or (place(field, names) if field.source else "voted on")
        written = shorten(json.dumps(field.value, ensure_ascii=False))
        lines.append(f"{field.path} = {written} (in {field.votes} of the samples): {source}")
    for step in proof.steps:
        scores = ", ".join(f"{name} {value:.2f}" for name, value in step.scores.items() if value is not None)
        lines.append(f'"{shorten(step.text, 90)}": {scores or "not scored"}')
    return lines


def candidate_lines(candidates: Sequence[Candidate], names: Sequence[str] = ()) -> Iterator[str]:
    """List the candidates, each with its votes and its proof. `names` are those of the passages."""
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
        if candidate.barred:
            yield f"      It may not replace the consensus. {candidate.barred}"
        if candidate.proof:
            yield from (f"      {line}" for line in proof_lines(candidate.proof, names))
