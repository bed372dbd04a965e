"""Reads OpenTelemetry's spans and log records: the GenAI conventions, old and new, and OpenInference."""

from typing import Any

from ..._models.types import Json
from .exchanges import ASKED
from .fields import fields, first, parsed
from .runs import Run

_KIND = ("openinference.span.kind", "langfuse.observation.type", "gen_ai.operation.name", "llm.request.type")
_MODELS = ("llm", "generation", "chat", "call_llm", "generate_content", "text_completion", "completion")
_INPUTS = "gen_ai.input.messages llm.input_messages gen_ai.prompt gcp.vertex.agent.llm_request".split()
_OUTPUTS = "gen_ai.output.messages llm.output_messages gen_ai.completion gcp.vertex.agent.llm_response".split()
_TOOLS = ("gen_ai.tool.definitions", "llm.tools", "llm.request.functions")


def _value(value: Any) -> Any:
    """Take OTLP's wrappers off a value, or off a list of keys and values."""
    if isinstance(value, list):
        return {pair["key"]: _value(pair.get("value")) for pair in value}
    kind, inner = next(iter(fields(value).items()), ("", value))
    if kind == "array_value":
        return list(map(_value, inner.get("values", ())))
    return _value(inner.get("values", [])) if kind == "kvlist_value" else inner if kind.endswith("_value") else value


def _attributes(holder: Json) -> Json:
    return dict(_value(found) if isinstance(found := holder.get("attributes") or {}, list) else found)


def _under(attributes: Json, name: str) -> Any:
    """Give an attribute, or put together one that was spread over names such as `name.0.role`."""
    if name in attributes:
        is_json = name == "parameters" or str(attributes[name]).startswith(('[{"type"', '[{"text"', '[{"tool'))
        return parsed(attributes[name]) if is_json else attributes[name]
    inner = {key[len(name) + 1 :]: value for key, value in attributes.items() if key.startswith(f"{name}.")}
    tree = {head: _under(inner, head) for head in {key.partition(".")[0] for key in inner}}
    if len(tree) == 1 and (only := first(tree, "message", "message_content", "tool_call", "tool", "json_schema")):
        return parsed(only)
    return [tree[at] for at in sorted(tree, key=int)] if all(map(str.isdigit, tree)) else tree


def run_of(span: Json) -> Run | None:
    """Read a span. A log record is read as one event of the span that it names."""
    ids, is_log = fields(span.get("context")) | span, "body" in span or "event_name" in span
    is_span = {"trace_id", "span_id"} <= ids.keys() and first(span, "name", "attributes", "body")
    if not is_span or first(span, "role", *ASKED):
        return None
    found, said, chosen = _attributes(span), [], None
    for event in [span] if is_log else map(fields, span.get("events", ())):
        found = (own := _attributes(event)) | found
        name = str(first(event | own, "event_name", "event.name", "name"))
        body = fields(_value(event.get("body")) or own.get("gen_ai.event.content")) or own
        body = {key: _under(body, key) for key in body}
        if name == "gen_ai.choice":
            chosen = chosen or body
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            said.append({"role": name.split(".")[1], "tool_call_id": body.get("id"), **body})

    def read(*names: str) -> Any:
        return parsed(next(filter(None, (_under(found, name) for name in names)), None))

    kind = str(first(found, *_KIND) or ("llm" if is_log or "gen_ai.request.model" in found else "chain")).lower()
    inputs = read(*_INPUTS, "langfuse.observation.input", "input.value") or said
    outputs = read(*_OUTPUTS, "langfuse.observation.output", "output.value") or chosen or found.get("gen_ai.output")
    if isinstance(calls := parsed(outputs), list) and all("tool.name" in fields(call) for call in calls):
        outputs = {"tool_calls": [{"name": call["tool.name"], "args": call.get("tool.args")} for call in calls]}
    parent = first(span, "parent_span_id", "parent_id") or fields(span.get("parent")).get("span_id")
    return {
        "id": f"{ids['trace_id']}/{ids['span_id']}",
        "trace_id": ids["trace_id"],
        "parent_run_id": f"{ids['trace_id']}/{parent}" if parent else None,
        "name": found.get("gen_ai.tool.name") or span.get("name"),
        "run_type": "llm" if kind in _MODELS else kind.removeprefix("execute_"),
        "start_time": first(span, "start_time_unix_nano", "time_unix_nano", "observed_time_unix_nano", "start_time"),
        "events_said" if is_log and said else "inputs": inputs,
        "outputs": outputs,
        "system": read("gen_ai.system_instructions"),
        "tools": read(*_TOOLS),
        "metadata": {
            "session_id": first(found, "gen_ai.conversation.id", "session.id"),
            **fields(read("metadata", "langfuse.observation.metadata")),
        },
    }
