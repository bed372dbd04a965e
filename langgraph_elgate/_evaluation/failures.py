"""Finds the turns of a trace in which every sample failed. The gate raised there, so it logged no decision."""

from datetime import datetime

from .._core.describe import shorten
from .._models.types import Json

_STOPPED_FROM_OUTSIDE = ("CancelledError", "KeyboardInterrupt", "GraphInterrupt", "GeneratorExit")


def _seconds(run: Json) -> float:
    start, end = (datetime.fromisoformat(run[key].replace("Z", "+00:00")) for key in ("start_time", "end_time"))
    return (end - start).total_seconds()


class FailedTurns:
    """Takes a trace's runs in the order in which they ended, so that a node comes after its calls."""

    def __init__(self) -> None:
        self._calls: dict[str, str] = {}

    def read(self, run: Json) -> Json | None:
        """Give a decision, as it would be logged, if this run is a `sample` node that raised."""
        error, place = run.get("error"), run["dotted_order"]
        if run.get("run_type") == "llm":
            if error and ((run.get("extra") or {}).get("metadata") or {}).get("elgate_role") == "sample":
                self._calls[place] = error
            return None
        if run.get("name") != "sample" or not (record := (run.get("inputs") or {}).get("elgate_record")):
            return None
        errors = [self._calls.pop(call) for call in list(self._calls) if call.startswith(place)]
        if not error or error.startswith(_STOPPED_FROM_OUTSIDE):
            return None
        messages = [shorten(text.partition("Traceback (most recent call last)")[0], 300) for text in errors or [error]]
        return {
            **record,
            "id": run.get("id"),
            "gold": run.get("gold"),
            "reason": "Every sample failed, so the user got an error and no reply.",
            "samples": [{"text": None, "note": "failed"} for _ in messages],
            "errors": [*record["errors"], *({"stage": "sample", "message": message} for message in messages)],
            "calls": {**record["calls"], "sample": len(messages)},
            "seconds": {"total": record["seconds"].get("total", 0) + _seconds(run)},
        }
