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
    """One wait for samples, or one proof. A failure stays out of the checkpoint, so that a resumed run tries again."""

    def __init__(self, job: Job, config: Config) -> None:
        self.job = job
        self.fresh: dict[Any, object] | None = None
        self.config: Config = {
            **config,
            "callbacks": [],
            "tags": [TAG_HIDDEN],
            "configurable": {**config["configurable"], _KEY: self},
        }

    def keep(self, results: Any) -> list[Command[Any]]:
        if self.job.key:
            results = {self.job.key: results}
        elif isinstance(results, BaseException):
            raise results
        self.fresh = results
        replies = {str(key): reply for key, reply in results.items() if not isinstance(reply, BaseException)}
        return [Command(update={"done": {key: reply}}) for key, reply in replies.items()]

    def results(self, state: Json) -> list[object]:
        """Give the job's result. There is none if the checkpoint holds another proof's, and then the job must run."""
        if key := self.job.key:
            found = self.fresh or state["done"]
            return [found[key]] if key in found else []
        if self.fresh is not None:
            return [self.fresh]
        stored = ((int(key), reply) for key, reply in state["done"].items() if key.isdigit())
        # A reply's index names a response that only the process which drew it held.
        return [{key: {k: v for k, v in reply.items() if k != "index"} for key, reply in stored}]


class _Draw(Runnable[Any, Any]):
    """Waits. Release 0.1 stored a task for each sample, with a number as its input: those are left to the next wait."""

    def invoke(self, input: Json | int, config: Any = None, **kwargs: object) -> object:
        wait: _Wait = config["configurable"][_KEY]
        return None if isinstance(input, int) else wait.keep(*run_jobs([wait.job])) or None

    async def ainvoke(self, input: Json | int, config: Any = None, **kwargs: object) -> object:
        wait: _Wait = config["configurable"][_KEY]
        return None if isinstance(input, int) else wait.keep(*await arun_jobs([wait.job])) or None


_GRAPH = StateGraph(_State).add_node("draw", _Draw()).add_edge(START, "draw").compile(name="wave")


def _is_durable(jobs: list[Job], config: Config) -> bool:
    return bool(jobs) and bool(jobs[0].role == WAIT or jobs[0].key) and "thread_id" in config["configurable"]


def run(config: Config, jobs: list[Job]) -> list[object]:
    if not _is_durable(jobs, config):
        return run_jobs(jobs, config.get("max_concurrency"))
    wait = _Wait(jobs[0], config)
    return wait.results(_GRAPH.invoke({"done": {}}, wait.config)) or run_jobs(jobs)


async def arun(config: Config, jobs: list[Job]) -> list[object]:
    if not _is_durable(jobs, config):
        return await arun_jobs(jobs, config.get("max_concurrency"))
    wait = _Wait(jobs[0], config)
    return wait.results(await _GRAPH.ainvoke({"done": {}}, wait.config)) or await arun_jobs(jobs)
