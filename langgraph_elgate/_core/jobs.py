"""Runs a stage, sync or async.

A stage is a generator. It yields the calls that it needs, and is sent their results. So its logic
is written once, and concurrency, time limits and failures are handled here alone.
"""

import asyncio
import contextvars
import inspect
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar, cast

T = TypeVar("T")
PROVE = "prove"
"""The role of a call to the prover."""


@dataclass(frozen=True)
class Job:
    """One call. Without `arun`, async runs use a thread. `until` is on the `time.monotonic` clock."""

    role: str
    run: Callable[[], Any]
    arun: Callable[[], Awaitable[Any]] | None = None
    until: float | None = None
    key: str | None = None
    """With a key, its result is plain JSON, and a checkpointer keeps it."""

    def seconds_left(self) -> float | None:
        return None if self.until is None else max(0.0, self.until - time.monotonic())


class OutOfTime(TimeoutError):
    """A call was given up on."""

    def __init__(self) -> None:
        super().__init__("no result within the time limit")


Stage = Generator[list[Job], list[Any], T]
"""Each job's result is its value, or the exception that it raised."""


def function_job(role: str, function: Callable[..., Any], *arguments: object) -> Job:
    """Make a job of a user's function, which may be async. A generator is run to its end inside the job."""

    def run() -> object:
        result = function(*arguments)
        return list(result) if isinstance(result, Iterator) else result

    async def arun() -> object:
        result = function(*arguments)
        return [item async for item in result] if inspect.isasyncgen(result) else await result

    forms = (function, type(function).__call__)
    if any(inspect.iscoroutinefunction(form) or inspect.isasyncgenfunction(form) for form in forms):
        return Job(role, lambda: asyncio.run(arun()), arun)
    return Job(role, run)


def then(job: Job, read: Callable[[Any], object]) -> Job:
    """Make a job that gives `read` of another job's result."""

    async def arun() -> object:
        return read(await cast(Callable[[], Awaitable[Any]], job.arun)())

    return replace(job, run=lambda: read(job.run()), arun=job.arun and arun)


def as_result(error: BaseException) -> BaseException:
    """Return a failure as data. LangGraph's interrupts and a Ctrl-C are raised, since they must reach the caller."""
    errors = sys.modules.get("langgraph.errors")
    if not isinstance(error, Exception) or (errors and isinstance(error, errors.GraphBubbleUp)):
        raise error
    return error


def _here(job: Job) -> object:
    try:
        return job.run()
    except Exception as error:
        return as_result(error)


def in_thread(job: Job, deliver: Callable[[Any], None], slots: threading.Semaphore | None = None) -> threading.Thread:
    def work() -> None:
        try:
            if slots:
                slots.acquire()
            deliver(OutOfTime() if job.seconds_left() == 0 else job.run())
        except BaseException as error:
            deliver(error)
        finally:
            if slots:
                slots.release()

    # A pool would join a hung call at exit, and would let hung calls starve later turns.
    thread = threading.Thread(target=contextvars.copy_context().run, args=(work,), daemon=True)
    thread.start()
    return thread


def run_jobs(jobs: list[Job], concurrency: int | None = None) -> list[Any]:
    if (len(jobs) == 1 or concurrency == 1) and not any(job.until or job.arun for job in jobs):
        return [_here(job) for job in jobs]
    results: list[object] = [OutOfTime() for _ in jobs]
    slots = threading.Semaphore(concurrency) if concurrency else None
    threads = [in_thread(job, partial(results.__setitem__, i), slots) for i, job in enumerate(jobs)]
    for job, thread in zip(jobs, threads, strict=True):
        thread.join(job.seconds_left())
    return [as_result(result) if isinstance(result, BaseException) else result for result in list(results)]


async def _threaded(job: Job) -> Any:
    loop = asyncio.get_running_loop()
    future: asyncio.Future[list[object]] = loop.create_future()

    def deliver(result: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(lambda: None if future.done() else future.set_result([result]))

    in_thread(job, deliver)
    [result] = await future
    return as_result(result) if isinstance(result, BaseException) else result


async def arun_jobs(jobs: list[Job], concurrency: int | None = None) -> list[Any]:
    slots = asyncio.Semaphore(concurrency or len(jobs))

    async def attempt(job: Job) -> object:
        async with slots:
            try:
                return await (job.arun() if job.arun else _threaded(job))
            except Exception as error:
                return as_result(error)

    tasks = [asyncio.ensure_future(attempt(job)) for job in jobs]
    try:
        for job, task in zip(jobs, tasks, strict=True):
            if not task.done():
                await asyncio.wait([task], timeout=job.seconds_left())
        return [task.result() if task.done() else OutOfTime() for task in tasks]
    finally:
        for task in tasks:
            task.cancel()


def drive(stage: Stage[T], run: Callable[[list[Job]], list[Any]] = run_jobs) -> T:
    try:
        jobs = next(stage)
        while True:
            jobs = stage.send(run(jobs))
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    finally:
        stage.close()


async def adrive(
    stage: Stage[T],
    run: Callable[[list[Job]], Awaitable[list[Any]]] = arun_jobs,
    is_heavy: Callable[[Any], bool] = lambda results: False,
) -> T:
    """Run a stage to its end. A step for which `is_heavy` holds runs in a thread, off the event loop.

    Light steps stay on it: hundreds of threads that want the interpreter would starve it worse.
    """

    def step(results: Any) -> list[Job] | tuple[T]:
        try:
            return stage.send(results)
        except StopIteration as done:
            return (done.value,)

    results = None
    try:
        while True:
            outcome = await _threaded(Job("step", partial(step, results))) if is_heavy(results) else step(results)
            if isinstance(outcome, BaseException):
                raise outcome
            if isinstance(outcome, tuple):
                return outcome[0]  # type: ignore[no-any-return]
            results = await run(outcome)
    finally:
        with suppress(ValueError):  # A step that is still in its thread closes the stage as it lets go of it.
            stage.close()
