"""Holds a citation to the source that it points at: a number in brackets, a Markdown link or an annotation."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import groupby

from .._core.proof import Claim
from .._evidence.origins import Origin
from .._evidence.things import terms_around
from .._language.dates import LONE_YEAR
from .._language.details import Detail, is_link, links
from .._language.statements import CITATION
from .._verifier import locate
from .finding import Finding
from .tracing import homes_of

WRONG_CITATION = "wrong citation"

_ENTRY = re.compile(r"^[ \t*-]*(?:\[\^?(\d{1,3}|[\w -]{1,40}(?=\]:))\]|(\d{1,3})[.)] )(.*)", re.MULTILINE)
_REFERENCE = re.compile(r"(?<=\])\[([\w -]{1,40})\]")
_CLOSING = re.compile(r"(?:[ ,(*]{0,3}\[[^\]\n]{1,80}\](?:\([^)\s]{1,500}\))?\)?){1,20}(?!\(|\]|\)|[ ,]*[a-z])")
"""The citations that stand after a full stop, and before any next sentence."""

_Mark = tuple[int, Hashable]
"""A citation's place in its claim, and the number or the link that it gives."""


class Citations:
    """One reply's citations. `annotated` gives the links that its provider attached, by their place in it."""

    def __init__(self, reply: str, annotated: Sequence[tuple[int, str]], sources: Callable[[], list[Origin]]) -> None:
        self._reply, self._annotated, self._sources = reply, annotated, sources

    @cached_property
    def _entries(self) -> Mapping[str, str]:
        """The reply's own list of sources. An item of any other numbered list has no link, and is left out."""
        entries = ((m[1], m[2], m[3]) for m in _ENTRY.finditer(self._reply))
        return {mark or item: text for mark, item, text in entries if mark or any(links(text))}

    def _named(self, name: Hashable) -> list[Origin]:
        """Find the sources that a link or a number points at. The reply's own list comes before the evidence's."""
        if not (entry := self._entries.get(str(name))):
            return [origin for origin in self._sources() if name in origin.names]
        by_link = [origin for key, _ in links(entry) for origin in self._named(key)]
        said = entry.lower()
        return by_link or [o for o in self._sources() if any(isinstance(n, str) and locate(n, said) for n in o.names)]

    def _marks(self, claim: Claim) -> list[_Mark]:
        """List a claim's citations by their place in its text. One that opens a sentence closes the one before."""
        start, end = claim.reply_start, claim.reply_end
        text = claim.text + _closing(self._reply, end)
        marks: list[_Mark] = [(m.start(), int(n)) for m in CITATION.finditer(text) for n in m[1].split(",")]
        marks += [(m.start(), m[1]) for m in _REFERENCE.finditer(text) if not m[1].isdecimal()]
        marks += [(at, key) for key, at in links(text) if text[:at].endswith("(")]
        marks = [(at, name) for at, name in marks if at >= len(_closing(text, 0))]
        marks += [(at - start, key) for at, key in self._annotated if start < at <= end + 1]
        return sorted(marks, key=lambda mark: mark[0])

    def _cited(self, marks: Sequence[_Mark]) -> list[Origin]:
        """Give the sources of some citations, or none if one of them cannot be found."""
        found = [self._named(name) for _, name in marks]
        return [origin for each in found for origin in each] if all(found) else []

    def _stretches(self, finding: Finding, marks: Sequence[_Mark]) -> Iterator[tuple[list[_Mark], list[Detail]]]:
        """Pair each run of citations with the figures that come before it. A lone run cites them all."""
        figures = [d for d in finding.homes if not is_link(d) and not LONE_YEAR.fullmatch(d.text)]
        runs = [(n, list(run)) for n, run in groupby(marks, lambda mark: sum(d.start < mark[0] for d in figures))]
        # A link that opens its sentence, as in "According to ...", cites what follows it.
        if len(runs) < 2 or not runs[0][0]:
            yield list(marks), figures
            return
        for before, (count, run) in zip([0, *(count for count, _ in runs)], runs, strict=False):
            yield run, figures[before:count]

    def against(self, finding: Finding, claim: Claim) -> Claim:
        """Find fault with a citation whose source has none of the figures that it is cited for, while another has."""
        text = finding.statement.plain
        for marks, figures in self._stretches(finding, self._marks(claim)):
            cited = self._cited(marks) if figures else []
            if not cited or any(homes_of(figure, text, origin.ledger) for origin in cited for figure in figures):
                continue
            for figure, place in ((each, home) for each in figures for home in finding.homes[each]):
                is_in_a_source = any(
                    o.page is place.page and o.start <= place.fact.start < o.end for o in self._sources()
                )
                if is_in_a_source and finding.terms & terms_around(place.fact):
                    return _miscited(claim, f"The source that it cites does not give {figure.text}. Another does.")
        return claim

    def against_proof(self, claim: Claim) -> Claim:
        """Find fault with a proved claim that quotes other sources, and none that it cites."""
        quotes = [c.quote for c in (claim, *claim.sources) if c.quote] if claim.supported else []
        # A quotation of the link itself shows only that the source exists.
        quotes = [quote for quote in quotes if not any(links(quote))] or quotes
        cited = self._cited(self._marks(claim)) if quotes else []
        if cited and not _have_any(cited, quotes) and _have_any(self._sources(), quotes):
            return _miscited(claim, "What backs it is not in the source that it cites, but in another.")
        return claim


def _closing(text: str, at: int) -> str:
    return found[0] if (found := _CLOSING.match(text, at)) else ""


def _have_any(sources: Sequence[Origin], quotes: Sequence[str]) -> bool:
    return any(locate(quote, origin.text) for origin in sources for quote in quotes)


def _miscited(claim: Claim, reason: str) -> Claim:
    fault = {"supported": False, "checked": True, "doubted": False, "cause": WRONG_CITATION, "reason": reason}
    return claim.model_copy(update=fault)
