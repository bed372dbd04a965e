"""Whether ten lessons help a strong prover in a new trade. Usage: python benchmarks/lessons.py

The turns are model-written and model-labelled. The first ten flags become the lessons, and the turns after the last
of them are scored. `without` and `with` are a model's recorded replies to the gate's prompt.
"""

import json
import tempfile
from pathlib import Path

from common import InTurn, share

from langgraph_elgate import select

RECORDED = Path(__file__).parent / "recorded" / "irrigation.jsonl"
TURNS = [json.loads(line) for line in RECORDED.read_text("utf-8").splitlines()]


def decide(turn, prover, **options):
    return select(turn["messages"], [turn["reply"]], prover=prover, **{"prove": "all"} | options)


def teach(path):
    """Mark the first ten flags as a reviewer would, and return the turns that follow."""
    marks = []
    for at, turn in enumerate(TURNS, 1):
        claims = decide(turn, InTurn(replies=[turn["without"]])).proof.claims
        if claim := next((claim for claim in claims if claim.support == "unsupported"), None):
            flag = "wrong" if turn["correct"] else "right"
            marks.append(
                {"id": turn["id"], "flag": flag, "said": claim.text, "why": claim.reason, "note": turn["note"]}
            )
        if len(marks) == 10:
            path.write_text("".join(json.dumps(mark) + "\n" for mark in marks))
            return TURNS[at:]
    raise SystemExit("There are fewer than ten flags.")


def report(name, turns, decisions):
    flags = [
        (turn["correct"], decision.support == "unsupported") for turn, decision in zip(turns, decisions, strict=True)
    ]
    print(
        f"{name}: accuracy {share([right != flag for right, flag in flags])}, "
        f"right flagged {share([flag for right, flag in flags if right])}, "
        f"wrong caught {share([flag for right, flag in flags if not right])}"
    )


if __name__ == "__main__":
    report("every turn, no model", TURNS, [decide(turn, False) for turn in TURNS])
    report("every turn, no lessons", TURNS, [decide(turn, InTurn(replies=[turn["without"]])) for turn in TURNS])
    with tempfile.TemporaryDirectory() as folder:
        later = teach(marks := Path(folder, "marks.jsonl"))
        report("later turns, no lessons", later, [decide(turn, InTurn(replies=[turn["without"]])) for turn in later])
        report(
            "later turns, ten lessons", later, [decide(t, InTurn(replies=[t["with"]]), lessons=marks) for t in later]
        )
