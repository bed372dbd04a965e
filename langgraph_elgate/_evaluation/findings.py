"""What an audit has found: counts over the whole log, and as many of its flagged turns as there is room for."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import timezone
from itertools import pairwise
from typing import NamedTuple

from .._core.record import Decision
from .._models.types import Json
from .audit import FOLLOWED, AuditedTurn, Flag
from .marks import Marks, Place, key_of

ROOM = {"listed": 2_000_000, "whole": 10_000_000}
"""The characters kept of turns' flags, and of whole turns. Faults have this much, and so do doubts."""
FEW = 5
"""The first few turns of each cause and tool may use as much room again, so that a common fault hides no other."""
PERIODS = 72


def _described(flag: Flag, decision: Decision) -> Json:
    """Give a flag with its cause, whether it is a doubt, and the tool that it is about: called, or in its reason."""
    claims, fields = (decision.proof.claims, decision.proof.fields) if decision.proof else ([], [])
    called = [call["name"] for call in decision.tool_calls if f"{call['name']}(" in flag.said]
    claim = next((c for c in claims if c.cause and (c.reason == flag.reason if called else c.text == flag.said)), None)
    value = next((f for f in fields if f.support == "unsupported" and f.reason == flag.reason), None)
    earlier = [call["name"] for message in decision.conversation for call in message.get("tool_calls", ())]
    named = (value.path.partition(".")[0] if value else flag.reason).replace(":", " ").split()
    return {
        "said": flag.said,
        "why": flag.reason,
        "sort": flag.sort.value,
        "cause": f"{flag.sort.value} ({claim.cause})" if claim else flag.sort.value,
        "tool": next(iter([name for name in called or earlier if name in named] or called), ""),
        "doubted": (claim or value or decision).doubted,
    }


class Flagged(NamedTuple):
    """A flagged turn. Its faults come before its doubts. `turn` is `None` when there was no room for it."""

    id: str
    key: str
    doubted: bool
    flags: list[Json]
    turn: AuditedTurn | None


@dataclass
class Findings:
    """What an audit has found. A turn is a `fault`, a `doubt` if it has only doubts, `supported` or `unchecked`."""

    conversations: int = 0
    skipped: int = 0
    marks: Marks | None = None
    failed_checks: int = 0
    was_proved: bool = False
    replies: Counter[str] = field(default_factory=Counter)
    steps: Counter[str] = field(default_factory=Counter)
    """The turns that only called a tool, by verdict."""
    groups: Counter[tuple[bool, str, str]] = field(default_factory=Counter)
    """Flagged turns by whether they are doubts, by `sort`, `cause` or `tool`, and by its name."""
    times: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Turns by period and verdict. A period is the start of a time in UTC, such as `2026-05` for a month."""
    verdicts: dict[Place, bool] = field(default_factory=dict)
    """Whether each turn is flagged. `add` takes only the marked ones."""
    _listed: list[Flagged] = field(default_factory=list)
    _opening: list[Json] = field(default_factory=list)
    """The first turn, after the last few messages before it."""
    _used: Counter[object] = field(default_factory=Counter)

    @property
    def counts(self) -> Counter[str]:
        return self.replies + self.steps

    @property
    def flagged(self) -> int:
        return self.counts["fault"] + self.counts["doubt"]

    @property
    def turns(self) -> int:
        return self.counts.total()

    def _keep(self, found: Flagged) -> None:
        self._used[group := (found.doubted, found.flags[0]["cause"], found.flags[0]["tool"])] += 1

        def takes(room: str, part: object) -> bool:
            left = ROOM[room] * (2 if self._used[group] <= FEW else 1) - self._used[found.doubted, room]
            if fits := (size := len(repr(part))) <= left:
                self._used[found.doubted, room] += size
            return fits

        if takes("listed", found[:-1]):
            self._listed.append(found if takes("whole", found.turn) else found._replace(turn=None))

    def _follow(self, found: Flagged, opening: list[Json]) -> None:
        """Give a turn that ended a traced run what followed it, if the next run's history has that turn."""
        for at, (before, reply) in enumerate(pairwise(opening), 2):
            if not (turn := found.turn) or turn.followed:
                return
            if before in turn.decision.conversation[-1:] and reply["content"] == turn.decision.text:
                turn.followed.extend(opening[at : at + FOLLOWED])
                self._used[found.doubted, "whole"] += len(repr(turn.followed))

    def _add_times(self, times: Counter[tuple[str, str]]) -> None:
        """Add to `times`. Minutes become hours, days, months and years, until there are few enough to plot."""
        self.times += times
        while periods := {period for period, _ in self.times}:
            # Minutes that are spread over several days are too thin to see, and so are hours over months.
            if len(periods) <= PERIODS and len(set(map(len, periods))) == 1 and len({p[:-6] for p in periods}) < 3:
                return
            finer, self.times = self.times, Counter()
            for (period, verdict), count in finer.items():
                self.times[period[: max(map(len, periods)) - 3], verdict] += count

    def count(self, conversation: object, turn: AuditedTurn) -> None:
        decision, place = turn.decision, (f"{conversation}, turn {turn.number}", key_of(turn.decision))
        verdict = ("doubt" if decision.doubted else "fault") if turn.flags else decision.support
        own = {"role": "assistant", "content": decision.text, "tool_calls": decision.tool_calls}
        self._opening = self._opening or [*decision.conversation[-3 * FOLLOWED :], own]
        (self.steps if turn.is_tool_step else self.replies)[verdict] += 1
        self.failed_checks += bool(decision.errors)
        self.was_proved |= bool(decision.proofs)
        self.verdicts[place] = bool(turn.flags)
        if turn.time:
            self._add_times(Counter([(turn.time.astimezone(timezone.utc).isoformat(" ")[:16], verdict)]))
        if flags := sorted((_described(flag, decision) for flag in turn.flags), key=lambda flag: flag["doubted"]):
            gravest = [flag for flag in flags if flag["doubted"] == flags[0]["doubted"]]
            self.groups.update({(decision.doubted, by, f[by]) for f in gravest for by in ("sort", "cause", "tool")})
            self._keep(Flagged(*place, decision.doubted, flags, turn))

    def add(self, other: "Findings") -> None:
        self.conversations += other.conversations
        self.failed_checks += other.failed_checks
        self.was_proved |= other.was_proved
        self.replies += other.replies
        self.steps += other.steps
        self.groups += other.groups
        self._add_times(other.times)
        self.verdicts |= {
            place: flagged for place, flagged in other.verdicts.items() if self.marks and self.marks.on(place)
        }
        if self._listed and not other.conversations:
            self._follow(self._listed[-1], other._opening)
        for found in other._listed:
            self._keep(found)

    def worst(self) -> list[Flagged]:
        """List the faults and then the doubts. Causes and tools take turns, and repeats of a reason come last."""
        seen = Counter[object]()

        def rank(found: Flagged) -> tuple[bool, int, int]:
            seen.update([reason := found.flags[0]["why"], group := (found.flags[0]["cause"], found.flags[0]["tool"])])
            return found.doubted, seen[reason], seen[group]

        return sorted(self._listed, key=rank)
