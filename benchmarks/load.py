"""Gated turns through a real ChatOpenAI, against a loopback server that fails 20% of calls and stalls 5%.

Usage: python benchmarks/load.py [TURNS] [AT_ONCE] [DEADLINE]
"""

import asyncio
import gc
import json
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

TURNS, AT_ONCE, DEADLINE = [*map(int, sys.argv[1:]), *(10_000, 500, 60)[len(sys.argv) - 1 :]]
GRACE = 1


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


async def run(port, turns, at_once, trace):
    client = httpx.AsyncClient(limits=httpx.Limits(max_connections=None, max_keepalive_connections=0), trust_env=False)
    model = ChatOpenAI(
        model="mock", base_url=f"http://127.0.0.1:{port}", api_key="none", max_retries=0, http_async_client=client
    )
    gate, config = create_elgate(model, evidence_key="documents", timeout=DEADLINE), {"callbacks": [JsonlTracer(trace)]}
    ends, memory, slowest, decided = Counter(), [], 0.0, set()

    async def turn(number):
        nonlocal slowest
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
        slowest = max(slowest, time.perf_counter() - start)

    async def worker():
        for number in numbers:
            await turn(number)
            if ends.total() % max(1, turns // 10) == 0:
                memory.append(resident_megabytes())

    numbers = iter(range(turns))
    await asyncio.gather(*(worker() for _ in range(at_once)))
    with trace.open() as lines:
        traced = Counter(run["inputs"]["question"] for run in map(json.loads, lines) if run["name"] == "decision")
    once, leftover = traced == Counter(decided), len(asyncio.all_tasks()) - 1
    print(f"{turns} turns, {at_once} at once: {dict(ends)}\nslowest {slowest:.1f} s, with a deadline of {DEADLINE} s")
    print(f"every decision traced exactly once: {once}; tasks left: {leftover}\nresident MB after each tenth: {memory}")
    flat = memory[-1] <= 1.1 * memory[len(memory) // 4]
    return once and flat and not leftover and not ends["crossed"] and slowest < DEADLINE + GRACE


if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", 0), backlog=4096) as listener, tempfile.TemporaryDirectory() as folder:
        multiprocessing.Process(target=serve, args=(listener,), daemon=True).start()
        sys.exit(not asyncio.run(run(listener.getsockname()[1], TURNS, AT_ONCE, Path(folder) / "runs.jsonl")))
