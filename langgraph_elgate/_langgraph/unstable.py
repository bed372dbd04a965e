"""The private or unstable parts of LangChain and LangGraph that the gate uses. `test_unstable.py` pins each."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.exceptions import TracerException
from langchain_core.language_models._compat_bridge import message_to_events
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables.config import var_child_runnable_config
from langchain_core.tracers import BaseTracer, Run
from langchain_core.tracers._streaming import _V2StreamingCallbackHandler
from langgraph.errors import GraphBubbleUp
from langgraph.graph.state import CompiledStateGraph

from .._models.types import Config, Json

RETRIES_SPENT = "Model call failed after "
"""How the reply starts that `ModelRetryMiddleware` writes in place of an error."""


def streams(handler: object) -> bool:
    """Whether a callback handler feeds `stream_mode="messages"` or `astream_events`. Both tap a run's output."""
    return hasattr(handler, "tap_output_aiter")


def wants_events(handler: object) -> bool:
    """Whether a callback handler feeds the third version of `stream_events`."""
    return isinstance(handler, _V2StreamingCallbackHandler)


def events_of(message: BaseMessage) -> list[Any]:
    """Return the events by which the third version of `stream_events` gives a whole message."""
    return list(message_to_events(message))


class TokenTap(BaseCallbackHandler):
    """A handler that makes a chat model stream its reply even under `invoke`, as LangGraph's own does."""

    def tap_output_aiter(self, run_id: UUID, output: AsyncIterator[Any]) -> AsyncIterator[Any]:
        return output

    def tap_output_iter(self, run_id: UUID, output: Iterator[Any]) -> Iterator[Any]:
        return output


def namespaces(config: Config) -> list[str]:
    """Return one name for each graph that the running node is inside."""
    return [name for name in config["configurable"].get("checkpoint_ns", "").split("|") if name]


def show_only(graph: CompiledStateGraph[Any], keys: list[str]) -> None:
    """Keep the rest of the state, samples included, out of `stream` and `get_state`."""
    graph.stream_channels = keys


def parse_structured(spec: Any, given: Json | AIMessage) -> object:
    """Parse a tool call's arguments, or a message's JSON, as `create_agent` does for one of its schema specs."""
    from langchain.agents.structured_output import OutputToolBinding, ProviderStrategyBinding

    if isinstance(given, AIMessage):
        return ProviderStrategyBinding.from_schema_spec(spec).parse(given)
    return OutputToolBinding.from_schema_spec(spec).parse(given)


def schema_specs(given: object, *, by_tool: bool) -> list[Any]:
    """Return LangChain's record of each schema that a response may have, as a tool call or as a provider's JSON."""
    from langchain.agents.structured_output import ProviderStrategy, ToolStrategy

    # A bare Pydantic class has a `schema` too, which is a method.
    schema: Any = given if isinstance(given, type) else getattr(given, "schema", given)
    if not by_tool:
        return [ProviderStrategy(schema).schema_spec]
    return (given if isinstance(given, ToolStrategy) else ToolStrategy(schema)).schema_specs


def is_union(response_format: object) -> bool:
    return len(getattr(response_format, "schema_specs", ())) > 1


@contextmanager
def current(config: Config) -> Iterator[None]:
    """Make `config` the one that LangChain and LangGraph find. Python 3.10 does not pass it to async nodes."""
    token = var_child_runnable_config.set(config)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


@contextmanager
def reusing_failed_attempts(config: Config) -> Iterator[None]:
    """Give the next subgraph of this node the place of the one inside the block, if that one fails.

    LangGraph numbers a node's subgraphs in order, and a resume runs the node from its start. After a
    fallback or a retry, the resumed first attempt would then sample again, and never reach the interrupt.
    """
    if (scratchpad := config["configurable"].get("__pregel_scratchpad")) is None:
        yield
        return
    counter = scratchpad.subgraph_counter
    number = counter()

    def hand_out_again() -> None:
        waiting = [number]
        object.__setattr__(scratchpad, "subgraph_counter", lambda: waiting.pop() if waiting else counter())

    hand_out_again()
    try:
        yield
    except GraphBubbleUp:
        raise
    except Exception:
        hand_out_again()
        raise


class EndedRuns(BaseTracer):
    """A tracer that hands each run to `_write` once, as it ends, and then forgets it."""

    def __init__(self) -> None:
        super().__init__(_schema_format="original+chat")

    def _write(self, run: Run) -> None:
        raise NotImplementedError

    def _persist_run(self, run: Run) -> None:
        """Close the calls that the gate gave up on when their trace ends, since they may never end themselves."""
        for other in list(self.run_map.values()):
            is_a_call = other.trace_id == run.id and "elgate_role" in other.metadata
            if is_a_call and self.run_map.pop(str(other.id), None) is not None:
                # A copy, since the call's own thread may be filling the run in at this moment.
                ended = {"error": "given up on", "outputs": None, "end_time": datetime.now(timezone.utc)}
                self._on_run_update(other.model_copy(update=ended))

    def _get_run(self, run_id: UUID, run_type: str | set[str] | None = None) -> Run:
        """Find a run. One that was given up on and reports late gets a stand-in, which is never written."""
        try:
            return super()._get_run(run_id, run_type)
        except TracerException:
            return Run(id=run_id, name="late", run_type="llm", start_time=datetime.now(timezone.utc))

    def _end_trace(self, run: Run) -> None:
        """Write a run once: only the thread that takes it from the map does."""
        if self.run_map.pop(str(run.id), None):
            if not run.parent_run_id:
                self._persist_run(run)
            self._on_run_update(run)

    def _on_run_update(self, run: Run) -> None:
        self.order_map.pop(run.id, None)
        self._write(run)
