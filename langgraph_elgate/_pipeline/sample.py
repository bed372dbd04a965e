"""Draws the samples, in waves. The prompt is the same for each, so that a provider can cache it."""

from .._core.jobs import OutOfTime, Stage
from .._models.messages import BLOCKED, PROVIDER_ACTION, note_of
from .._models.types import Message
from .certify import certify
from .shown import as_shown, carry, new_evidence
from .turn import Turn


def sampling_prompt(turn: Turn) -> list[Message]:
    """Give the conversation, with the top passages that it lacks put before the question."""
    return as_shown(turn.messages, new_evidence(turn))


def _first_wave(turn: Turn) -> int:
    """Return how many samples to draw first. Two take no longer than one, but supported prose needs only one."""
    if turn.in_conversation and not turn.question.wants_quantity:
        return 1
    return 1 if turn.pages and (turn.question.wants_prose or turn.question.is_personal) else 2


def _next_wave(turn: Turn) -> int:
    """Return how many samples to draw now."""
    settings = turn.settings
    left = (1 if turn.once else turn.record.n or settings.n) - len(turn.replies)
    if not any(turn.replies):
        # The first reply may be a tool call, and under a cap on tokens it shows what a sample costs.
        if turn.has_tools or turn.question.is_small_talk or settings.max_tokens:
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


def sample(turn: Turn) -> Stage[None]:
    """Draw samples, or take those in hand. If every call fails, raise the model's own error."""
    if (draw := turn.draw) is None:
        for reply in turn.in_hand:
            turn.add(reply)
        return
    lead = new_evidence(turn)
    prompt = as_shown(turn.messages, lead)
    failures: list[BaseException] = []
    while (wave := _next_wave(turn)) and (wave := turn.allowance(wave)):
        for result in (yield from turn.call([draw(prompt, len(turn.replies) + i) for i in range(wave)])):
            if isinstance(result, BaseException):
                if is_refusal_error(result) and not any(turn.replies):
                    raise result
                failures.append(result)
            else:
                carry(result, lead)
            turn.add(None if isinstance(result, BaseException) else result)
        turn.emit("sample", drawn=len(turn.replies))
        if turn.settings.early_stop and any(turn.replies):
            yield from certify(turn)
    if not any(turn.replies):
        raise no_reply(turn, failures)
