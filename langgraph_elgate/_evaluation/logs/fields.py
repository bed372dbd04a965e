"""Reads a field that each tool spells in its own way."""

import json
from contextlib import suppress
from datetime import datetime, timezone
from functools import lru_cache
from typing import Any

from pydantic import TypeAdapter
from pydantic.alias_generators import to_snake

from ..._models.types import Json

THREAD = ("thread_id", "session_id", "conversation_id")
_TIME = TypeAdapter(datetime)
_snake = lru_cache(1024)(to_snake)


def first(record: Json, *keys: str) -> Any:
    """Return the value of the first of these keys that is not empty."""
    return next((record[key] for key in keys if record.get(key) not in (None, "", [], {})), None)


def parsed(value: Any) -> Any:
    """Return the object or the array that a text holds as JSON, however often it was encoded, or else the value."""
    with suppress(TypeError, ValueError, RecursionError):
        return inner if isinstance(inner := parsed(json.loads(value)), dict | list) else value
    return value


def fields(value: object) -> Json:
    """Give an object's fields under names in snake case, less those that are null. Anything else has none."""
    record = parsed(value)
    return {_snake(key): item for key, item in record.items() if item is not None} if isinstance(record, dict) else {}


def time_of(record: Json) -> datetime | None:
    """Read a record's time: ISO, or since 1970 in any unit down to nanoseconds. With no zone it is in UTC."""
    value = first(record, "start_time", "timestamp", "created_at", "created", "time")
    with suppress(ValueError):
        is_fine = (digits := str(value)).isdigit() and len(digits) > 13
        time = _TIME.validate_python(digits[:13] if is_fine else value)
        return time if time.tzinfo else time.replace(tzinfo=timezone.utc)
    return None
