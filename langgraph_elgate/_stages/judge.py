"""Asks the judge, when its verdict could change the result."""

from collections.abc import Sequence
from typing import Any

from .._answers.reply import visible
from .._record import Candidate, Decision
from .conversation import earlier_turns
from .jobs import Stage, function_job
from .models import as_text
from .prompts import SHOWN, clip, passage_texts
from .turn import Turn
from .verdict import as_scores, read_verdict


def challengers(record: Decision) -> list[Candidate]:
    """The sampled answers that could override the consensus, most votes first."""
    if not record.candidates or record.candidates[0].certified:
        return []
    return [c for c in record.candidates[1:] if c.certified and c.samples]


def repairs(record: Decision) -> list[Candidate]:
    """The certified repairs. By default a sampled answer is never one, or it would escape the judge's veto."""
    return [
        c for c in record.candidates if c.certified and c.derivations and (record.policy == "paper" or not c.samples)
    ]


def pick(record: Decision) -> Candidate:
    """The judge's pick, `s`. With no verdict, it is the certified challenger with the most votes."""
    consensus, able = record.candidates[0], challengers(record)
    scored = sorted((c for c in record.candidates if c.score is not None), key=lambda c: min(c.samples))
    if not scored:
        return able[0] if able else consensus
    if record.policy == "default":
        # A veto needs the strictly highest score, so the consensus goes last.
        scored.sort(key=lambda c: c.consensus)
    return max(scored, key=lambda c: c.score or 0.0)


def score(turn: Turn, judge: Any, candidates: Sequence[Candidate]) -> Stage[list[float] | None]:
    """One call for all the candidates. A failure is recorded, and gives `None`."""
    record, replies = turn.record, [visible(candidate.text or "") or "" for candidate in candidates]
    try:
        if not hasattr(judge, "invoke"):
            if not turn.allowance(1):
                return None
            [result] = yield from turn.call([function_job("judge", judge, turn.case, replies)])
            return None if isinstance(result, BaseException) else as_scores(result, len(replies))
        cited = [c.proof.passage for c in candidates if c.proof and c.proof.passage is not None]
        shown = [p for index, p in enumerate(record.passages) if index < SHOWN or index in cited]
        material = {
            "Earlier message": earlier_turns(turn.messages),
            "Passage": passage_texts(shown),
            "Question": clip(record.question),
            "Reply": [clip(reply) for reply in replies],
        }
        if not (reply := (yield from turn.ask("judge", judge, "judge", material))):
            return None
        calls = reply["messages"][0]["data"].get("tool_calls")
        record.verdict = as_text(calls[-1]["args"]) if calls else reply["text"]
        return read_verdict(record.verdict, len(replies))
    except ValueError as error:
        turn.fail("judge", f"unreadable verdict: {error}")
        return None


def judge(turn: Turn) -> Stage[None]:
    """The default policy shows the judge the consensus and its certified challengers; the paper's shows all."""
    record, chosen = turn.record, turn.settings.judge_named(turn.record.judge)
    if chosen is None or record.calls["judge"] or not (able := challengers(record)):
        return
    pool = [c for c in record.candidates if c.samples] if record.policy == "paper" else [record.candidates[0], *able]
    # Sampling order, so that position does not give the consensus away.
    pool.sort(key=lambda candidate: min(candidate.samples))
    turn.emit("judge", answers=len(pool))
    with turn.guarded("judge"):
        for candidate, value in zip(pool, (yield from score(turn, chosen, pool)) or (), strict=False):
            candidate.score = value
