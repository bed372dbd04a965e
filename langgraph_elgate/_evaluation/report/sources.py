"""A candidate's proof and a decision's passages, as `sources.js` takes them.

A place is a passage's index and a span of its text. Spans count code points, as Python does.
"""

import html
import json
import re
from collections.abc import Sequence

from ..._core.describe import proved_by, renamed, source_name, why
from ..._core.proof import Candidate, Citation, Claim, Operand, Passage, Value
from ..._core.record import Decision, names_of
from ..._evidence.facts import is_html, readable, stretches
from ..._evidence.tables import tables_in
from ..._models.types import Json

_ENTITY = re.compile(r"&#?\w{1,10};")


def _passage(passage: Passage, name: str) -> Json:
    """Give a passage's text, and where its tables and records lie."""
    text = passage.text
    if from_html := is_html(text):
        # An entity is padded to its own length, so that spans hold. The script drops the padding.
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]).ljust(len(entity[0]), "\0"), text)
    blocks: list[Json] = [{"start": t.start, "end": t.end, "rows": t.rows, "heads": t.heads} for t in tables_in(text)]
    text = readable(text)
    blocks += [{"start": start, "end": end} for start, end, is_literal in stretches(text) if is_literal]
    return {
        "name": name,
        "title": "" if passage.title in name else passage.title,
        "text": text,
        "html": from_html,
        "blocks": sorted(blocks, key=lambda block: block["start"]),
    }


def passages_of(decision: Decision) -> list[Json]:
    """List a decision's passages, each under the name by which the model knew it."""
    return list(map(_passage, decision.passages, names_of(decision)))


def _place(citation: Citation, passages: Sequence[Passage]) -> Json | None:
    """Find a citation in its passage. One that is not there, such as the question's own words, keeps its quote."""
    if not citation.quote or citation.start is None:
        return {"source": citation.source} if citation.source else None
    place: Json = {"source": citation.source, "quote": citation.quote}
    if citation.passage is not None and citation.passage in range(len(passages)):
        passage, place["passage"] = passages[citation.passage], citation.passage
        start = citation.start - passage.offset
        if not passage.text.startswith(citation.quote, start):
            start = passage.text.find(citation.quote)  # Redaction moves offsets.
        if start >= 0 and not citation.in_title:
            return {"passage": citation.passage, "span": [start, start + len(citation.quote)]}
    return place


def _operand(operand: Operand, passages: Sequence[Passage]) -> Json:
    return {"value": operand.value, "cell": operand.cell, "sum": operand.sum, "place": _place(operand, passages)}


def _claim(claim: Claim, passages: Sequence[Passage], names: Sequence[str]) -> Json:
    """Give a claim with its sources. A prover's quotations and working are those that have no value."""
    cited = [source for source in claim.sources if not source.value]
    return {
        **claim.model_dump(include={"text", "reply_start", "doubted"}),
        "support": claim.support,
        "reason": "" if claim.supported else why(claim, names),
        "place": _place(claim, passages) if claim.supported else None,
        "sources": [_operand(source, passages) for source in claim.sources],
        "quotes": [{"text": each.quote, "source": source_name(each, names)} for each in cited if each.quote],
        "working": [each.sum for each in cited if each.sum],
    }


def _field(field: Value, passages: Sequence[Passage]) -> Json:
    return {
        "text": f"{field.path} = {json.dumps(field.value, ensure_ascii=False, default=str)}",
        "support": field.support,
        "reason": field.reason or field.sum or ("" if field.source else "It was not traced to a source."),
        "place": _place(field, passages),
    }


def proof_of(candidate: Candidate, decision: Decision) -> Json:
    """Give what a candidate rests on, or why it has no support."""
    if not (proof := candidate.proof):
        return {}
    passages, names = decision.passages, names_of(decision)
    return {
        "note": renamed(proof.note or "", [proof], names),
        "prover": proved_by(proof),
        "derivation": proof.derivation,
        "place": _place(proof, passages) if proof.quote else None,
        "operands": [_operand(operand, passages) for operand in proof.operands],
        "claims": [_claim(claim, passages, names) for claim in proof.claims],
        "fields": [_field(field, passages) for field in proof.fields],
        "steps": [{"text": step.text, "scores": step.scores} for step in proof.steps],
    }
