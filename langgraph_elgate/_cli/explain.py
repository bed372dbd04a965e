"""`elgate explain`"""

import json
from typing import Annotated

import typer

from . import options as o
from .output import progress, table


def _written(score: float | None) -> str | None:
    return None if score is None else f"{score:.2f}"


def explain(
    pool: o.Pool,
    evidence: o.Evidence = None,
    model: o.StepModel = None,
    threshold: Annotated[float, typer.Option(min=0, max=1, help="The least logic and fact of a feasible reply.")] = 0.5,
    as_json: o.Json = False,
) -> None:
    """Score each reply's steps on seven channels."""
    from .._channels.certifier import explained, step_model
    from .._channels.scores import CHANNELS, is_feasible
    from .._core.describe import shorten
    from .._evaluation.pool import read_pool
    from .._pipeline.select import open_turn

    settings, scorer = o.settings(evidence=evidence), step_model(model)
    for row in progress(read_pool(pool), "Explaining"):
        turn = open_turn(settings, row.question, () if evidence else row.documents)
        scored = explained(turn, scorer, [reply["text"] for reply in row.replies])
        feasible = [bool(steps) and is_feasible(steps, threshold) is not False for steps in scored]
        if as_json:
            replies = [
                {"feasible": ok, "steps": [s.model_dump() for s in steps]}
                for ok, steps in zip(feasible, scored, strict=True)
            ]
            print(json.dumps({"id": row.id, "candidates": replies}), flush=True)
            continue
        for index, steps in enumerate(scored):
            verdict = f"Reply {index} is {'' if feasible[index] else 'not '}feasible"
            cells = ([shorten(s.text, 90), *(_written(s.scores[name]) for name in CHANNELS)] for s in steps)
            table(f"{row.id}: {shorten(row.question, 80)}\n{verdict}", ["step", *CHANNELS], cells)
