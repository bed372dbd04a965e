"""The feedback example, with the real clients. One loopback server stands for the model, LangSmith and Langfuse."""

import gzip
import json
import subprocess
import sys
from collections import defaultdict
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler
from uuid import uuid4

import pytest

from tests.helpers import AGES, ROOT
from tests.provider import openai_body, pointed_at, serve

pytestmark = pytest.mark.slow

PROJECT = str(uuid4())
REPLIES = {"Tell me about order A1042.": "Order A1042 cost $49.50.", "Tell me about order B2077.": "It cost $73.15."}
VERDICTS = {"Tell me about order A1042.": "supported", "Tell me about order B2077.": "unsupported"}


def answer(path, body):
    if path == "/sessions":
        return {"id": PROJECT, "name": json.loads(body)["name"], "tenant_id": PROJECT, "reference_dataset_id": None}
    if path == "/chat/completions":
        # The gate's repair is right, and must not pass for the reply that the user got.
        return openai_body(REPLIES.get(json.loads(body)["messages"][-1]["content"], "Order B2077 cost $18.00."))
    return {}


@pytest.fixture(scope="module")
def posted():
    """Run the example, which may reach no other address, and give the type and body of each post, by its path."""
    pytest.importorskip("langfuse")
    posts = defaultdict(list)

    class Services(BaseHTTPRequestHandler):
        def do_GET(self):
            self.reply({})

        def do_POST(self):
            path, body = self.path.partition("?")[0], self.rfile.read(int(self.headers["Content-Length"]))
            body = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
            posts[path].append((self.headers["Content-Type"], body))
            self.reply(answer(path, body))

        def reply(self, content):
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

        def log_message(self, *arguments):
            pass

    with serve(Services) as url:
        keys = dict.fromkeys(["LANGSMITH_API_KEY", "LANGFUSE_PUBLIC_KEY", "LANGFUSE_SECRET_KEY"], "test")
        env = pointed_at(url) | keys | {"LANGSMITH_ENDPOINT": url, "LANGFUSE_BASE_URL": url, "no_proxy": "*"}
        command = [sys.executable, "-m", "tests.offline", ROOT / "examples" / "feedback.py", "1"]
        result = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, timeout=AGES)
    assert result.returncode == 0, result.stderr
    return posts


def question_in(inputs):
    return json.loads(inputs)["messages"][0][1]


def test_langsmith_gets_feedback_on_each_turns_own_run(posted):
    parts = {
        part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
        for kind, body in posted["/runs/multipart"]
        for part in message_from_bytes(f"Content-Type: {kind}\n\n".encode() + body).get_payload()
    }
    feedback = [json.loads(body) for _, body in posted["/feedback"]]
    found = [(question_in(parts[f"post.{each['run_id']}.inputs"]), each["value"]) for each in feedback]
    assert sorted(found) == sorted(VERDICTS.items())
    assert {each["session_id"] for each in feedback} == {PROJECT}
    assert any("73.15" in each["comment"] for each in feedback)


def test_langfuse_gets_a_score_on_each_turns_own_trace(posted):
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    questions = {
        span.trace_id.hex(): question_in(attribute.value.string_value)
        for _, body in posted["/api/public/otel/v1/traces"]
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
        for attribute in span.attributes
        if span.name == "LangGraph" and attribute.key == "langfuse.observation.input"
    }
    scores = [score for _, body in posted["/api/public/scores"] for score in json.loads(body)]
    assert sorted((questions[score["traceId"]], score["value"]) for score in scores) == sorted(VERDICTS.items())
