"""Where a turn's conversation comes from, and how one sample is drawn from it."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from langgraph.runtime import Runtime

from .._certifiers.protocol import Form
from .._core.jobs import Job
from .._core.record import Decision
from .._evidence.conversation import question_of
from .._evidence.search import pages_of
from .._models.types import ChatModel, Config, Json, Message
from .._pipeline.settings import Settings
from .._pipeline.turn import Turn

HOST = "__elgate_host"
"""The middleware passes its `Host` under this key of `configurable`. No checkpoint or trace stores it."""

BOUND = "__elgate_bound"
"""Under this key, the chat model passes its settings, and the fields of its graph's `Host` that differ for one call."""


@dataclass(frozen=True)
class Host:
    """What the graph or the agent gives a turn. `draw` takes the config, the prompt and the sample's index."""

    messages: Sequence[Message]
    documents: Iterable[object] | None
    model: ChatModel
    draw: Callable[[Config, list[Message], int], Job]
    runtime: Runtime[Any]
    has_tools: bool = False
    tools: Sequence[Json] = ()
    form: Form | None = None
    config: Config | None = None
    """The config whose stream the user reads, if that is not the node's own."""
    once: bool = False


def turn_of(settings: Settings, record: Decision, host: Host, config: Config) -> Turn:
    """Make a turn on the host's conversation, with no samples and all its time."""
    return Turn(
        settings,
        record,
        question_of(host.messages),
        heard=pages_of(record.passages),
        messages=host.messages,
        documents=host.documents,
        draw=partial(host.draw, config),
        model=host.model,
        has_tools=host.has_tools,
        tools=host.tools,
        form=host.form,
        once=host.once,
        config=config,
        deadline=settings.timeout and time.monotonic() + settings.timeout,
    )
