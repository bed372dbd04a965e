"""Langfuse and OpenInference export a turn to a loopback collector, which must get one tree."""

import gzip
from http.server import BaseHTTPRequestHandler
from uuid import uuid4

import pytest

from langgraph_elgate import GatedChatModel
from tests.helpers import ASK, HARBOR, QUESTION, scripted
from tests.langgraph.test_tracer import NODES, contested
from tests.provider import serve

pytestmark = pytest.mark.slow


@pytest.fixture
def collector():
    """The collector's address, and the spans that it has been sent."""
    service = pytest.importorskip("opentelemetry.proto.collector.trace.v1.trace_service_pb2")
    spans = []

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            body = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
            for resource in service.ExportTraceServiceRequest.FromString(body).resource_spans:
                spans.extend(span for scope in resource.scope_spans for span in scope.spans)
            self.send_response(200)
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with serve(Collector) as url:
        yield url, spans


@pytest.fixture(params=["graph", "node", "middleware", "chat model"])
def turn(request, run):
    if request.param != "chat model":
        return lambda config: run(contested(request.param), ASK, config)
    model = GatedChatModel(scripted("Lyle", "Lyle", "Norwick"), n=3, evidence=[HARBOR], judge=scripted("[5, 5]"))
    return lambda config: run(model, QUESTION, config)


def attributes(span):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in span.attributes}


def check_spans(spans, usage_key):
    """Check that there is one tree, in which each call counts once, and return the decision's attributes."""
    by_id = {span.span_id: span for span in spans}
    assert len({span.trace_id for span in spans}) == 1
    assert sum(span.parent_span_id not in by_id for span in spans) == 1
    ordered = sorted(spans, key=lambda span: span.start_time_unix_nano)
    assert [span.name for span in ordered if span.name in NODES] == NODES
    counted = [by_id.get(span.parent_span_id, span).name for span in ordered if usage_key in attributes(span)]
    assert counted == [*["sample"] * 3, "judge"]
    [decision] = [span for span in spans if span.name == "decision"]
    return attributes(decision)


def test_openinference_exports_a_turn_as_one_tree(turn, collector):
    instrumentor = pytest.importorskip("openinference.instrumentation.langchain").LangChainInstrumentor()
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    url, spans = collector
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint=f"{url}/v1/traces")))
    instrumentor.instrument(tracer_provider=provider)
    try:
        turn({})
    finally:
        instrumentor.uninstrument()
        provider.shutdown()
    decision = check_spans(spans, "llm.token_count.total")
    assert '"elgate_outcome": "override"' in decision["metadata"]
    assert "Norwick" in decision["output.value"]


def test_langfuse_exports_a_turn_as_one_tree(turn, collector):
    langfuse = pytest.importorskip("langfuse")
    from langfuse.langchain import CallbackHandler
    from opentelemetry.sdk.trace import TracerProvider

    url, spans = collector
    # Langfuse keeps one client for each key.
    key, provider = uuid4().hex, TracerProvider()
    client = langfuse.Langfuse(public_key=key, secret_key="test", base_url=url, tracer_provider=provider)
    try:
        turn({"callbacks": [CallbackHandler(public_key=key)]})
    finally:
        client.shutdown()
        provider.shutdown()
    decision = check_spans(spans, "langfuse.observation.usage_details")
    assert "override" in decision["langfuse.observation.metadata.elgate_outcome"]
    assert "Norwick" in decision["langfuse.observation.output"]
