import asyncio
import subprocess
import sys
import threading
import time

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableLambda

from langgraph_elgate import get_decision
from tests.helpers import ASK, HARBOR, ROOT, Slow, gated, scripted


async def test_a_cancelled_turn_cancels_its_calls(way):
    model = scripted("Lyle", Slow("never"))
    turn = asyncio.ensure_future(gated(way, model, n=4, early_stop=False).ainvoke(ASK))
    while len(model.prompts) < 4 and not turn.done():
        await asyncio.sleep(0.01)
    turn.cancel()
    with pytest.raises(asyncio.CancelledError):
        await turn
    await asyncio.sleep(0.05)
    assert model.cancelled == ["never"] * 3


@pytest.mark.parametrize("retrieved", [False, True])
async def test_long_evidence_is_worked_through_off_the_event_loop(way, retrieved):
    threads, long = set(), [HARBOR * 2000]
    options = {"evidence": RunnableLambda(lambda query: long) if retrieved else long}
    graph = gated(
        way, scripted("Norwick"), extractor=lambda reply: threads.add(threading.current_thread()) or reply, **options
    )
    assert get_decision(await graph.ainvoke(ASK)).certified
    assert threads
    assert threading.current_thread() not in threads


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_turns_under_faults_do_not_cross_and_are_traced_once():
    result = subprocess.run(
        [sys.executable, ROOT / "benchmarks" / "load.py", "60", "60", "8"], capture_output=True, text=True
    )
    assert "'answered'" in result.stdout
    assert "crossed" not in result.stdout
    assert "exactly once: True; tasks left: 0" in result.stdout


@pytest.mark.slow
def test_a_busy_process_stops_waiting_early_enough_to_end_the_turn(run):
    class Busy(BaseCallbackHandler):
        def on_chain_start(self, *arguments, name=None, **details):
            time.sleep(0.2 * (name == "sample"))

    gate = gated("graph", scripted("Norwick", Slow("Norwick", 3)), n=2, timeout=4)
    assert get_decision(run(gate, ASK, {"callbacks": [Busy()]})).limit == "deadline"
