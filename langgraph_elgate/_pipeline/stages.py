"""The six stages, in the one order that every way in runs."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from .._core.jobs import Stage, T, drive, run_jobs
from .._models.transcript import as_transcript
from .certify import certify
from .control import settle
from .gate import gate
from .judge import judge
from .prove import prove
from .release import joined
from .repair import derive_repair
from .retrieve import retrieve
from .sample import sample
from .turn import Turn


def _certify(turn: Turn) -> Stage[None]:
    # To stop early, the sampler has already had each wave checked.
    if not turn.record.candidates:
        yield from certify(turn)
    yield from prove(turn)


def _gate(turn: Turn) -> Stage[None]:
    gate(turn)
    settle(turn)
    record = turn.record
    first = record.samples[next((at for at, reply in enumerate(turn.replies) if reply), 0)]
    record.text, record.streamed = joined(turn.released, record.text), len(turn.released.rstrip())
    record.changed = record.winner is None or (record.text, record.tool_calls) != (first.text or "", first.tool_calls)
    record.mended_at = record.streamed if record.streamed and (record.changed or not turn.replies[0]) else None
    record.tools = list(turn.tools) if record.candidates and turn.kind.reads_calls else []
    with turn.guarded("gate"):
        record.conversation = as_transcript(turn.messages) if turn.in_conversation and record.candidates else []
    turn.emit("gate", outcome=turn.record.outcome, support=turn.record.support)
    yield from ()


STAGES: dict[str, Callable[[Turn], Stage[None]]] = {
    "retrieve": retrieve,
    "sample": sample,
    "certify": _certify,
    "judge": judge,
    "derive_repair": derive_repair,
    "gate": _gate,
}


def timed(turn: Turn, name: str, work: Stage[Any] | None = None, began: float | None = None) -> Stage[Any]:
    """Run the stage of this name, or other `work` in its place, and record its seconds and the turn's total."""
    began, seconds = began or time.monotonic(), turn.record.seconds
    result = yield from work or STAGES[name](turn)
    took = round(time.monotonic() - began, 6)
    turn.record.seconds = {**seconds, name: took, "total": round(seconds.get("total", 0) + took, 6)}
    return result


def finish(stage: Stage[T]) -> T:
    """Run a stage in the caller's thread, where its database connections live."""
    return drive(stage, partial(run_jobs, concurrency=1))


def run_stages(turn: Turn, *, after: str | None = None, through: str = "gate") -> Turn:
    """Run the stages outside a graph: all of them, or those `after` one and `through` another."""
    names = list(STAGES)
    for name in names[names.index(after) + 1 if after else 0 : names.index(through) + 1]:
        finish(timed(turn, name))
    return turn
