"""Turns what users call a document into a passage."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from .._record import Passage

_TEXT_KEYS = ("text", "page_content", "content", "contents")


def as_passage(item: Any, source: str) -> Passage:
    """`source` names the passage if it has no name of its own."""
    if isinstance(item, Passage):
        return item
    if isinstance(item, str):
        return Passage(text=item, source=source)
    if hasattr(item, "page_content"):
        item = {"id": item.id, **item.metadata, "text": item.page_content}
    if not isinstance(item, Mapping):
        raise TypeError(f"a passage must be a string, a Document or a dict, not {type(item).__name__}")
    key = next((key for key in _TEXT_KEYS if isinstance(item.get(key), str)), None)
    if key is None:
        return Passage(text=json.dumps(item, ensure_ascii=False, default=str), source=source)
    about = {**item["metadata"], **item} if isinstance(item.get("metadata"), Mapping) else item
    offset = about.get("start_index", about.get("offset"))
    title = str(about.get("title") or "")
    return Passage(
        text=item[key],
        source=str(about.get("source") or title or about.get("id") or source),
        title=title,
        offset=offset if isinstance(offset, int) and offset > 0 else 0,
    )


def as_passages(items: Iterable[Any] | None, name: str = "passage") -> list[Passage]:
    if isinstance(items, str | Mapping):
        items = [items]
    passages = (as_passage(item, f"{name} {index}") for index, item in enumerate(items or ()) if item is not None)
    return [passage for passage in passages if passage.text.strip()]
