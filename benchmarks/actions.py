"""Tool calls and SQL, each beside a plain vote on the same samples. Usage: python benchmarks/actions.py POOLS
[POOL ...]
"""

import sys
from pathlib import Path
from statistics import fmean

from langgraph_elgate._evaluation.baselines import baselines
from langgraph_elgate._evaluation.pool import read_pool
from langgraph_elgate._evaluation.scoring import Choice, is_right
from langgraph_elgate._pipeline.settings import Settings

for name in sys.argv[2:] or ("bfcl_mixed", "bfcl_live", "spider"):
    decided = [(row, row.decide(Settings())) for row in read_pool(Path(sys.argv[1]) / f"{name}.jsonl")]
    choices = [(row, {**baselines(decision, row), "elgate": Choice.of(decision)}) for row, decision in decided]
    scores = {key: fmean(is_right(each[key], row) for row, each in choices) for key in ("first", "majority", "elgate")}
    print(name, {key: f"{100 * score:.1f}" for key, score in scores.items()})
    for right in (False, True):
        calls = [d for row, d in decided if d.tool_calls and is_right(Choice.of(d), row) == right]
        if held := [d.support == "unsupported" or len(d.candidates) > 1 for d in calls]:
            print(
                f"  {'right' if right else 'wrong'} calls returned: {len(held)}, unsupported or split: "
                f"{100 * fmean(held):.1f}%"
            )
