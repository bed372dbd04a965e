"""Stores a decision: redacted, handed to `on_decision`, and as a run of its own in the trace."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from copy import deepcopy
from inspect import isawaitable

from langchain_core.runnables import Runnable, RunnableLambda

from .._core.jobs import Job, Stage
from .._core.record import DECISION_RUN, Decision
from .._models.types import Config, Json
from .._pipeline.redact import redacted
from .._pipeline.settings import Settings
from .backlog import describe, log
from .streaming import handlers, hidden
from .unstable import current

_FILTERS = ("outcome", "support", "certified", "kind", "policy", "judge", "shadow", "limit")


def share_redaction(settings: Settings, config: Config) -> None:
    for handler in handlers(config) if settings.redact else ():
        if hasattr(handler, "_also_redact"):
            handler._also_redact(settings.redact)


def _announce(hook: Callable[[Decision], object], stored: Json, settings: Settings, config: Config) -> Stage[None]:
    """Give `on_decision` its own copy of the decision. Whatever it raises, an interrupt too, is only logged."""

    def report(error: BaseException) -> None:
        log.warning("on_decision failed. %s", describe(error, settings.redact))

    def call() -> object:
        try:
            with current(config):
                return hook(Decision.model_validate(deepcopy(stored)))
        except Exception as error:
            report(error)
            return None

    async def finish(begun: Awaitable[object]) -> None:
        try:
            with current(config):
                await begun
        except Exception as error:
            report(error)

    until = settings.step_timeout and time.monotonic() + settings.step_timeout
    [result] = yield [Job("on_decision", call, until=until)]
    if isawaitable(begun := result):
        [result] = yield [Job("on_decision", lambda: asyncio.run(finish(begun)), lambda: finish(begun), until)]
    if isinstance(result, BaseException):
        report(result)


def store(record: Decision, settings: Settings, config: Config) -> Stage[Json]:
    stored = record.model_dump()
    if settings.redact:
        stored = redacted(stored, settings.redact)
    inner = hidden(config)
    if settings.on_decision:
        yield from _announce(settings.on_decision, stored, settings, inner)
    if handlers(inner):
        facts = {f"elgate_{key}": stored[key] for key in _FILTERS if stored[key] is not None}
        named: Config = {**inner, "run_name": DECISION_RUN, "metadata": {**inner.get("metadata", {}), **facts}}
        run: Runnable[Json, Json] = RunnableLambda(lambda _: {"decision": stored})
        asked = {"question": stored["question"]}
        [result] = yield [Job("trace", lambda: run.invoke(asked, named), lambda: run.ainvoke(asked, named))]
        if isinstance(result, BaseException):
            raise result
    return stored
