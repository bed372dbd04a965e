"""Time and peak memory at ten times the usual size, as ratios. It fails if any time grows more than 15-fold.

Each run starts with empty caches. Otherwise the small input would be recalled, and the large one,
which does not fit, read again.

Usage: python benchmarks/growth.py [ROW ...]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

from common import ASK, QUESTION, Waiting, forget, passages, side_by_side
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver

from langgraph_elgate import Corpus, ELGateMiddleware, create_elgate, select

MOST = 15
PROSE = ["The line is run by Calder Transit. It opened in 1990.", "The line stops at Pier 3, and it is long."]

# VmHWM, unlike ru_maxrss, does not count what the parent held.
MEASURED = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0], file=sys.stderr))
import langgraph_elgate.__main__
"""


def in_process(make):
    works = {scale: make(scale) for scale in (1, 10)}
    times, peaks = side_by_side(works, 5, time.process_time, forget), {}
    for scale, work in works.items():
        forget()
        tracemalloc.start()
        work()
        peaks[scale] = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return times[10] / times[1], peaks[10] / peaks[1]


def as_command(make):
    costs = []
    for scale in (1, 10):
        command, start = [sys.executable, "-c", MEASURED, *map(str, make(scale))], time.perf_counter()
        result = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        costs.append((time.perf_counter() - start, int(result.stderr.split()[-1])))
    return [large / small for small, large in zip(*costs, strict=True)]


def answers(scale):
    return partial(select, QUESTION, [f"Town{i}" for i in range(8 * scale)], evidence=passages(10))


def prose(scale):
    texts = passages(8 * scale + 1, 30)[1:]
    return partial(select, "Describe the line.", [f"{text} It is long." for text in texts], evidence=passages(10))


def length(scale):
    return partial(select, QUESTION, ["Lyle", "Lyle", "Norwick"], evidence=passages(10, 90 * scale))


def history(scale):
    earlier = [(("user", "ai")[i % 2], text) for i, text in enumerate(passages(20 * scale))]
    gate = create_elgate(Waiting(), n=8, early_stop=False, evidence=passages(10))
    return partial(gate.invoke, {"messages": [*earlier, *ASK["messages"]]})


def many_passages(scale, *, titled, prose):
    """Half are about what the question names. The rest hold the challenger, and nothing leads to them."""
    evidence = []
    for at, filler in enumerate(passages(200 * scale + 1, 30)[1:]):
        title, text = ("Harbor Line", f"It stops at Pier {at}.") if at % 2 else (f"Depot {at}", "It is near Easton.")
        evidence.append({"title": title, "text": f"{text} {filler}"} if titled else f"{title}: {text} {filler}")
    asked = ("Describe the line.", PROSE) if prose else (QUESTION, ["Lyle", "Lyle", "Easton"])
    return partial(select, *asked, evidence=evidence)


def truncated(scale):
    inner = json.dumps([{"id": at, "city": f"Town{at}"} for at in range(200 * scale)])
    return partial(select, "Describe the line.", PROSE, evidence=[json.dumps({"result": inner})[:-9]])


def after_tool(arguments, result, artifact=None):
    call = AIMessage("", tool_calls=[{"name": "look_up", "args": arguments, "id": "1"}])
    messages = [*ASK["messages"], call, ToolMessage(result, tool_call_id="1", name="look_up", artifact=artifact)]
    return partial(create_agent(Waiting(), middleware=[ELGateMiddleware()]).invoke, {"messages": messages})


def ids(scale):
    wanted = [f"id-{at:04}" for at in range(80 * scale)]
    return after_tool({"ids": wanted}, " ".join(f"Stop {name} is closed." for name in wanted))


def artifact(scale):
    rows = [{"id": at, "text": text} for at, text in enumerate(passages(650 * scale))]
    return after_tool({"query": "Norwick operator"}, passages(1)[0], {"rows": rows})


def stored(n):
    saver, long = InMemorySaver(), {"messages": [("system", " ".join(passages(200))), *ASK["messages"]]}
    create_elgate(Waiting(), n=n, early_stop=False, checkpointer=saver).invoke(
        long, {"configurable": {"thread_id": "1"}}
    )
    return len(str((saver.storage, saver.writes, saver.blobs)))


def main(folder):
    def corpus(scale):
        (folder / "corpus.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in passages(14_000 * scale)))
        return ["index", folder / "corpus.jsonl", "-o", folder / f"index{scale}"]

    def pool(scale):
        row = {"question": QUESTION, "candidates": ["Lyle", "Norwick"] * 4, "documents": passages(10)}
        (folder / "pool.jsonl").write_text((json.dumps(row) + "\n") * 1000 * scale)
        return ["select", folder / "pool.jsonl"]

    def searching(scale):
        if not (index := folder / f"index{scale}").exists():
            Corpus(passages(14_000 * scale)).save(index)
        return partial(select, QUESTION, ["Lyle", "Norwick"], evidence=Corpus(index))

    rows = {
        "answers": ("distinct answers, from 8", in_process, answers),
        "prose": ("prose replies, from 8", in_process, prose),
        "length": ("passage length, from 90 words", in_process, length),
        **{
            f"{kind}{'-prose' * is_prose}": (
                f"{kind} passages for {'prose' if is_prose else 'a short answer'}, from 200",
                in_process,
                partial(many_passages, titled=kind == "titled", prose=is_prose),
            )
            for kind in ("titled", "untitled")
            for is_prose in (False, True)
        },
        "truncated": ("truncated JSON in a JSON string, from 200 records", in_process, truncated),
        "ids": ("ids in a tool call and its result, from 80", in_process, ids),
        "artifact": ("tool artifact, from 300 KB", in_process, artifact),
        "history": ("history, from 20 messages", in_process, history),
        "index": ("corpus to index, from 14,000 passages", as_command, corpus),
        "search": ("corpus to select over", in_process, searching),
        "pool": ("pool rows, from 1,000", as_command, pool),
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(rows)}; by default, all")
    chosen = parser.parse_args().rows
    if unknown := [name for name in chosen if name not in rows]:
        parser.error(f"no row is named {unknown[0]}; choose from {', '.join(rows)}")
    print("| ten times the | time | peak memory |\n| --- | --- | --- |")
    slow = []
    for name in chosen or rows:
        label, measure, make = rows[name]
        times, memory = measure(make)
        print(f"| {label} | {times:.1f} | {memory:.1f} |", flush=True)
        slow += [name] if times > MOST else []
    if not chosen:
        opening = side_by_side({"open": lambda: Corpus(folder / "index10").search(QUESTION)}, 3)["open"]
        print(
            f"140,000 passages open and answer in {opening:.2f} s. "
            f"Checkpoints of 50 samples take {stored(50) / stored(5):.2f} times 5's."
        )
    if slow:
        sys.exit(f"Ten times the input took more than {MOST} times as long: {', '.join(slow)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
