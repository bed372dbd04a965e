"""Reads the conversations in a log, one at a time, whichever tool wrote it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from ..._models.types import Json
from . import langfuse, langsmith, otel
from .exchanges import ANSWERED, ASKED, opened
from .fields import THREAD, fields, first
from .files import files_of, values
from .messages import is_message
from .runs import Runs

_HOLDERS = """runs child_runs data trace traces observations spans batches resource_spans scope_spans
    instrumentation_library_spans resource_logs scope_logs log_records""".split()


class Entry(NamedTuple):
    """A conversation or a run as the log has it. It is plain data, so that another process can read it."""

    place: str
    name: object
    data: Any
    continues: bool = False
    """It is a later run of the conversation before it."""
    is_run: bool = False


def _records(value: Any, trace: object = None) -> Iterator[tuple[str, Any]]:
    """Yield each run, conversation and message that a value is or holds, and each part that is none, after its sort."""
    record = fields(value) if isinstance(value, dict) else {}
    is_said = is_message(value) or (isinstance(value, list) and any(map(is_message, value)))
    held = value if isinstance(value, list) else [record[key] for key in _HOLDERS if first(record, key)]
    if run := langsmith.run_of(record) or langfuse.run_of(record) or otel.run_of(record):
        yield "run", {"trace_id": trace, **run}
        trace = trace or first(run, "trace_id", "id")
    elif is_said or not opened(record).keys().isdisjoint((*ASKED, "samples")):
        yield "message" if is_message(value) else "conversation", value
        return
    elif not held:
        yield "unknown", value
    # A trace may list its observations by their ids alone.
    for inner in (inner for inner in held if not isinstance(inner, str)):
        yield from _records(inner, trace)


def _goes_on(row: Json, requests: set[int]) -> bool:
    """Say whether a request with its reply extends an earlier one, as in a log of every call to a model."""
    if not (first(row, *ANSWERED) and isinstance(said := first(row, *ASKED), list)):
        return False
    *starts, whole = accumulate(said, lambda so_far, message: hash((so_far, str(message))), initial=0)
    requests.add(whole)
    return not requests.isdisjoint(starts)


def _of_file(path: Path, name: str, prefix: str, runs: Runs, skip: Callable[[str], None]) -> Iterator[Entry]:
    problems, requests, is_known = list[str](), set[int](), False
    loose: dict[str, list[object]] = {}
    for place, number, value in values(path, name, problems.append):
        try:
            for at, (sort, found) in enumerate(_records(value), 1):
                if sort == "unknown":
                    problems.append(f"{place}: it is no conversation, message or run")
                    continue
                if sort == "run":
                    runs.add(found, place if at == 1 else f"{place}, part {at}")
                elif sort == "message":
                    loose.setdefault(str(first(fields(found), *THREAD) or prefix + path.stem), []).append(found)
                else:
                    unnamed = number if at == 1 and not prefix else f"{prefix}{number}.{at}".removesuffix(".1")
                    own = first(fields(found), "id")
                    yield Entry(place, unnamed if own is None else own, found, _goes_on(opened(found), requests))
                is_known = True
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
            problems.append(f"{place}: it cannot be read ({error})")
    unknown = [f"{name}: it is in no format that the audit knows ({problem})" for problem in problems[:1]]
    for problem in problems if is_known else unknown:
        skip(problem)
    yield from (Entry(name, session, messages) for session, messages in loose.items())


def entries(log: Path | Sequence[Path], skip: Callable[[str], None]) -> Iterator[Entry]:
    """Yield a log's conversations in order, and then its runs. `skip` is told of each part that cannot be read."""
    paths, runs = files_of([log] if isinstance(log, Path) else log), Runs()
    with closing(runs.store):
        for path in paths:
            name = str(path) if paths[1:] else path.name
            yield from _of_file(path, name, f"{name}:" if paths[1:] else "", runs, skip)
        yield from (Entry(place, run["id"], run, continues, is_run=True) for place, run, continues in runs.speaking())
