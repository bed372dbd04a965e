"""What the gate assumes of LangChain and LangGraph beyond their public interfaces. A failure names what changed."""

import ast
import inspect
import re
from importlib import import_module

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    ClearToolUsesEdit,
    ContextEditingMiddleware,
    ModelRetryMiddleware,
    SummarizationMiddleware,
)
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.caches import InMemoryCache
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import LC_AUTO_PREFIX, AIMessage, ToolMessage
from langchain_core.runnables import RunnableLambda, ensure_config
from langchain_core.tracers import BaseTracer
from langgraph import errors
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState
from pydantic import BaseModel

from langgraph_elgate._langgraph import unstable
from tests.helpers import ASK, ROOT, calls, nested, scripted

PACKAGE = ROOT / "langgraph_elgate"
THREAD = {"configurable": {"thread_id": "1"}}


class City(BaseModel):
    name: str


class Port(BaseModel):
    berths: int


def watching(read):
    """A graph whose node keeps `read(config)`, and the list that it is kept in."""
    seen = []
    return nested(lambda state, config: seen.append(read(config))), seen


def test_a_config_can_be_made_the_current_one():
    with unstable.current({"tags": ["mine"]}):
        assert ensure_config()["tags"] == ["mine"], "ensure_config no longer reads var_child_runnable_config"
    assert ensure_config()["tags"] == []


def test_stream_channels_hides_the_rest_of_the_state():
    class State(MessagesState):
        working: int

    graph = nested(lambda state: {"working": 1}, State, checkpointer=InMemorySaver())
    unstable.show_only(graph, ["messages"])
    shown = [*graph.stream(ASK, THREAD, stream_mode="values"), graph.get_state(THREAD).values]
    assert {key for state in shown for key in state} == {"messages"}, "stream_channels no longer limits what is shown"


async def test_only_the_handlers_of_streams_tap_output():
    graph, seen = watching(lambda config: any(map(unstable.streams, config["callbacks"].handlers)))
    graph.invoke(ASK, {"callbacks": [BaseCallbackHandler()]})
    list(graph.stream(ASK, stream_mode="messages"))
    [event async for event in graph.astream_events(ASK)]
    assert seen == [False, True, True], "tap_output_aiter no longer marks the handlers that stream"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_only_the_third_version_of_streams_wants_events():
    graph, seen = watching(lambda config: any(map(unstable.wants_events, config["callbacks"].handlers)))
    list(graph.stream(ASK, stream_mode="messages", version="v2"))
    list(graph.stream_events(ASK, version="v3"))
    assert seen == [False, True], "_V2StreamingCallbackHandler no longer marks the handler of the third version"


def test_a_messages_text_is_one_event_between_those_that_open_and_close_it():
    deltas = [event.get("delta", {}).get("text") for event in unstable.events_of(AIMessage("Norwick"))]
    assert deltas == [None, None, "Norwick", None, None], "message_to_events gives other events"


def test_the_namespace_names_each_enclosing_graph():
    graph, seen = watching(lambda config: len(unstable.namespaces(config)))
    graph.invoke(ASK)
    nested(graph).invoke(ASK)
    assert seen == [1, 2], 'checkpoint_ns is no longer one name for each graph, joined by "|"'


def test_a_second_attempt_takes_the_place_of_a_failed_one():
    inner, seen = watching(lambda config: unstable.namespaces(config)[:-1])

    def attempts(state, config):
        def fail():
            with unstable.reusing_failed_attempts(config):
                inner.invoke(ASK)
                raise KeyError

        with pytest.raises(KeyError):
            fail()
        inner.invoke(ASK)
        inner.invoke(ASK)

    nested(attempts, checkpointer=InMemorySaver()).invoke(ASK, THREAD)
    assert seen[0] == seen[1] != seen[2], "__pregel_scratchpad.subgraph_counter no longer numbers a node's subgraphs"


def test_interrupts_and_commands_share_one_base_class():
    for error in (errors.GraphInterrupt, errors.ParentCommand):
        assert issubclass(error, errors.GraphBubbleUp), f"{error.__name__} is no longer a GraphBubbleUp"


def test_ids_that_langchain_makes_have_its_prefix():
    assert scripted("a").invoke("?").id.startswith(LC_AUTO_PREFIX), "LangChain's own ids lost LC_AUTO_PREFIX"


@pytest.mark.parametrize("name", ["_persist_run", "_get_run", "_end_trace", "_on_run_update"])
def test_the_tracer_overrides_methods_that_exist(name):
    assert hasattr(BaseTracer, name), f"BaseTracer.{name} is gone"
    theirs, ours = (list(inspect.signature(getattr(c, name)).parameters) for c in (BaseTracer, unstable.EndedRuns))
    assert theirs == ours, f"BaseTracer.{name} takes other arguments"


def test_the_tracer_gets_each_run_once_and_keeps_none():
    written = []

    class Tracer(unstable.EndedRuns):
        def _write(self, run):
            written.append(run.run_type)

    tracer = Tracer()
    (RunnableLambda(str) | scripted("a")).invoke("?", {"callbacks": [tracer]})
    assert "chat_model" in written, '_schema_format="original+chat" no longer traces a chat model as one'
    assert written == ["chain", "chat_model", "chain"], "BaseTracer no longer ends each run through _end_trace"
    assert not tracer.run_map | tracer.order_map, "BaseTracer's run_map or order_map keeps ended runs"


@pytest.mark.parametrize("given", [City, ToolStrategy(City), ProviderStrategy(City)])
def test_a_structured_response_can_be_parsed_again(given):
    [spec] = unstable.schema_specs(given, by_tool=True)
    assert spec.name == "City", "ToolStrategy.schema_specs no longer names its tools"
    assert unstable.parse_structured(spec, {"name": "a"}) == City(name="a"), "OutputToolBinding.parse changed"
    [spec] = unstable.schema_specs(given, by_tool=False)
    parsed = unstable.parse_structured(spec, AIMessage('{"name": "a"}'))
    assert parsed == City(name="a"), "ProviderStrategyBinding.parse changed"


def test_a_union_has_a_spec_for_each_member():
    found = [unstable.is_union(ToolStrategy(schema)) for schema in (City, City | Port)]
    assert found == [False, True], "ToolStrategy.schema_specs no longer lists a union's members"


def test_spent_retries_become_a_known_reply():
    agent = create_agent(scripted(TimeoutError("down")), middleware=[ModelRetryMiddleware(max_retries=0)])
    text = agent.invoke(ASK)["messages"][-1].text
    assert text.startswith(unstable.RETRIES_SPENT), f"ModelRetryMiddleware now writes {text!r}"


def test_a_cached_reply_costs_nothing():
    model = scripted("a", cache=InMemoryCache())
    model.invoke("?")
    assert model.invoke("?").usage_metadata.get("total_cost") == 0, "is_cached_copy: a hit no longer has total_cost 0"


def test_middleware_marks_what_it_summarises_or_clears():
    history = [("user", "a"), calls("find"), ToolMessage("found " * 50, tool_call_id="call-find"), ("user", "b")]
    model = scripted("c")
    summarise = SummarizationMiddleware(scripted("summary"), trigger=("messages", 2), keep=("messages", 1))
    for middleware in (summarise, ContextEditingMiddleware(edits=[ClearToolUsesEdit(trigger=1, keep=0)])):
        create_agent(model, middleware=[middleware]).invoke({"messages": history})
    summary, cleared = model.prompts[0][0], model.prompts[1][2]
    assert summary.additional_kwargs.get("lc_source") == "summarization", "is_trimmed: a summary's lc_source changed"
    assert cleared.response_metadata["context_editing"].get("cleared"), "is_trimmed: a cleared result's mark changed"


_FRAMEWORK = re.compile(r"(langchain(_\w+)?|langgraph)(\.|$)")
_UNSTABLE = re.compile(
    r"\b(var_child_runnable_config|stream_channels|tap_output_\w+|checkpoint_ns|__pregel_\w+|_schema_format|run_map"
    r"|order_map|BaseTracer|OutputToolBinding|ProviderStrategyBinding|schema_specs?(?![,(\n])|Model call failed)\b"
)


def private_uses(source):
    """The imports from a framework that are private or that its `__all__` omits, and the known unstable names."""
    found = _UNSTABLE.findall(source)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            found += [name.name for name in node.names if _FRAMEWORK.match(name.name) and "._" in name.name]
        elif isinstance(node, ast.ImportFrom) and not node.level and _FRAMEWORK.match(node.module):
            public = getattr(import_module(node.module), "__all__", None)
            for name in node.names:
                if "._" in (path := f"{node.module}.{name.name}") or (public and name.name not in public):
                    found.append(path)
    return found


@pytest.mark.parametrize(
    "source",
    [
        "from langgraph._internal._constants import CONF",
        "import langgraph._internal",
        "from langchain_core.runnables.config import _set_config_context",
        "from langgraph.types import Any",
        "graph.stream_channels = []",
    ],
)
def test_the_scan_finds_a_private_use(source):
    assert private_uses(source)


def test_no_other_file_uses_a_private_part():
    files = [path for path in PACKAGE.rglob("*.py") if path != PACKAGE / "_langgraph" / "unstable.py"]
    found = {path.name: uses for path in files if (uses := private_uses(path.read_text(encoding="utf-8")))}
    assert files
    assert not found, "move these to _langgraph/unstable.py, each with a test here"
