"""`elgate pairs`"""

import json

from . import options as o
from .output import progress, say


def pairs(
    pool: o.Pool,
    evidence: o.Evidence = None,
    judge: o.Judge = None,
    certifier: o.Certifier = None,
    database: o.Database = None,
) -> None:
    """Print chosen and rejected replies in TRL's format, only where a certificate separates them."""
    from .._evaluation.pool import read_pool
    from .._pipeline.order import checked, pairs_of

    settings = o.settings(evidence=evidence, judge=judge, certifier=certifier, database=database)
    written = rows = separated = 0
    for row in progress(read_pool(pool), "Ranking"):
        derivations = ["" if reply["note"] else reply["text"] for reply in row.derivations]
        messages = row.messages if any(reply.get("calls") for reply in row.replies) else ()
        documents = () if evidence else row.documents
        own = row.with_database(settings)
        record = checked(own, messages or row.question, row.replies, documents, derivations, row.tools)
        found = pairs_of(record, messages, row.tools)
        for pair in found:
            print(json.dumps(pair))
        written, rows, separated = written + len(found), rows + 1, separated + bool(found)
    say(f"Wrote {written} pairs from {separated} of {rows} rows. In the rest, no certificate separates the replies.")
