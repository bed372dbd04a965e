"""Where a turn's conversation comes from, and how one sample is drawn from it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from .._core.jobs import Job

HOST = "__elgate_host"
"""The middleware passes its `Host` under this key of `configurable`. No checkpoint or trace stores it."""


@dataclass(frozen=True)
class Host:
    """`draw` takes the config, the prompt and the sample's index."""

    messages: Sequence[Any]
    documents: Any
    model: Any
    draw: Callable[[dict[str, Any], list[Any], int], Job]
    runtime: Any
    has_tools: bool = False
    structured: bool = False
    once: bool = False
