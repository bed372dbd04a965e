"""Scores replies step by step, with a local entailment model or a chat model."""

from collections.abc import Sequence
from functools import partial

from .._certifiers.protocol import ByModel, Inquiry, locally
from .._core.jobs import Stage, drive
from .._core.proof import Candidate, Certificate, Step
from .._models.calls import load_model
from .._models.encoders import ENTAILMENT, Pair, Verdict, entails
from .._models.loading import require_extra
from .._models.prompts import clip
from .._models.types import ChatModel
from .._models.verdict import read_verdict
from .scores import as_certificate, score_steps

StepModel = ChatModel | str | None
_PAIRS_PER_CALL = 40


def _verdicts(turn: Inquiry, model: StepModel, pairs: list[Pair]) -> Stage[list[Verdict] | None]:
    if model is None or isinstance(model, str):
        return (yield from locally(turn, partial(entails, pairs, model or ENTAILMENT)))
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


def explain(turn: Inquiry, model: StepModel, replies: Sequence[str]) -> Stage[list[list[Step]] | None]:
    """Score each reply's steps. A failure of the model is recorded, and gives `None`."""
    pages = [page for page in turn.pages if not (page.passage.private and hasattr(model, "invoke"))]
    scoring = score_steps(replies, turn.question, pages)
    try:
        pairs = next(scoring)
        while (verdicts := (yield from _verdicts(turn, model, pairs))) is not None:
            pairs = scoring.send(verdicts)
    except StopIteration as done:
        return list(done.value)
    return None


def step_model(model: StepModel) -> StepModel:
    """Load a chat model or "provider:name". Any other name, or `None`, is a local entailment model."""
    if model is None or (isinstance(model, str) and ":" not in model):
        require_extra()
        return model
    return load_model(model, "model")


class Channels(ByModel):
    """Certifies a reply whose every step is feasible. The other five channels give the proof's strength."""

    ranks = True

    def certify(self, turn: Inquiry, candidates: Sequence[Candidate]) -> Stage[list[Certificate] | None]:
        scored = yield from explain(turn, self.model, [candidate.text or "" for candidate in candidates])
        return None if scored is None else [as_certificate(steps, turn.step_threshold) for steps in scored]


def explained(turn: Inquiry, model: StepModel, replies: Sequence[str]) -> list[list[Step]]:
    """Score each reply's steps now. Here the scores are the whole job, so a model that fails is an error."""
    if (scored := drive(explain(turn, model, replies))) is None:
        raise ValueError(f"The steps could not be scored: {turn.record.errors[-1].message}")
    return scored
