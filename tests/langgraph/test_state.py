import operator
import os
import subprocess
import sys
from contextlib import contextmanager
from typing import Annotated, TypedDict
from uuid import uuid4

import pytest
from langchain_core.documents import Document
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import add_messages

from langgraph_elgate import create_elgate, get_decision
from tests.helpers import ASK, HARBOR, QUESTION, ROOT, Slow, gated, nested, scripted
from tests.provider import wait_for

THREAD = {"configurable": {"thread_id": "1"}}


@pytest.mark.parametrize("reducer", [operator.add, add_messages])
def test_the_parents_documents_are_read_and_its_state_is_left_alone(run, reducer):
    class State(TypedDict):
        messages: Annotated[list, reducer]
        docs: Annotated[list, operator.add]
        samples: str
        elgate: dict

    parent = nested(create_elgate(scripted("Norwick"), evidence_key="docs"), State)
    state = run(parent, {"messages": [HumanMessage(QUESTION)], "docs": [Document(HARBOR)], "samples": "mine"})
    assert (len(state["messages"]), len(state["docs"]), state["samples"]) == (2, 1, "mine")
    assert get_decision(state).passages[0].text == HARBOR


def test_a_second_turn_starts_clean(way, run):
    graph = gated(way, scripted("Lyle", "Lyle", "Marden"), InMemorySaver(), n=2, timeout=3600)
    run(graph, ASK, THREAD)
    state = run(graph, ASK, THREAD)
    assert [message.text for message in state["messages"]] == [QUESTION, "Lyle", QUESTION, "Marden"]
    assert [sample.answer for sample in get_decision(state).samples] == ["Marden", "Marden"]


def test_a_run_whose_samples_all_failed_can_be_resumed(way, run):
    graph = gated(way, scripted(OSError("down"), OSError("down"), "Lyle"), InMemorySaver(), n=2)
    with pytest.raises(OSError, match="down"):
        run(graph, ASK, THREAD)
    assert run(graph, None, THREAD)["messages"][-1].text == "Lyle"


def stored_bytes(n):
    saver = InMemorySaver()
    graph = create_elgate(scripted("Lyle"), n=n, early_stop=False, checkpointer=saver)
    graph.invoke({"messages": [("system", "long " * 20_000), ("user", QUESTION)]}, THREAD)
    return len(str((saver.storage, saver.writes, saver.blobs)))


def test_checkpoints_do_not_copy_the_history_for_each_sample():
    assert stored_bytes(8) - stored_bytes(1) < 100_000


@contextmanager
def saver_at(address):
    with (PostgresSaver if address.startswith("postgres") else SqliteSaver).from_conn_string(address) as saver:
        saver.setup()
        yield saver


def doomed_run(way, address, thread):
    """Two samples finish and two hang, until the test kills this process."""
    with saver_at(address) as saver:
        graph = gated(way, scripted("Lyle", "Lyle", Slow("never")), saver, n=4, early_stop=False)
        graph.invoke(ASK, {"configurable": {"thread_id": thread}})


@pytest.mark.slow
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_another_process_resumes_a_killed_run_without_paying_again(way, database, tmp_path):
    address = str(tmp_path / "runs.db") if database == "sqlite" else os.environ.get("ELGATE_TEST_POSTGRES")
    if not address:
        pytest.skip("set ELGATE_TEST_POSTGRES to a PostgreSQL address")
    thread = uuid4().hex
    config = {"configurable": {"thread_id": thread}}
    code = f"from tests.langgraph.test_state import doomed_run; doomed_run({way!r}, {address!r}, {thread!r})"
    with saver_at(address) as saver, subprocess.Popen([sys.executable, "-c", code], cwd=ROOT) as first:
        try:
            wait_for(
                lambda: sum(w[1] == "done" and bool(w[2]) for c in saver.list(config) for w in c.pending_writes) == 2
            )
        finally:
            first.kill()
        model = scripted("Marden")
        decision = get_decision(gated(way, model, saver, n=4, early_stop=False).invoke(None, config))
    assert len(model.prompts) == 2
    assert sorted(sample.answer for sample in decision.samples) == ["Lyle", "Lyle", "Marden", "Marden"]
