"""Knocks out each rule of the screen in turn. Usage: python benchmarks/rules.py POOLS

A rule corrects a verdict where it alone flags a wrong reply, or alone shows its fault. It spoils one where it does
either to a right reply.
"""

from collections import Counter, defaultdict
from unittest.mock import patch

from common import rows
from verdicts import decide

from langgraph_elgate._screen.citations import WRONG_CITATION, Citations
from langgraph_elgate._screen.screen import RULES

POOLS = (
    "trades agents car long_tasks tau ragtruth_qa ragtruth_qa_more ragtruth_data2txt quintd d2t_judged dstc9".split()
)


def level(decision):
    return 0 if decision.support != "unsupported" else 1 if decision.doubted else 2


def without(name, row, reply):
    knocked_out = patch.dict(RULES, {name: lambda finding: ()})
    with (
        patch.object(Citations, "against", lambda self, finding, claim: claim)
        if name == WRONG_CITATION
        else knocked_out
    ):
        return decide(row, reply)


changed = defaultdict(lambda: defaultdict(Counter))
for pool in POOLS:
    for row in rows(pool):
        for reply in row["candidates"]:
            decision = decide(row, reply)
            # Only a rule that a claim names as its cause can have decided the verdict.
            for name in {claim.cause for claim in decision.proof.claims if claim.cause} if decision.proof else ():
                if level(without(name, row, reply)) < level(decision):
                    changed[name][reply["correct"]][pool] += 1
print("| rule | corrected | spoiled | pools in which it corrects more than it spoils |\n| --- | --- | --- | --- |")
for name in (*RULES, WRONG_CITATION):
    corrected, spoiled = changed[name][False], changed[name][True]
    print(f"| {name} | {corrected.total()} | {spoiled.total()} | {', '.join(corrected - spoiled)} |")
