"""Gathers the evidence for a turn."""

import warnings
from difflib import get_close_matches
from typing import cast

from .._core.jobs import Job, Stage, function_job
from .._core.proof import Passage
from .._evidence.agents import with_reports
from .._evidence.conversation import search_query, spoken, thread
from .._evidence.corpus import Corpus
from .._evidence.passages import as_passages
from .._evidence.search import pages_of, rank
from .._evidence.tools import tool_passages
from .._models.messages import found_by_provider
from .settings import Retriever, Searchable
from .turn import Turn


def _search(turn: Turn, source: Searchable, query: str) -> Job:
    if isinstance(source, Corpus):
        return Job("retrieve", lambda: source._two_hops(query))
    if hasattr(source, "invoke"):
        finder = cast(Retriever, source)
        return Job("retrieve", lambda: finder.invoke(query, turn.config), lambda: finder.ainvoke(query, turn.config))
    return function_job("retrieve", source, turn.case)


def _gather(turn: Turn) -> Stage[None]:
    settings, question = turn.settings, turn.record.question
    source, query = settings.evidence, search_query(turn.messages, question)
    recent = thread(turn.messages)
    # The question itself is in the record already.
    said = [passage for passage in spoken(turn.messages) if passage.speaker != "user" or passage.text not in question]
    told = "\n".join([question, *(passage.text for passage in said)])
    results = tool_passages(turn.messages, told, settings.evidence_tools, len(recent))
    results = with_reports(results, turn.messages, settings.subagents)
    given = as_passages(turn.documents, settings.evidence_key or "passage") + [p for p in results if not p.background]
    given += as_passages([found for m in recent if m.type == "ai" for found in found_by_provider(m)], "search")
    found: list[Passage] = []
    if isinstance(source, list):
        given = [*given, *source]
    elif source is not None and not turn.question.is_small_talk:
        [result] = yield from turn.run([_search(turn, source, query)])
        found = [] if isinstance(result, BaseException) else as_passages(result)
    ranked = rank(query, given)
    rest = [*found, *(passage for passage in reversed(results) if passage.background), *said]
    turn.record.passages = [page.passage for page in ranked] + rest
    turn.heard = ranked + pages_of(turn.record.passages)[len(ranked) :] if rest else ranked


def _warn_of_misspelt_actions(turn: Turn) -> None:
    """Warn where `actions` nearly names a tool. A name that is simply absent may be on offer in another turn."""
    named = () if isinstance(turn.settings.actions, bool) else turn.settings.actions
    offered = {tool["name"] for tool in turn.tools}
    for name in set(named) - offered:
        for meant in get_close_matches(name, offered - set(named), n=1, cutoff=0.85):
            warnings.warn(f"actions names {name!r}, which is no tool, so {meant!r} runs unchecked.", stacklevel=2)


def retrieve(turn: Turn) -> Stage[None]:
    """Gather the evidence. Passages in hand are ranked by BM25, and a retriever's follow in its own order."""
    _warn_of_misspelt_actions(turn)
    if turn.record.passages:
        # A logged turn comes with its evidence, in the order that it had.
        turn.heard = pages_of(turn.record.passages)
        return
    with turn.guarded("retrieve"):
        yield from _gather(turn)
    turn.emit("retrieve", passages=len(turn.pages))
