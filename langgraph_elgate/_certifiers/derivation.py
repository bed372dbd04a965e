"""Checks that a derivation really computes its result from the question and the evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import groupby, islice

from .._core.proof import Certificate, Operand
from .._evidence.search import Page
from .._evidence.things import terms_of
from .._language.cues import IMPLIED_NUMBERS
from .._language.figures import Figure, figures, plain
from .._language.question import Question
from .._language.reports import spaced
from .._solver import Refused, Solution, solve
from .._verifier import CONSTANTS

_MOST_PLACES = 50


@dataclass(frozen=True)
class Derived:
    """A derivation that passed. It is `complete` if it uses all the question's numbers, and all its own."""

    solution: Solution
    operands: list[Operand]
    complete: bool

    @property
    def value(self) -> Fraction:
        return self.solution.value

    @property
    def from_evidence(self) -> bool:
        return any(operand.passage is not None for operand in self.operands)

    def certificate(self) -> Certificate:
        return Certificate(method="derivation", derivation=self.solution.source, operands=self.operands)


def readings(figure: Figure) -> Iterator[Fraction]:
    """Yield the literals that a derivation may write for a figure: 20% as 20, 0.2, 1.2 or 0.8."""
    yield abs(figure.value)
    if figure.unit:
        yield abs(figure.full)
    if figure.unit == "%" or figure.places is None:
        yield from (1 + abs(figure.full), 1 - abs(figure.full))
    if figure.places is None:
        yield from (Fraction(abs(figure.value.numerator)), Fraction(figure.value.denominator))


def _stems(label: str) -> frozenset[str]:
    """Give a label's stems, so that `sales_fy2019` and "Sales, FY 2019" have the same."""
    return terms_of(" ".join("".join(run) for _, run in groupby(spaced(label), str.isdigit)))


def _fit(name: str, question: Question, place: tuple[Page, Figure]) -> tuple[bool, int, int, int]:
    """Rank one of several equal figures: cells first, then by how its label fits the operand and the question."""
    page, at = place[0], place[1].start
    cell = page.cell(at)
    label = _stems(cell or next((fact.text for fact in page.facts if fact.start <= at < fact.end), ""))
    named, asked = label & _stems(name), label & _stems(question.text)
    return bool(cell and (named or asked)), len(named), len(asked), -len(label - named - asked)


def _source(value: Fraction, called: str, question: Question, pages: Sequence[Page]) -> Operand:
    name = plain(value)
    for figure in question.figures:
        if value in readings(figure):
            return Operand(value=name, source="question", quote=plain(figure.value) + (figure.unit or ""))
    for word in question.words:
        if word in IMPLIED_NUMBERS and value in (IMPLIED_NUMBERS[word], Fraction(1, IMPLIED_NUMBERS[word])):
            return Operand(value=name, source="question", quote=word)
    # Digits in a long passage match a small constant by chance, so those are not traced there.
    if not (value in CONSTANTS and (value <= 2 or value == 100)):
        equal = ((page, figure) for page in pages for figure in page.figures if value in readings(figure))
        if places := list(islice(equal, _MOST_PLACES)):
            as_written = [(page, figure) for page, figure in places if abs(figure.value) == value]
            page, figure = max(as_written or places, key=partial(_fit, called, question)) if places[1:] else places[0]
            return Operand(value=name, cell=page.cell(figure.start), **page.cite(figure.start, figure.end))
    if value in CONSTANTS:
        return Operand(value=name, source="constant")
    # Cents as dollars, and a bare rate as a share.
    if any(figure.value == value * 100 for figure in question.figures):
        return Operand(value=name, source="question", quote=plain(value * 100))
    raise Refused(f"{name} is in neither the question nor the evidence")


def _depends_on(reply: str, solution: Solution, given: list[Fraction]) -> bool:
    """Say whether the result moves when the quantities change. `6 * 0 + 12` names one and ignores it."""
    for factor in (Fraction(7, 3), Fraction(2, 11)):
        swaps = {value: (value + 1) * factor * (rank + 1) for rank, value in enumerate(given)}
        try:
            if solve(reply, swaps).value != solution.value:
                return True
        except Refused:
            return True
    return False


def check_derivation(reply: str, question: Question, pages: Sequence[Page]) -> Derived:
    """Solve and check a derivation, or raise `Refused`."""
    solution = solve(reply)
    if not solution.computed:
        raise Refused("it states a number and computes nothing")
    values = sorted(solution.operands)
    operands = [_source(value, solution.names.get(value, ""), question, pages) for value in values]
    given = [value for value, operand in zip(values, operands, strict=True) if operand.source != "constant"]
    if not given or not _depends_on(reply, solution, given):
        raise Refused("its result does not depend on the question or the evidence")
    wanted = [] if pages else [figure for figure in figures(question.text) if figure.value != 1]
    skipped = any(solution.operands.isdisjoint([*readings(figure), figure.value / 100]) for figure in wanted)
    return Derived(solution, operands, complete=not skipped and not solution.unused)
