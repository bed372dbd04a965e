"""Time and peak memory at ten times the usual size, as ratios. Usage: python benchmarks/growth.py"""

import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

from common import ASK, QUESTION, Waiting, passages, side_by_side
from langgraph.checkpoint.memory import InMemorySaver

from langgraph_elgate import Corpus, create_elgate, select

# VmHWM, unlike ru_maxrss, does not count what the parent held.
MEASURED = """
import atexit, sys
atexit.register(lambda: print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0], file=sys.stderr))
import langgraph_elgate.__main__
"""


def in_process(make):
    works = {scale: make(scale) for scale in (1, 10)}
    times, peaks = side_by_side(works, 9, time.process_time), {}
    for scale, work in works.items():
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
        return partial(select, QUESTION, ["Lyle", "Norwick"], evidence=Corpus(folder / f"index{scale}"))

    print("| ten times the | time | peak memory |\n| --- | --- | --- |")
    for name, measure, make in (
        ("distinct answers, from 8", in_process, answers),
        ("prose replies, from 8", in_process, prose),
        ("passage length, from 90 words", in_process, length),
        ("history, from 20 messages", in_process, history),
        ("corpus to index, from 14,000 passages", as_command, corpus),
        ("corpus to select over", in_process, searching),
        ("pool rows, from 1,000", as_command, pool),
    ):
        print("| {} | {:.1f} | {:.1f} |".format(name, *measure(make)), flush=True)
    opening = side_by_side({"open": lambda: Corpus(folder / "index10").search(QUESTION)}, 3)["open"]
    print(
        f"140,000 passages open and answer in {opening:.2f} s. "
        f"Checkpoints of 50 samples take {stored(50) / stored(5):.2f} times 5's."
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
