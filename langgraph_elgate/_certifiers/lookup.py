"""Tells whether a question asks for a stated figure, and finds that figure in the evidence."""

from collections.abc import Sequence
from dataclasses import replace

from .._core.proof import Certificate
from .._evidence.search import Page
from .._evidence.things import terms_around
from .._language.claims import content
from .._language.figures import SCALES, Figure, same_figure
from .._language.measures import in_other_units
from .._language.question import Question
from .._language.reply import visible
from .._language.text import stem, terms


def quoted(figure: Figure, pages: Sequence[Page]) -> Certificate | None:
    """Certify a figure that the evidence holds. A bare one may take a scale that its page names: "in thousands"."""
    for page in pages:
        scales = [scale for scale in SCALES if scale in page.folded]
        for found in page.figures:
            forms = [found, *(replace(found, unit=scale) for scale in scales if not found.unit)]
            if any(same_figure(figure, form) for form in forms):
                return Certificate(method="quote", **page.cite(found.start, found.end))
    return None


def in_its_unit(proof: Certificate, reply: str, pages: Sequence[Page]) -> Certificate:
    """Refuse a quoted figure that the reply gives in another unit, such as 2 months for 2 years."""
    if proof.quote and (wrong := in_other_units(visible(reply) or "", "\n".join(page.text for page in pages))):
        note = f'The evidence has "{wrong[0]}" in another unit.'
        return Certificate(support="unsupported", method="quote", note=note)
    return proof


def is_looked_up(question: Question, pages: Sequence[Page]) -> bool:
    """Say whether a question asks for a figure that is stated, and not for one to compute.

    "The fee to change a flight" has a word of computation, but so has the sentence of the evidence that answers it.
    """
    if not question.wants_computation:
        return True
    cues, asked = set(terms(" ".join(question.computation_cues))), set(map(stem, content(question.text)))
    return any(
        cues <= fact.terms
        and len(asked & terms_around(fact)) >= 0.75 * len(asked)
        and sum(detail.sort == "number" for detail in page.sheet.details[fact]) == 1
        for page in pages
        if page.passage.speaker != "user" and cues and cues <= page.terms
        for fact in page.facts
    )
