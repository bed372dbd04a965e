"""`elgate select`"""

import json
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from . import options as o
from .output import each_row, progress, say

if TYPE_CHECKING:
    from .._core.record import Decision

Only = Literal["certified"]


def _why_dropped(decision: "Decision") -> str | None:
    if decision.outcome == "skipped":
        return "no answer to decide"
    if decision.outcome == "repair":
        return "only a repair is certified"
    if decision.certified and decision.winner is not None:
        return None
    return "could not be checked" if decision.support == "unchecked" else "no certificate"


def select(
    pool: o.Pool,
    evidence: o.Evidence = None,
    policy: o.Policy = None,
    judge: o.Judge = None,
    prover: o.Prover = None,
    prove: o.Prove = None,
    repair: o.Repair = None,
    certifier: o.Certifier = None,
    kind: o.Kind = None,
    database: o.Database = None,
    config: o.Config = None,
    only: Annotated[Only | None, typer.Option(help="Write certified replies as chats, for fine-tuning.")] = None,
    concurrency: o.Concurrency = 8,
) -> None:
    """Print one decision for each row of a pool. No model is called unless you name one."""
    from .._evaluation.pool import read_pool

    settings = o.settings(**o.for_the_gate(locals()), database=database)
    dropped: Counter[str] = Counter()
    count = 0
    decided = each_row(lambda row: row.decide(settings), read_pool(pool), settings, concurrency)
    for row, decision in progress(decided, "Deciding"):
        count += 1
        if not only:
            where = {"database": str(row.database)} if row.database and not database else {}
            print(json.dumps({"id": row.id, **where, **decision.model_dump()}))
        elif why := _why_dropped(decision):
            dropped[why] += 1
        else:
            turns = [{"role": "user", "content": row.question}, {"role": "assistant", "content": decision.text}]
            print(json.dumps({"messages": turns}))
    if only:
        reasons = "".join(f"\n  {number}: {why}" for why, number in dropped.most_common())
        say(f"Wrote {count - dropped.total()} of {count} rows, and dropped {dropped.total()}.{reasons}")
