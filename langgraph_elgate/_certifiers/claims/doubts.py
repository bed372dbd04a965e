"""Finds the claims that no rule can fault, but that stray too far from their record to be certified."""

import re
from collections.abc import Sequence

from ..._evidence.ledger import Place
from ..._evidence.things import terms_of
from ..._language.cues import IS_NOW, STATUS_KEY
from ..._language.negation import NEGATION, STATE
from ..._language.text import terms
from .finding import Finding
from .names import Names
from .wording import names_in

_MOST_THINGS, _MOST_FIELDS = 12, 40


def _rewords_a_status(finding: Finding, new: Sequence[str], about: Sequence[Place]) -> bool:
    """Say whether a claim has its own word for a status. No rule knows if "confirmed" means "waitlisted"."""
    body = finding.statement.body
    states = (STATE.match(body, verb.end()) for verb in IS_NOW.finditer(body))
    said = {state["core"].lower() for state in states if state}
    said.update(re.findall(r"\band (\w+)\W*$", body.lower()) if said else ())
    fields = (f for _, fact in about for f in fact.thing.facts[:_MOST_FIELDS] if STATUS_KEY.search(f.key))
    return not said.isdisjoint(new) and any(f.as_name and f.as_name.isdisjoint(terms(body)) for f in fields)


def _gives_another_value(finding: Finding, new: Sequence[str], near: Sequence[Place]) -> bool:
    """Say whether a claim names a field and lacks its value, as "a manual transmission" may."""
    claimed = set(terms(finding.statement.body))
    named = [fact for _, fact in near if fact.as_name and set() < terms_of(fact.key) <= claimed]
    given = {fact.key for fact in named if not claimed.isdisjoint(fact.as_name)}
    return bool(new or names_in(finding.statement.body)) and any(fact.key not in given for fact in named)


def _denies_alone(finding: Finding, near: Sequence[Place]) -> bool:
    """Say whether a claim denies something, where no fact near it does."""
    return bool(NEGATION.search(re.sub(r"^\W*No,", "", finding.statement.body))) and not any(
        not fact.on or NEGATION.search(fact.text) or page.passage.speaker == "error" for page, fact in near
    )


def is_in_doubt(finding: Finding, new: Sequence[str], near: Sequence[Place], names: Names) -> bool:
    """Say whether a claim may go against the facts `near` it. `new` are its words that the evidence lacks."""
    about = names.nearest(finding) or [homes[0] for homes in finding.homes.values()] or near[:1]
    return (
        _rewords_a_status(finding, new, about[:_MOST_THINGS])
        or _gives_another_value(finding, new, near)
        or _denies_alone(finding, near)
    )
