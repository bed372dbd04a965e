"""The whole selection, on replies that are already in hand."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, Literal

from ._answers.vote import Extractor
from ._evidence.search import pages_of
from ._record import Decision, Derivation, Kind, Policy, Step
from ._stages.certify import certify
from ._stages.control import settle
from ._stages.gate import gate
from ._stages.jobs import Stage, drive, run_jobs
from ._stages.judge import judge as ask_judge
from ._stages.models import Reply, as_reply, recorded_reply
from ._stages.repair import derive_repair
from ._stages.retrieve import retrieve
from ._stages.settings import Settings
from ._stages.steps import explain
from ._stages.turn import Turn


def _in_hand(items: Iterable[Any], name: str) -> list[Reply]:
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        raise TypeError(f"{name} must be a list of strings or messages, not {type(items).__name__}")
    replies: list[Reply] = []
    for item in items:
        value = {"text": item} if item is None or isinstance(item, str) else item
        replies.append(recorded_reply(value) if isinstance(value, Mapping) and "text" in value else as_reply(value))
    return replies


def finish(stage: Stage[Any]) -> Any:
    """Run a stage in the caller's thread, where its database connections live."""
    return drive(stage, partial(run_jobs, concurrency=1))


def open_turn(settings: Settings, question: str, documents: Sequence[Any] = (), *, ranked: bool = False) -> Turn:
    """A turn with its evidence, and no samples yet. `ranked` documents are passages that keep their order."""
    turn = Turn.begin(settings, Decision(question=question, policy=settings.policy, judge=settings.judge_name))
    if ranked:
        turn.record.passages, turn.pages = list(documents), pages_of(documents)
    else:
        finish(retrieve(turn, documents))
    return turn


def prepare(
    settings: Settings,
    question: str,
    replies: Sequence[Reply],
    derivations: Sequence[Reply] = (),
    documents: Sequence[Any] = (),
    *,
    ranked: bool = False,
) -> Turn:
    """A turn whose votes are counted and whose answers are checked."""
    started = time.perf_counter()
    turn = open_turn(settings, question, documents, ranked=ranked)
    for reply in replies:
        turn.add(reply)
    usable = derivations[:1] if settings.policy == "paper" else derivations
    turn.record.derivations = [Derivation(text=reply["text"], note=reply["note"]) for reply in usable]
    finish(certify(turn))
    turn.record.seconds = {"total": time.perf_counter() - started}
    return turn


def explained(turn: Turn, model: Any, replies: Sequence[str]) -> list[list[Step]]:
    """Each reply's steps. Here the scores are the whole job, so a model that fails is an error."""
    if (scored := finish(explain(turn, model, replies))) is None:
        raise ValueError(f"The steps could not be scored: {turn.record.errors[-1].message}")
    return list(scored)


def _nobody(request: Any) -> Any:
    raise ValueError('on_uncertified="interrupt" needs a graph; here, use "keep" or "abstain"')


def conclude(turn: Turn) -> Decision:
    started = time.perf_counter()
    for stage in (ask_judge, derive_repair, ask_judge):
        finish(stage(turn))
    gate(turn)
    settle(turn, _nobody)
    turn.record.seconds = {"total": round(turn.record.seconds["total"] + time.perf_counter() - started, 6)}
    return turn.record


def select(
    question: str,
    replies: Iterable[Any],
    *,
    evidence: Any = None,
    derivations: Iterable[Any] | None = None,
    judge: Any = None,
    certifier: Any = None,
    repair: Any = None,
    policy: Policy | None = None,
    kind: Kind | None = None,
    extractor: Extractor | None = None,
    prompts: Mapping[str, str] | None = None,
    on_uncertified: Literal["keep", "abstain"] | None = None,
    min_confidence: float | None = None,
    config: str | os.PathLike[str] | None = None,
) -> Decision:
    """Choose among `replies`, which are strings or messages, in sampling order.

    The majority stands unless it lacks a certificate and another answer holds one. Ties go to
    the earliest reply. No model is called unless `judge` or `repair` names one, and a call that
    fails is recorded in the decision's `errors`. The options are those of `create_elgate`.
    """
    if repair is True:
        raise ValueError("select has no sampling model to repair with; pass a model as repair, or False")
    options = {
        "evidence": evidence,
        "judge": judge,
        "certifier": certifier,
        "repair": repair,
        "policy": policy,
        "kind": kind,
        "extractor": extractor,
        "prompts": prompts,
        "on_uncertified": on_uncertified,
        "min_confidence": min_confidence,
        "config": config,
    }
    settings = Settings.of(
        {"step_timeout": None, **{key: value for key, value in options.items() if value is not None}}
    )
    if not isinstance(question, str):
        raise TypeError(f"question must be a string, not {type(question).__name__}")
    if not (samples := _in_hand(replies, "replies")):
        raise ValueError("replies is empty; pass at least one reply to choose from")
    programs = _in_hand(() if derivations is None else derivations, "derivations")
    return conclude(prepare(settings, question, samples, programs))
