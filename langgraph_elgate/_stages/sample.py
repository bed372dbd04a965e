"""Draws the samples."""

from collections.abc import Callable
from typing import Any

from .conversation import last_question
from .jobs import Job, OutOfTime, Stage
from .prompts import SHOWN, as_data, passage_texts
from .turn import Turn

Draw = Callable[[list[Any], int], Job]
"""Makes the job for one sample, from the prompt and the sample's index."""


def _prompt(turn: Turn) -> list[Any]:
    """The conversation, with the top passages that it lacks put before the question."""
    messages, at = list(turn.messages), last_question(turn.messages)
    if not turn.settings.show_evidence or at is None or not turn.record.passages:
        return messages
    said = [message.text for message in messages]
    unseen = [p for p in turn.record.passages[:SHOWN] if not any(p.text.strip() in text for text in said)]
    if unseen:
        lead = f"{turn.settings.prompts['evidence']}\n{as_data({'Passage': passage_texts(unseen)})}\n\n"
        content = messages[at].content
        joined = lead + content if isinstance(content, str) else [{"type": "text", "text": lead}, *content]
        messages[at] = messages[at].model_copy(update={"content": joined})
    return messages


def sample(turn: Turn, draw: Draw) -> Stage[None]:
    """A failed sample is recorded and the rest decide. If all fail, the model's own error is raised."""
    prompt, record = _prompt(turn), turn.record
    failures: list[BaseException] = []
    wave = turn.allowance(1 if turn.question.is_small_talk else turn.settings.n)
    for result in (yield from turn.call([draw(prompt, index) for index in range(wave)])):
        if isinstance(result, BaseException):
            failures.append(result)
        turn.add(None if isinstance(result, BaseException) else result)
    turn.emit("sample", drawn=len(record.samples))
    if not any(turn.replies):
        late = TimeoutError(f"The model gave no reply within timeout={turn.settings.timeout} seconds.")
        raise next((error for error in failures if not isinstance(error, OutOfTime)), late)
