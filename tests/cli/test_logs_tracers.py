"""A real agent is traced by each tracer's own exporter, in memory, and the audit reads what that wrote."""

import json
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler
from unittest.mock import Mock
from uuid import uuid4

import pytest
from langchain.agents import create_agent
from langchain_core.tools import tool
from langchain_core.tracers import LangChainTracer
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from pydantic_core import to_jsonable_python

from langgraph_elgate import ELGateMiddleware, shadow_queue
from tests.cli.test_logs import audit, turns
from tests.cli.test_logs_providers import ASKED, RESULT, RIGHT, SYSTEM, WRONG, audited, check
from tests.helpers import calls, scripted, write_lines
from tests.provider import serve


@tool
def get_order(order_id: str) -> str:
    """Look an order up."""
    return RESULT


def converse(*callbacks, middleware=()):
    for thread, reply in enumerate((RIGHT, WRONG)):
        model = scripted(calls("get_order", order_id="A-1042"), reply)
        graph = create_agent(model, [get_order], system_prompt=SYSTEM, middleware=middleware)
        graph.invoke({"messages": [ASKED]}, {"callbacks": list(callbacks), "metadata": {"session_id": f"s{thread}"}})
    shadow_queue.wait()


def check_trace(tmp_path, *documents):
    (log := tmp_path / "log.json").write_text("\n".join(d if isinstance(d, str) else json.dumps(d) for d in documents))
    check(log)
    assert "4 assistant turns in 2 conversations" in audit(log).stdout
    assert all(abs(turn.time - datetime.now(timezone.utc)) < timedelta(hours=1) for turn in audited(log))


def test_langsmiths_posts_and_patches_are_put_together(tmp_path):
    sent = []
    client = Mock(
        **{
            f"{verb}_run": lambda **run: sent.append(to_jsonable_python(run, fallback=str))
            for verb in ("create", "update")
        }
    )
    converse(LangChainTracer(client=client))
    check_trace(tmp_path, *sent)


@pytest.mark.parametrize("shape", ["tree", "api", "command line"])
def test_langsmiths_runs_are_read_in_each_shape(tmp_path, shape):
    converse(collector := RunCollectorCallbackHandler(_schema_format="original+chat"))

    def tree(run):
        own = run.model_dump(
            include={"id", "trace_id", "parent_run_id", "run_type", "start_time", "inputs", "outputs", "extra"}
        )
        return to_jsonable_python(own, fallback=str) | {"child_runs": list(map(tree, run.child_runs))}

    def flat(runs):
        return [each for run in runs for each in (run | {"child_runs": None}, *flat(run["child_runs"]))]

    def renamed(run):
        return run | {"id": None, "run_id": run["id"], "extra": None, "custom_metadata": run["extra"]["metadata"]}

    trees = list(map(tree, collector.traced_runs))
    shapes = {"tree": trees, "api": [{"runs": flat(trees), "cursors": {}}], "command line": map(renamed, flat(trees))}
    check_trace(tmp_path, *shapes[shape])


@pytest.fixture
def otel():
    """A provider of tracers, and the exporter that keeps its spans."""
    trace = pytest.importorskip("opentelemetry.sdk.trace")
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, exporter = trace.TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return provider, exporter


def otlp(spans):
    from google.protobuf.json_format import MessageToJson
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

    return MessageToJson(encode_spans(spans))


@pytest.mark.slow
@pytest.mark.parametrize("shadow", [None, True, "background"])
def test_openinference_is_read_from_otlp_and_from_the_console(tmp_path, otel, shadow):
    instrumentor = pytest.importorskip("openinference.instrumentation.langchain").LangChainInstrumentor()
    instrumentor.instrument(tracer_provider=otel[0])
    try:
        converse(middleware=[ELGateMiddleware(shadow=shadow, prover=False)] if shadow else [])
    finally:
        instrumentor.uninstrument()
    check_trace(tmp_path, otlp(otel[1].get_finished_spans()))
    check_trace(tmp_path, *(span.to_json() for span in otel[1].get_finished_spans()))


@pytest.mark.slow
def test_the_new_genai_conventions_are_read_as_pydantic_ai_writes_them(tmp_path, otel):
    ai = pytest.importorskip("pydantic_ai")
    from pydantic_ai.models.function import FunctionModel
    from pydantic_ai.models.instrumented import InstrumentationSettings

    for thread, reply in enumerate((RIGHT, WRONG)):
        steps = iter([ai.ToolCallPart("get_order", {"order_id": "A-1042"}), ai.TextPart(reply)])
        model = FunctionModel(lambda messages, info, steps=steps: ai.ModelResponse([next(steps)]))
        agent = ai.Agent(model, instructions=SYSTEM, tools=[get_order.func])
        agent.instrument = InstrumentationSettings(tracer_provider=otel[0])
        agent.run_sync(ASKED, conversation_id=f"s{thread}")
    check_trace(tmp_path, otlp(otel[1].get_finished_spans()))


CALL = {"id": "c", "type": "function", "function": {"name": "get_order", "arguments": '{"order_id": "A-1042"}'}}
SAID = [
    {"role": "system", "content": SYSTEM},
    {"role": "user", "content": ASKED},
    {"role": "assistant", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c", "content": RESULT},
]


def numbered(span, asked, reply):
    for prefix, messages in (("gen_ai.prompt", asked), ("gen_ai.completion", [reply])):
        for at, message in enumerate(messages):
            call = {f"tool_calls.0.{key}": value for key, value in {"id": "c", **CALL["function"]}.items()}
            own = {"role": "assistant", **call} if "tool_calls" in message else message
            span.set_attributes({f"{prefix}.{at}.{key}": value for key, value in own.items()})


def events(span, asked, reply):
    for message in asked:
        span.add_event(f"gen_ai.{message['role']}.message", {"gen_ai.event.content": json.dumps(message)})
    span.add_event("gen_ai.choice", {"message": json.dumps(reply)})


def outputs_only(span, asked, reply):
    """Only the first call has its prompt, so the rest must be put together from the spans before."""
    if len(asked) == 2:
        span.set_attribute("gen_ai.input.messages", json.dumps(asked))
    call = [{"tool.name": "get_order", "tool.args": CALL["function"]["arguments"]}]
    span.set_attribute("gen_ai.output", reply.get("content") or json.dumps(call))


def traced(provider, write, layers=1):
    tracer, chat = provider.get_tracer("test"), {"gen_ai.operation.name": "chat"}
    result = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "get_order", "gen_ai.output": RESULT}

    def call(asked, reply, layers):
        with tracer.start_as_current_span("chat", attributes=chat) as span:
            write(span, asked, reply)
            if layers > 1:
                call(asked, reply, layers - 1)

    for thread, reply in enumerate((RIGHT, WRONG)):
        with tracer.start_as_current_span("agent", attributes={"gen_ai.conversation.id": f"s{thread}"}):
            call(SAID[:2], SAID[2], layers)
            tracer.start_span("execute_tool", attributes=result).end()
            call(SAID, {"role": "assistant", "content": reply}, layers)


@pytest.mark.parametrize("layers", [1, 2])
@pytest.mark.parametrize("write", [numbered, events, outputs_only])
def test_the_old_genai_conventions_are_read_once_however_many_layers_trace_a_call(tmp_path, otel, write, layers):
    traced(otel[0], write, layers)
    check_trace(tmp_path, otlp(otel[1].get_finished_spans()))


def test_messages_that_were_sent_as_log_records_join_their_spans(tmp_path, otel):
    from google.protobuf.json_format import MessageToJson
    from opentelemetry.exporter.otlp.proto.common._log_encoder import encode_logs
    from opentelemetry.sdk._logs import LoggerProvider, export

    provider, kept = LoggerProvider(), export.InMemoryLogRecordExporter()
    provider.add_log_record_processor(export.SimpleLogRecordProcessor(kept))

    def write(span, asked, reply):
        for message in asked:
            provider.get_logger("test").emit(event_name=f"gen_ai.{message['role']}.message", body=message)
        provider.get_logger("test").emit(event_name="gen_ai.choice", body={"index": 0, "message": reply})

    traced(otel[0], write)
    check_trace(tmp_path, MessageToJson(encode_logs(kept.get_finished_logs())), otlp(otel[1].get_finished_spans()))


def test_spans_with_no_content_are_said_to_have_none(tmp_path, otel):
    traced(otel[0], lambda span, asked, reply: None)
    (log := tmp_path / "log.json").write_text(otlp(otel[1].get_finished_spans()))
    assert "not set to record content" in str(audit(log).exception)


@pytest.fixture
def nowhere():
    """The address of a loopback server that offers nothing."""
    with serve(BaseHTTPRequestHandler) as url:
        yield url


@pytest.mark.slow
def test_langfuse_is_read_from_its_spans_its_api_and_its_exports(tmp_path, otel, nowhere):
    langfuse = pytest.importorskip("langfuse")
    from langfuse.api import ObservationV2
    from langfuse.langchain import CallbackHandler

    # Langfuse keeps one client for each key.
    key, (provider, exporter) = uuid4().hex, otel
    options = {"base_url": nowhere, "tracer_provider": provider, "span_exporter": type(exporter)()}
    client = langfuse.Langfuse(public_key=key, secret_key="test", **options)
    converse(CallbackHandler(public_key=key))
    spans = exporter.get_finished_spans()
    client.shutdown()

    def observation(span):
        own = {key.removeprefix("langfuse.observation."): value for key, value in span.attributes.items()}
        return ObservationV2(
            id=str(span.context.span_id),
            trace_id=str(span.context.trace_id),
            parent_observation_id=span.parent and str(span.parent.span_id),
            project_id="p",
            type=own["type"].upper(),
            start_time=datetime.fromtimestamp(span.start_time / 1e9, timezone.utc),
            session_id=own.get("metadata.session_id"),
            input=own.get("input"),
            output=own.get("output"),
        )

    check_trace(tmp_path, otlp(spans))
    camel = [observation(span).model_dump(mode="json", by_alias=True) for span in spans]
    check_trace(tmp_path, {"data": camel, "meta": {}})
    check_trace(tmp_path, *(observation(span).model_dump(mode="json", by_alias=False) for span in spans))
    roots = [each for each in camel if not each.get("parentObservationId")]
    traces = [{"id": r["traceId"], "timestamp": r["startTime"], "projectId": "p", "output": r["output"]} for r in roots]
    check_trace(tmp_path, [t | {"observations": [o for o in camel if o["traceId"] == t["id"]]} for t in traces])
    alone = write_lines(tmp_path / "traces", [{"data": [t | {"observations": ["1"]} for t in traces]}, *roots])
    assert sorted(turn["text"] for turn in turns(alone)) == ["", "", RIGHT, WRONG]
