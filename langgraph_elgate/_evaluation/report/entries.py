"""One decision as the page's script takes it."""

from dataclasses import asdict

from ..._core.describe import label, shorten, written_calls
from ..._core.proof import Candidate, Derivation, Sample
from ..._core.record import Decision
from ..._kinds import KINDS
from ..._models.transcript import plain_calls
from ..._models.types import Json
from ..comparison import is_scored, scores_of
from ..cost import cost_of
from ..findings import Flagged
from ..marks import key_of
from ..pool import Row, every_sample_failed, first_sample, is_changed, passed_a_call
from .sources import passages_of, proof_of


def _written(reply: Decision | Sample | Derivation) -> str:
    return "\n".join(filter(None, [reply.text, written_calls(plain_calls(reply.tool_calls))]))


def _winner(decision: Decision) -> Candidate | None:
    """Find the candidate that the gate chose. A repair, or an answer that it restated, has no sample to go by."""
    if decision.winner is not None:
        return next((c for c in decision.candidates if decision.winner in c.samples), None)
    same = (c for c in decision.candidates if (c.answer, c.proof) == (decision.answer, decision.proof))
    return next(same, None) if decision.proof else None


def _candidate(candidate: Candidate, decision: Decision, winner: Candidate | None) -> Json:
    return {
        "label": label(candidate),
        "winner": candidate is winner,
        "support": candidate.support,
        **candidate.model_dump(include={"votes", "consensus", "score", "samples", "text"}),
        "calls": written_calls(plain_calls((decision if candidate is winner else candidate).tool_calls)),
        "proof": proof_of(candidate, decision),
    }


def _in_doubt(decision: Decision, *, changed: bool) -> Candidate | None:
    """Give a flagged answer, or else the first reply if the gate replaced it."""
    if decision.support == "unsupported" and decision.proof:
        return Candidate(
            answer=decision.answer, unit=decision.unit, tool_calls=decision.tool_calls, proof=decision.proof
        )
    if decision.support == "unsupported":
        return next((c for c in decision.candidates if c.consensus), None)
    first = first_sample(decision)
    return next((c for c in decision.candidates if c.samples[:1] == [first]), None) if changed else None


def _faults(candidate: Candidate | None, decision: Decision) -> list[Json]:
    """List what makes a proof fail: each sentence or argument, with its reason."""
    if not candidate or candidate.support != "unsupported":
        return []
    proof = proof_of(candidate, decision)
    failing = [part for part in (*proof["claims"], *proof["fields"]) if part["support"] == "unsupported"]
    said = written_calls(plain_calls(candidate.tool_calls)) or (label(candidate) if candidate.answer else "")
    return failing or [{"text": said, "reason": proof["note"] or "Nothing in the evidence backs this answer."}]


def _messages(transcript: list[Json]) -> list[Json]:
    return [{**message, "calls": written_calls(plain_calls(message.get("tool_calls") or ()))} for message in transcript]


def entry(row: Row, decision: Decision) -> Json:
    """Give all that the page shows of one decision. Its `texts` are those that may be Markdown."""
    failed = every_sample_failed(decision)
    pair = None
    if is_changed(decision):
        first = _written(decision.samples[first_sample(decision)])
        pair = {"first": first, "gate": _written(decision), "cost": asdict(cost_of(row, decision))}
    flagged, winner = decision.support == "unsupported", _winner(decision)
    answer = Candidate(answer=decision.answer, unit=decision.unit)
    said = shorten(_written(decision), 45) if decision.answer is None else label(answer)
    faults = _faults(_in_doubt(decision, changed=bool(pair)), decision)
    spoken = [str(message.get("content")) for message in decision.conversation if message.get("role") == "assistant"]
    return {
        "id": str(row.id),
        "key": key_of(decision, row),
        **decision.model_dump(include={"shadow", "question", "support", "reason", "judge", "winner"}),
        "answer": "every sample failed" if failed else said,
        "outcome": "failed" if failed else decision.outcome,
        "failed": failed,
        "flagged": flagged,
        "tool_step": passed_a_call(decision),
        "is_prose": bool((kind := KINDS.get(decision.kind or "")) and kind.has_claims),
        "faults": faults,
        "pair": pair,
        "review": None if row.labelled else "better" if pair else "flag" if flagged else None,
        "gold": row.gold,
        "scores": scores_of(row, decision) if is_scored(row) else {},
        "baseline": row.baseline,
        "conversation": _messages(decision.conversation),
        "passed": "" if decision.candidates else _written(decision),
        "candidates": [_candidate(candidate, decision, winner) for candidate in decision.candidates],
        "samples": [{"note": sample.note, "text": _written(sample)} for sample in decision.samples],
        "repairs": [{"note": repair.note, "text": repair.note and _written(repair)} for repair in decision.derivations],
        "passages": passages_of(decision),
        "errors": [f"{error.stage} failed: {error.message}" for error in decision.errors],
        "texts": [decision.text, *spoken, *(s.text for s in decision.samples), *(fault["text"] for fault in faults)],
    }


def audited_entry(found: Flagged) -> Json:
    """Give a turn that an audit flagged. If it was not kept whole, that is only its flags."""
    listed = {"id": found.id, "key": found.key, "doubted": found.doubted, "flags": found.flags, "audited": True}
    if not (turn := found.turn):
        return listed | {"texts": [flag["said"] for flag in found.flags]}
    whole = entry(Row(found.id, "", [], [], [], [], []), turn.decision)
    whole["texts"] += [message["content"] for message in turn.followed if message["role"] == "assistant"]
    return whole | listed | {"followed": _messages(turn.followed), "pair": None, "review": "flag"}
