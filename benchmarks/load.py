"""Gated and ungated turns through ChatOpenAI, against a loopback server that fails 20% of calls and stalls 5%.

Usage: python benchmarks/load.py [TURNS] [AT_ONCE] [DEADLINE]
"""

import asyncio
import gc
import json
import math
import multiprocessing
import random
import re
import socket
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx
from langchain_openai import ChatOpenAI

from langgraph_elgate import JsonlTracer, create_elgate, get_decision

TURNS, AT_ONCE, DEADLINE = [*map(int, sys.argv[1:]), *(1_500, 50, 60)[len(sys.argv) - 1 :]]
GRACE = 1
MOST_ERRORS, LONGEST_P99 = 0.003, DEADLINE / 4


def serve(listener):
    seeded = random.Random(0)

    async def answer(reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
            if (roll := seeded.random()) < 0.05:
                await reader.read()
            else:
                message = {"role": "assistant", "content": "Town" + re.findall(rb"Line (\d+)\?", body)[-1].decode()}
                reply = {"model": "mock", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
                status, reply = (
                    (seeded.choice((429, 500)), {"error": {"message": "busy"}}) if roll < 0.25 else (200, reply)
                )
                writer.write(
                    f"HTTP/1.1 {status} X\r\nContent-Type: application/json\r\n"
                    f"Connection: close\r\n\r\n{json.dumps(reply)}".encode()
                )
        writer.close()

    async def forever():
        await (await asyncio.start_server(answer, sock=listener, backlog=4096)).serve_forever()

    asyncio.run(forever())


def resident_megabytes():
    gc.collect()
    return int(Path("/proc/self/status").read_text().partition("VmRSS:")[2].split()[0]) // 1024


def report(name, waits, errors, calls):
    """Print one side's figures, and say whether they meet the targets."""
    median, p99 = (sorted(waits)[math.ceil(share * len(waits)) - 1] for share in (0.5, 0.99))
    print(
        f"{name}: {errors / len(waits):.2%} errors, {calls / len(waits):.2f} calls a turn; "
        f"waits: median {median:.1f} s, 99th percentile {p99:.1f} s, slowest {max(waits):.1f} s"
    )
    return errors <= MOST_ERRORS * len(waits) and p99 <= LONGEST_P99


async def ungated(model, turns, at_once):
    """Make one call a turn, under the same deadline. A stalled turn gives up its place, or it would set the pace."""
    waits, errors, places = [], [], asyncio.Semaphore(at_once)

    async def turn(number):
        async with places:
            start = time.perf_counter()
            asked = model.ainvoke(f"Which town is served by Line {number}?")
            await asyncio.wait([call := asyncio.ensure_future(asyncio.wait_for(asked, DEADLINE))], timeout=2)
        try:
            await call
        except Exception as error:
            errors.append(type(error))
        waits.append(time.perf_counter() - start)

    await asyncio.gather(*map(turn, range(turns)))
    report("ungated", waits, len(errors), turns)


async def run(port, turns, at_once, trace):
    client = httpx.AsyncClient(limits=httpx.Limits(max_connections=None, max_keepalive_connections=0), trust_env=False)
    model = ChatOpenAI(
        model="mock", base_url=f"http://127.0.0.1:{port}", api_key="none", max_retries=0, http_async_client=client
    )
    gate, config = create_elgate(model, evidence_key="documents", timeout=DEADLINE), {"callbacks": [JsonlTracer(trace)]}
    ends, memory, waits, decided = Counter(), [], [], set()

    async def turn(number):
        question, start = f"Which town is served by Line {number}?", time.perf_counter()
        try:
            state = await gate.ainvoke(
                {"messages": [("user", question)], "documents": [f"Line {number} serves Town{number}."]}, config
            )
            said = {sample.answer for sample in get_decision(state).samples} - {None}
            ends["answered" if said == {state["messages"][-1].text} == {f"Town{number}"} else "crossed"] += 1
            decided.add(question)
        except Exception as error:
            ends[type(error).__name__] += 1
        waits.append(time.perf_counter() - start)

    async def worker():
        for number in numbers:
            await turn(number)
            if ends.total() % max(1, turns // 10) == 0:
                memory.append(resident_megabytes())

    numbers = iter(range(turns))
    await asyncio.gather(*(worker() for _ in range(at_once)))
    with trace.open() as lines:
        runs = [(run["name"], run["run_type"], run["inputs"].get("question")) for run in map(json.loads, lines)]
    traced = Counter(question for name, _, question in runs if name == "decision")
    once, leftover = traced == Counter(decided), len(asyncio.all_tasks()) - 1
    print(f"{turns} turns, {at_once} at once, with a deadline of {DEADLINE} s: {dict(ends)}")
    met = report("gated", waits, turns - len(decided), sum(kind == "llm" for _, kind, _ in runs))
    print(f"every decision traced exactly once: {once}; tasks left: {leftover}\nresident MB after each tenth: {memory}")
    await ungated(model, turns, at_once)
    flat = memory[-1] <= 1.1 * memory[len(memory) // 4]
    return met and once and flat and not leftover and not ends["crossed"] and max(waits) < DEADLINE + GRACE


if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as listener, tempfile.TemporaryDirectory() as folder:
        multiprocessing.Process(target=serve, args=(listener,), daemon=True).start()
        sys.exit(not asyncio.run(run(listener.getsockname()[1], TURNS, AT_ONCE, Path(folder) / "runs.jsonl")))
