import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from email import message_from_bytes
from functools import partial
from http.server import BaseHTTPRequestHandler
from uuid import uuid4

import pytest
from langchain_core.outputs import Generation, LLMResult
from langchain_core.tracers import LangChainTracer
from langsmith import Client

from langgraph_elgate import JsonlTracer, create_elgate, get_decision
from langgraph_elgate._evaluation.pool import read_pool
from tests.helpers import ASK, DATA, HARBOR, ROOT, Slow, elgate, gated, read_lines, scripted
from tests.provider import serve, wait_for

NODES = ["retrieve", "sample", "certify", "judge", "derive_repair", "gate"]


def contested(way="graph", **options):
    return gated(way, scripted("Lyle", "Lyle", "Norwick"), n=3, evidence=[HARBOR], judge=scripted("[5, 5]"), **options)


def check_tree(runs):
    by_id = {run["id"]: run for run in runs}
    [root] = [run for run in runs if not run.get("parent_run_id")]
    for run in runs:
        assert run["trace_id"] == root["id"]
        if run is not root:
            assert run["dotted_order"].startswith(by_id[run["parent_run_id"]]["dotted_order"] + ".")
    ordered = sorted(runs, key=lambda run: run["dotted_order"])
    assert [run["name"] for run in ordered if run["name"] in NODES] == NODES
    assert [by_id[r["parent_run_id"]]["name"] for r in ordered if r["run_type"] == "llm"] == [*["sample"] * 3, "judge"]
    [decision] = [run for run in runs if run["name"] == "decision"]
    assert decision["extra"]["metadata"]["elgate_outcome"] == "override"
    assert decision["outputs"]["decision"]["answer"] == "Norwick"


def test_a_turn_is_one_tree_in_the_file(way, run, tmp_path):
    tracer = JsonlTracer(tmp_path / "runs.jsonl")
    run(contested(way), ASK, {"callbacks": [tracer]})
    check_tree(read_lines(tracer.path.read_text()))
    assert not tracer.run_map
    assert not tracer.order_map


def test_the_langsmith_client_sends_the_same_tree(way):
    runs = {}

    class LangSmith(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            form = message_from_bytes(f"Content-Type: {self.headers['Content-Type']}\n\n".encode() + body)
            for part in form.get_payload():
                _, run_id, *field = part.get_param("name", header="content-disposition").split(".")
                value = json.loads(part.get_payload(decode=True))
                runs.setdefault(run_id, {}).update({field[0]: value} if field else value)
            self.send_response(202)
            self.end_headers()

    with serve(LangSmith) as url:
        limits = {"scale_up_qsize_trigger": 1000, "scale_up_nthreads_limit": 1, "scale_down_nempty_trigger": 4}
        info = {"batch_ingest_config": {"use_multipart_endpoint": True, "size_limit": 100, **limits}}
        client = Client(api_url=url, api_key="test", info=info)
        contested(way).invoke(ASK, {"callbacks": [LangChainTracer(client=client)]})
        client.flush()
    check_tree(list(runs.values()))


def write_turns(path):
    tracer = JsonlTracer(path)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: contested().invoke(ASK, {"callbacks": [tracer]}), range(8)))


@pytest.mark.slow
def test_threads_and_processes_share_a_file(tmp_path):
    path = tmp_path / "runs.jsonl"
    code = f"from tests.langgraph.test_tracer import write_turns; write_turns({str(path)!r})"
    writers = [subprocess.Popen([sys.executable, "-c", code], cwd=ROOT) for _ in range(2)]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert [run["name"] for run in read_lines(path.read_text())].count("decision") == 16


def test_a_killed_writer_costs_one_line_and_readers_say_so(tmp_path):
    path = tmp_path / "runs.jsonl"
    path.write_text('{"id": "half a ru')
    contested().invoke(ASK, {"callbacks": [JsonlTracer(path)]})
    check_tree(read_lines(path.read_text().partition("\n")[2]))
    result = elgate("select", path)
    assert (result.returncode, len(read_lines(result.stdout))) == (0, 1)
    assert "runs.jsonl:1: not valid JSON" in result.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_failed_write_is_never_silent(run):
    with pytest.raises(OSError, match="No space left"):
        run(contested(), ASK, {"callbacks": [JsonlTracer("/dev/full")]})
    tracer = JsonlTracer("/dev/full", on_error="warn")
    with pytest.warns(RuntimeWarning, match="Runs lost"):
        assert get_decision(run(contested(), ASK, {"callbacks": [tracer]})).answer == "Norwick"
    assert tracer.lost == 12


def test_one_hook_redacts_the_trace_and_the_stored_decision_but_not_the_reply(way, run, tmp_path):
    tracer = JsonlTracer(tmp_path / "runs.jsonl")
    graph = gated(
        way,
        scripted("Lyle"),
        evidence=[HARBOR],
        repair=scripted("Norwick"),
        redact=lambda text: text.replace("Norwick", "X").replace("repair", "?"),
    )
    state = run(graph, ASK, {"callbacks": [tracer]})
    message = state["messages"][-1]
    assert "Norwick" in message.text
    assert "Norwick" not in str([tracer.path.read_text(), state.get("elgate"), message.response_metadata])
    assert (get_decision(state).answer, get_decision(state).outcome) == ("X", "repair")


def test_a_hook_that_fails_withholds_the_text(tmp_path):
    tracer = JsonlTracer(tmp_path / "runs.jsonl", redact=lambda text: 1 / 0)
    with pytest.warns(UserWarning, match="withheld"):
        contested().invoke(ASK, {"callbacks": [tracer]})
    assert "Norwick" not in tracer.path.read_text()


def test_failed_and_abandoned_calls_are_traced_without_keys(run, tmp_path, clock):
    tracer = JsonlTracer(tmp_path / "runs.jsonl")
    model = scripted("Lyle", OSError("bad key sk-abcdef123456"), Slow("Lyle"))
    run(create_elgate(model, n=3, early_stop=False, timeout=0.3), ASK, {"callbacks": [tracer]})
    text = tracer.path.read_text()
    assert sum(bool(run["error"]) for run in read_lines(text) if run["run_type"] == "llm") == 2
    assert "abcdef123456" not in text


def test_a_format_1_trace_opens_whole():
    [row] = read_pool(DATA / "trace_v1.jsonl")
    assert (row.logged.answer, len(row.replies), row.documents[0].text) == ("Norwick", 3, HARBOR)


def test_a_call_that_ends_after_its_turn_is_traced_once_and_quietly(tmp_path, caplog, clock):
    path, before = tmp_path / "runs.jsonl", set(threading.enumerate())
    gate = create_elgate(scripted("Norwick", Slow("Lyle", 0.8)), n=2, timeout=0.3)
    gate.invoke(ASK, {"callbacks": [JsonlTracer(path)]})
    wait_for(lambda: set(threading.enumerate()) <= before)
    errors = [run["error"] for run in read_lines(path.read_text()) if run["run_type"] == "llm"]
    assert errors == [None, "given up on"]
    assert "JsonlTracer" not in caplog.text


@pytest.fixture
def race():
    """Starts functions at the same moment, in threads that take turns as often as they can."""
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)

    def race(functions):
        start = threading.Barrier(len(functions))
        with ThreadPoolExecutor(len(functions)) as threads:
            list(threads.map(lambda function: (start.wait(), function()), functions))

    yield race
    sys.setswitchinterval(interval)


def begin_turn(tracer, calls):
    """Start a turn's run and its samples' runs, and return the functions that end each."""
    root, samples = uuid4(), [uuid4() for _ in range(calls)]
    tracer.on_chain_start({}, {}, run_id=root, name="turn")
    for sample in samples:
        tracer.on_llm_start({}, ["?"], run_id=sample, parent_run_id=root, metadata={"elgate_role": "sample"})
    reply = LLMResult(generations=[[Generation(text="Norwick")]])
    ends = [partial(tracer.on_llm_end, reply, run_id=sample) for sample in samples]
    return [partial(tracer.on_chain_end, {}, run_id=root), *ends]


def test_a_call_that_ends_as_its_turn_does_is_written_once_as_answered_or_as_given_up(race, tmp_path):
    tracer = JsonlTracer(tmp_path / "runs.jsonl")
    for _ in range(60):
        race(begin_turn(tracer, 8))
    runs = [run for run in read_lines(tracer.path.read_text()) if run["run_type"] == "llm"]
    assert len(runs) == len({run["id"] for run in runs}) == 60 * 8
    assert {(run["error"], bool(run["outputs"])) for run in runs} <= {(None, True), ("given up on", False)}
    assert not tracer.run_map
    assert not tracer.order_map


def test_hundreds_of_calls_can_end_after_their_turn(race, tmp_path):
    tracer = JsonlTracer(tmp_path / "runs.jsonl")
    end_turn, *late = begin_turn(tracer, 300)
    end_turn()
    race([lambda some=late[start::4]: [end() for end in some] for start in range(4)])
    assert [run["error"] for run in read_lines(tracer.path.read_text())] == [*["given up on"] * 300, None]


def test_gates_that_start_together_each_have_their_text_redacted(race, tmp_path):
    def hiding(secret):
        return lambda text: text.replace(secret, "X")

    secrets = [f"secret-{letter}" for letter in "abcdef"]
    tracer = JsonlTracer(tmp_path / "runs.jsonl")
    gates = [create_elgate(scripted(secret), n=1, redact=hiding(secret)) for secret in secrets]
    race([partial(gate.invoke, ASK, {"callbacks": [tracer]}) for gate in gates])
    assert "secret-" not in tracer.path.read_text()
