"""Audits a whole log on every core."""

import json
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import islice
from multiprocessing.process import BaseProcess
from typing import NamedTuple, cast

from langchain_core.messages.utils import count_tokens_approximately

from .._models.types import Message
from .._pipeline.settings import Settings
from .audit import audited_turns
from .findings import Findings
from .logs import Entry
from .logs.conversations import conversation_of

_ALONE = 20
"""This many entries are audited before other processes start, since starting them takes longer than a short log."""


class Audited(NamedTuple):
    """One entry's findings and its decisions as lines of JSON, or else the reason that it was skipped."""

    findings: Findings
    lines: list[str]
    problem: str | None = None
    unread: Sequence[str] = ()
    """The type of each part of a message that was not understood."""


def audit_entry(entry: Entry, as_json: bool, settings: Settings | None = None) -> Audited:
    try:
        conversation = conversation_of(entry)
    except ValueError as error:
        return Audited(Findings(), [], f"{entry.place}: {error}")
    findings, lines = Findings(conversations=int(not entry.continues)), []
    for turn in audited_turns(conversation, settings):
        findings.count(entry.name, turn)
        if as_json:
            faults = [{"sort": flag.sort.value, "said": flag.said, "reason": flag.reason} for flag in turn.flags]
            where = {"id": f"{entry.name}, turn {turn.number}", "conversation_id": entry.name, "turn": turn.number}
            lines.append(json.dumps({**where, "faults": faults, **turn.decision.model_dump()}))
    return Audited(findings, lines, unread=conversation.unread)


class Meter:
    """Stands in for a prover, and notes the size in tokens of each request that it would have got."""

    def __init__(self) -> None:
        self.tokens: list[int] = []

    def invoke(self, messages: Sequence[Message], config: object = None) -> Message:
        self.tokens.append(count_tokens_approximately(messages))
        raise ValueError("this call is only counted")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker() -> None:
    """End with the command, however it is stopped. Ctrl-C reaches the workers too, and each would print a traceback."""

    def follow() -> None:
        cast(BaseProcess, multiprocessing.parent_process()).join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow, daemon=True).start()


def audit_entries(entries: Iterable[Entry], *, as_json: bool = False, cores: int | None = None) -> Iterator[Audited]:
    """Audit entries in order, with only a few in memory. The checks are pure Python, so a core needs a process."""
    left, cores = iter(entries), cores or _cores()
    yield from (audit_entry(entry, as_json) for entry in islice(left, _ALONE if cores > 1 else None))
    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"), _start_worker)
    waiting: deque[Future[Audited]] = deque()
    try:
        for entry in left:
            waiting.append(pool.submit(audit_entry, entry, as_json))
            if len(waiting) > 8 * cores:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        pool.shutdown(cancel_futures=True)
