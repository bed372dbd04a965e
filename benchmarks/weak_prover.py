"""Whether a weak prover leaves more replies wrong than none. Usage: python benchmarks/weak_prover.py POOLS [--url URL]

It replays what SmolLM3-3B wrote for the `trades` pool. Given the URL of an OpenAI-compatible server that runs the model
with thinking off, it records what is missing or stale. Without one, a trial that lacks a recording is left out.
"""

import argparse
import json
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from zlib import crc32

from common import rows
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI

from langgraph_elgate import select

FILE = Path(__file__).parent / "recorded" / "smollm3.jsonl"
MODEL = {"model": "HuggingFaceTB/SmolLM3-3B", "api_key": "unused", "temperature": 0, "max_tokens": 600}
RECORDED = {(each["row"], each["reply"]): each for each in map(json.loads, FILE.read_text("utf-8").splitlines())}


class Prover(ChatOpenAI):
    """Gives the recorded proof of one of a row's replies. If it `records`, it asks the server for one that it lacks."""

    row: dict
    records: bool
    asked: list
    """The row and reply of each call, or `None` for a call that no recording fits."""

    def _generate(self, messages, *arguments, **options):
        lines = messages[-1].text.splitlines()
        shown = next(json.loads(line.removeprefix("Reply: ")) for line in lines if line.startswith("Reply: "))
        index = [reply["text"].strip() for reply in self.row["candidates"]].index(shown.strip())
        key = self.row["id"], index
        # A proof names sentences by number, so it fits only the list of sentences that it was written for.
        items = crc32("\n".join(line for line in lines if line.startswith("Item ")).encode())
        if RECORDED.get(key, {}).get("items") != items:
            if not self.records:
                self.asked.append(None)
                raise LookupError("no recording fits")
            said = super()._generate(messages, *arguments, **options).generations[0].message
            tokens = said.usage_metadata["output_tokens"]
            RECORDED[key] = {"row": key[0], "reply": index, "items": items, "text": said.text, "tokens": tokens}
            FILE.write_text("".join(f"{json.dumps(each)}\n" for each in RECORDED.values()), "utf-8")
        self.asked.append(key)
        return ChatResult(generations=[ChatGeneration(message=AIMessage(RECORDED[key]["text"]))])


def trials(row):
    """Give each way to decide a turn, as its name and its replies."""
    [faulty] = [reply for reply in row["candidates"] if not reply["correct"]]
    yield "a faulty reply alone", [faulty]
    for right in (reply for reply in row["candidates"] if reply["correct"]):
        yield "a right reply alone", [right]
        yield "3 right against 2 faulty", [right] * 3 + [faulty] * 2
        yield "3 faulty against 2 right", [faulty] * 3 + [right] * 2


def marks(decision, replies):
    is_flagged = decision.support == "unsupported"
    return {
        "wrong": not replies[decision.winner]["correct"],
        "flagged": is_flagged,
        "called a fault": is_flagged and not decision.doubted,
        "certified": decision.certified,
    }


def compare(url):
    pairs, is_right, unreadable, left_out = defaultdict(list), {}, set(), []
    for row, name, replies in ((turn, *trial) for turn in rows("trades") for trial in trials(turn)):
        prover = Prover(row=row, records=bool(url), asked=[], base_url=url, **MODEL)
        texts = [reply["text"] for reply in replies]
        before, after = (select(row["messages"], texts, prover=each) for each in (False, prover))
        if None in prover.asked:
            left_out.append(row["id"])
            continue
        for error in after.errors:
            # A call that failed would pass for a prover that does no harm.
            if "unreadable proof" not in error.message:
                raise SystemExit(f"{row['id']}: {error.message}")
            unreadable.add(prover.asked[-1])
        is_right |= {key: row["candidates"][key[1]]["correct"] for key in prover.asked}
        pairs[name].append((marks(before, replies), marks(after, replies)))
    print(f"{len(left_out)} trials lack a recording, and are left out:", *dict.fromkeys(left_out))
    print("The final reply, with no prover -> with the weak one")
    for name, own in pairs.items():
        counts = (f"{mark} {sum(b[mark] for b, _ in own)} -> {sum(a[mark] for _, a in own)}" for mark in own[0][0])
        spoiled = sum(after["wrong"] and not before["wrong"] for before, after in own)
        print(f"{name}, {len(own)} times: {', '.join(counts)}; made wrong {spoiled}")
    tokens = [RECORDED[key]["tokens"] for key in is_right]
    print(
        f"It was asked about {len(is_right)} replies, {sum(is_right.values())} of them right. "
        f"{len(unreadable)} proofs were unreadable. It wrote {fmean(tokens):.0f} tokens "
        f"on average, and reached the limit of {MODEL['max_tokens']} in {tokens.count(MODEL['max_tokens'])}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pools", help="the folder that holds trades.jsonl")
    parser.add_argument("--url", help="the server to record from, such as http://127.0.0.1:8080/v1")
    compare(parser.parse_args().url)
