"""`elgate report`"""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .audit import audit
from .evaluate import needs_auditing
from .output import each_row, progress, say


def report(
    file: o.Pool,
    output: Annotated[Path, typer.Option("-o", "--output", help="The HTML page to write.")],
    gold: o.Gold = None,
    marks: o.Marks = None,
    evidence: o.Evidence = None,
    certifier: o.Certifier = None,
    database: o.Database = None,
    config: o.Config = None,
) -> None:
    """Draw decisions or a trace as one page. A pool is decided first, with the options given."""
    from .._core.files import write_whole
    from .._evaluation.marks import Marks, place_of
    from .._evaluation.pool import read_pool
    from .._evaluation.questions import with_gold
    from .._evaluation.report import render

    o.keep_inputs(output, file, gold, marks, evidence, config, o.code_file(certifier), o.database_file(database))
    settings = o.settings(evidence=evidence, certifier=certifier, database=database, config=config)
    reviewed = Marks.read(marks) if marks else None
    if needs_auditing(file, reviewed):
        o.warn_unused(
            "on an audit", gold=gold, evidence=evidence, certifier=certifier, database=database, config=config
        )
        audit([file], output=output, marks=marks)
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        rows = list(with_gold(read_pool(file, with_failed=True), gold))
        o.keep_inputs(output, *{row.database for row in rows})
        work = each_row(lambda row: row.logged or row.decide(settings), rows, settings, 8)
        decided = list(progress(work, "Reading", len(rows)))
        if logged := sum(row.logged is not None for row in rows):
            o.warn_unused(
                f"on decisions that are already logged ({logged} of {len(rows)} here), which are drawn as they were. "
                "To decide them again, run `elgate select` with the same options, and report on its output",
                evidence=evidence,
                certifier=certifier,
                database=database,
                config=config,
            )
        if reviewed:
            reviewed.check_against(place_of(*pair) for pair in decided)
    notes = list(dict.fromkeys(str(warning.message).replace(str(file), file.name) for warning in caught))
    for note in notes:
        say(note)
    # The last notes are about the options, and a trace with many broken lines must not crowd them out.
    page = render(file.name, decided, notes[-10:], marks=reviewed)
    write_whole(output, page)
    say(f"Wrote {output}, with {len(rows)} decisions.")
