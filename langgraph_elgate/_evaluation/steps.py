"""The channels as selectors, and as a diagnosis of a judge."""

from dataclasses import dataclass

from .._channels.certifier import StepModel, explained
from .._channels.scores import CHANNELS, RANKING, is_feasible, mean_score
from .._core.proof import Candidate
from .._pipeline.judge import score
from .._pipeline.stages import finish
from .._pipeline.turn import Turn
from .baselines import read_choices
from .pool import Row
from .scoring import Choice


@dataclass(frozen=True)
class ChannelOptions:
    """The channels' options. A conflated reply gets `high_score` from the judge, with a step `contradicted`."""

    model: StepModel
    high_score: float
    contradicted: float


def by_channels(turn: Turn, row: Row, options: ChannelOptions) -> tuple[dict[str, Choice], list[tuple[bool, bool]]]:
    """Give the two selectors' choices. With a judge, also each reply's (scored highly, contradicted)."""
    texts = [reply["text"] for reply in row.replies]
    steps, choices = explained(turn, options.model, texts), read_choices(turn.record)
    able = [index for index, sample in enumerate(turn.record.samples) if not sample.note] or [0]
    feasible = [is_feasible(each, turn.settings.step_threshold) is not False for each in steps]
    chosen = {
        "channels_partition": max(able, key=lambda i: (feasible[i], mean_score(steps[i], dict.fromkeys(RANKING, 1.0)))),
        "channels_sum": max(able, key=lambda i: mean_score(steps[i], dict.fromkeys(CHANNELS, 1.0))),
    }
    judge = turn.settings.judge
    scores = finish(score(turn, judge, [Candidate(text=text) for text in texts])) if judge is not None else None
    marks = [
        (value >= options.high_score, any((step.scores["contradicted"] or 0) >= options.contradicted for step in each))
        for value, each in zip(scores or (), steps, strict=False)
    ]
    return {name: choices[index] for name, index in chosen.items()}, marks
