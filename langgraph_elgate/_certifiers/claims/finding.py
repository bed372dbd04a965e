"""What the checks of one claim share."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..._core.describe import shorten
from ..._evidence.ledger import Place
from ..._language.claims import Statement
from ..._language.cues import PARTS
from ..._language.details import Detail
from ..._language.text import stem


class Fault(NamedTuple):
    """An objection: the claim's own words, the reason to show the user, and any fact that goes against it.

    One that is not `sure` withholds the certificate, and leaves the claim unchecked.
    """

    what: str
    reason: str
    place: Place | None = None
    sure: bool = True
    is_action: bool = False
    is_shown: bool = False
    """It points at a stated value, or at an identifier that is nowhere. With neither, nor an action, it is a doubt."""


@dataclass
class Finding:
    """One claim on its way through the checks."""

    statement: Statement
    details: list[Detail]
    said: list[str]
    """The words of its wording that carry meaning."""
    homes: dict[Detail, list[Place]] = field(default_factory=dict)
    """Where the evidence gives each detail."""
    sums: dict[Detail, str] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    reports_action: bool = False

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(map(stem, self.said))

    @cached_property
    def _cuts(self) -> list[int]:
        return [0, *(match.end() for match in PARTS.finditer(self.statement.checked)), len(self.statement.checked) + 1]

    def part_around(self, detail: Detail) -> tuple[int, int]:
        """Give the span of the part of the claim that a detail stands in."""
        at = bisect_right(self._cuts, detail.start)
        return self._cuts[at - 1], max(self._cuts[at], detail.end)

    def label_of(self, detail: Detail) -> str:
        """Give the column's header, or the words before a colon, that a detail stands under."""
        return next((label for start, label in reversed(self.statement.labels) if start <= detail.start), "")


def shown(value: float) -> str:
    """Write a figure for a sum, with no trailing zeros."""
    return f"{value:.6f}".rstrip("0").rstrip(".")


def says(place: Place) -> str:
    """Write who gives a fact, and the fact, for a reason."""
    passage, fact = place.page.passage, place.fact
    if passage.private:
        return f"{passage.source.partition('/')[0]} has something else"
    stated = f"{fact.key}: {fact.value}" if fact.key else fact.value
    giver = {"system": "the system prompt", "user": "the user's message"}.get(passage.speaker, passage.source)
    return f'{giver or "the evidence"} has "{shorten(stated.removesuffix("."), 120)}"'
