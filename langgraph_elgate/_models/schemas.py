"""The tools on offer to a model, as JSON schemas."""

from collections.abc import Iterable
from typing import Any

from .types import Json


def as_schemas(tools: Iterable[Any] | None) -> list[Json]:
    """Give each tool's `name`, `description` and `parameters`. A provider's own tool has none, and is left out."""
    from langchain_core.utils.function_calling import convert_to_openai_tool

    converted = (
        convert_to_openai_tool(tool)
        for tool in tools or ()
        if not isinstance(tool, dict) or "name" in tool.get("function", tool)
    )
    return [tool.get("function", tool) for tool in converted]


def names_only(tools: Iterable[Any]) -> list[Json]:
    """Give just each tool's name, which is all that a turn needs when no call is gated."""
    named = (
        tool.get("function", tool).get("name") if isinstance(tool, dict) else getattr(tool, "name", None)
        for tool in tools
    )
    return [{"name": name} for name in named if isinstance(name, str)]
