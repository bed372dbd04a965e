"""What the rules know of the turn, and of one statement."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from .._core.describe import shorten
from .._evidence.ledger import Ledger, Place
from .._evidence.things import terms_of
from .._language.claims import content, is_announcement
from .._language.details import Detail
from .._language.measures import unit_named
from .._language.reports import Report, reports, spaced
from .._language.statements import Statement
from .._language.text import stem
from .tracing import as_meant, homes_of

_SHORT_QUESTION = 10


@dataclass
class Scene:
    """The turn that a reply is screened against."""

    ledger: Ledger
    asked: frozenset[str] = frozenset()
    """The stems of the question's words."""
    tools: Collection[str] = ()
    has_fresh_evidence: bool = True
    """Documents came with the question, or a tool has answered since it was asked."""
    is_an_agent: bool = False
    """The reply is an agent's, so "I have sent it" needs a call."""
    annotated: Collection[str] = ()
    """The keys of the links that the provider's own search cites. It need not show what it read there."""
    _homes: dict[Hashable, list[Place]] = field(default_factory=dict)

    def homes_of(self, detail: Detail, text: str) -> list[Place]:
        """List the facts that give a detail of `text`. Replies repeat their details, so each is looked for once."""
        if (key := (detail.text, detail.keys, detail.unit, as_meant(detail, text).step)) not in self._homes:
            self._homes[key] = homes_of(detail, text, self.ledger)
        return self._homes[key]


class Objection(NamedTuple):
    """A rule's objection to `what` a statement says. A fault is shown; anything else is a doubt."""

    what: str
    reason: str
    place: Place | None = None
    is_fault: bool = False


@dataclass
class Finding:
    """One statement, and where the evidence gives each of its details."""

    statement: Statement
    scene: Scene
    homes: dict[Detail, list[Place]] = field(default_factory=dict)

    @cached_property
    def wording(self) -> str:
        """Its text with the details blanked out."""
        letters = list(self.statement.plain)
        for detail in self.statement.details:
            letters[detail.start : detail.end] = " " * (detail.end - detail.start)
        return "".join(letters)

    @cached_property
    def said(self) -> list[str]:
        """The words of its wording that carry meaning."""
        units = {detail.unit for detail in self.statement.details if detail.unit}
        said = dict.fromkeys(content(self.wording))
        return [word for word in said if not word[0].isdigit() and unit_named(word) not in units]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(map(stem, self.said))

    @cached_property
    def unknown(self) -> list[str]:
        """Those of its words that are nowhere in the evidence."""
        return [word for word in self.said if not self.scene.ledger.knows(word)]

    @cached_property
    def asserts(self) -> bool:
        """Whether it is an English sentence, item or row that neither asks nor announces."""
        statement = self.statement
        is_question = statement.text.rstrip("*) ").endswith(("?", "？"))
        is_prose = statement.role in ("text", "item", "row") and not statement.foreign
        return is_prose and not is_question and not is_announcement(statement.plain)

    @cached_property
    def reports(self) -> list[Report]:
        return list(reports(self.statement.plain)) if self.asserts else []

    @cached_property
    def is_closed(self) -> bool:
        """Whether the evidence should hold it. General knowledge has nothing to be held to."""
        scene = self.scene
        if scene.has_fresh_evidence or (scene.ledger.calls and self.statement.details):
            return True
        is_for_a_tool = any(self.terms & terms_of(spaced(tool)) for tool in scene.tools)
        is_personal = "your" in self.statement.text.lower().split() and (is_for_a_tool or bool(scene.ledger.calls))
        # A reply that only repeats the words of a short question is not thereby about the evidence.
        others = [page for page in scene.ledger.pages if page.passage.background or page.passage.speaker != "user"]
        is_shared = any(scene.ledger.with_all([term], others) for term in self.terms)
        is_about_it = is_shared or len(scene.asked) > _SHORT_QUESTION
        return is_personal or (is_about_it and 2 * len(self.unknown) < len(self.said))


def says(place: Place) -> str:
    """Write who gives a fact, and the fact, for a reason."""
    passage, fact = place.page.passage, place.fact
    if passage.private:
        return f"{passage.source.partition('/')[0]} has something else"
    stated = f"{fact.key}: {fact.value}" if fact.key else fact.value
    giver = {"system": "the system prompt", "user": "the user's message"}.get(passage.speaker, passage.source)
    return f'{giver or "the evidence"} has "{shorten(stated.removesuffix("."), 120)}"'
