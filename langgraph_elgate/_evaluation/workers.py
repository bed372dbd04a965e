"""Threads for a command's model calls, which Ctrl-C does not wait for."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")


class Workers:
    """Runs at most `count` calls at once. `ThreadPoolExecutor` would join a hung call when the process exits."""

    def __init__(self, count: int) -> None:
        self._count, self._started, self._stopped = count, 0, False
        self._queue: SimpleQueue[tuple[Future[Any], Callable[[], object]] | None] = SimpleQueue()

    def submit(self, call: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        self._queue.put((future, call))
        if self._started < self._count:
            self._started += 1
            threading.Thread(target=self._work, daemon=True).start()
        return future

    def _work(self) -> None:
        while (task := self._queue.get()) and not self._stopped:
            future, call = task
            try:
                future.set_result(call())
            except BaseException as error:
                future.set_exception(error)

    def close(self) -> None:
        """Start no more calls, and leave those in flight behind."""
        self._stopped = True
        for _ in range(self._started):
            self._queue.put(None)
