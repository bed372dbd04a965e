"""The audit takes several files, folders, gzip and standard input, and can be stopped and started again."""

import gzip
import json
import os
import select
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from langgraph_elgate._cli import app
from tests.cli.test_logs import EXAMPLE, FAULTS, ROWS, audit, faults, model_runs, turns
from tests.helpers import read_lines, write_lines
from tests.provider import provider


def test_files_and_folders_are_one_log_in_which_each_file_is_read_once(tmp_path):
    (tmp_path / "logs" / "may").mkdir(parents=True)
    bare = [row["messages"] for row in ROWS]
    one = write_lines(tmp_path / "logs" / "one.jsonl", bare[:2])
    (tmp_path / "logs" / "may" / "two.json.gz").write_bytes(gzip.compress(json.dumps(bare[2:4]).encode()))
    (tmp_path / "logs" / "README.md").write_text("Our logs.")
    write_lines(tmp_path / "logs" / "clicks.jsonl", [{"x": 1}] * 30)
    result = audit(tmp_path / "logs", write_lines(tmp_path / "three", bare[4:]), one, "--json")
    found = read_lines(result.stdout)
    assert sorted(faults(found)) == sorted(FAULTS)
    assert len({turn["id"] for turn in found}) == len(found) == 15
    [note] = [line for line in result.stderr.splitlines() if "format" in line or "clicks" in line or "README" in line]
    assert "clicks.jsonl: it is in no format" in note
    assert "would overwrite" in str(audit(tmp_path / "logs", "-o", one).exception)


def test_a_trace_may_be_spread_over_files(tmp_path):
    roots = [{"id": row["id"], "run_type": "chain", "outputs": {"messages": row["messages"]}} for row in ROWS]
    write_lines(tmp_path / "roots.jsonl", roots)
    write_lines(tmp_path / "calls.jsonl", [run for row in ROWS for run in model_runs(row, wrapped=False)])
    assert "15 assistant turns in 5 conversations" in audit(tmp_path).stdout


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_dash_reads_standard_input(pack):
    result = CliRunner().invoke(app, ["audit", "-", "--json"], input=pack(EXAMPLE.read_bytes()))
    assert faults(read_lines(result.stdout)) == FAULTS


def test_a_gzip_that_was_cut_short_is_read_as_far_as_it_goes(tmp_path):
    (log := tmp_path / "log.gz").write_bytes(gzip.compress(EXAMPLE.read_bytes())[:-20])
    assert "the gzip is cut short" in audit(log).stderr
    assert faults(turns(log))[:2] == FAULTS[:2]


@pytest.mark.parametrize("name", ["missing.jsonl", "."])
def test_a_path_with_no_log_is_refused(tmp_path, name):
    assert "Name a log, or a folder that holds some" in str(audit(tmp_path / name).exception)


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_sigterm_leaves_no_worker():
    script = """
from itertools import repeat
from langgraph_elgate._evaluation.audit_log import audit_entries
from langgraph_elgate._evaluation.logs import Entry
for count, _ in enumerate(audit_entries(repeat(Entry("log", 1, [])), cores=2)):
    if count == 100:
        print("working", flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as command:
        assert command.stdout.readline() == b"working\n"
        command.terminate()
        # Each worker holds the pipe, so it ends only when all have gone.
        assert select.select([command.stdout], [], [], 200)[0]
        assert command.stdout.read() == b""


def test_a_provers_cost_is_said_first_and_a_second_run_pays_only_for_what_is_left(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = []

    def paid(rows):
        said.clear()
        before = len(requests)
        audit(write_lines(tmp_path / "log", rows), "--prover", "openai:mock")
        return len(requests) - before

    def answer(request):
        said.append("paid")
        return '{"1": "none"}'

    monkeypatch.setattr(sys.modules["langgraph_elgate._cli.audit"], "say", said.append)
    with provider(answer) as (url, requests):
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "test")
        part = paid(ROWS[:2])
        assert f"asked for {part} proofs" in said[0]
        rest = paid(ROWS)
        assert f"asked for {rest} proofs" in said[0]
        tokens = int(said[0].partition("about ")[2].split()[0].replace(",", ""))
        letters = sum(len(message["content"]) for request in requests[part:] for message in request["messages"])
        assert tokens == pytest.approx(letters / 4, rel=0.1)
        assert len({json.dumps(request) for request in requests}) == part + rest
        assert paid(ROWS) == 0
        assert "asked for 0 proofs" in said[0]


def test_an_audits_prover_is_given_the_lessons(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mark = {"id": "a", "key": "k", "flag": "wrong", "said": "Returns take 60 days.", "note": "Members get longer."}
    with provider(lambda request: '{"1": "none"}') as (url, requests):
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "test")
        marks = write_lines(tmp_path / "marks", [mark])
        audit(write_lines(tmp_path / "log", ROWS), "--prover", "openai:mock", "--lessons", marks)
    assert {mark["note"] in json.dumps(request) for request in requests} == {True}
