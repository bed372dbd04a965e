"""A clock that stands still while the process has work to do, so that a slow machine meets every deadline."""

import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

TICK = 0.01


def wants_the_processor(thread):
    """Whether a thread is running, or waits for a core or the disk. Only Linux says."""
    with suppress(OSError):
        return Path(f"/proc/self/task/{thread.native_id}/stat").read_text().rpartition(") ")[2][:1] in ("R", "D")
    return False


@contextmanager
def idle_clock():
    """Make `time.monotonic` count only the time in which every thread is waiting, as for a model that stalls."""
    real, now, done = time.monotonic, time.monotonic(), threading.Event()
    left_over = set(threading.enumerate()) - {threading.current_thread()}

    def used_by_others():
        return time.process_time() - time.thread_time()

    def tick():
        nonlocal now
        used, at = used_by_others(), real()
        while not done.wait(TICK):
            before, then, used, at = used, at, used_by_others(), real()
            others = set(threading.enumerate()) - left_over - {threading.current_thread()}
            if used - before < TICK / 4 and not any(map(wants_the_processor, others)):
                # A longer gap means that the whole process was kept waiting.
                now += min(at - then, 2 * TICK)

    threading.Thread(target=tick, daemon=True).start()
    time.monotonic = lambda: now
    try:
        yield
    finally:
        time.monotonic = real
        done.set()
