"""Prints the table of cost and speed, and fails if a target is missed. Usage: python benchmarks/speed.py [POOLS_FOLDER]

Without the pools, the rows that need them are left out.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import fmean

import peers
from common import ASK, QA_POOLS, RELEASE, Waiting, forget, passages, released, side_by_side
from langchain.agents import create_agent
from rank_bm25 import BM25Okapi

import langgraph_elgate
from langgraph_elgate import Corpus, ELGateMiddleware, create_elgate, select

EVIDENCE = passages(10)


def calls(folder):
    command = [sys.executable, "-m", "langgraph_elgate", "eval", "--json", "--shuffles", "5"]
    found = {
        n: json.loads(subprocess.check_output([*command, folder / f"{n}.jsonl"])) for n in ("gsm8k_strong", *QA_POOLS)
    }
    for name, most in (("gsm8k_strong", 3.2), (QA_POOLS[0], 4.4)):
        early, every = found[name]["early_stop"].values()
        yield f"samples drawn of {every['samples']:g}, {name}", early["samples"], most
        yield f"points lost by stopping early, {name}", every["accuracy"] - early["accuracy"], 0.5
    yield "questions that need the judge, worst pool, %", max(found[n]["overrides_proposed"] for n in QA_POOLS), 25


def waits():
    model, loop = Waiting(seconds=0.5), asyncio.new_event_loop()
    works, targets = {"one call": partial(model.invoke, "")}, {}
    for early_stop in (True, False):
        options = {"n": 8, "evidence": EVIDENCE, "early_stop": early_stop}
        ways = {
            "graph": create_elgate(model, **options),
            "middleware": create_agent(model, middleware=[ELGateMiddleware(**options)]),
        }
        for way, graph in ways.items():
            name = f"wait / one call: {way}, {'stopping early' if early_stop else 'all 8'}"
            works[f"{name}, sync"] = partial(graph.invoke, ASK)
            works[f"{name}, async"] = lambda graph=graph: loop.run_until_complete(graph.ainvoke(ASK))
            targets |= {f"{name}, {mode}": 1.15 if way == "graph" else 2.15 for mode in ("sync", "async")}
    times = side_by_side(works, 3)
    yield from ((name, times[name] / times["one call"], most) for name, most in targets.items())


def overhead():
    gate = create_elgate(Waiting(), n=8, evidence=EVIDENCE, early_stop=False)
    times = side_by_side(
        {"gate": partial(gate.invoke, ASK), "bare": peers.bare_graph(Waiting())}, 200, time.process_time
    )
    yield f"CPU / the bare graph's ({times['bare'] * 1000:.1f} ms)", times["gate"] / times["bare"], 2


def selection(folder):
    rows = [json.loads(line) for line in (folder / f"{QA_POOLS[0]}.jsonl").read_text("utf-8").splitlines()]
    corpus = Corpus(folder / "hotpotqa_corpus.jsonl")

    def rank(row):
        index = BM25Okapi([f"{d['title']} {d['text']}".lower().split() for d in row["documents"]])
        return index.get_scores(row["question"].lower().split())

    def run(way, block):
        return [way(row) for row in block]

    ways = {
        "bm25": rank,
        "own": lambda row: select(row["question"], row["candidates"], evidence=row["documents"]).answer,
        "corpus": lambda row: select(row["question"], row["candidates"], evidence=corpus).answer,
    }
    # A shared machine's speed drifts within seconds, so the ways take turns every few rows. Each is at another
    # place in the pool, so that none finds its rows in a cache.
    blocks = [rows[at : at + 20] for at in range(0, len(rows), 20)]
    works = {
        (name, at): partial(run, way, blocks[at - place * len(blocks) // len(ways)])
        for at in range(len(blocks))
        for place, (name, way) in enumerate(ways.items())
    }
    each = side_by_side(works, 5, time.process_time)
    times = {name: sum(each[name, at] for at in range(len(blocks))) for name in ways}
    yield f"`select` / `rank-bm25` alone ({times['bm25'] / len(rows) * 1000:.2f} ms)", times["own"] / times["bm25"], 2.5
    yield "`select` over the corpus / with own paragraphs", times["corpus"] / times["own"], 3


def long_tasks(folder):
    def screen(package, row):
        return package.select(row["messages"], [row["candidates"][0]["text"]])

    turns = [json.loads(line) for line in (folder / "long_tasks.jsonl").read_text("utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        packages = {"today": langgraph_elgate, RELEASE: released(scratch)}
        works = {(name, row["id"]): partial(screen, each, row) for row in turns for name, each in packages.items()}
        each = side_by_side(works, 1, time.process_time, forget)
    today, before = (fmean(each[name, row["id"]] for row in turns) for name in packages)
    yield f"CPU for a turn of long_tasks / {RELEASE}'s ({before * 1000:.0f} ms)", today / before, 1 / 3


def imports():
    loaded = ""
    for arguments in (["-m", "langgraph_elgate", "--help"], ["-c", "from langgraph_elgate import select"]):
        loaded += subprocess.run(
            [sys.executable, "-X", "importtime", *arguments], capture_output=True, text=True, check=True
        ).stderr
    names = {line.rpartition("|")[2].strip() for line in loaded.splitlines()}
    yield (
        "of SymPy, torch and LangGraph, loaded by `--help` or `select`",
        len(names & {"sympy", "torch", "langgraph"}),
        0,
    )


def against_peers():
    model = Waiting(seconds=0.1)
    gate = create_elgate(model, n=8, evidence=EVIDENCE, early_stop=False)
    works = {"elgate": partial(gate.invoke, ASK), "the bare graph": peers.bare_graph(model), **peers.installed(0.1)}
    yield from (
        (f"8 samples of 100 ms: {name}, ms", took * 1000, None) for name, took in side_by_side(works, 9).items()
    )


def main():
    with_pools = [part(Path(folder)) for folder in sys.argv[1:2] for part in (calls, selection, long_tasks)]
    missed = False
    print("| measure | result | at most |\n| --- | --- | --- |")
    for part in (*with_pools, waits(), overhead(), imports(), against_peers()):
        for name, value, most in part:
            missed |= (over := most is not None and value > most)
            print(
                f"| {name} | {value:.3g} | {'' if most is None else f'{most:.3g}'}{' MISSED' if over else ''} |",
                flush=True,
            )
    return missed


if __name__ == "__main__":
    sys.exit(main())
