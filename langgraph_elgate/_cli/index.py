"""`elgate index`"""

from pathlib import Path
from typing import Annotated

import typer

from .output import say


def index(
    path: Annotated[Path, typer.Argument(help="A folder of text and Markdown, or JSON Lines.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder to write.")],
    chunk_size: Annotated[int, typer.Option(min=50, help="The longest passage, in characters.")] = 1500,
) -> None:
    """Index a corpus once. `--evidence` and `Corpus` then open it memory-mapped."""
    from .._evidence.corpus import Corpus
    from .._evidence.saved import check_target

    check_target(output)
    if output.resolve() in path.resolve().parents:
        raise ValueError(f"-o would overwrite {output}, which holds {path}. Give it another path.")
    say(f"Indexing {path}")
    corpus = Corpus(path, chunk_size=chunk_size)
    corpus.save(output)
    say(f"Wrote {len(corpus):,} passages to {output}. Use it with --evidence {output}.")
