"""Checkpoints each sample as it ends, so that a resumed run does not pay for it again.

A wave runs as a tiny subgraph, with one task for each sample. A task's payload is only an index,
so the history is never copied into it.
"""

import operator
from typing import Annotated, Any, TypedDict

from langchain_core.runnables import Runnable
from langgraph.constants import TAG_HIDDEN
from langgraph.graph import START, StateGraph
from langgraph.types import Send

from .._core.jobs import Job, arun_jobs, run_jobs
from .._models.types import Config, Json

_KEY = "__elgate_wave"


class _State(TypedDict):
    size: int
    done: Annotated[Json, operator.or_]


class _Wave:
    """Holds the samples drawn together. A failure stays out of the checkpoint, so that a resumed run tries again."""

    def __init__(self, jobs: list[Job], config: Config) -> None:
        self.jobs = jobs
        self.failed: dict[int, BaseException] = {}
        self.config: Config = {
            **config,
            "callbacks": [],
            "tags": [TAG_HIDDEN],
            "max_concurrency": config.get("max_concurrency") or len(jobs),
            "configurable": {**config["configurable"], _KEY: self},
        }

    def keep(self, index: int, results: list[object]) -> Json:
        if isinstance(results[0], BaseException):
            self.failed[index] = results[0]
            return {}
        return {"done": {str(index): results[0]}}

    def missing(self, state: Json) -> list[int]:
        return [i for i in range(len(self.jobs)) if str(i) not in state["done"] and i not in self.failed]

    def results(self, state: Json, retried: dict[int, object]) -> list[object]:
        others = self.failed | retried
        return [others[i] if i in others else state["done"][str(i)] for i in range(len(self.jobs))]


class _Draw(Runnable[Any, Json]):
    def invoke(self, input: int, config: Any = None, **kwargs: object) -> Json:
        wave: _Wave = config["configurable"][_KEY]
        return wave.keep(input, run_jobs(wave.jobs[input : input + 1]))

    async def ainvoke(self, input: int, config: Any = None, **kwargs: object) -> Json:
        wave: _Wave = config["configurable"][_KEY]
        return wave.keep(input, await arun_jobs(wave.jobs[input : input + 1]))


_GRAPH = (
    StateGraph(_State)
    .add_node("draw", _Draw())
    .add_conditional_edges(START, lambda state: [Send("draw", index) for index in range(state["size"])])
    .compile(name="wave")
)


def _is_durable(jobs: list[Job], config: Config) -> bool:
    return bool(jobs) and jobs[0].role == "sample" and "thread_id" in config["configurable"]


def run(config: Config, jobs: list[Job]) -> list[object]:
    if not _is_durable(jobs, config):
        return run_jobs(jobs, config.get("max_concurrency"))
    wave = _Wave(jobs, config)
    state = _GRAPH.invoke({"size": len(jobs), "done": {}}, wave.config)
    again = wave.missing(state)
    return wave.results(state, dict(zip(again, run_jobs([jobs[i] for i in again]), strict=True)))


async def arun(config: Config, jobs: list[Job]) -> list[object]:
    if not _is_durable(jobs, config):
        return await arun_jobs(jobs, config.get("max_concurrency"))
    wave = _Wave(jobs, config)
    state = await _GRAPH.ainvoke({"size": len(jobs), "done": {}}, wave.config)
    again = wave.missing(state)
    return wave.results(state, dict(zip(again, await arun_jobs([jobs[i] for i in again]), strict=True)))
