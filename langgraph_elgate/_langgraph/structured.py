"""An agent's structured response: as text to vote on, and as the object that the agent gets back."""

import copy
import dataclasses
import json
from collections.abc import Mapping, Sequence
from functools import cached_property, reduce
from typing import Any, cast

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, messages_from_dict
from langchain_core.utils.json_schema import dereference_refs
from pydantic import BaseModel, RootModel
from pydantic_core import to_jsonable_python

from .._certifiers.schema import against_schema
from .._evidence.tools import STRUCTURED_RESPONSE
from .._language.data import part_of
from .._language.reply import json_object
from .._models.calls import Reply, as_text
from .._models.messages import text_of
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


def _at(value: Any, path: str) -> Any:
    for name in path.split("."):
        if not isinstance(value, dict) or name not in value:
            if value is None:
                return None
            known = ", ".join(value) if isinstance(value, dict) else "none"
            raise ValueError(f"field={path!r} is not in the structured response. Its fields are: {known}.")
        value = value[name]
    return value


class ResponseForm:
    """An agent's `response_format`, and the `field` or fields of it to vote on."""

    def __init__(self, response_format: object, field: str | Sequence[str] | None) -> None:
        self._format, self._field = response_format, field
        self._in_union = is_union(response_format)

    @cached_property
    def schema(self) -> Json:
        """The JSON schema of the text that is voted on."""
        specs = schema_specs(self._format, by_tool=True)
        whole = {spec.name: dereference_refs(spec.json_schema) for spec in specs}
        if self._in_union:
            return {"properties": whole}
        schema: Any = next(iter(whole.values()))
        paths = [self._field] if isinstance(self._field, str) else self._field
        return {"properties": {path: reduce(part_of, path.split("."), schema) for path in paths}} if paths else schema

    def _call(self, message: AIMessage) -> tuple[Json, Any]:
        """Return the call that holds the response, and its schema's specification."""
        specs = schema_specs(self._format, by_tool=True)
        named = ((call, spec) for call in message.tool_calls for spec in specs if spec.name == call["name"])
        # A JSON schema with no title gets a new name each time.
        call, spec = next(named, (message.tool_calls[0], specs[0]))
        return cast(Json, call), spec

    def _written(self, message: AIMessage) -> Json | None:
        return self._call(message)[0]["args"] if message.tool_calls else json_object(text_of(message))

    def voting_text(self, parsed: object, message: AIMessage) -> str:
        """Write what is voted on: the chosen fields, or else all that the model wrote, before any validator changed it.

        A union's member is named, so that members vote apart.
        """
        try:
            if isinstance(self._field, str):
                return as_text(_at(_plain(parsed), self._field))
            if self._field:
                return as_text({path: _at(_plain(parsed), path) for path in self._field})
        except ValueError:
            if not self._in_union:
                raise
        whole = self._written(message) or _plain(parsed)
        return as_text({self._call(message)[1].name: whole} if self._in_union and message.tool_calls else whole)

    def parsed(self, message: AIMessage) -> object:
        """Parse the model's own words as the agent did. After a resume, the object that it made is gone."""
        if message.tool_calls:
            call, spec = self._call(message)
            return parse_structured(spec, call["args"])
        return parse_structured(schema_specs(self._format, by_tool=False)[0], message)

    def mended(self, text: str, replies: Sequence[Reply | None]) -> tuple[list[BaseMessage], object]:
        """Put a repaired record in the place of the first sample's, and give the messages and the parsed response."""
        sample = next(reply for reply in replies if reply and "structured" in reply)
        first = cast(AIMessage, messages_from_dict(copy.deepcopy(sample["messages"]))[0])
        record, name = json.loads(text), self._call(first)[0]["name"] if first.tool_calls else ""
        if self._field:
            chosen, record = record, cast(Any, self._written(first))
            for path, value in chosen.items():
                above, _, key = path.rpartition(".")
                (_at(record, above) if above else record)[key] = value
        elif self._in_union and name:
            [(name, record)] = record.items()
        if not name:
            message = AIMessage(as_text(record), name=first.name)
            return [message], self.parsed(message)
        call_id = self._call(first)[0]["id"]
        message = AIMessage("", name=first.name, tool_calls=[{"name": name, "args": record, "id": call_id}])
        parsed = self.parsed(message)
        said = getattr(self._format, "tool_message_content", None) or f"{STRUCTURED_RESPONSE}{parsed}"
        return [message, ToolMessage(said, tool_call_id=call_id, name=name)], parsed

    def accepts(self, text: str, replies: Sequence[Reply | None]) -> bool:
        try:
            self.mended(text, replies)
        except (ValueError, TypeError):
            return False
        return bool(self._field) or not against_schema(json.loads(text), self.schema)
