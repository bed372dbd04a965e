"""Writes traces to a local file, in LangSmith's run format."""

import os
import threading
import warnings
from pathlib import Path
from typing import Any, Literal

from langchain_core.tracers import Run
from pydantic_core import to_jsonable_python

from .._core.files import append_line
from .._core.record import TRACE_FORMAT
from .._pipeline.redact import Redactor, redacted, without_keys
from .._pipeline.settings import one_of
from .unstable import EndedRuns

_FRAME = ("id", "trace_id", "parent_run_id", "dotted_order", "name", "start_time", "end_time", "tags")


def _plain(value: object) -> Any:
    try:
        return to_jsonable_python(
            value, fallback=lambda other: f"<{type(other).__name__}>", bytes_mode="base64", inf_nan_mode="null"
        )
    except ValueError as error:
        return {"unserializable": type(error).__name__}


class JsonlTracer(EndedRuns):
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
        super().__init__()
        one_of("on_error", on_error, ["raise", "warn"])
        self.path, self.lost, self.raise_error = Path(path).absolute(), 0, on_error == "raise"
        self._hooks: tuple[Redactor, ...] = (redact,) if redact else ()
        self._lock = threading.Lock()
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.open("ab").close()

    def _also_redact(self, hook: Redactor) -> None:
        with self._lock:
            if hook not in self._hooks:
                self._hooks = (*self._hooks, hook)

    def _write(self, run: Run) -> None:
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
            with self._lock:
                self.lost += 1
            message = f"A run could not be written to {self.path}: {error.strerror}."
            if self.raise_error:
                raise OSError(error.errno, f'{message} To go on without it, pass on_error="warn".') from None
            warnings.warn(f"{message} Runs lost so far: {self.lost}.", RuntimeWarning, stacklevel=1)
