import asyncio
import re
import subprocess
import sys
import threading
from collections import Counter

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI

from langgraph_elgate import JsonlTracer, create_elgate, get_decision
from tests.helpers import ASK, HARBOR, ROOT, Slow, gated, read_lines, scripted, sleep, until
from tests.provider import STALL, provider


async def test_a_cancelled_turn_cancels_its_calls(way, clock):
    model = scripted("Lyle", Slow("never"))
    turn = asyncio.ensure_future(gated(way, model, n=4, early_stop=False).ainvoke(ASK))
    await until(lambda: len(model.prompts) == 4 or turn.done())
    turn.cancel()
    with pytest.raises(asyncio.CancelledError):
        await turn
    await until(lambda: len(model.cancelled) >= 3)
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


@pytest.mark.parametrize("replies", [[f"{HARBOR} " * 5], ["Lyle", f"{HARBOR} " * 5]])
async def test_a_long_reply_is_checked_off_the_event_loop(way, replies):
    threads = set()

    def extractor(reply):
        if HARBOR in reply:
            threads.add(threading.current_thread())
        return reply

    await gated(way, scripted(*replies), evidence=[HARBOR], extractor=extractor, n=2, repair=False).ainvoke(ASK)
    assert threads
    assert threading.current_thread() not in threads


@pytest.mark.slow
def test_the_first_async_turn_imports_no_library():
    program = """
import asyncio, sys
from tests.helpers import ASK, HARBOR, gated, scripted
replies = ["- Calder Transit runs it.\\n- It is based in Norwick.", "Sie ist seit dem 3. Mai 2020 dort.", "$2^x$"]
gate = gated("graph", scripted(*replies), evidence=[HARBOR], early_stop=False, repair=False)
loaded = {name.partition(".")[0] for name in sys.modules} | sys.stdlib_module_names
asyncio.run(gate.ainvoke(ASK))
print({name.partition(".")[0] for name in sys.modules} - loaded)
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True) == "set()\n"


@pytest.mark.slow
async def test_turns_under_faults_do_not_cross_and_are_traced_once(tmp_path, clock):
    asked, path = Counter(), tmp_path / "runs.jsonl"

    def script(request):
        """Each turn's first call gets a fault or a reply, by its line's number, and the rest get replies."""
        line = int(re.findall(r"Line (\d+)\?", request["messages"][-1]["content"])[-1])
        asked[line] += 1
        return [429, 500, STALL, f"Town{line}"][line % 4 if asked[line] == 1 else -1]

    questions = [f"Which town is served by Line {line}?" for line in range(60)]
    turns = [{"messages": [("user", q)], "documents": [f"Line {n} serves Town{n}."]} for n, q in enumerate(questions)]
    with provider(script) as (url, _):
        model = ChatOpenAI(model="mock", base_url=url, api_key="test", max_retries=0)
        gate = create_elgate(model, evidence_key="documents", timeout=10)
        states = await gate.abatch(turns, {"callbacks": [JsonlTracer(path)]})
        await until(lambda: asyncio.all_tasks() == {asyncio.current_task()})
    for line, state in enumerate(states):
        said = {sample.answer for sample in get_decision(state).samples} - {None}
        assert said == {state["messages"][-1].text} == {f"Town{line}"}
    traced = [run["inputs"]["question"] for run in read_lines(path.read_text()) if run["name"] == "decision"]
    assert sorted(traced) == sorted(questions)


@pytest.mark.slow
def test_a_busy_process_stops_waiting_early_enough_to_end_the_turn(run, clock):
    class Busy(BaseCallbackHandler):
        def on_chain_start(self, *arguments, name=None, **details):
            sleep(0.2 * (name == "sample"))

    gate = gated("graph", scripted("Norwick", Slow("Norwick", 1.3)), n=2, timeout=2)
    assert get_decision(run(gate, ASK, {"callbacks": [Busy()]})).limit == "deadline"
