"""Checks that a detail plays the part that its field gives it: a start is no end, and a count is no price."""

from collections.abc import Iterable
from itertools import pairwise

from ..._evidence.ledger import Ledger, Place
from ..._evidence.things import terms_of
from ..._evidence.tools import TOOL
from ..._language.cues import (
    COUNT_KEY,
    IN_ORDER,
    MONEY_KEY,
    PRICE_KEY,
    SORT_OF_VALUE,
)
from ..._language.details import Detail
from ..._language.reports import only_looks
from ..._language.text import STOPWORDS, stem, terms, words
from .finding import Fault, Finding, says
from .names import MOST_THINGS, is_supposed


def stated_in(finding: Finding, values: Iterable[Place]) -> list[Detail]:
    """List a claim's details that are the values of these fields."""
    keys = {key for place in values for detail in place.details for key in detail.keys}
    return [detail for detail in finding.details if not keys.isdisjoint(detail.keys)]


def label_terms(finding: Finding, detail: Detail) -> frozenset[str]:
    """Give the stems of a detail's label, or else of the words just before it."""
    start, _ = finding.part_around(detail)
    before = words(finding.statement.checked[start : detail.start])[-4:]
    beside = frozenset(map(stem, set(before) - STOPWORDS))
    label = terms_of(finding.label_of(detail))
    return label if label and (finding.statement.text[:1] == "|" or beside <= label) else beside


def _role(key: str) -> frozenset[str]:
    """Give the stems that tell a field from its neighbours: "start" for `start_time`, and "tax" for `tax_rate`."""
    return terms_of(key) - SORT_OF_VALUE or terms_of(key)


def _under_another_key(finding: Finding, detail: Detail) -> Place | None:
    """Find the field that a detail's label names, where the detail is that of another field of the same record."""
    label, text = label_terms(finding, detail), finding.statement.checked
    # A key spells "pick-up" as one word.
    joined = {stem(head + tail) for head, tail in pairwise(words(text)) if tail in STOPWORDS and stem(head) in label}
    label, claimed, rivals = label | joined, {*terms(text), *label, *joined}, []
    for page, home in finding.homes[detail]:
        named = [Place(page, f) for f in home.thing.facts if f.key and set() < _role(f.key) <= label]
        rivals += (alike := [place for place in named if any(d.sort == detail.sort for d in place.details)])
        if not alike or not claimed.isdisjoint(_role(home.key)):
            return None
    return rivals[0] if rivals and not stated_in(finding, rivals) else None


def _swapped(finding: Finding, detail: Detail) -> Place | None:
    """Find the field that a detail's label names, where another label in the claim has got that field's value."""
    if IN_ORDER.search(finding.statement.checked):
        return None

    def lead_in(each: Detail) -> frozenset[str]:
        return terms_of(finding.statement.checked[finding.part_around(each)[0] : each.start][-80:])

    label = lead_in(detail)
    if any(set() < _role(home.fact.key) <= label for home in finding.homes[detail]):
        return None
    for page, home in finding.homes[detail][:MOST_THINGS]:
        for rival in (Place(page, f) for f in home.thing.facts if f.key and set() < _role(f.key) <= label):
            if any(set() < _role(home.key) <= lead_in(other) for other in stated_in(finding, [rival])):
                return rival
    return None


def _not_what_was_done(finding: Finding, detail: Detail, ledger: Ledger) -> Place | None:
    """Find the amount that a call has just returned, where its report gives one that only the system prompt has."""
    if not (finding.reports_action and detail.is_money and finding.part_around(detail)[0] == 0):
        return None
    if any(home.page.passage.speaker != "system" for home in finding.homes[detail]):
        return None
    done = {TOOL + use.name for use in ledger.calls if use.is_recent and not use.failed and not only_looks(use.name)}
    amounts = [
        p for p in ledger.sharing(terms_of("amount")) if p.page.passage.source in done and p.fact.key and p.details
    ]
    return amounts[0] if amounts and not stated_in(finding, amounts) else None


def in_another_role(finding: Finding, detail: Detail, ledger: Ledger) -> Place | None:
    """Find the field whose value a claim should have in this detail's place."""
    return (
        _under_another_key(finding, detail) or _swapped(finding, detail) or _not_what_was_done(finding, detail, ledger)
    )


def only_a_count(finding: Finding, detail: Detail) -> Fault | None:
    """Object to "$40" or "40 MB" where the evidence has 40 only as a count of something else, as in `seats: 40`.

    A key may name a measure in ways that no rule knows, so this is sure only beside the record's own price.
    """
    homes = [home for home in finding.homes[detail] if not is_supposed(home)]
    claimed = set(terms(" ".join([finding.statement.text, finding.label_of(detail), *finding.statement.context])))
    if not (detail.unit and homes) or not all(
        COUNT_KEY.search(key := home.fact.key)
        and not MONEY_KEY.search(key[:-1])
        and claimed.isdisjoint(terms_of(key))
        and not any(other.unit for other in home.details)
        for home in homes
    ):
        return None
    page, fact = homes[0]
    prices = [Place(page, f) for f in fact.thing.facts if PRICE_KEY.fullmatch(f.key)]
    is_price = detail.is_money and any(map(PRICE_KEY.fullmatch, label_terms(finding, detail)))
    if is_price and prices and not stated_in(finding, prices):
        return Fault(detail.text, f"It says {detail.text}, but {says(prices[0])}.", prices[0])
    return Fault(detail.text, f"It says {detail.text}, but {says(homes[0])}.", homes[0], sure=False)
