"""Reads LangSmith's runs, from its client, its API, its command line or `JsonlTracer`."""

from ..._models.types import Json
from .fields import fields, first
from .runs import Run


def run_of(record: Json) -> Run | None:
    """Read a run, or the patch that ends one, from its fields. Anything else gives `None`."""
    if "messages" in record or not first(record, "run_type", "dotted_order"):
        return None
    extra = record.get("extra") or {}
    metadata = fields(record.get("metadata")) | fields(record.get("custom_metadata")) | fields(extra.get("metadata"))
    tools = fields(extra.get("invocation_params")).get("tools")
    return {**record, "id": first(record, "id", "run_id"), "metadata": metadata, "tools": tools}
