"""Each channel's AUROC against each planted fault. Usage: python benchmarks/channels.py

`planted_steps.jsonl` is model-written and model-labelled. Each case has three clean steps, and seven faulty ones.
"""

import json
from pathlib import Path

from scipy.stats import mannwhitneyu

from langgraph_elgate._channels.scores import CHANNELS, is_feasible, score_steps
from langgraph_elgate._core.jobs import drive
from langgraph_elgate._models.encoders import entails
from langgraph_elgate._pipeline.select import open_turn
from langgraph_elgate._pipeline.settings import Settings

# The clean steps that come before the fault, and those that follow it.
PLACES = {"swapped entity": (1, 2), "overlap decoy": (1, 2), "non sequitur": (2, 3)}


def main() -> None:
    scored: dict[str, list] = {}
    for line in Path(__file__).with_name("planted_steps.jsonl").read_text().splitlines():
        case = json.loads(line)
        turn, clean = open_turn(Settings(), case["question"], case["documents"]), case["clean"]
        replies = {"clean": (clean, None)}
        for fault, step in case["faults"].items():
            before, after = PLACES.get(fault, (2, 2))
            replies[fault] = [*clean[:before], step, *clean[after:]], before
        for name, (steps, only) in replies.items():
            [found] = drive(score_steps(["\n".join(steps)], turn.question, turn.pages, only), entails)
            scored.setdefault(name, []).extend(found)
    print(f"{sum(map(len, scored.values()))} steps, {len(scored['clean'])} of them clean")
    print("| fault |", " | ".join(CHANNELS), "| feasible |")
    for fault, steps in scored.items():
        cells = []
        for channel in CHANNELS:
            good, bad = (
                [v for s in group if (v := getattr(s, channel)) is not None] for group in (scored["clean"], steps)
            )
            cells.append(f"{mannwhitneyu(good, bad).statistic / len(good) / len(bad):.2f}" if bad else "-")
        feasible = sum(is_feasible([step]) is not False for step in steps)
        print(f"| {fault} |", " | ".join(cells), f"| {feasible} of {len(steps)} |")


if __name__ == "__main__":
    main()
