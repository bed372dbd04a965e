"""Groups the answers that agree."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from .figures import SCALES, Figure, same_figure


@dataclass(frozen=True)
class Answer:
    """What a reply answers. Answers with the same `key` vote together. Prose has no `text`."""

    text: str | None
    key: Hashable
    figure: Figure | None = None
    items: frozenset[str] | None = None

    def agrees(self, other: "Answer") -> bool:
        if self.figure and other.figure:
            return same_figure(self.figure, other.figure)
        return self.key == other.key or (self.items is not None and self.items == other.items)


@dataclass
class Group:
    """The samples that give one answer. The first of them stands for the group."""

    answer: Answer
    samples: list[int] = field(default_factory=list)
    derivations: list[int] = field(default_factory=list)


def group_answers(readings: Sequence[Answer | str]) -> list[Group]:
    bare = [a for a in readings if isinstance(a, Answer) and a.figure and not a.figure.unit]

    def compared(answer: Answer) -> Answer:
        """Return the answer to compare with others. Beside 8000, "8 thousand" is 8000, and no longer also 8."""
        scaled = answer.figure and answer.figure.unit in SCALES
        return next((a for a in bare if a.key == answer.key), answer) if scaled else answer

    members: list[list[tuple[int, Answer]]] = []
    for index, answer in enumerate(readings):
        if isinstance(answer, Answer):
            # Rounding is not transitive, so an answer must agree with every member.
            agrees = compared(answer).agrees
            home = next(
                (m for m in members if all(agrees(compared(a)) for a in {a.key: a for _, a in m}.values())), None
            )
            if home is None:
                members.append(home := [])
            home.append((index, answer))
    groups = []
    for home in sorted(members, key=len, reverse=True):
        first, answer = home[0]
        if answer.figure:
            first, answer = max(home, key=lambda m: _precision(m[1], home[0][1]))
        groups.append(Group(answer, [first, *(index for index, _ in home if index != first)]))
    return groups


def _precision(answer: Answer, first: Answer) -> int:
    """Rate how finely an answer gives the first one's figure. Only a finer one may stand for the group instead."""
    if not answer.figure or not first.figure or answer.figure.unit != first.figure.unit:
        return 0
    return answer.figure.value.denominator
