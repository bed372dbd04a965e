"""The tables of `docs/results.md` that need no model. Usage: python benchmarks/accuracy.py POOLS_FOLDER

The scores are `elgate eval`'s. The rest are checks that it has no option for.
"""

import json
import random
import subprocess
import sys
import time
import zlib
from collections import Counter
from contextlib import nullcontext
from fractions import Fraction
from importlib.util import find_spec
from itertools import combinations
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from common import QA_POOLS

from langgraph_elgate import Corpus
from langgraph_elgate._evaluation.baselines import baselines
from langgraph_elgate._evaluation.calibrate import Setup, recommend
from langgraph_elgate._evaluation.pool import read_pool
from langgraph_elgate._evaluation.scoring import Choice, is_right
from langgraph_elgate._pipeline.settings import Settings
from langgraph_elgate._solver import Refused, solve

FOLDER = Path(sys.argv[1])
OTHERS = ("gsm8k_weak", "gsm8k_strong", "gsm8k_prose", "tatqa", "math500_llama8b", "ragtruth_qa", "ragtruth_data2txt")
# Each signal, and what stands in for it when it is taken out.
SIGNALS = {
    "nothing": None,
    "comparing dates": ("_certifiers.quote.compare", lambda chain: {}),
    "refusing echoes and the wrong kind": ("_certifiers.quote._objection", lambda *given: None),
    "a challenger where the question leads": ("_evidence.chain.Chain.reaches", lambda *given: True),
    "the second hop": ("_evidence.corpus.Corpus._two_hops", Corpus.search),
}


def rows(name):
    return list(read_pool(FOLDER / f"{name}.jsonl"))


def corpus_of(name):
    return FOLDER / f"{name.partition('_')[0]}_corpus.jsonl"


def scores():
    runs = (
        [(n, []) for n in QA_POOLS] + [(n, ["--evidence", corpus_of(n)]) for n in QA_POOLS] + [(n, []) for n in OTHERS]
    )
    for name, options in runs:
        command = [sys.executable, "-m", "langgraph_elgate", "eval", FOLDER / f"{name}.jsonl", "--json", *options]
        found = json.loads(subprocess.check_output(command))
        ours = found["selectors"]["elgate"]
        print(f"\n{name}{', corpus' if options else ''}:", {n: s["accuracy"] for n, s in found["selectors"].items()})
        print("  elgate", ours, "\n  majority's F1", found["selectors"]["majority"].get("f1"))
        print("  over the consensus", found["versus_consensus"])
        print("  audit", found["audit"]["elgate"], "\n  certificates", found["certificates"])
        print("  blast radius", found["blast_radius"], "\n  early stop", found["early_stop"], flush=True)


def signals():
    print("\n| without | gain, own | held aside | broken | gain, corpus | held aside | broken |")
    pools = {name: (rows(name), Settings(step_timeout=None, evidence=Corpus(corpus_of(name)))) for name in QA_POOLS}
    for signal, change in SIGNALS.items():
        cells = []
        for pooled in (False, True):
            figures = []
            for found, over_corpus in pools.values():
                with patch(f"langgraph_elgate.{change[0]}", change[1]) if change else nullcontext():
                    decided = [row.decide(over_corpus if pooled else Settings(step_timeout=None)) for row in found]
                marks = [
                    (
                        is_right(Choice.of(d), row),
                        is_right(baselines(d, row)["majority"], row),
                        zlib.crc32(row.question.encode()) % 3 == 0,
                    )
                    for row, d in zip(found, decided, strict=True)
                ]
                figures.append(
                    (
                        fmean(ours - vote for ours, vote, _ in marks),
                        fmean(ours - vote for ours, vote, held in marks if held),
                        fmean(not ours for ours, vote, _ in marks if vote),
                    )
                )
            cells += [f"{100 * fmean(column):.1f}" for column in zip(*figures, strict=True)]
        print(f"| {signal} |", " | ".join(cells), "|", flush=True)


def solver():
    counts = Counter()
    for line in (FOLDER / "gsm8k_weak.jsonl").read_text("utf-8").splitlines():
        for derivation in json.loads(line)["derivations"]:
            try:
                counts[abs(solve(derivation["text"]).value - Fraction(str(derivation["recorded"]))) < 1e-4] += 1
            except Refused:
                counts[None] += 1
            except ValueError:
                counts[False] += 1
    solved = counts[True] + counts[False]
    print(f"\nsolver: solves {solved / counts.total():.1%}, and agrees with the record on {counts[True] / solved:.1%}")


def formulas():
    from math_verify import parse, verify

    agreed, graded, ours, theirs = [], [], 0.0, 0.0
    for row in rows("math500_llama8b"):
        start = time.process_time()
        decision = row.decide(Settings())
        group = {i: at for at, c in enumerate(decision.candidates) for i in c.samples}
        middle, parsed = time.process_time(), [parse(reply["text"]) for reply in row.replies]
        firsts, labels = [], []
        for index, answer in enumerate(parsed):
            labels.append(next((first for first in firsts if verify(parsed[first], answer)), index))
            firsts += [index] * (labels[-1] == index)
        ours, theirs = ours + middle - start, theirs + time.process_time() - middle
        graded.append(any(verify(parse(f"${gold}$"), parsed[decision.winner]) for gold in row.gold))
        agreed += [
            (labels[a] == labels[b]) == (group.get(a, -1) == group.get(b))
            for a, b in combinations(range(len(labels)), 2)
        ]
    print(f"formulas: agree with math-verify on {fmean(agreed):.1%} of pairs, in {ours / theirs:.1%} of its time")
    print(f"formulas: graded by math-verify, the gate gets {sum(graded)} of {len(graded)}")


def calibration():
    for name, max_error in (("gsm8k_weak", 0.1), ("gsm8k_strong", 0.1), ("tatqa", 0.2), ("hotpotqa_gpt4omini", 0.5)):
        found = rows(name)
        whole = [Setup({"n": n}, Settings(step_timeout=None)) for n in (3, 8)]
        for setup in whole:
            for row in found:
                setup.add(row)
        unseen = []
        for seed in range(200):
            order = random.Random(seed).sample(range(len(found)), len(found))
            seen, rest = (
                [
                    Setup(
                        s.options,
                        s.settings,
                        *([marks[i] for i in half] for marks in (s.scores, s.confidence)),
                    )
                    for s in whole
                ]
                for half in (order[::2], order[1::2])
            )
            if "min_confidence" in (options := recommend(seen, max_error, 0.05)["options"]):
                unseen.append(
                    next(s for s in rest if s.options["n"] == options["n"]).answered(options["min_confidence"])
                )
        broken = sum(1 - fmean(kept) > max_error for kept in unseen)
        answered = fmean(map(len, unseen)) / (len(found) // 2) if unseen else 0
        print(
            f"calibration, {name}, {max_error:.0%}: a rule on {len(unseen)} of 200 splits,",
            f"broken on {broken}, answering {answered:.0%}",
        )


if __name__ == "__main__":
    for part in (scores, signals, solver, calibration, *([formulas] if find_spec("math_verify") else [])):
        part()
