"""An agent's structured response: as text to vote on, and as the object that the agent gets back."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from langchain_core.messages import AIMessage
from pydantic import BaseModel, RootModel
from pydantic_core import to_jsonable_python

from .._models.calls import as_text
from .._models.types import Json
from .unstable import is_union, parse_structured, schema_specs


def _plain(value: object) -> Any:
    """Convert to plain JSON, by the fields' own names. No serializer or validator of the schema runs."""
    if isinstance(value, RootModel):
        return _plain(value.root)
    if isinstance(value, BaseModel):
        value = dict(value)
    elif dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(_plain(key)): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return to_jsonable_python(value, fallback=str, bytes_mode="base64")


def voting_text(parsed: object, message: AIMessage, response_format: object, field: str | None) -> str:
    """Write the response, or its `field`, as text. A union's member is named, so that members vote apart."""
    value = whole = _plain(parsed)
    in_union = bool(message.tool_calls) and is_union(response_format)
    if in_union:
        whole = {_answering_call(message, response_format)[1].name: value}
    for name in field.split(".") if field else ():
        if isinstance(value, dict) and name in value:
            value = value[name]
        elif in_union or value is None:
            return as_text(whole)
        else:
            known = ", ".join(value) if isinstance(value, dict) else "none"
            raise ValueError(f"field={field!r} is not in the structured response. Its fields are: {known}.")
    return as_text(value if field else whole)


def _answering_call(message: AIMessage, response_format: object) -> tuple[Json, Any]:
    """Return the arguments of the call that holds the response, and its schema's specification."""
    specs = schema_specs(response_format, by_tool=True)
    named = ((call["args"], spec) for call in message.tool_calls for spec in specs if spec.name == call["name"])
    # A JSON schema with no title gets a new name each time.
    return next(named, (message.tool_calls[0]["args"], specs[0]))


def parsed_again(message: AIMessage, response_format: object) -> object:
    """Parse the model's own words as the agent did. After a resume, the object that it made is gone."""
    if message.tool_calls:
        arguments, spec = _answering_call(message, response_format)
        return parse_structured(spec, arguments)
    return parse_structured(schema_specs(response_format, by_tool=False)[0], message)
