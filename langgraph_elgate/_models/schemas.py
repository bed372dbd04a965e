"""The tools on offer to a model, as JSON schemas."""

from collections.abc import Iterable, Iterator
from typing import Any

from .types import Json

_KEPT = ("name", "description", "parameters", "strict")
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema", "parametersJsonSchema")


def _unwrapped(tools: Iterable[Any]) -> Iterator[Any]:
    """Yield each tool out of its provider's wrapper or group. A provider's own tool with no name is left out."""
    for tool in tools:
        if not isinstance(tool, dict):
            yield tool
        elif group := tool.get("function_declarations") or tool.get("functionDeclarations") or tool.get("tools"):
            yield from _unwrapped(group)
        elif "name" in (tool := tool.get("function") or tool.get("custom") or tool.get("toolSpec") or tool):
            schema = next(filter(None, map(tool.get, _SCHEMA_KEYS)), None)
            # Bedrock wraps the schema once more.
            yield {**tool, "parameters": schema.get("json", schema)} if isinstance(schema, dict) else tool


def as_schemas(tools: Iterable[Any] | None) -> list[Json]:
    """Give each tool's `name`, `description` and `parameters`."""
    from langchain_core.utils.function_calling import convert_to_openai_tool

    tools = (tool if isinstance(tool, dict) else convert_to_openai_tool(tool) for tool in tools or ())
    return [{key: tool[key] for key in _KEPT if tool.get(key) is not None} for tool in _unwrapped(tools)]


def names_only(tools: Iterable[Any]) -> list[Json]:
    """Give just each tool's name, which is all that a turn needs when no call is gated."""
    named = (tool["name"] if isinstance(tool, dict) else getattr(tool, "name", None) for tool in _unwrapped(tools))
    return [{"name": name} for name in named if isinstance(name, str)]
