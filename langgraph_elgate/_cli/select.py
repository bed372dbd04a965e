"""`elgate select`"""

import json

from . import options as o


def select(
    pool: o.Pool,
    evidence: o.Evidence = None,
    policy: o.Policy = None,
    judge: o.Judge = None,
    repair: o.Repair = None,
    kind: o.Kind = None,
) -> None:
    """Print one decision for each row of a pool. No model is called unless you name one."""
    from .._pool import read_pool
    from .._stages.settings import Settings

    settings = Settings(
        step_timeout=None, **o.given(evidence=evidence, policy=policy, judge=judge, repair=repair, kind=kind)
    )
    for row in o.progress(read_pool(pool), "Deciding"):
        print(json.dumps({"id": row.id, **row.decide(settings).model_dump()}))
