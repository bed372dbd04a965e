"""`elgate report`"""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import each_row, progress, say


def report(
    file: o.Pool,
    output: Annotated[Path, typer.Option("-o", "--output", help="The HTML page to write.")],
    gold: o.Gold = None,
    evidence: o.Evidence = None,
    certifier: o.Certifier = None,
    database: o.Database = None,
    config: o.Config = None,
) -> None:
    """Draw decisions or a trace as one page. A pool is decided first, with the options given."""
    from .._core.files import write_whole
    from .._evaluation.pool import read_pool
    from .._evaluation.questions import with_gold
    from .._evaluation.report import render

    o.keep_inputs(output, file, gold, evidence, config, o.code_file(certifier))
    settings = o.settings(evidence=evidence, certifier=certifier, database=database, config=config)
    with warnings.catch_warnings(record=True) as caught:
        rows = list(with_gold(read_pool(file), gold))
    o.keep_inputs(output, *{row.database for row in rows}, o.database_file(database))
    notes = [str(warning.message).replace(str(file), file.name) for warning in caught]
    for note in notes:
        say(note)
    decided = each_row(lambda row: row.logged or row.decide(settings), rows, settings, 8)
    page = render(file.name, list(progress(decided, "Reading", len(rows))), notes[:10])
    write_whole(output, page)
    say(f"Wrote {output}, with {len(rows)} decisions.")
