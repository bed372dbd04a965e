"""Runs every selector on one row."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from .._certifiers.combined import Default
from .._core.record import Decision
from .._core.standing import challengers, in_sampling_order
from .._models.calls import Reply
from .._pipeline.judge import as_judged, score
from .._pipeline.roles import Helper
from .._pipeline.settings import Settings
from .._pipeline.stages import finish, run_stages
from .._pipeline.turn import Turn
from .baselines import gate_choice, majority, plain_choices, simple_choices
from .cost import replayed_cost
from .pool import Row
from .scoring import Choice, f1, is_right, normal
from .steps import ChannelOptions, by_channels
from .stopping import replay_stopping


@dataclass(frozen=True)
class Result:
    """How one selector did on one row. `at_budget` is whether a vote with as many calls is right, if known."""

    right: bool
    exact: bool
    f1: float
    calls: int
    tokens: int
    at_budget: bool | None
    length: int
    is_first: bool


@dataclass
class Trial:
    """Every selector's results on one row. `checks` pairs each certificate's verdict with the truth."""

    results: dict[str, Result] = field(default_factory=dict)
    outcomes: dict[str, str] = field(default_factory=dict)
    checks: dict[str, list[tuple[bool, bool]]] = field(default_factory=dict)
    simulated: dict[str, tuple[bool, bool]] = field(default_factory=dict)
    stopping: list[tuple[tuple[bool, int, int], ...]] = field(default_factory=list)
    conflation: list[tuple[bool, bool]] = field(default_factory=list)
    proposed: bool = False
    errors: list[str] = field(default_factory=list)


def _tokens(row: Row, replies: Sequence[Reply]) -> int:
    """Count the replies' tokens as recorded, or else at four characters a token."""
    prompt = len(row.question) + sum(len(passage.text) for passage in row.documents[:5])
    return sum(sum(reply["tokens"]) or (prompt + len(reply["text"])) // 4 for reply in replies)


def fresh(turn: Turn, **changes: object) -> Turn:
    """Copy a turn to decide it again, with no verdict yet."""
    record = turn.record
    candidates = [candidate.model_copy(update={"score": None}) for candidate in record.candidates]
    parts = {
        "candidates": candidates,
        "calls": dict.fromkeys(record.calls, 0),
        "tokens": dict.fromkeys(record.tokens, 0),
        "errors": [],
        "proofs": list(record.proofs),
    }
    return replace(turn, record=record.model_copy(update=parts), settings=turn.settings.but(**changes))


def judge_alone(turn: Turn, judge: Helper) -> Choice:
    """Let the judge pick any sampled answer. With no verdict, the first is taken."""
    pool = in_sampling_order(turn.record.candidates)
    scores = (finish(score(turn, judge, pool)) if len(pool) > 1 else None) or [0.0] * len(pool)
    for candidate, value in zip(pool, scores, strict=True):
        candidate.score = value
    return Choice.of(pool[scores.index(max(scores))] if pool else turn.record)


def _simulate(turn: Turn, row: Row) -> dict[str, tuple[bool, bool]]:
    truth = {as_judged(c): is_right(Choice.of(c), row) for c in turn.record.candidates if c.samples}
    judges: dict[str, Callable[[str], float]] = {
        "hostile": lambda reply: not truth[reply],
        "random": lambda reply: random.Random(ascii((row.question, reply))).random(),
        "perfect": lambda reply: truth[reply],
    }
    results = {}
    for name, opinion in judges.items():

        def judge(case: object, replies: list[str], opinion: Callable[[str], float] = opinion) -> list[float]:
            return list(map(opinion, replies))

        gated = run_stages(fresh(turn, judge=judge, judge_name=turn.record.judge, repair=False), after="certify").record
        results[name] = is_right(judge_alone(fresh(turn), judge), row), is_right(Choice.of(gated), row)
    return results


def run_trial(whole: Row, settings: Settings, n: int | None, shuffles: int, channels: ChannelOptions | None) -> Trial:
    """Run every selector on the first `n` samples. The rest serve the majority vote at an equal budget."""
    row, trial = whole.first(n), Trial()
    size = len(row.replies)
    ours = row.prepare(settings.but(policy="default"))
    record = row.skipped or run_stages(ours, after="certify").record
    no_calls = settings.but(judge=None, prover=False, repair=False, certifier=Default())
    every = record if size == len(whole.replies) else whole.decide(no_calls)
    plain = plain_choices(every)

    def add(name: str, choice: Choice, used: Sequence[Reply], live: Decision | None = None) -> None:
        # A skipped turn's calls are those of its replies, which `used` counts.
        live = None if row.skipped else live
        calls = replayed_cost(used, live).calls
        answer = choice.answer or ""
        trial.results[name] = Result(
            right=is_right(choice, row),
            exact=any(normal(answer) == normal(gold) for gold in row.gold),
            f1=max((f1(answer, gold) for gold in row.gold), default=0.0),
            calls=calls,
            tokens=_tokens(row, used) + (live.tokens["total"] if live else 0),
            at_budget=is_right(majority(plain[:calls], every), whole) if calls <= len(plain) else None,
            length=len(answer if choice.sample is None else row.replies[choice.sample]["text"]),
            is_first=choice.sample == 0,
        )
        trial.errors += [f"{error.stage}: {error.message}" for error in live.errors] if live else []

    spent = {"first": row.replies[:1], "joint_vote": row.replies + row.derivations}
    for name, choice in simple_choices(record, row).items():
        add(name, choice, spent.get(name, row.replies))
    if settings.judge is not None:
        add("judge", judge_alone(alone := fresh(ours), settings.judge), row.replies, alone.record)
    paper = row.decide(settings.but(policy="paper", certifier=Default()))
    for name, decision, derivations in (("paper", paper, row.derivations[:1]), ("elgate", record, row.derivations)):
        add(name, gate_choice(decision), row.replies + derivations, decision)
        trial.outcomes[name] = decision.outcome
        for candidate in decision.candidates:
            if candidate.proof and candidate.support != "unchecked":
                verdict = candidate.certified, is_right(Choice.of(candidate), row)
                trial.checks.setdefault(f"{name}/{candidate.proof.method}", []).append(verdict)
    # The gate pays for its extra calls with samples, so that it costs no more than the majority.
    extra = trial.results["elgate"].calls - size
    thrifty = row.first(max(1, size - extra))
    decision = thrifty.decide(ours.settings) if extra else record
    add("elgate_same_budget", gate_choice(decision), thrifty.replies + row.derivations, decision)
    trial.proposed = bool(challengers(record))
    trial.simulated = _simulate(ours, row)
    trial.stopping = replay_stopping(ours, row, shuffles)
    if channels:
        choices, trial.conflation = by_channels(fresh(ours), row, channels)
        for name, choice in choices.items():
            add(name, choice, row.replies)
    return trial
