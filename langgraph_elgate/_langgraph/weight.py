"""Tells whether a step has so much text to get through that it should leave the event loop."""

from itertools import islice

LIGHT = 10_000
"""Characters of evidence that a stage gets through in some 25 ms."""
_REPLY = 60
"""A reply's character costs as much as this many of evidence, since each of its details is traced and proved."""


def size(value: object, *, has_replies: bool = True) -> int:
    """Weigh `value`, in characters of evidence. Counting stops past `LIGHT`."""
    total, waiting = 0, [value]
    while waiting and total <= LIGHT:
        if isinstance(item := waiting.pop(), str):
            total += len(item)
        elif has_replies and isinstance(item, dict) and "text" in item and "calls" in item:
            total += _REPLY * size([item["text"], item["calls"]], has_replies=False)
            waiting.append(item.get("found"))
        elif isinstance(item, dict | list | tuple):
            total += len(item)
            waiting += islice(item.values() if isinstance(item, dict) else item, LIGHT)
        elif fields := getattr(item, "__dict__", None):
            waiting += map(fields.get, ("content", "page_content", "text", "artifact", "tool_calls"))
    return total
