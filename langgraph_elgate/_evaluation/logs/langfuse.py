"""Reads Langfuse's traces and observations, from its API, its page or its batch exports."""

from ..._models.types import Json
from .fields import fields, first, parsed
from .runs import Run


def _is_a_schema(item: object) -> bool:
    """Say whether a message is a tool on offer, which Langfuse's handler for LangChain adds to the prompt."""
    message = fields(item)
    return message.get("role") == "tool" and len(message) == 2 and isinstance(message.get("content"), dict)


def run_of(record: Json) -> Run | None:
    """Read a trace or an observation from its fields. Anything else gives `None`."""
    is_trace = {"id", "timestamp"} <= record.keys() and bool(first(record, "project_id", "html_path", "observations"))
    is_observation = {"trace_id", "type", "start_time"} <= record.keys()
    if first(record, "messages", "role") or not (is_trace or is_observation):
        return None
    trace, parent = first(record, "trace_id", "id"), record.get("parent_observation_id")
    is_model, inputs = record.get("type") == "GENERATION", parsed(record.get("input"))
    items = inputs if isinstance(inputs, list) else []
    return {
        **record,
        # A trace and its root observation tell of the same thing.
        "id": record.get("id") if parent or is_model else trace,
        "trace_id": trace,
        "parent_run_id": parent,
        "run_type": "llm" if is_model else str(record.get("type")).lower(),
        "inputs": [item for item in items if not _is_a_schema(item)] or inputs,
        "outputs": record.get("output"),
        "tools": [item["content"] for item in items if _is_a_schema(item)],
        "metadata": {"session_id": record.get("session_id"), **fields(record.get("metadata"))},
    }
