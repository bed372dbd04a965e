"""What an audit has found: the totals, and the turns that are worth showing."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from .._models.calls import recorded_reply
from .._models.types import Json
from .audit import AuditedTurn, Sort
from .pool import Row

KEPT = 50
"""The most turns kept for each sort of fault."""


class Flagged(NamedTuple):
    """A turn with a fault, and the conversation that it is in."""

    conversation: object
    turn: AuditedTurn

    @property
    def row(self) -> Row:
        decision = self.turn.decision
        reply = recorded_reply({"text": decision.text, "tool_calls": decision.tool_calls})
        name = f"{self.conversation}, turn {self.turn.number}"
        return Row(name, decision.question, [reply], decision.passages, [], [], [None], decision)


def _repeats_last(turns: Iterable[Flagged]) -> list[Flagged]:
    """Move a turn that repeats an earlier one's reason after all that do not."""
    seen, ranked = Counter[str](), []
    for each in turns:
        seen[reason := each.turn.flags[0].reason] += 1
        ranked.append((seen[reason], each))
    return [each for _, each in sorted(ranked, key=lambda pair: pair[0])]


@dataclass
class Findings:
    """What an audit has found. `replies` and `steps` count turns by their support; a step only called a tool."""

    conversations: int = 0
    skipped: int = 0
    failed_checks: int = 0
    replies: Counter[str] = field(default_factory=Counter)
    steps: Counter[str] = field(default_factory=Counter)
    faults: Counter[Sort] = field(default_factory=Counter)
    _kept: dict[Sort, list[Flagged]] = field(default_factory=lambda: {sort: [] for sort in Sort})

    @property
    def turns(self) -> int:
        return self.replies.total() + self.steps.total()

    @property
    def flagged(self) -> int:
        return self.replies["unsupported"] + self.steps["unsupported"]

    def _keep(self, found: Flagged) -> None:
        sort = found.turn.flags[0].sort
        self._kept[sort] = _repeats_last(sorted([*self._kept[sort], found], key=lambda f: -len(f.turn.flags)))[:KEPT]

    def count(self, conversation: object, turn: AuditedTurn) -> None:
        (self.steps if turn.is_tool_step else self.replies)[turn.decision.support] += 1
        self.faults.update({flag.sort for flag in turn.flags})
        self.failed_checks += bool(turn.decision.errors)
        if turn.flags:
            self._keep(Flagged(conversation, turn))

    def add(self, other: "Findings") -> None:
        self.conversations += other.conversations
        self.failed_checks += other.failed_checks
        self.replies += other.replies
        self.steps += other.steps
        self.faults += other.faults
        for found in other.worst():
            self._keep(found)

    def worst(self) -> list[Flagged]:
        """List the turns with most faults, taking each sort in turn so that a common one hides no other."""
        return _repeats_last(found for rank in zip_longest(*self._kept.values()) for found in rank if found)

    def for_page(self) -> Json:
        return {
            "conversations": self.conversations,
            "turns": self.turns,
            "tool_steps": self.steps.total(),
            "flagged": self.flagged,
            "unchecked": self.replies["unchecked"] + self.steps["unchecked"],
            "skipped": self.skipped,
            "faults": {sort.value: self.faults[sort] for sort in Sort if self.faults[sort]},
            "shown": len(self.worst()),
        }
