"""Accuracy against a majority vote. Usage: python benchmarks/pools.py POOLS_FOLDER"""

import json
import re
import string
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path

from langgraph_elgate import Corpus, select
from langgraph_elgate._solver import Refused, solve


def normal(text: str | None) -> str:
    bare = (text or "").lower().translate(str.maketrans("", "", string.punctuation))
    return " ".join(re.sub(r"\b(a|an|the)\b", " ", bare).split())


def equal(answer: str | None, gold: object) -> bool:
    try:
        return abs(Fraction(answer or "") - Fraction(str(gold).replace(",", ""))) < 1e-4
    except ValueError:
        return False


def main(folder: Path) -> None:
    def rows(name: str) -> list[dict]:
        return [json.loads(line) for line in (folder / f"{name}.jsonl").open(encoding="utf-8")]

    for name in ("hotpotqa_gpt4omini", "hotpotqa_llama8b", "2wiki_llama8b"):
        for corpus in (None, Corpus(folder / f"{name.split('_')[0]}_corpus.jsonl")):
            gains = []
            for row in rows(name):
                gold = {normal(answer) for answer in row["answer"]}
                votes = Counter(filter(None, (normal(reply["text"]) for reply in row["candidates"])))
                decision = select(row["question"], row["candidates"], evidence=corpus or row["documents"])
                gains.append((normal(decision.answer) in gold) - (max(votes, key=votes.__getitem__) in gold))
            print(f"{name}, {'corpus' if corpus else 'own'}: {100 * sum(gains) / len(gains):+.1f}")
    for name in ("gsm8k_weak", "gsm8k_strong", "gsm8k_prose"):
        gains = []
        for row in rows(name):
            decision = select(row["question"], row["candidates"], derivations=row["derivations"])
            gains.append(equal(decision.answer, row["answer"][0]) - equal(decision.consensus, row["answer"][0]))
        print(f"{name}: {100 * sum(gains) / len(gains):+.1f}")
    counts: Counter[bool | None] = Counter()
    for derivation in (each for row in rows("gsm8k_weak") for each in row["derivations"]):
        try:
            counts[equal(str(solve(derivation["text"]).value), derivation["recorded"])] += 1
        except Refused:
            counts[None] += 1
    solved = counts[True] + counts[False]
    print(f"solver: solves {solved / counts.total():.1%}, and agrees on {counts[True] / solved:.1%} of those")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
