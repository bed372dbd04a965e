"""Gathers the evidence for a turn."""

from collections.abc import Sequence
from typing import Any

from .._evidence.corpus import Corpus
from .._evidence.passages import as_passages
from .._evidence.search import pages_of, rank
from .._record import Passage
from .jobs import Job, Stage, function_job
from .turn import Turn


def _search(turn: Turn, source: Any, query: str) -> Job:
    if isinstance(source, Corpus):
        return Job("retrieve", lambda: source.search(query))
    if hasattr(source, "invoke"):
        return Job("retrieve", lambda: source.invoke(query, turn.config), lambda: source.ainvoke(query, turn.config))
    return function_job("retrieve", source, turn.case)


def retrieve(turn: Turn, given: Sequence[Passage] = ()) -> Stage[None]:
    """Passages in hand are ranked by BM25. A retriever's follow them, in its own order."""
    source, query = turn.settings.evidence, turn.record.question
    found: list[Passage] = []
    if isinstance(source, list):
        given = [*given, *source]
    elif source is not None and not turn.question.is_small_talk:
        [result] = yield from turn.run([_search(turn, source, query)])
        try:
            found = [] if isinstance(result, BaseException) else as_passages(result)
        except TypeError as error:
            turn.fail("retrieve", error)
    turn.pages = rank(query, given)
    turn.record.passages = [page.passage for page in turn.pages] + found
    if found:
        turn.pages = pages_of(turn.record.passages)
    turn.emit("retrieve", passages=len(turn.pages))
