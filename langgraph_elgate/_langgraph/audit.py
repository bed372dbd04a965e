"""Stores a decision: redacted, and as a run of its own in the trace."""

from langchain_core.runnables import Runnable, RunnableLambda

from .._core.jobs import Job, Stage
from .._core.record import DECISION_RUN, Decision
from .._models.types import Config, Json
from .._pipeline.redact import redacted
from .._pipeline.settings import Settings
from .streaming import handlers, hidden

_FILTERS = ("outcome", "support", "certified", "kind", "policy", "judge", "shadow", "limit")


def share_redaction(settings: Settings, config: Config) -> None:
    for handler in handlers(config) if settings.redact else ():
        if hasattr(handler, "_also_redact"):
            handler._also_redact(settings.redact)


def store(record: Decision, settings: Settings, config: Config) -> Stage[Json]:
    stored = record.model_dump()
    if settings.redact:
        stored = redacted(stored, settings.redact)
    if handlers(inner := hidden(config)):
        facts = {f"elgate_{key}": stored[key] for key in _FILTERS if stored[key] is not None}
        named: Config = {**inner, "run_name": DECISION_RUN, "metadata": {**inner.get("metadata", {}), **facts}}
        run: Runnable[Json, Json] = RunnableLambda(lambda _: {"decision": stored})
        asked = {"question": stored["question"]}
        [result] = yield [Job("trace", lambda: run.invoke(asked, named), lambda: run.ainvoke(asked, named))]
        if isinstance(result, BaseException):
            raise result
    return stored
