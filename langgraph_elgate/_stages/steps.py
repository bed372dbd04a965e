"""Scores replies step by step, with a local entailment model or a chat model."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from .._local.encoders import ENTAILMENT, Pair, Verdict, entails
from .._record import Step
from .._steps.channels import score_steps
from .jobs import Job, Stage
from .prompts import clip
from .turn import Turn
from .verdict import read_verdict

_PAIRS_PER_CALL = 40


def _verdicts(turn: Turn, model: Any, pairs: list[Pair]) -> Stage[list[Verdict] | None]:
    if not hasattr(model, "invoke"):
        [result] = yield from turn.run([Job("certify", partial(entails, pairs, model or ENTAILMENT))])
        return None if isinstance(result, BaseException) else result
    verdicts: list[Verdict] = []
    for at in range(0, len(pairs), _PAIRS_PER_CALL):
        batch = pairs[at : at + _PAIRS_PER_CALL]
        material = {
            f"{name} {i}": clip(text)
            for i, pair in enumerate(batch, 1)
            for name, text in zip(("Premise", "Statement"), pair, strict=True)
        }
        if not (reply := (yield from turn.ask("certify", model, "entail", material))):
            return None
        try:
            scores = read_verdict(reply["text"], len(batch))
        except ValueError as error:
            turn.fail("certify", f"unreadable verdict: {error}")
            return None
        verdicts += [Verdict(min(1, max(0, score / 10)), min(1, max(0, -score / 10))) for score in scores]
    return verdicts


def explain(turn: Turn, model: Any, replies: Sequence[str]) -> Stage[list[list[Step]] | None]:
    """`None` if the model failed, which is recorded."""
    pages = [page for page in turn.pages if not (page.passage.private and hasattr(model, "invoke"))]
    scoring = score_steps(replies, turn.question, pages)
    try:
        pairs = next(scoring)
        while (verdicts := (yield from _verdicts(turn, model, pairs))) is not None:
            pairs = scoring.send(verdicts)
    except StopIteration as done:
        return list(done.value)
    return None
