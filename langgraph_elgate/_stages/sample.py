"""Draws the samples, in waves. The prompt is the same for each, so that a provider can cache it."""

from collections.abc import Callable
from typing import Any

from .._evidence.tools import TOOL
from .certify import certify
from .conversation import last_question
from .jobs import Job, OutOfTime, Stage
from .prompts import SHOWN, as_data, passage_texts
from .stopping import first_wave, still_wanted
from .turn import Turn

Draw = Callable[[list[Any], int], Job]
"""Makes the job for one sample, from the prompt and the sample's index."""


def sampling_prompt(turn: Turn) -> list[Any]:
    """The conversation, with the top passages that it lacks put before the question."""
    messages, at = list(turn.messages), last_question(turn.messages)
    if not turn.settings.show_evidence or at is None or not turn.record.passages:
        return messages
    said = [message.text for message in messages]
    # What a tool returned is in the conversation already, or was kept from the model on purpose.
    top = [p for p in turn.record.passages if not p.source.startswith(TOOL)][:SHOWN]
    unseen = [p for p in top if not any(p.text.strip() in text for text in said)]
    if unseen:
        lead = f"{turn.settings.prompts['evidence']}\n{as_data({'Passage': passage_texts(unseen)})}\n\n"
        content = messages[at].content
        joined = lead + content if isinstance(content, str) else [{"type": "text", "text": lead}, *content]
        messages[at] = messages[at].model_copy(update={"content": joined})
    return messages


def _next_wave(turn: Turn, alone_first: bool) -> int:
    settings = turn.settings
    left = (turn.record.n or settings.n) - len(turn.replies)
    if not any(turn.replies):
        # The first reply may be a tool call, and under a cap on tokens it shows what a sample costs.
        if alone_first or turn.question.is_small_talk or settings.max_tokens:
            return min(left, 1)
        return min(left, first_wave(turn)) if settings.early_stop and not turn.replies else left
    if turn.nothing_to_decide:
        return 0
    return min(left, still_wanted(turn, left)) if settings.early_stop else left


def sample(turn: Turn, draw: Draw, *, alone_first: bool = False) -> Stage[None]:
    """A failed sample is recorded and the rest decide. If all fail, the model's own error is raised."""
    prompt = sampling_prompt(turn)
    failures: list[BaseException] = []
    while (wave := _next_wave(turn, alone_first)) and (wave := turn.allowance(wave)):
        for result in (yield from turn.call([draw(prompt, len(turn.replies) + i) for i in range(wave)])):
            if isinstance(result, BaseException):
                failures.append(result)
            turn.add(None if isinstance(result, BaseException) else result)
        turn.emit("sample", drawn=len(turn.replies))
        if turn.settings.early_stop and any(turn.replies):
            yield from certify(turn)
    if not any(turn.replies):
        late = TimeoutError(f"The model gave no reply within timeout={turn.settings.timeout} seconds.")
        raise next((error for error in failures if not isinstance(error, OutOfTime)), late)
