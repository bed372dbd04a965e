"""The verdict on each labelled reply or call, taken alone. Usage: python benchmarks/verdicts.py POOLS [POOL ...]"""

import sys
from collections import defaultdict

from common import rows, share

from langgraph_elgate import select

POOLS = ("trades", "agents", "car", "long_tasks", "procedures", "tau_actions")


def tools_of(row, reply):
    """The row's tools. A pool that has none gets the names of those that the reply calls."""
    return row.get("tools") or [{"name": call["name"]} for call in reply.get("tool_calls", ())]


def report(name, decisions):
    for is_right, found in sorted(decisions.items(), reverse=True):
        flagged = [d.support == "unsupported" for d in found]
        faults = [d.support == "unsupported" and not d.doubted for d in found]
        print(
            f"{name}, {'right' if is_right else 'wrong'}: flagged {share(flagged)}, as a fault {share(faults)}, "
            f"certified {share([d.certified for d in found])}"
        )


def decide(row, reply, **options):
    said = {"text": reply["text"], "tool_calls": reply.get("tool_calls")}
    asked = row.get("messages") or row["question"]
    return select(asked, [said], tools=tools_of(row, reply), evidence=row.get("documents"), **options)


def recorded(reply):
    """A prover that gives a reply's recorded proof."""
    return lambda case, candidate: reply["proof"]


if __name__ == "__main__":
    for name in sys.argv[2:] or POOLS:
        alone, proved = defaultdict(list), defaultdict(list)
        for row in rows(name):
            for reply in row["candidates"]:
                alone[reply["correct"]].append(decide(row, reply))
                if "proof" in reply:
                    proved[reply["correct"]].append(decide(row, reply, prover=recorded(reply), prove="all"))
        report(f"{name}, no model", alone)
        report(f"{name}, recorded proofs", proved)
