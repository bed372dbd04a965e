"""A strong model's recorded replies to the gate's own prompt, beside its replies to openevals' hallucination judge.

Usage: python benchmarks/strong_prover.py POOLS [--prompts FILE]

With `--prompts`, it writes both prompts for each reply of `trades`, with no labels, for a model to answer. That needs
`openevals`. Otherwise it replays the answers in `recorded/strong.jsonl`.
"""

import json
import sys
from pathlib import Path
from statistics import fmean

from common import InTurn, rows, share
from transformers import AutoTokenizer

from langgraph_elgate import select

RECORDED = Path(__file__).parent / "recorded" / "strong.jsonl"


def replies():
    return [(row, at, reply) for row in rows("trades") for at, reply in enumerate(row["candidates"])]


def decide(row, reply, answer, prove):
    prover = InTurn(replies=[answer])
    return select(row["messages"], [reply["text"]], prover=prover, prove=prove), prover.asked


def write_prompts(path):
    from openevals.prompts import HALLUCINATION_PROMPT

    with open(path, "w", encoding="utf-8") as file:
        for row, at, reply in replies():
            *context, last = row["messages"]
            judge = HALLUCINATION_PROMPT.format(
                context=json.dumps([*context, last]),
                inputs=next(m["content"] for m in reversed(row["messages"]) if m["role"] == "user"),
                outputs=reply["text"],
                reference_outputs="",
            )
            [prove] = decide(row, reply, "", "all")[1]
            print(json.dumps({"id": row["id"], "at": at, "prove": [m.text for m in prove], "judge": judge}), file=file)


def report(name, marks, flagged, written):
    tokenizer = AutoTokenizer.from_pretrained("openai-community/gpt2")
    right = [flag for flag, is_right in zip(flagged, marks, strict=True) if is_right]
    wrong = [flag for flag, is_right in zip(flagged, marks, strict=True) if not is_right]
    accuracy = [flag != is_right for flag, is_right in zip(flagged, marks, strict=True)]
    print(
        f"{name}: accuracy {share(accuracy)}, right flagged {share(right)}, wrong caught {share(wrong)}, "
        f"{fmean(map(bool, written)):.2f} calls and {fmean(len(tokenizer.tokenize(w)) for w in written):.0f} tokens"
    )


def replay():
    recorded = {(each["id"], each["at"]): each for each in map(json.loads, RECORDED.read_text("utf-8").splitlines())}
    given = [(row, reply, recorded[row["id"], at]) for row, at, reply in replies()]
    marks = [reply["correct"] for _, reply, _ in given]
    for prove in ("all", "doubts"):
        decided = [decide(row, reply, said["prove"], "all")[0] for row, reply, said in given]
        written = [said["prove"] for *_, said in given]
        if prove == "doubts":
            # The recordings prove every sentence, so the default is replayed by choosing the replies that use them.
            alone = [select(row["messages"], [reply["text"]]) for row, reply, _ in given]
            asks = [decision.support == "unsupported" for decision in alone]
            decided = [proved if asked else own for proved, own, asked in zip(decided, alone, asks, strict=True)]
            written = [text if asked else "" for text, asked in zip(written, asks, strict=True)]
        report(f'prove="{prove}"', marks, [decision.support == "unsupported" for decision in decided], written)
        print("  right certified", share([d.certified for d, is_right in zip(decided, marks, strict=True) if is_right]))
    verdicts = [said["judge"] for *_, said in given]
    report("openevals", marks, [not json.loads(verdict)["score"] for verdict in verdicts], verdicts)


if __name__ == "__main__":
    write_prompts(sys.argv[3]) if "--prompts" in sys.argv else replay()
