"""Draws the samples, in waves. The prompt is the same for each, so that a provider can cache it.

A wave ends as soon as the samples that have arrived settle the turn. One that fails or is slow is replaced.
"""

import math
import time
from typing import Any

from .._core.jobs import OutOfTime, Stage
from .._core.race import Race, Results
from .._models.messages import BLOCKED, PROVIDER_ACTION, note_of
from .._models.types import Message
from .certify import certify
from .prove import due, prove
from .shown import as_shown, carry, new_evidence
from .turn import NOT_NEEDED, Draw, Turn

_GIVE_UP = 2
"""A turn that has a reply stops waiting for a call at this many times the age at which it became slow."""


def sampling_prompt(turn: Turn) -> list[Message]:
    """Give the conversation, with the top passages that it lacks put before the question."""
    return as_shown(turn.messages, new_evidence(turn))


def _first_wave(turn: Turn) -> int:
    """Return how many samples to draw first. Two take no longer than one, but supported prose needs only one."""
    if turn.in_conversation and not turn.question.wants_quantity:
        return 1
    return 1 if turn.pages and (turn.question.wants_prose or turn.question.is_personal) else 2


def _most(turn: Turn) -> int:
    return 1 if turn.once else turn.record.n or turn.settings.n


def _wanted(turn: Turn) -> int:
    """Return how many more samples the turn needs, going by those that it has taken in."""
    settings = turn.settings
    left = _most(turn) - len(turn.replies)
    if not any(turn.replies):
        # The first reply may be a tool call, and under a cap on tokens it shows what a sample costs.
        may_call = turn.has_tools and not settings.eager
        if may_call or turn.question.is_small_talk or settings.max_tokens or (turn.relayed and not turn.replies):
            return min(left, 1)
        return min(left, _first_wave(turn)) if settings.early_stop and not turn.replies else left
    if turn.nothing_to_decide or any(sample.note in (BLOCKED, PROVIDER_ACTION) for sample in turn.record.samples):
        return 0
    return min(left, turn.kind.still_wanted(turn, left)) if settings.early_stop and turn.record.candidates else left


def is_refusal_error(error: BaseException) -> bool:
    """Say whether an error is a provider's block, as it is raised where a structured response was wanted."""
    message = getattr(error, "ai_message", None)
    names = [kind.__name__ for kind in type(error).__mro__]
    return (
        (message is not None and note_of(message) == BLOCKED)
        or getattr(error, "code", None) == "content_filter"
        or any("Refusal" in name or "ContentFilter" in name for name in names)
    )


def no_reply(turn: Turn, failures: list[BaseException]) -> BaseException:
    """Return the error to raise when every call failed: the model's own, or else that it was late."""
    late = TimeoutError(f"The model gave no reply within timeout={turn.settings.timeout} seconds.")
    return next((error for error in failures if not isinstance(error, OutOfTime)), late)


class _Sampler:
    """One turn's calls for samples. Each is open, then ended, and then taken into the turn."""

    def __init__(self, turn: Turn, draw: Draw) -> None:
        self.turn, self.draw, self.lead = turn, draw, new_evidence(turn)
        self.prompt = as_shown(turn.messages, self.lead)
        self.race = Race(turn.config.get("max_concurrency"))
        self.deadline = math.inf if turn.deadline is None else turn.deadline
        self.drawn = len(turn.replies)
        self.open: list[int] = []
        self.ended: dict[int, Any] = {}
        self.lost: set[int] = set()
        self.replaced: set[int] = set()
        self.failures: list[BaseException] = []

    @property
    def has_reply(self) -> bool:
        return any(self.turn.replies) or not all(isinstance(result, BaseException) for result in self.ended.values())

    def slow_at(self, index: int, times: int = 1) -> float:
        """Return the moment at which a call becomes slow. One that has not begun is timed from now."""
        turn, has_reply = self.turn, self.has_reply
        # Until a reply shows what a sample costs, a second call could break the cap on tokens.
        if turn.once or (turn.relayed and not index) or (turn.settings.max_tokens and not has_reply):
            return math.inf
        patience = turn.settings.pace.patience(turn.settings.timeout, has_reply=has_reply)
        return self.race.began.get(index, time.monotonic()) + times * patience

    def start(self, now: float, reserved: int = 0) -> None:
        """Start the next wave. While one is under way, start only replacements, so a healthy turn costs no more.

        `reserved` calls of the turn's allowance are left for the prover.
        """
        self.lost |= {index for index in self.open if self.slow_at(index) <= now}
        pending, expected = len(self.open) + len(self.ended), len({*self.open, *self.ended} - self.lost)
        wanted = min(_wanted(self.turn) - expected, _most(self.turn) - self.drawn)
        if expected:
            wanted = min(wanted, len(self.lost - self.replaced))
        self.replaced |= self.lost
        if wanted > 0:
            for _ in range(self.turn.allowance(pending + reserved + wanted) - pending - reserved):
                self.race.queued[self.drawn] = self.draw(self.prompt, self.drawn)
                self.open.append(self.drawn)
                self.drawn += 1

    def wake_at(self, now: float) -> float:
        """Return the next moment at which a call becomes slow or is given up on."""
        moments = [self.slow_at(index, times) for index in self.open for times in (1, _GIVE_UP)]
        return min([self.deadline, *(moment for moment in moments if moment > now)])

    def receive(self, results: Results) -> None:
        """Note the calls that have ended. A reply from a checkpoint stands in for any call that is yet to begin."""
        for index, result in sorted(results.items()):
            if index not in self.race.began and self.race.queued:
                self.race.queued.pop(index := index if index in self.race.queued else min(self.race.queued))
            if index in self.open:
                self.open.remove(index)
                self.ended[index] = result
                if isinstance(result, BaseException):
                    self.lost.add(index)
                elif index in self.race.took:
                    self.turn.settings.pace.note(self.race.took[index])

    def give_up(self, now: float) -> None:
        """End the calls that are past the deadline, or so slow that the turn is better decided without them."""
        late = now >= self.deadline
        if late and self.open:
            self.turn.record.limit = "deadline"
        if late or (self.has_reply and all(self.slow_at(index, _GIVE_UP) <= now for index in self.open)):
            self.ended |= {index: OutOfTime() for index in self.open if index in self.race.began}
            self.open = []

    def take_in(self, now: float) -> bool:
        """Add the ended calls to the turn, and say whether there were any.

        The first reply is the agent's own, and its tool calls run. So a quicker one may not take its place,
        or the gate would favour short replies.
        """
        turn, before = self.turn, len(self.turn.replies)
        for index in sorted(self.ended):
            if not any(turn.replies) and any(other < index and self.slow_at(other) > now for other in self.open):
                break
            result = self.ended.pop(index)
            turn.count("sample", result)
            if isinstance(result, BaseException):
                turn.fail("sample", result)
                if is_refusal_error(result) and not any(turn.replies):
                    raise result
                self.failures.append(result)
            else:
                carry(result, self.lead)
            turn.add(None if isinstance(result, BaseException) else result)
        return len(turn.replies) > before

    def check(self) -> Stage[None]:
        if self.turn.settings.early_stop and any(self.turn.replies):
            yield from certify(self.turn)

    def wait(self, until: float) -> Stage[None]:
        """Start the queued calls, wait for some to end, and check the replies that they bring."""
        [results] = yield [self.race.wait(until)]
        if isinstance(results, BaseException):
            raise results
        self.receive(results)
        self.give_up(now := time.monotonic())
        if self.take_in(now):
            self.turn.emit("sample", drawn=len(self.turn.replies))
            yield from self.check()

    def prove(self) -> Stage[None]:
        """Get the proofs that are due. A gated call's next sample is drawn meanwhile, so the two take one wait."""
        turn = self.turn
        if not (turn.settings.early_stop and (candidate := due(turn))):
            return
        if candidate.tool_calls and turn.config.get("max_concurrency") != 1:
            self.start(time.monotonic(), reserved=1)
        if self.race.queued:
            yield from self.wait(0)
        yield from prove(turn, len(self.open) + len(self.ended))
        if self.open:
            yield from self.wait(0)

    def run(self) -> Stage[None]:
        turn = self.turn
        # In the background, the agent's own reply is there already.
        yield from self.check()
        yield from self.prove()
        while _wanted(turn) or not any(turn.replies):
            self.start(now := time.monotonic())
            if not self.open:
                break
            yield from self.wait(self.wake_at(now))
            yield from self.prove()
        self.race.close()
        # A call that was dropped is paid for, so it keeps its place in the record.
        if dropped := [index for index in self.open if index in self.race.began]:
            for _ in dropped:
                turn.count("sample", None)
                turn.add(None)
            yield from self.check()
            for unneeded in turn.record.samples[-len(dropped) :]:
                unneeded.note = NOT_NEEDED


def sample(turn: Turn) -> Stage[None]:
    """Draw samples, or take those in hand. If every call fails, raise the model's own error."""
    if turn.draw is None:
        for reply in turn.in_hand:
            turn.add(reply)
        return
    sampler = _Sampler(turn, turn.draw)
    try:
        yield from sampler.run()
    finally:
        sampler.race.close()
    if not any(turn.replies):
        raise no_reply(turn, sampler.failures)
