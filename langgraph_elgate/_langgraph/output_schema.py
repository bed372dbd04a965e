"""The schema of `with_structured_output`: a reply as a record to vote on, and as the object that the chain gets."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from langchain_core.exceptions import OutputParserException
from langchain_core.messages import AIMessage
from langchain_core.utils.function_calling import convert_to_json_schema
from langchain_core.utils.json_schema import dereference_refs
from langchain_core.utils.pydantic import is_basemodel_subclass
from pydantic import BaseModel

from .._certifiers.schema import against_schema
from .._core.jobs import Job, then
from .._core.record import get_decision
from .._language.reply import json_object
from .._models.calls import Reply, as_reply, as_text, raw_job
from .._models.messages import ERROR, TOOL_CALL, text_of
from .._models.types import ChatModel, Config, Json, Message


def _written(message: AIMessage) -> Json | None:
    """Return the record as the model wrote it, in a tool call or as JSON, before any validator changed it."""
    return message.tool_calls[0]["args"] if message.tool_calls else json_object(text_of(message))


def _as_reply(output: Json) -> Reply:
    reply, record = as_reply(output["raw"]), _written(output["raw"])
    reply["calls"] = []
    if record is not None and output["parsed"] is not None:
        reply["structured"], reply["text"], reply["note"] = True, as_text(record), None
    elif reply["note"] in (None, TOOL_CALL):
        reply["note"] = ERROR
    return reply


class OutputSchema:
    """A Pydantic class, a `TypedDict` or a JSON schema. `None` takes any JSON object, as JSON mode does."""

    def __init__(self, given: Any) -> None:
        self._given = given

    @cached_property
    def schema(self) -> Json:
        return {} if self._given is None else dereference_refs(convert_to_json_schema(self._given))

    def job(self, model: ChatModel, messages: Sequence[Message], config: Config, index: int) -> Job:
        """Make the job that draws one record from a model that has `include_raw`. One that is invalid has no vote."""
        return then(raw_job("sample", model, messages, config, index), _as_reply)

    def _object(self, record: Json) -> object:
        if not (isinstance(self._given, type) and is_basemodel_subclass(self._given)):
            return record
        return self._given.model_validate(record) if issubclass(self._given, BaseModel) else self._given(**record)

    def accepts(self, text: str, replies: Sequence[Reply | None]) -> bool:
        try:
            self._object(record := json.loads(text))
        except (ValueError, TypeError):
            return False
        return not against_schema(record, self.schema)

    def parse(self, message: AIMessage) -> object:
        """Return the winner's object, or `None` if the gate withheld it."""
        decision = get_decision(message)
        if decision and decision.outcome == "abstain" and not decision.shadow:
            return None
        if (record := _written(message)) is None:
            raise OutputParserException("The reply holds no JSON object and no tool call.", llm_output=message.text)
        return self._object(record)

    def with_raw(self, message: AIMessage) -> Json:
        try:
            return {"raw": message, "parsed": self.parse(message), "parsing_error": None}
        except (ValueError, TypeError) as error:
            return {"raw": message, "parsed": None, "parsing_error": error}
