"""The gate on real conversations and labelled prose, with no model.

Usage: python benchmarks/conversations.py POOLS [PART ...]
The parts are `tau`, `labelled`, `judged` and `large`.
`flagged` prints each real reply of tau that is called unsupported.
"""

import json
import random
import sys
import time
from collections import defaultdict
from statistics import fmean, median

from common import rows, share

from langgraph_elgate import select

LABELLED = (["ragtruth_qa", "ragtruth_qa_more"], ["ragtruth_data2txt"], ["quintd"], ["d2t_judged"], ["dstc9"])


def tau():
    decided, replaced = defaultdict(list), []
    for row in rows("tau"):
        real = next((reply["text"] for reply in row["candidates"] if reply["correct"]), None)
        for reply in row["candidates"]:
            decided[reply.get("fault") or "real"].append(select(row["messages"], [reply["text"]]))
            if real and not reply["correct"]:
                replaced.append(select(row["messages"], [reply["text"], real]).text == real)
    for fault, found in decided.items():
        print(f"tau, {fault}: unsupported {share([d.support == 'unsupported' for d in found])}", end=", ")
        print(f"as a fault {share([d.support == 'unsupported' and not d.doubted for d in found])}", end=", ")
        print(f"certified {share([d.certified for d in found])}")
    print(f"tau, a planted reply and then the real one: the user gets the real one {share(replaced)}")


def large():
    """Time five replies over a 100 KB result, with ten sentences each and with a hundred. Each round has new text."""
    forms = {
        "JSON": json.dumps,
        "CSV": lambda rows: "\n".join([",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)]),
        "HTML": lambda rows: (
            "<table>"
            + "".join(
                f"<tr><td>{'</td><td>'.join(map(str, row))}</td></tr>" for row in [rows[0], *map(dict.values, rows)]
            )
            + "</table>"
        ),
    }
    seeded = random.Random(0)

    def work(write, sentences):
        orders = [
            {
                "order": f"K-{10_000 + at}",
                "status": "shipped",
                "due": f"2026-03-{at % 28 + 1:02}",
                "total": seeded.randrange(100, 99_999) / 100,
            }
            for at in range(
                100_000
                * 50
                // len(write([{"order": "K-10000", "status": "shipped", "due": "2026-03-01", "total": 123.45}] * 50))
            )
        ]
        replies = [
            " ".join(
                f"Order {o['order']} has shipped, is due on {o['due']} and costs ${o['total']:.2f}."
                for o in seeded.sample(orders, sentences)
            )
            for _ in range(5)
        ]
        start = time.process_time()
        assert select("Describe the orders.", replies, evidence=[write(orders)]).kind == "prose"
        return time.process_time() - start

    for name, write in forms.items():
        ten, hundred = (median(work(write, sentences) for _ in range(3)) for sentences in (10, 100))
        print(
            f"five replies over 100 KB of {name}: {ten:.2f} s; ten times the claims take {hundred / ten:.1f} times "
            f"as long"
        )


def flagged():
    for row in rows("tau"):
        if (reply := row["candidates"][0])["correct"]:
            proof = select(row["messages"], [reply["text"]]).proof
            for claim in proof.claims if proof else ():
                if claim.support == "unsupported":
                    print(f"{row['id']}: {claim.text[:200]}\n    {claim.reason}")


def labelled():
    accuracies = []
    for names in LABELLED:
        flags = defaultdict(list)
        for row in (row for name in names for row in rows(name)):
            for reply in row["candidates"]:
                decision = select(row["question"], [reply["text"]], evidence=row["documents"])
                flags[reply["correct"]].append(decision.support == "unsupported")
        accuracies.append(50 * (fmean(flags[False]) + 1 - fmean(flags[True])))
        print(f"{' and '.join(names)}: caught {share(flags[False])}, false alarms {share(flags[True])}", end=", ")
        print(f"balanced accuracy {accuracies[-1]:.1f}")
    print(f"mean balanced accuracy: {fmean(accuracies):.1f}")


def judged():
    """Each recorded judge scores a reply by how few faults it marked."""
    results = defaultdict(list)
    for row in rows("d2t_judged"):
        replies = row["candidates"]
        by_text = {reply["text"].strip(): reply for reply in replies}

        def is_faithful(judge, row=row, replies=replies):
            decision = select(row["question"], [r["text"] for r in replies], evidence=row["documents"], judge=judge)
            return replies[decision.winner]["correct"]

        results["the gate alone"].append(is_faithful(None))
        for name in replies[0]["judges"]:

            def judge(case, shown, name=name, by_text=by_text):
                return [-len(by_text[text]["judges"].get(name, ())) for text in shown]

            scores = judge(None, [reply["text"].strip() for reply in replies])
            results["a judge alone"].append(replies[scores.index(max(scores))]["correct"])
            results["a judge behind the gate"].append(is_faithful(judge))
    print("d2t_judged, faithful replies returned:", {name: share(marks) for name, marks in results.items()})


if __name__ == "__main__":
    parts = {part.__name__: part for part in (tau, labelled, judged, large, flagged)}
    for name in sys.argv[2:] or list(parts)[:-1]:
        parts[name]()
