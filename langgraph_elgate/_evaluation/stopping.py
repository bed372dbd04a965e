"""Replays early stopping on a pool: the live stages run, and draw the recorded replies."""

import random
from dataclasses import replace
from functools import partial

from .._core.jobs import Job
from .._core.record import Decision
from .._models.types import Message
from .._pipeline.stages import run_stages
from .._pipeline.turn import Turn
from .pool import Row
from .scoring import Choice, is_right


class _Recorded:
    """Stands in for the repair model, and gives the row's derivations one by one."""

    def __init__(self, row: Row) -> None:
        self._texts = iter([reply["text"] for reply in row.derivations])

    def invoke(self, messages: object, config: object = None) -> str:
        return next(self._texts, "")


def _live(done: Turn, row: Row, early_stop: bool) -> tuple[bool, int, int]:
    repair = _Recorded(row) if row.derivations else False
    settings = done.settings.but(n=len(row.replies), early_stop=early_stop, judge=None, prover=False, repair=repair)
    record = Decision(question=row.question, passages=done.record.passages, seconds={"total": 0})
    record.proofs = list(done.record.proofs)

    def draw(prompt: list[Message], index: int) -> Job:
        return Job("sample", partial(row.replies.__getitem__, index))

    turn = replace(done, settings=settings, record=record, replies=[], draw=draw, config={"max_concurrency": 1})
    run_stages(turn, after="retrieve")
    return is_right(Choice.of(record), row), record.calls["sample"], record.calls["repair"]


def replay_stopping(done: Turn, row: Row, shuffles: int) -> list[tuple[tuple[bool, int, int], ...]]:
    """Replay seeded orders, stopping early and drawing all. Each gives (is right, samples, repairs)."""
    size, seeded = len(row.replies), random.Random(ascii(row.question))
    orders = [row.only(seeded.sample(range(size), size)) for _ in range(shuffles)]
    return [(_live(done, order, True), _live(done, order, False)) for order in orders]
