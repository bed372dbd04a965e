"""Checkpoints each sample and each proof as it ends, so that a resumed run does not pay for it again.

Each wait for samples runs as a tiny subgraph, which stores only the replies that arrived. A resumed run goes
through the stored waits before it starts any call. A proof is stored in the same way, under its job's key.
"""

import operator
from typing import Annotated, Any, TypedDict

from langchain_core.runnables import Runnable
from langgraph.constants import TAG_HIDDEN
from langgraph.graph import START, StateGraph
from langgraph.types import Command

from .._core.jobs import Job, arun_jobs, run_jobs
from .._core.race import WAIT
from .._models.types import Config, Json

_KEY = "__elgate_wait"


class _State(TypedDict):
    done: Annotated[Json, operator.or_]


class _Wait:
    """One wait for samples, or for a proof's parts. A failure is not stored, so that a resumed run tries again."""

    def __init__(self, jobs: list[Job], config: Config) -> None:
        self.jobs, self.concurrency = jobs, config.get("max_concurrency")
        self.fresh: dict[Any, object] | None = None
        self.config: Config = {
            **config,
            "callbacks": [],
            "tags": [TAG_HIDDEN],
            "configurable": {**config["configurable"], _KEY: self},
        }

    def keep(self, ended: list[Any]) -> list[Command[Any]]:
        """Note the jobs' results, and give the updates that store them."""
        results: Any = dict(zip((job.key for job in self.jobs), ended, strict=True)) if self.jobs[0].key else ended[0]
        if isinstance(results, BaseException):
            raise results
        self.fresh = results
        replies = {str(key): reply for key, reply in results.items() if not isinstance(reply, BaseException)}
        return [Command(update={"done": {key: reply}}) for key, reply in replies.items()]

    def results(self, state: Json) -> list[object]:
        """Give each job's result. A part of a proof that the checkpoint lacks gives its job, which has yet to run."""
        if self.jobs[0].key:
            return [(self.fresh or state["done"]).get(job.key, job) for job in self.jobs]
        if self.fresh is not None:
            return [self.fresh]
        stored = ((int(key), reply) for key, reply in state["done"].items() if key.isdigit())
        # A reply's index names a response that only the process which drew it held.
        return [{key: {k: v for k, v in reply.items() if k != "index"} for key, reply in stored}]


class _Draw(Runnable[Any, Any]):
    """Waits. Release 0.1 stored a task for each sample, with a number as its input: those are left to the next wait."""

    def invoke(self, input: Json | int, config: Any = None, **kwargs: object) -> object:
        wait: _Wait = config["configurable"][_KEY]
        return None if isinstance(input, int) else wait.keep(run_jobs(wait.jobs, wait.concurrency)) or None

    async def ainvoke(self, input: Json | int, config: Any = None, **kwargs: object) -> object:
        wait: _Wait = config["configurable"][_KEY]
        return None if isinstance(input, int) else wait.keep(await arun_jobs(wait.jobs, wait.concurrency)) or None


_GRAPH = StateGraph(_State).add_node("draw", _Draw()).add_edge(START, "draw").compile(name="wave")


def _is_durable(jobs: list[Job], config: Config) -> bool:
    return bool(jobs) and bool(jobs[0].role == WAIT or jobs[0].key) and "thread_id" in config["configurable"]


def _left(results: list[Any]) -> list[Job]:
    return [result for result in results if isinstance(result, Job)]


def _filled(results: list[Any], late: list[object]) -> list[object]:
    return [late.pop(0) if isinstance(result, Job) else result for result in results]


def run(config: Config, jobs: list[Job]) -> list[object]:
    wait = _Wait(jobs, config)
    results = wait.results(_GRAPH.invoke({"done": {}}, wait.config)) if _is_durable(jobs, config) else jobs
    return _filled(results, run_jobs(_left(results), wait.concurrency))


async def arun(config: Config, jobs: list[Job]) -> list[object]:
    wait = _Wait(jobs, config)
    results = wait.results(await _GRAPH.ainvoke({"done": {}}, wait.config)) if _is_durable(jobs, config) else jobs
    return _filled(results, await arun_jobs(_left(results), wait.concurrency))
