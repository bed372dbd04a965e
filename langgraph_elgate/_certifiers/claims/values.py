"""Checks that a value in words, such as a status or a person's name, belongs to the record that the reply gives it."""

import re
from itertools import islice

from ..._evidence.ledger import Ledger, Place
from ..._evidence.things import terms_of
from ..._language.claims import content
from ..._language.cues import CHANGE, IS_NOW, MODAL, PARTS, STATUS_KEY
from ..._language.negation import NEGATION, STATE, agrees
from ..._language.reports import spaced
from ..._language.text import stem, terms
from .finding import Fault, Finding, says
from .names import Names, is_related
from .wording import names_in

_SPARE_WORDS = 2
"""The most words that a plain statement has besides its record's, as "ticket" and "assigned" are."""
_LONGEST_PLAIN = 12


def wrong_label(finding: Finding, ledger: Ledger, names: Names) -> Fault | None:
    """Object to "Status: delivered" where the thing's field of that name has another record's value."""
    statement = finding.statement
    ends = [start for start, _ in statement.labels[1:]] + [len(statement.text)]
    for (start, label), end in zip(statement.labels, ends, strict=False):
        written = statement.text[start:end].strip("|*. ")
        said, key = terms_of(written), terms_of(label)
        if not said or not key or not all(map(str.isalpha, said)):
            continue
        layers = (statement.text[:start] + statement.text[end:], *statement.context)
        named = next((found[0] for found in map(names.in_text, layers) if found), [])
        own = [
            Place(page, f) for page, fact in named for f in fact.thing.facts if terms_of(f.key) == key and not f.switch
        ]
        if own and all(said.isdisjoint(terms_of(spaced(place.fact.value))) for place in own):
            elsewhere = any(
                terms_of(p.fact.key) == key and terms_of(p.fact.value) == said for p in ledger.sharing(said)
            )
            if elsewhere or STATUS_KEY.search(label):
                return Fault(written, f"For this, {says(own[-1])}.", own[-1], sure=elsewhere or len(said) == 1)
    return None


def _of_another(part: str, claimed: set[str], ledger: Ledger, names: Names) -> Fault | None:
    said = set(terms(part))
    given = [p for p in ledger.sharing(said) if p.fact.as_name and p.fact.as_name <= said and not p.details]
    for value in {(place.fact.key, place.fact.as_name): place.fact for place in given}.values():
        named = names.by_identifier(part)[:_LONGEST_PLAIN] or names.in_part(said - value.as_name)
        homes = [place.fact.thing for place in given if place.fact.as_name == value.as_name]
        own = [Place(page, f) for page, fact in named for f in fact.thing.facts if f.key == value.key]
        if not own or any(not claimed.isdisjoint(terms_of(spaced(place.fact.value))) for place in own):
            continue
        if re.search(rf"% {re.escape(value.value)}", part, re.IGNORECASE):
            # "75% full" is a measure, and no status.
            continue
        spare = {stem(word) for word in content(part) if word.isalpha()} - value.terms
        spare = spare.difference(*(fact.terms for fact in own[-1].fact.thing.facts))
        if len(spare) <= _SPARE_WORDS and not any(is_related(p.fact.thing, home) for p in named for home in homes):
            return Fault(value.value, f'"{value.value}" belongs to something else. For this, {says(own[-1])}.', own[-1])
    return None


def _another_name(part: str, claimed: set[str], names: Names) -> Fault | None:
    """Object to "The engineer for A-1 is Tom" where that record's field "engineer" has another name."""
    said = set(terms(part))
    for page, fact in names.by_identifier(part)[:1]:
        known = frozenset().union(*(other.terms for other in islice(fact.thing.all_facts(), 200)))
        new = sorted(name for name in names_in(part) if stem(name) not in known)
        spare = {stem(word) for word in content(part) if word.isalpha() and word not in new} - known
        own = [Place(page, f) for f in fact.thing.facts if f.as_name and f.value.istitle() and terms_of(f.key) <= said]
        if new and own and len(spare) < _SPARE_WORDS and all(claimed.isdisjoint(place.fact.as_name) for place in own):
            return Fault(new[0], f"For this, {says(own[0])}.", own[0])
    return None


def _opposite_state(finding: Finding, part: str, names: Names) -> Fault | None:
    """Object to "It is in stock" where the thing's field has `out_of_stock`, or the reverse."""
    for said in filter(None, (STATE.match(part, verb.end()) for verb in IS_NOW.finditer(part))):
        named = next(iter(names.in_text(part)), None) or names.nearest(finding)
        fields = (Place(page, f) for page, fact in named for f in fact.thing.facts if f.as_name)
        states = ((place, STATE.fullmatch(spaced(place.fact.value))) for place in fields)
        alike = [(place, same) for place, state in states if state and (same := agrees(state, said)) is not None]
        if alike and not any(same for _, same in alike):
            return Fault(said[0], f'It says "{said[0]}", but {says(alike[0][0])}.', alike[0][0])
    return None


def mixed_up(finding: Finding, ledger: Ledger, names: Names) -> Fault | None:
    """Object to "Ticket A is open" where A is resolved and another ticket is open.

    Only a plain statement counts: a wish, a change or a denial may well join the values of two records.
    """
    body = finding.statement.body
    if (
        finding.reports_action
        or len(finding.said) > _LONGEST_PLAIN
        or any(p.search(body) for p in (NEGATION, MODAL, CHANGE))
    ):
        return None
    claimed = set(terms(finding.statement.text))
    faults = (
        _of_another(part, claimed, ledger, names)
        or _another_name(part, claimed, names)
        or _opposite_state(finding, part, names)
        for part in PARTS.split(body)[:_LONGEST_PLAIN]
    )
    return next(filter(None, faults), None)
