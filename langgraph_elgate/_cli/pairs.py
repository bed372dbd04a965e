"""`elgate pairs`"""

import json

from . import options as o
from .output import progress, say


def pairs(pool: o.Pool, evidence: o.Evidence = None, judge: o.Judge = None, certifier: o.Certifier = None) -> None:
    """Print chosen and rejected replies in TRL's format, only where a certificate separates them."""
    from .._evaluation.pool import read_pool
    from .._pipeline.order import checked, pairs_of

    settings = o.settings(evidence=evidence, judge=judge, certifier=certifier)
    written = rows = separated = 0
    for row in progress(read_pool(pool), "Ranking"):
        replies, derivations = (
            ["" if r["note"] else r["text"] for r in part] for part in (row.replies, row.derivations)
        )
        found = pairs_of(checked(settings, row.question, replies, () if evidence else row.documents, derivations))
        for pair in found:
            print(json.dumps(pair))
        written, rows, separated = written + len(found), rows + 1, separated + bool(found)
    say(f"Wrote {written} pairs from {separated} of {rows} rows. In the rest, no certificate separates the replies.")
