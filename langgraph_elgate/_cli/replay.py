"""`elgate replay`"""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import each_row, progress, say


def replay(
    log: Annotated[Path, typer.Argument(help="Logged decisions, or a trace.")],
    policy: o.Policy = None,
    judge: o.Judge = None,
    prover: o.Prover = None,
    prove: o.Prove = None,
    certifier: o.Certifier = None,
    evidence: o.Evidence = None,
    database: o.Database = None,
    config: o.Config = None,
    gold: o.Gold = None,
    concurrency: o.Concurrency = 8,
    cache: o.UseCache = True,
    as_json: o.Json = False,
) -> None:
    """Decide logged turns again under another judge, prover or policy, with no sampling, and list what changed."""
    from .._core.describe import printable, shorten
    from .._core.record import headline
    from .._evaluation.pool import read_pool
    from .._evaluation.questions import with_gold
    from .._evaluation.scoring import Choice, is_right

    settings = o.settings(**o.for_the_gate(locals()), database=database, cache=cache)
    rows = with_gold(read_pool(log), gold)
    counts: Counter[str] = Counter()
    for row, after in progress(each_row(lambda row: row.decide(settings), rows, settings, concurrency), "Replaying"):
        if (before := row.logged) is None:
            raise ValueError(f"{log} is a pool, and has no decisions to replay. Use `elgate select` or `elgate eval`.")
        counts["decisions"] += 1
        for error in after.errors:
            say(f"{row.id}: {error.stage} failed: {shorten(error.message, 200)}")
        if (before.text, before.outcome, before.support) == (after.text, after.outcome, after.support):
            continue
        moved = is_right(Choice.of(after), row) - is_right(Choice.of(before), row)
        effect = {1: "wrong to right", -1: "right to wrong"}.get(moved)
        counts.update(["changed", *([effect] if effect else [])])
        if as_json:
            sides = {
                name: d.model_dump(include={"answer", "text", "outcome", "support", "judge", "reason"})
                for name, d in (("before", before), ("after", after))
            }
            print(json.dumps({"id": row.id, "question": row.question, **sides, "effect": effect}))
        else:
            note = f"  ({effect})" if effect else ""
            change = f"  was {headline(before)}\n  now {headline(after)}{note}"
            print(printable(f"{row.id}: {shorten(row.question, 100)}\n{change}"))
    effects = "".join(f" {counts[key]} went from {key}." for key in ("wrong to right", "right to wrong") if counts[key])
    say(f"{counts['changed']} of {counts['decisions']} decisions changed.{effects}")
