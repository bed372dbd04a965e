"""Prints the wait under shadow="background" beside the ungated agent's, and fails if a target is missed.

Usage: python benchmarks/shadow.py

The reply is unsupported, so the gate draws all its samples. An agent's turns follow each other with no pause, so
each runs while earlier ones are being decided. The queue is emptied before the next agent is timed.

The rows for a crowd have no target. They overload the queue, to show what its share of the CPU costs at worst.
"""

import asyncio
import sys
from functools import partial

from common import ASK, Waiting, passages, side_by_side
from langchain.agents import create_agent

from langgraph_elgate import ELGateMiddleware, create_elgate, shadow_queue

TARGET, ROUNDS, CROWD = 1.05, 5, 20


def waits():
    model, loop = Waiting(seconds=0.5, reply="Lyle"), asyncio.new_event_loop()
    options = {"shadow": "background", "evidence": passages(10), "early_stop": False}
    agents = {
        "ungated": create_agent(model),
        "middleware": create_agent(model, middleware=[ELGateMiddleware(**options)]),
        "graph": create_elgate(model, **options),
    }
    modes = {
        "sync": lambda agent: agent.invoke(ASK),
        "async": lambda agent: loop.run_until_complete(agent.ainvoke(ASK)),
        f"async, {CROWD} at once": lambda agent: loop.run_until_complete(agent.abatch([ASK] * CROWD)),
    }
    for mode, run in modes.items():
        times = {}
        for way, agent in agents.items():
            times |= side_by_side({way: partial(run, agent)}, ROUNDS)
            loop.run_until_complete(shadow_queue.drain())
        for way in ("middleware", "graph"):
            name = f"{way}, {mode} (ungated: {times['ungated'] * 1000:.0f} ms)"
            yield name, times[way] / times["ungated"], TARGET if mode in ("sync", "async") else None


if __name__ == "__main__":
    rows = list(waits())
    print("| wait / the ungated agent's | measured | target |\n| --- | --- | --- |")
    for name, ratio, most in rows:
        print(f"| {name} | {ratio:.3f} | {f'at most {most}' if most else ''} |")
    print(f"\nTurns: {shadow_queue.decided} decided, {shadow_queue.dropped} dropped, {shadow_queue.failed} failed.")
    sys.exit(
        bool(any(most and ratio > most for _, ratio, most in rows) or shadow_queue.failed or not shadow_queue.decided)
    )
