"""One decision as the page's script takes it.

Text is cut into marked pieces here, because JavaScript counts characters differently.
"""

from ..._core.describe import label, place, shorten
from ..._core.proof import Candidate, Citation
from ..._core.record import Decision
from ..._models.types import Json
from ..pool import Row
from ..scoring import Choice, is_right

_CONTEXT = 160


def _excerpt(citation: Citation, decision: Decision) -> Json | None:
    """Cut the cited words out of their passage, with some text around them."""
    if not citation.quote or citation.start is None:
        return None
    before = after = ""
    if citation.passage in range(len(decision.passages)):
        passage = decision.passages[citation.passage or 0]
        text = f"{passage.title}: {passage.text}" if citation.in_title else passage.text
        start = 0 if citation.in_title else citation.start - passage.offset
        if not text.startswith(citation.quote, start):
            start = text.find(citation.quote)  # Redaction moves offsets.
        if start >= 0:
            end = start + len(citation.quote)
            before = "…" * (start > _CONTEXT) + text[max(0, start - _CONTEXT) : start]
            after = text[end : end + _CONTEXT] + "…" * (end + _CONTEXT < len(text))
    return {"pieces": [[before, ""], [citation.quote, "cited"], [after, ""]], "place": place(citation)}


def _marked(candidate: Candidate) -> list[list[str]]:
    text, pieces, at = candidate.text or "", [], 0
    for claim in candidate.proof.claims if candidate.proof else ():
        if (start := text.find(claim.text, at)) >= 0:
            pieces += [[text[at:start], ""], [claim.text, "supported" if claim.supported else "unsupported"]]
            at = start + len(claim.text)
    return [*pieces, [text[at:], ""]]


def _candidate(candidate: Candidate, decision: Decision) -> Json:
    proof = candidate.proof
    shown: Json = {
        "label": label(candidate),
        "votes": candidate.votes,
        "support": candidate.support,
        "consensus": candidate.consensus,
        "score": candidate.score,
        "reply": _marked(candidate),
    }
    if proof:
        shown |= {
            "note": proof.note,
            "derivation": proof.derivation,
            "excerpts": [found for part in (proof, *proof.operands) if (found := _excerpt(part, decision))],
            "claims": [
                {"text": c.text, "supported": c.supported, "missing": c.missing, "excerpt": _excerpt(c, decision)}
                for c in proof.claims
            ],
            "steps": [step.model_dump() for step in proof.steps],
        }
    return {key: value for key, value in shown.items() if value or value == 0}


def entry(row: Row, decision: Decision) -> Json:
    answer = Candidate(answer=decision.answer, unit=decision.unit)
    notes = [f"Sample {i} had no vote: {sample.note}." for i, sample in enumerate(decision.samples) if sample.note]
    notes += [f"Derivation {i} did not count: {d.note}." for i, d in enumerate(decision.derivations) if d.note]
    notes += [f"{error.stage} failed: {error.message}" for error in decision.errors]
    notes += [f"Judge: {decision.judge}."] if decision.judge else []
    notes += ["In shadow: the user got the first reply."] if decision.shadow else []
    return {
        "id": str(row.id),
        "question": decision.question,
        "answer": shorten(decision.text, 45) if decision.answer is None else label(answer),
        "outcome": decision.outcome,
        "support": decision.support,
        "reason": decision.reason,
        "gold": row.gold,
        "result": ("right" if is_right(Choice.of(decision), row) else "wrong") if row.labelled else "",
        "candidates": [_candidate(candidate, decision) for candidate in decision.candidates],
        "notes": notes,
    }
