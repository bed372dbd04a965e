"""The bounded queue of turns that the gate decides after their replies have gone out."""

import asyncio
import atexit
import contextvars
import logging
import os
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import contextmanager, suppress
from itertools import islice

from .._pipeline.redact import Redactor, rewritten, without_keys

log = logging.getLogger("langgraph_elgate")
"""Faults beside a turn are logged: a filter can make `warnings.warn` raise, and that would reach the turn."""

_AT_ONCE = 8
_HEAD_START = 0.05
"""Seconds that a turn waits before it is decided, so that the gate does not compete with the reply's way out."""
_POLL = 0.01
_LOOK_AGAIN = 0.5
"""Seconds between a waiting turn's looks for a free place. An event loop gives no sign when it goes idle."""

_Ticket = Future[None]
"""A turn's place in the queue. It gets its result when the turn may start."""


def describe(error: BaseException, redact: Redactor | None) -> str:
    """Write an error for the log, with no keys and nothing that `redact` hides."""
    text = without_keys(str(error)[:2000])
    return f"{type(error).__name__}: {rewritten(text, redact) if redact else text}"


class ShadowQueue:
    """The turns that `shadow="background"` has yet to decide, from every gate in this process.

    `decided`, `dropped` and `failed` count the turns that have left it, and `pending` those that have not.
    """

    def __init__(self) -> None:
        self._reset()

    def _reset(self) -> None:
        self.decided = self.dropped = self.failed = 0
        self._lock = threading.RLock()
        # An async turn's task is held here, since its event loop keeps only a weak reference.
        self._turns: dict[_Ticket, asyncio.Task[None] | None] = {}

    def __repr__(self) -> str:
        return f"<pending={self.pending}, decided={self.decided}, dropped={self.dropped}, failed={self.failed}>"

    @property
    def pending(self) -> int:
        """How many turns are waiting, or being decided."""
        with self._lock:
            for ticket, task in list(self._turns.items()):
                if task and task.get_loop().is_closed():
                    self._abandon(ticket)
            return len(self._turns)

    def wait(self, timeout: float | None = None) -> bool:
        """Wait until the queue is empty. Return `False` if `timeout` seconds pass first, or the rest are stalled."""
        loop = None
        with suppress(RuntimeError):
            loop = asyncio.get_running_loop()
        with self._lock:
            if any(task and task.get_loop() is loop for task in self._turns.values()):
                raise RuntimeError("wait() would block the event loop that has turns to decide: use `await drain()`.")
        for pause in self._pauses(timeout):
            time.sleep(pause)
        return not self.pending

    async def drain(self, timeout: float | None = None) -> bool:
        """Wait as `wait` does, and let the event loop run."""
        for pause in self._pauses(timeout):
            await asyncio.sleep(pause)
        return not self.pending

    def _pauses(self, timeout: float | None) -> Iterator[float]:
        began = time.monotonic()
        while self.pending > len(self._stalled()) and (timeout is None or time.monotonic() - began < timeout):
            yield _POLL

    def _stalled(self) -> dict[_Ticket, asyncio.Task[None]]:
        """Return the turns whose event loop is idle, oldest first. They go on if it runs again."""
        with self._lock:
            return {ticket: task for ticket, task in self._turns.items() if task and not task.get_loop().is_running()}

    def _put(self, work: Callable[[], object], most: int, redact: Redactor | None) -> None:
        """Have a thread do `work`, unless `most` turns are pending."""
        if not (ticket := self._enter(most)):
            return

        def run() -> None:
            with self._counted(ticket, redact):
                time.sleep(_HEAD_START)
                while wait([ticket], _LOOK_AGAIN).not_done:
                    self._admit()
                work()

        try:
            # A daemon, so that a hung model cannot keep the process from ending.
            threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
        except RuntimeError:
            self._abandon(ticket, "no thread could be started")

    def _aput(self, work: Callable[[], Awaitable[object]], most: int, redact: Redactor | None) -> None:
        """Have a task do `work`. It runs on the caller's event loop, to which an async model's connections belong."""
        if not (ticket := self._enter(most)):
            return

        async def run() -> None:
            with self._counted(ticket, redact):
                await asyncio.sleep(_HEAD_START)
                admitted = asyncio.wrap_future(ticket)
                while not (await asyncio.wait([admitted], timeout=_LOOK_AGAIN))[0]:
                    self._admit()
                await work()

        with self._lock:
            self._turns[ticket] = task = asyncio.create_task(run())
        task.add_done_callback(lambda _: self._abandon(ticket))

    def _enter(self, most: int) -> _Ticket | None:
        with self._lock:
            excess = max(0, self.pending + 1 - most)
            for stalled, task in islice(self._stalled().items(), excess):
                self._abandon(stalled, "its event loop was idle, and the queue full. Use `await shadow_queue.drain()`")
                with suppress(RuntimeError):  # Its loop has closed.
                    task.get_loop().call_soon_threadsafe(task.cancel)
            if self.pending >= most:
                self._drop(f"the queue is full. Lower shadow_rate, or raise shadow_backlog from {most}")
                return None
            ticket = _Ticket()
            self._turns[ticket] = None
            self._admit()
            return ticket

    def _admit(self) -> None:
        with self._lock:
            stalled = self._stalled()
            for ticket in islice((ticket for ticket in self._turns if ticket not in stalled), _AT_ONCE):
                with suppress(InvalidStateError):
                    ticket.set_result(None)

    def _leave(self, ticket: _Ticket) -> None:
        self._turns.pop(ticket, None)
        self._admit()

    @contextmanager
    def _counted(self, ticket: _Ticket, redact: Redactor | None) -> Iterator[None]:
        try:
            yield
        except (asyncio.CancelledError, GeneratorExit):
            raise
        except BaseException as error:
            self._fail(error, redact)
            with self._lock:
                self._leave(ticket)
        else:
            with self._lock:
                self.decided += 1
                self._leave(ticket)

    @contextmanager
    def _beside_a_turn(self, redact: Redactor | None) -> Iterator[None]:
        """Count a fault in readying a turn for the queue, and keep it from the user."""
        try:
            yield
        except Exception as error:
            self._fail(error, redact)

    def _fail(self, error: BaseException, redact: Redactor | None) -> None:
        with self._lock:
            self.failed += 1
        log.warning("The gate failed to decide a turn in the background. %s", describe(error, redact))

    def _abandon(self, ticket: _Ticket, why: str = "its event loop ended before `await shadow_queue.drain()`") -> None:
        with self._lock:
            if ticket in self._turns:
                self._drop(why)
                self._leave(ticket)

    def _drop(self, why: str) -> None:
        self.dropped += 1
        # Under overload a line for each would flood the log, so only the 1st, 2nd, 4th, 8th... has one.
        if self.dropped.bit_count() == 1:
            log.warning("A turn was dropped from the shadow queue: %s. Dropped so far: %d.", why, self.dropped)

    def _report_at_exit(self) -> None:
        if left := self.pending:
            log.warning("Turns left undecided at exit: %d. Call shadow_queue.wait() before the process ends.", left)


shadow_queue = ShadowQueue()
atexit.register(shadow_queue._report_at_exit)
if hasattr(os, "register_at_fork"):
    # A child has none of its parent's threads, so their places would never come free.
    os.register_at_fork(after_in_child=shadow_queue._reset)
