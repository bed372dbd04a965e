"""Chooses which of several equal figures in the evidence a derivation meant."""

import re
from collections.abc import Sequence

from .._evidence.search import Page
from .._evidence.things import terms_around, terms_of
from .._language.figures import Figure
from .._language.question import Question
from .._language.reports import spaced

_BESIDE_DIGITS = re.compile(r"(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])")


def _stems(label: str) -> frozenset[str]:
    """Give a label's stems, so that `sales_fy2019` and "Sales, FY 2019" have the same."""
    return terms_of(_BESIDE_DIGITS.sub(" ", spaced(label)))


def _labels(page: Page, at: int) -> tuple[frozenset[str], frozenset[str]]:
    """Give the stems that label a figure, and those that only stand near it."""
    if labels := page.labels(at):
        section, row, column = labels
        return _stems(f"{row} {column}"), _stems(section)
    fact = next((fact for fact in page.facts if fact.start <= at < fact.end), None)
    return (terms_around(fact) if fact and fact.key else fact.terms if fact else frozenset()), frozenset()


def best_fit(places: Sequence[tuple[Page, Figure]], name: str, question: Question) -> tuple[Page, Figure]:
    """Pick the figure whose labels best fit the operand's name, and then the question. Among equals, the first."""
    named, asked = _stems(name), _stems(question.text)

    def fit(place: tuple[Page, Figure]) -> tuple[int, int, int]:
        own, near = _labels(place[0], place[1].start)
        # A sentence often names both years, so it has to fit far better to beat a cell.
        edge = place[0].labels(place[1].start) is not None
        by_name, by_question = (len(stems & (own | near)) for stems in (named, asked))
        # "Other" fits `other_2019` better than "Total other" does.
        unasked = sum(not stem.isdigit() for stem in own - named - asked)
        return by_name and by_name + 2 * edge, by_question and by_question + 2 * edge, -unasked

    return max(places, key=fit) if len(places) > 1 else places[0]
