"""Tells whether a step has so much text to get through that it should leave the event loop."""

from itertools import islice

LIGHT = 60_000
"""Characters that a stage can get through in some tens of milliseconds."""


def size(value: object) -> int:
    """Roughly how many characters `value` holds. Counting stops past `LIGHT`."""
    total, waiting = 0, [value]
    while waiting and total <= LIGHT:
        if isinstance(item := waiting.pop(), str):
            total += len(item)
        elif isinstance(item, dict | list | tuple):
            total += len(item)
            waiting += islice(item.values() if isinstance(item, dict) else item, LIGHT)
        elif fields := getattr(item, "__dict__", None):
            waiting += map(fields.get, ("content", "page_content", "text", "artifact", "tool_calls"))
    return total
