"""Gathers the evidence for a turn."""

from typing import Any

from .._evidence.corpus import Corpus
from .._evidence.passages import as_passages
from .._evidence.search import pages_of, rank
from .._evidence.tools import tool_passages
from .._record import Passage
from .conversation import search_query, thread
from .jobs import Job, Stage, function_job
from .turn import Turn


def _search(turn: Turn, source: Any, query: str) -> Job:
    if isinstance(source, Corpus):
        return Job("retrieve", lambda: source._two_hops(query))
    if hasattr(source, "invoke"):
        return Job("retrieve", lambda: source.invoke(query, turn.config), lambda: source.ainvoke(query, turn.config))
    return function_job("retrieve", source, turn.case)


def _passages(turn: Turn, documents: Any, name: str) -> list[Passage]:
    try:
        return as_passages(documents, name)
    except TypeError as error:
        turn.fail("retrieve", error)
        return []


def retrieve(turn: Turn, documents: Any = None) -> Stage[None]:
    """Passages in hand, tool results among them, are ranked by BM25. A retriever's follow, in its own order."""
    settings, question = turn.settings, turn.record.question
    source, query = settings.evidence, search_query(turn.messages, question)
    given = _passages(turn, documents, settings.evidence_key or "passage")
    given += tool_passages(thread(turn.messages), question, settings.evidence_tools)
    found: list[Passage] = []
    if isinstance(source, list):
        given = [*given, *source]
    elif source is not None and not turn.question.is_small_talk:
        [result] = yield from turn.run([_search(turn, source, query)])
        found = [] if isinstance(result, BaseException) else _passages(turn, result, "passage")
    turn.pages = rank(query, given)
    turn.record.passages = [page.passage for page in turn.pages] + found
    if found:
        turn.pages = pages_of(turn.record.passages)
    turn.emit("retrieve", passages=len(turn.pages))
