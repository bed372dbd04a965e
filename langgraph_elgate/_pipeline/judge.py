"""Asks the judge, when its verdict could change the result."""

from collections.abc import Sequence
from typing import cast

from .._core.describe import written_calls
from .._core.jobs import Stage, function_job
from .._core.proof import Candidate
from .._core.standing import challengers, in_sampling_order
from .._language.reply import visible
from .._models.calls import as_text
from .._models.prompts import SHOWN, clip
from .._models.types import ChatModel
from .._models.verdict import as_scores, read_verdict
from .certify import break_tie, tied_with_consensus
from .roles import Helper
from .turn import Turn


def as_judged(candidate: Candidate) -> str:
    """Give a candidate as a judge reads it: its calls, or its text without the thinking."""
    return written_calls(candidate.tool_calls) or visible(candidate.text or "") or ""


def score(turn: Turn, judge: Helper, candidates: Sequence[Candidate]) -> Stage[list[float] | None]:
    """Have the judge score all the candidates in one call. A failure is recorded, and gives `None`."""
    record, replies = turn.record, list(map(as_judged, candidates))
    try:
        if not hasattr(judge, "invoke"):
            if not turn.allowance(1):
                return None
            [result] = yield from turn.call([function_job("judge", judge, turn.case, replies)])
            return None if isinstance(result, BaseException) else as_scores(result, len(replies))
        cited = [c.proof.passage for c in candidates if c.proof and c.proof.passage is not None]
        shown = [
            p for at, p in enumerate(turn.shown) if at < SHOWN or any(p is record.passages[index] for index in cited)
        ]
        material = {**turn.material(shown), "Reply": [clip(reply) for reply in replies]}
        if not (reply := (yield from turn.ask("judge", cast(ChatModel, judge), "judge", material))):
            return None
        calls = reply["messages"][0]["data"].get("tool_calls")
        record.verdict = as_text(calls[-1]["args"]) if calls else reply["text"]
        return read_verdict(record.verdict, len(replies))
    except ValueError as error:
        turn.fail("judge", f"unreadable verdict: {error}")
        return None


def judge(turn: Turn) -> Stage[None]:
    """Have the judge score the consensus and its certified challengers, and any prose that ties with it.

    Under the paper's policy, it scores every answer.
    """
    record, chosen = turn.record, turn.settings.judge_named(turn.record.judge)
    if chosen is None or record.calls["judge"] or not record.candidates:
        return
    able, tied = challengers(record), tied_with_consensus(turn)
    if not able and len(tied) < 2:
        return
    pool = in_sampling_order(record.candidates if turn.policy.judge_picks_freely else [*tied, *able])
    turn.emit("judge", answers=len(pool))
    yield from score_all(turn, chosen, pool)
    break_tie(turn)


def score_all(turn: Turn, judge: Helper, candidates: Sequence[Candidate]) -> Stage[None]:
    """Put the judge's scores on the candidates. If it fails, they have none."""
    with turn.guarded("judge"):
        for candidate, value in zip(candidates, (yield from score(turn, judge, candidates)) or (), strict=False):
            candidate.score = value
