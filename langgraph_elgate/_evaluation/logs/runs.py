"""Sets a log's runs aside on disk, since a trace's runs come in any order and all repeat the same turns."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from ..._models.messages import text_of
from ..._models.types import Json
from ..pool import row_of_run
from .exchanges import response
from .fields import THREAD, first, parsed

Run = Json
"""A run under LangSmith's names, with its `metadata`, `tools` and `system` prompt at the top."""

_DECISION, _MODEL, _ROOT, _EMPTY, _SAMPLE, _TOOL, _OTHER = range(7)
"""The first of these sorts that a trace has, up to a model's call with no reply, speaks for it."""

_SPEAKING = f"""
    WITH RECURSIVE above (id) AS (
        SELECT parent FROM runs WHERE sort = {_MODEL}
        UNION SELECT parent FROM runs JOIN above USING (id) WHERE sort != {_TOOL})
    SELECT trace, coalesce(session, trace), sort, place, data FROM runs
    JOIN (SELECT trace, min(sort) AS best, max(thread) AS session FROM runs GROUP BY trace) USING (trace)
    WHERE best < {_SAMPLE} AND sort IN (best, {_SAMPLE}, {_TOOL})
        -- A model's call may be traced by several layers.
        AND NOT (sort = {_MODEL} AND id IN above)
        -- A background shadow decides, in a trace of its own, a reply that another trace has too.
        AND NOT (sort = {_DECISION} AND said != '' AND said IN (SELECT said FROM runs WHERE sort = {_MODEL}))
        AND NOT (sort = {_ROOT} AND said != '' AND said IN (SELECT said FROM runs WHERE sort = {_DECISION}))
    ORDER BY 2, position, runs.rowid"""


def _sort(run: Run) -> int:
    metadata, kind = run.get("metadata", {}), run.get("run_type")
    if "decision" in run:
        return _DECISION
    if kind in ("llm", "chat_model"):
        role = metadata.get("elgate_role")
        if role or "error" in run:
            return _SAMPLE if role == "sample" else _OTHER
        return _MODEL if "outputs" in run else _EMPTY
    is_root = "outputs" in run and not ("parent_run_id" in run or "elgate_message_id" in metadata)
    return _TOOL if kind == "tool" else _ROOT if is_root else _OTHER


def _said(run: Run, sort: int) -> str:
    """Give the text of the reply, by which a background shadow's decision is matched with the agent's own run."""
    with suppress(ValueError, TypeError, LookupError, AttributeError):
        if sort == _DECISION and "elgate_message_id" in run["metadata"]:
            return json.dumps(run["decision"]["samples"][0]["text"] or "")
        if sort in (_MODEL, _ROOT):
            return json.dumps(text_of(response(run["outputs"])[-1]))
    return ""


class Runs:
    """The runs of all of a log's files. The parts of a run that was written in several are put together."""

    def __init__(self) -> None:
        self.store = sqlite3.connect("")
        self.store.execute("CREATE TABLE runs (id UNIQUE, parent, trace, thread, sort, said, position, place, data)")

    def add(self, part: Run, place: str) -> None:
        key = str(part.get("id") or place)
        [text] = self.store.execute("SELECT data FROM runs WHERE id = ?", [key]).fetchone() or ["{}"]
        run = {"id": key} | json.loads(text) | {name: part[name] for name in part if first(part, name) is not None}
        if "events_said" in run:
            run["inputs"] = [*run.get("inputs", ()), *run.pop("events_said")]
        if decision := row_of_run({**run, "outputs": parsed(run.get("outputs"))}):
            run["decision"] = decision
        sort, thread = _sort(run), first(run.get("metadata", {}), *THREAD)
        ids = (key, str(run.get("parent_run_id")), str(first(run, "trace_id", "parent_run_id", "id")))
        position = str(first(run, "dotted_order", "start_time"))
        row = (*ids, thread and str(thread), sort, _said(run, sort), position, place, json.dumps(run))
        self.store.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def speaking(self) -> Iterator[tuple[str, Run, bool]]:
        """Yield each run that gives turns, after its place, and whether it goes on with the one before.

        A run that lacks its prompt gets the trace's `earlier` runs, back to the last that has one.
        """
        earlier: list[Run] = []
        last_trace = last_thread = None
        for trace, thread, sort, place, text in self.store.execute(_SPEAKING):
            run = json.loads(text)
            if trace != last_trace or ("inputs" in run and sort not in (_DECISION, _TOOL)):
                earlier, last_trace = [], trace
            if sort < _SAMPLE:
                yield place, {**run, "earlier": earlier}, thread == last_thread
                last_thread = thread
            earlier = [*earlier, run] if sort != _DECISION and (earlier or sort != _TOOL) else []
