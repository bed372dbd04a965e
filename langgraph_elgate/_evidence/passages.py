"""Turns what users call a document into a passage."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from .._core.proof import Passage

_TEXT_KEYS = ("text", "page_content", "content", "contents")


def _with_text_keys(value: object) -> object:
    if isinstance(value, Mapping):
        return {str(key): _with_text_keys(item) for key, item in value.items()}
    return list(map(_with_text_keys, value)) if isinstance(value, list | tuple) else value


def _as_json(record: Mapping[Any, object]) -> str:
    """Write a record as JSON, with keys such as dates made text. One that holds itself is written by `str`."""
    try:
        return json.dumps(_with_text_keys(record), ensure_ascii=False, default=str)
    except (ValueError, RecursionError):
        return str(record)


def as_passage(item: object, source: str) -> Passage:
    """Make a passage of a string, a Document or a dict. `source` names it if it has no name of its own."""
    if isinstance(item, Passage):
        return item
    if isinstance(item, str):
        return Passage(text=str(item), source=source)
    if hasattr(item, "page_content"):
        item = {"id": getattr(item, "id", None), **getattr(item, "metadata", {}), "text": item.page_content}
    if not isinstance(item, Mapping):
        raise TypeError(f"a passage must be a string, a Document or a dict, not {type(item).__name__}")
    key = next((key for key in _TEXT_KEYS if isinstance(item.get(key), str)), None)
    if key is None:
        return Passage(text=_as_json(item), source=source)
    about = {**item["metadata"], **item} if "metadata" in item and isinstance(item["metadata"], Mapping) else item
    offset = about.get("start_index", about.get("offset"))
    title = str(about.get("title") or "")
    return Passage(
        text=item[key],
        source=str(about.get("source") or title or about.get("id") or source),
        title=title,
        offset=offset if isinstance(offset, int) and offset > 0 else 0,
        # Only a passage that was stored says so: a user's own "private" field may mean anything.
        private=item.get("private") is True and item.keys() <= Passage.model_fields.keys(),
    )


def as_passages(items: Iterable[object] | None, name: str = "passage") -> list[Passage]:
    if items is None or isinstance(items, str | Mapping | Passage) or hasattr(items, "page_content"):
        items = [items]
    passages = (as_passage(item, f"{name} {index}") for index, item in enumerate(items) if item is not None)
    return [passage for passage in passages if passage.text.strip()]
