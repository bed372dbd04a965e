"""Prints the longest that one step of an async turn holds the event loop, and fails if that reaches 50 ms.

Usage: python benchmarks/loop.py

A step's time is the CPU time of the loop's thread, so other programs add little to it. Python's garbage collector is
off, since its pauses depend on all else that the process holds.
"""

import asyncio
import gc
import sys
import time

from common import ASK, Typing, forget, parcels, passages
from langchain.agents import create_agent

from langgraph_elgate import ELGateMiddleware, create_elgate

MOST = 0.05
SIZES = (3, 6, 12, 25, 50, 200)


def longest_step(agent, ask):
    steps, run = [], asyncio.Handle._run

    def timed(handle):
        began = time.thread_time()
        run(handle)
        steps.append(time.thread_time() - began)

    async def turn():
        return [part async for part in agent.astream(ask, stream_mode="messages")]

    forget()
    asyncio.Handle._run = timed
    try:
        asyncio.run(turn())
    finally:
        asyncio.Handle._run = run
    return max(steps)


def held(ask, reply, **options):
    """Give the longest step of a turn, by the graph and by the middleware."""
    model = Typing(reply=reply)
    agents = [create_elgate(model, **options), create_agent(model, middleware=[ELGateMiddleware(**options)])]
    return max(longest_step(agent, ask) for agent in agents)


def cases():
    ask, _, table = parcels(3)
    # LangGraph's own first turn is not the gate's.
    longest_step(create_agent(Typing()), ask)
    yield "the gate's first turn in a process", held(ask, table)
    for size in SIZES:
        ask, sentences, table = parcels(size)
        yield f"a right table of {size} rows", held(ask, table)
        yield "the same, streamed by rows", held(ask, table, stream="sentences")
        yield "the same, with every price wrong", held(ask, table.replace(".25", ".35"))
        yield f"one sentence about {size} records", held(ask, sentences[0])
        yield f"a short answer from {size} passages", held(ASK, "Norwick", evidence=passages(size))


if __name__ == "__main__":
    gc.disable()
    print("| turn | longest step, ms |\n| --- | --- |")
    worst = 0
    for name, seconds in cases():
        print(f"| {name} | {1000 * seconds:.0f} |", flush=True)
        worst = max(worst, seconds)
    sys.exit(worst >= MOST)
