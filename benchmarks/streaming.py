"""Times `stream="sentences"`: a clean reply of ten sentences beside the same agent with no gate, and long tables.

It fails if twice the rows take more than 2.5 times the CPU.
"""

import sys
import time
from functools import partial
from itertools import pairwise
from statistics import median

from common import Typing, forget, parcels, side_by_side
from langchain.agents import create_agent

from langgraph_elgate import ELGateMiddleware

ROUNDS, SIZES, MOST = 5, (60, 120, 240), 2.5


def gated(model):
    return create_agent(model, middleware=[ELGateMiddleware(stream="sentences")])


def waits(agent, ask, sentences):
    """The seconds until the user has the whole first sentence, and the whole reply."""
    began, text, first, last = time.perf_counter(), "", None, None
    for chunk, _ in agent.stream(ask, stream_mode="messages"):
        text += chunk.text
        now = time.perf_counter() - began
        first = first or (now if text.startswith(sentences[0]) else None)
        last = last or (now if text == " ".join(sentences) else None)
    return first, last


def ten_sentences():
    ask, sentences, _ = parcels(10)
    model = Typing(reply=" ".join(sentences), seconds=0.3, pause=0.015)
    agents = [create_agent(model), gated(model)]
    rounds = [[waits(agent, ask, sentences) for agent in agents] for _ in range(ROUNDS + 1)][1:]
    for at, (measure, target) in enumerate([("first sentence", 1.2), ("last word", 1.1)]):
        plain, checked = (median(each[side][at] for each in rounds) for side in (0, 1))
        print(f"{measure}: {checked:.3f} s against {plain:.3f} s, {checked / plain:.2f} times (target {target})")


def tables():
    """Give the largest factor by which twice the rows raise the CPU time."""

    def read(agent, ask, table):
        chunks = [chunk.text for chunk, _ in agent.stream(ask, stream_mode="messages")]
        assert "".join(chunks) == table
        assert len(chunks) > 10, "the table did not stream"

    made = {size: parcels(size) for size in SIZES}
    works = {size: partial(read, gated(Typing(reply=table)), ask, table) for size, (ask, _, table) in made.items()}
    times = side_by_side(works, 3, time.process_time, forget)
    for size, took in times.items():
        print(f"a table of {size} rows: {took:.2f} s of CPU, {1000 * took / size:.1f} ms a row")
    return max(large / small for small, large in pairwise(times.values()))


if __name__ == "__main__":
    ten_sentences()
    print(f"twice the rows take at most {(growth := tables()):.2f} times as long (target {MOST})")
    sys.exit(growth > MOST)
