"""Where a turn's conversation comes from, and how one sample is drawn from it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from langgraph.runtime import Runtime

from .._certifiers.protocol import Form
from .._core.jobs import Job
from .._models.types import ChatModel, Config, Json, Message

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
