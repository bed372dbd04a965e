"""One decision as the page's script takes it.

Text is cut into marked pieces here, because JavaScript counts characters differently.
"""

from collections.abc import Iterator

from ..._core.describe import label, shorten, written_calls
from ..._core.proof import Candidate, Derivation, Sample
from ..._core.record import Decision
from ..._kinds import KINDS
from ..._models.transcript import plain_calls
from ..._models.types import Json
from ..cost import cost_of
from ..marks import key_of
from ..pool import Row, every_sample_failed, first_sample, is_changed, passed_a_call
from .difference import Pieces, difference
from .figures import result_of
from .sources import passages_of, proof_of

_SPEAKERS = {"system": "System", "user": "User", "assistant": "Agent"}
_TURNED: dict[object, str] = {(True, False): "right-to-wrong", (False, True): "wrong-to-right"}


def _written(reply: Decision | Sample | Derivation) -> str:
    return "\n".join(filter(None, [reply.text, written_calls(plain_calls(reply.tool_calls))]))


def _marked(candidate: Candidate) -> Pieces:
    text, at = candidate.text or "", 0
    pieces: Pieces = []
    for claim in candidate.proof.claims if candidate.proof else ():
        start = claim.reply_start if text.startswith(claim.text, claim.reply_start) else text.find(claim.text, at)
        if start >= at:
            pieces += [(text[at:start], ""), (claim.text, claim.support)]
            at = start + len(claim.text)
    return [*pieces, (text[at:], "")]


def _winner(decision: Decision) -> Candidate | None:
    """Find the candidate that the gate chose. A repair, or an answer that it restated, has no sample to go by."""
    if decision.winner is not None:
        return next((c for c in decision.candidates if decision.winner in c.samples), None)
    same = (c for c in decision.candidates if (c.answer, c.proof) == (decision.answer, decision.proof))
    return next(same, None) if decision.proof else None


def _candidate(candidate: Candidate, decision: Decision, winner: Candidate | None) -> Json:
    wordings = dict.fromkeys(decision.samples[at].text for at in candidate.samples)
    return {
        "label": label(candidate),
        "winner": candidate is winner,
        "support": candidate.support,
        **candidate.model_dump(include={"votes", "consensus", "score"}),
        "reply": _marked(candidate),
        "calls": written_calls(plain_calls((decision if candidate is winner else candidate).tool_calls)),
        "alike": [text for text in wordings if text and text != candidate.text],
        "proof": proof_of(candidate, decision),
    }


def _tie(decision: Decision) -> str:
    """Say what made one answer the consensus, where others had as many votes."""
    consensus = next((c for c in decision.candidates if c.consensus), None)
    level = [c for c in decision.candidates if consensus and c.votes == consensus.votes]
    if not consensus or len(level) < 2:
        return ""
    kind = KINDS.get(decision.kind or "")
    if not (kind and kind.has_claims):
        how = "it was sampled first" if min(consensus.samples) == min(min(c.samples) for c in level) else "it led"
    elif sum(c.score is not None and c.support == consensus.support for c in level) > 1:
        how = "the judge scored none of its equals higher"
    else:
        how = "the evidence backs it best, or else it is the most like the others, or the earliest"
    votes = f"{consensus.votes} vote{'' if consensus.votes == 1 else 's'}"
    return f"A tie: {len(level)} answers have {votes} each. “{label(consensus)}” is the consensus because {how}."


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
    reason = proof["note"] or "Nothing in the evidence backs this answer."
    said = written_calls(plain_calls(candidate.tool_calls)) or (label(candidate) if candidate.answer else "")
    whole = {"text": said, "reason": reason}
    faults = ({key: part[key] for key in ("text", "reason", "quotes", "working") if key in part} for part in failing)
    return list(faults) or [whole]


def _cost(row: Row, decision: Decision) -> str:
    cost = cost_of(row, decision)
    parts = [f"{cost.calls} model call{'' if cost.calls == 1 else 's'}"]
    parts += [f"{cost.tokens:,} tokens"] if cost.tokens else []
    parts += [f"{cost.seconds:.2f} seconds"] if cost.seconds else []
    return f"This turn cost {', '.join(parts)}. The first reply alone is one call."


def _pair(row: Row, decision: Decision) -> Json | None:
    """Set the gate's reply beside the first, if they differ."""
    if not is_changed(decision):
        return None
    before, after = difference(_written(decision.samples[first_sample(decision)]), _written(decision))
    return {"first": before, "gate": after, "cost": _cost(row, decision)}


def _conversation(decision: Decision) -> Iterator[Json]:
    tools: dict[object, str] = {}
    for message in decision.conversation:
        role, text = str(message.get("role")), str(message.get("content") or "")
        if role == "tool":
            name = message.get("name") or tools.get(message.get("tool_call_id"), "a tool")
            speaker = f"{'Error' if message.get('status') == 'error' else 'Result'} from {name}"
            yield {"role": role, "speaker": speaker, "text": text}
        elif text:
            yield {"role": role if role in _SPEAKERS else "other", "speaker": _SPEAKERS.get(role, role), "text": text}
        if calls := message.get("tool_calls"):
            tools |= {call.get("id"): call.get("name") for call in calls}
            yield {"role": "call", "speaker": "Agent calls", "text": written_calls(plain_calls(calls))}


def _unvoted(decision: Decision) -> list[Json]:
    """List the replies that no candidate shows. A skipped turn's own reply is shown apart."""
    shown = {at for candidate in decision.candidates for at in candidate.samples} | {decision.winner}
    samples = [
        {"note": f"Sample {at} had no vote: {sample.note or 'the turn was skipped'}.", "text": _written(sample)}
        for at, sample in enumerate(decision.samples)
        if at not in shown
    ]
    return samples + [
        {"note": f"Repair {at} did not count: {repair.note}.", "text": _written(repair)}
        for at, repair in enumerate(decision.derivations)
        if repair.note
    ]


def entry(row: Row, decision: Decision, *, audited: bool = False) -> Json:
    """Give all that the page shows of one decision. An `audited` one is a logged turn, on which nothing voted."""
    failed = every_sample_failed(decision)
    pair = None if audited else _pair(row, decision)
    flagged, winner = decision.support == "unsupported", _winner(decision)
    result = result_of(row, decision)
    answer = Candidate(answer=decision.answer, unit=decision.unit)
    said = shorten(_written(decision), 200 if audited else 45) if audited or decision.answer is None else label(answer)
    notes = [f"Judge: {decision.judge}."] if decision.judge else []
    notes += ["In shadow: the user got the first reply."] if decision.shadow else []
    return {
        "id": str(row.id),
        "key": key_of(decision),
        "audited": audited,
        "shadow": decision.shadow,
        "question": decision.question,
        "answer": "every sample failed" if failed else said,
        "outcome": "failed" if failed else decision.outcome,
        "support": decision.support,
        "failed": failed,
        "flagged": flagged,
        "tool_step": passed_a_call(decision),
        "reason": "" if audited and decision.candidates else decision.reason,
        "tie": _tie(decision),
        "faults": _faults(_in_doubt(decision, changed=bool(pair)), decision),
        "pair": pair,
        "review": None if row.labelled else "better" if pair else "flag" if flagged else None,
        "gold": row.gold,
        "result": {True: "right", False: "wrong", None: ""}[result["right"]],
        "baseline": row.baseline,
        "turned": _TURNED.get((result["baseline_right"], result["right"]), ""),
        "conversation": list(_conversation(decision)),
        "passed": "" if decision.candidates else _written(decision),
        "candidates": [_candidate(candidate, decision, winner) for candidate in decision.candidates],
        "unvoted": _unvoted(decision),
        "passages": passages_of(decision),
        "errors": [f"{error.stage} failed: {error.message}" for error in decision.errors],
        "notes": notes,
    }
