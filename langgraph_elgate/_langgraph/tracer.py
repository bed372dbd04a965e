"""Traces in a local file, in LangSmith's run format."""

import os
import warnings
from collections import deque
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Literal
from uuid import UUID

from langchain_core.exceptions import TracerException
from langchain_core.tracers import BaseTracer, Run
from pydantic_core import to_jsonable_python

from .._core.files import append_line
from .._core.record import TRACE_FORMAT
from .._pipeline.redact import Redactor, redacted, without_keys
from .._pipeline.settings import one_of

_FRAME = ("id", "trace_id", "parent_run_id", "dotted_order", "name", "start_time", "end_time", "tags")


def _plain(value: Any) -> Any:
    try:
        return to_jsonable_python(
            value, fallback=lambda other: f"<{type(other).__name__}>", bytes_mode="base64", inf_nan_mode="null"
        )
    except ValueError as error:
        return {"unserializable": type(error).__name__}


class JsonlTracer(BaseTracer):
    """A callback that appends each run to `path` as it ends. Threads and processes can share the file.

    A failed write raises. With `on_error="warn"` it warns, and counts the run in `lost`.
    `redact` rewrites every string in inputs, outputs, errors and metadata. A gate's own `redact`
    is applied too, from the moment that the gate first runs under this tracer.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        redact: Redactor | None = None,
        on_error: Literal["raise", "warn"] = "raise",
    ) -> None:
        super().__init__(_schema_format="original+chat")
        one_of("on_error", on_error, ["raise", "warn"])
        self.path, self.lost, self.raise_error = Path(path).absolute(), 0, on_error == "raise"
        self._hooks: tuple[Redactor, ...] = (redact,) if redact else ()
        self._given_up: deque[Run] = deque(maxlen=256)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.open("ab").close()

    def _also_redact(self, hook: Redactor) -> None:
        if hook not in self._hooks:
            self._hooks = (*self._hooks, hook)

    def _persist_run(self, run: Run) -> None:
        """A call that the gate gave up on may never end, so it is closed with its trace."""
        for other in list(self.run_map.values()):
            if other.trace_id == run.id and "elgate_role" in other.metadata:
                self._given_up.append(other)
                if self.run_map.pop(str(other.id), None):
                    other.error, other.end_time = "given up on", datetime.now(timezone.utc)
                    self._on_run_update(other)

    def _get_run(self, run_id: UUID, run_type: str | set[str] | None = None) -> Run:
        """A call that was given up on may still report, late."""
        try:
            return super()._get_run(run_id, run_type)
        except TracerException:
            if late := next((run for run in list(self._given_up) if run.id == run_id), None):
                return late
            raise

    def _end_trace(self, run: Run) -> None:
        """Whichever thread takes a run from the map writes it, so it is written once."""
        if self.run_map.pop(str(run.id), None):
            if not run.parent_run_id:
                self._persist_run(run)
            self._on_run_update(run)

    def _on_run_update(self, run: Run) -> None:
        self.order_map.pop(run.id, None)
        content = {
            "inputs": _plain(run.inputs),
            "outputs": _plain(run.outputs),
            "error": run.error and without_keys(run.error),
            "extra": {"metadata": _plain(run.metadata), "elgate_format": TRACE_FORMAT},
        }
        for hook in self._hooks:
            content = redacted(content, hook)
        frame = _plain({key: getattr(run, key) for key in _FRAME})
        frame["run_type"] = "llm" if run.run_type == "chat_model" else run.run_type
        try:
            append_line(self.path, frame | content)
        except OSError as error:
            self.lost += 1
            message = f"A run could not be written to {self.path}: {error.strerror}."
            if self.raise_error:
                raise OSError(error.errno, f'{message} To go on without it, pass on_error="warn".') from None
            warnings.warn(f"{message} Runs lost so far: {self.lost}.", RuntimeWarning, stacklevel=1)
