"""Runs calls side by side, and hands over each result without waiting for the rest."""

import asyncio
import math
import threading
import time
from contextlib import suppress
from functools import partial

from .jobs import Job, arun_jobs, as_result, in_thread, run_jobs

WAIT = "wait"
"""The role of the job that `Race.wait` makes."""

_TOGETHER = 0.1
"""Calls that end within this many seconds are handed over together, so that their order is not left to chance."""

Results = dict[int, object]
"""Each ended call's value, or the exception that it raised, by the call's key."""


class Race:
    """Calls that go on while their stage works. They start when the stage next waits, so a replayed wait costs none."""

    def __init__(self, concurrency: int | None = None) -> None:
        self.queued: dict[int, Job] = {}
        self.began: dict[int, float] = {}
        self.took: dict[int, float] = {}
        self._slots = concurrency or math.inf
        self._ended: Results = {}
        self._news = threading.Condition()
        self._tasks: list[asyncio.Task[None]] = []
        self._closed = False

    def wait(self, until: float) -> Job:
        """Make the job that gives the next `Results`. It gives none if `until` passes first."""
        return Job(WAIT, partial(self._wait, until), partial(self._await, until))

    def close(self) -> None:
        """Cancel the async calls that are left. A thread cannot be stopped, so its result is dropped."""
        with self._news:
            self._closed = True
            self._news.notify_all()
        for task in self._tasks:
            with suppress(RuntimeError):  # Its loop has closed.
                task.get_loop().call_soon_threadsafe(task.cancel)

    def _running(self) -> int:
        return len(self.began) - len(self.took)

    def _next(self) -> tuple[int, Job] | None:
        if self._closed or not self.queued or self._running() >= self._slots:
            return None
        self.began[key := min(self.queued)] = time.monotonic()
        return key, self.queued.pop(key)

    def _end(self, key: int, result: object) -> None:
        with self._news:
            self._ended[key], self.took[key] = result, time.monotonic() - self.began[key]
            self._news.notify_all()

    def _seconds_left(self, until: float) -> float:
        """Return how long to go on waiting."""
        if self._closed or not self._running():
            return 0
        together = [self.began[key] + self.took[key] + _TOGETHER for key in self._ended]
        return max(0, min([until, *together]) - time.monotonic())

    def _hand_over(self) -> Results:
        ended, self._ended = self._ended, {}
        return {key: as_result(value) if isinstance(value, BaseException) else value for key, value in ended.items()}

    def _wait(self, until: float) -> Results:
        with self._news:
            while True:
                while call := self._next():
                    key, job = call
                    if self._slots == 1 and not job.arun and until == math.inf:
                        self._end(key, *run_jobs([job]))
                    else:
                        in_thread(job, partial(self._end, key))
                if not (seconds := self._seconds_left(until)):
                    return self._hand_over()
                self._news.wait(None if seconds == math.inf else seconds)

    async def _attempt(self, key: int, job: Job) -> None:
        try:
            self._end(key, *await arun_jobs([job]))
        except BaseException as error:
            self._end(key, error)

    async def _await(self, until: float) -> Results:
        while True:
            while call := self._next():
                self._tasks.append(asyncio.ensure_future(self._attempt(*call)))
            if not (seconds := self._seconds_left(until)):
                return self._hand_over()
            running = [task for task in self._tasks if not task.done()]
            await asyncio.wait(running, timeout=None if seconds == math.inf else seconds, return_when="FIRST_COMPLETED")
