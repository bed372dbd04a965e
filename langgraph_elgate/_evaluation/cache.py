"""Remembers what a judge or a repair model said, so that a second run makes no calls."""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from .._core.case import Case
from .._core.files import InputError
from .._models.types import ChatModel, Config, Message


class Cache:
    """Replies kept in a SQLite file. The table's name carries the format's version."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._lock = threading.Lock()
        try:
            self._db = sqlite3.connect(folder / "replies.sqlite", 60, check_same_thread=False, isolation_level=None)
            self._db.execute("CREATE TABLE IF NOT EXISTS replies_v1 (key TEXT PRIMARY KEY, value TEXT)")
        except sqlite3.DatabaseError as error:
            raise InputError(
                f"The cache in {folder} cannot be used ({error}). Delete it, or pass --no-cache."
            ) from None

    def get(self, request: object, make: Callable[[], Any]) -> Any:
        """Return the stored value for a request, or make and store it. A call that raises is not remembered."""
        key = hashlib.sha256(json.dumps(request).encode()).hexdigest()
        with self._lock:
            found = self._db.execute("SELECT value FROM replies_v1 WHERE key = ?", [key]).fetchone()
        if found:
            return json.loads(found[0])
        value = make()
        with self._lock:
            self._db.execute("INSERT OR REPLACE INTO replies_v1 VALUES (?, ?)", [key, json.dumps(value)])
        return value


class CachedModel:
    """A chat model whose replies are cached, with their token counts, so that every run is charged the same."""

    cache = True

    def __init__(self, model: ChatModel, name: str, store: Cache) -> None:
        self._model, self.model_name, self._store = model, name, store

    def invoke(self, messages: Sequence[Message], config: Config | None = None) -> Message:
        from langchain_core.messages import message_to_dict, messages_from_dict

        request = [self.model_name, *([m.type, m.text, m.response_metadata] for m in messages)]
        stored = self._store.get(request, lambda: message_to_dict(self._model.invoke(messages, config)))
        return messages_from_dict([stored])[0]


def cached(model: Any, name: str, store: Cache) -> Any:
    """Put a cache around a chat model or one of our functions. A user's function can change, so it gets none."""
    if hasattr(model, "invoke"):
        return CachedModel(model, name, store)
    if not getattr(model, "cacheable", False):
        return model

    def remembered(case: Case, *arguments: object) -> object:
        request = [name, case.question, [passage.text for passage in case.passages], *arguments]
        return store.get(request, lambda: model(case, *arguments))

    return remembered
