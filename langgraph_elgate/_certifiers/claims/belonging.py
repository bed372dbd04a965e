"""Checks that a detail belongs to the thing that the reply ties it to, and not to another record, row or sentence."""

from collections.abc import Container, Hashable, Sequence
from itertools import islice
from typing import cast

from ..._evidence.ledger import Ledger, Place
from ..._evidence.things import Fact, terms_around, terms_of
from ..._language.claims import content
from ..._language.cues import (
    CONDITIONAL,
    IN_ORDER,
    MONEY_KEY,
    PRICE_KEY,
    WITH_PARTICLE,
)
from ..._language.details import Detail
from ..._language.measures import Unit, unit_named, word_after
from ..._language.negation import NEGATION
from ..._language.text import STOPWORDS, stem
from .finding import Fault, Finding, says
from .names import Names, identifies, is_related, is_supposed
from .roles import in_another_role, label_terms, stated_in

_LONGEST_LINE = 24


def _could_be(detail: Detail, other: Detail, value: str) -> bool:
    """Say whether a field's detail is of the sort to stand in this one's place. A field may leave its unit unsaid."""
    if detail.sort != other.sort or (len(other.text) > 7 and other.text.isdigit()):
        return False
    if other.unit:
        return bool(detail.unit) and other.unit.dimension == cast(Unit, detail.unit).dimension
    return detail.sort != "number" or other.text == value


def _own_values(named: Sequence[Place], keys: Container[str], label: frozenset[str], like: Detail) -> list[Place]:
    """List the named things' own fields that have one of these keys, or that the label names."""
    fields = (
        Place(page, f)
        for page, fact in named
        for f in islice(fact.thing.all_facts(), 200)
        if f.key in keys or set() < terms_of(f.key) <= label
    )
    return [own for own in fields if any(_could_be(like, other, own.fact.value) for other in own.details)]


def _of_another_record(finding: Finding, detail: Detail, names: Names) -> Place | None:
    homes, text = finding.homes[detail], finding.statement.checked
    keys, label = {home.fact.key for home in homes if home.fact.key}, label_terms(finding, detail)
    without = text[: detail.start] + " " * (detail.end - detail.start) + text[detail.end :]
    part = finding.part_around(detail)
    layers = [without, *finding.statement.context]
    if not IN_ORDER.search(text) and finding.statement.text[:1] != "|":
        layers.insert(0, without[slice(*part)])
    # The user's own date, and the last day of a range, need not be the record's.
    by_user = any(home.page.passage.speaker == "user" for home in homes)
    if NEGATION.search(text[slice(*part)]) or (detail.sort == "date" and (by_user or detail.text.isdigit())):
        return None
    identified = any(place.fact.thing is home.fact.thing for place in names.by_identifier(without) for home in homes)
    if any(not home.fact.key and len(home.fact.terms & finding.terms) > 1 for home in homes):
        return None
    is_long = text.count(" ") > _LONGEST_LINE
    for depth, layer in enumerate(layers):
        # An identifier anywhere in the sentence outweighs a name, and a long sentence names many things.
        if not names.by_identifier(layer) and (
            identified
            or (names.by_identifier(without) and not depth and sum(identifies(d, text) for d in finding.details) == 1)
        ):
            continue
        if layer is without and is_long and not names.by_identifier(layer) and len(text[slice(*part)]) < len(text):
            return None
        fits = False
        for named in names.in_text(layer):
            if any(is_related(place.fact.thing, home.fact.thing) for place in named for home in homes):
                fits = True
                if any(place.fact.thing is home.fact.thing for place in named for home in homes):
                    break
            elif own := _own_values(named, keys, label, detail):
                # "From $5 to $9" gives the thing's own value too. One that is tied to something else is no excuse.
                excuses = (finding.part_around(other) for other in stated_in(finding, own))
                is_entry = bool(finding.statement.labels and names.by_identifier(layer)) and any(
                    h.fact.key in {p.fact.key for p in own} for h in homes
                )
                if not is_entry and any(
                    span == part or depth or not names.in_text(text[slice(*span)]) for span in excuses
                ):
                    return None
                return own[0]
        if fits:
            return None
    return None


def _given_elsewhere(finding: Finding, detail: Detail, names: Names, amounts: Container[Hashable]) -> Place | None:
    """Find the price of the one thing that a claim identifies, where the reply gives that price to something else."""
    named = names.by_identifier(finding.statement.checked)
    if not detail.is_money or sum(other.is_money for other in finding.details) > 1:
        return None
    if any(is_related(place.fact.thing, home.fact.thing) for place in named for home in finding.homes[detail]):
        return None
    fields = (Place(page, f) for page, fact in named for f in fact.thing.facts if PRICE_KEY.fullmatch(f.key))
    return next((own for own in fields if any(other.keys[0] in amounts for other in own.details)), None)


def _is_alike(detail: Detail, other: Detail, after: str, fact: Fact) -> bool:
    """Say whether two details measure the same sort of thing: both prices, both dates, or counts of one noun."""
    if detail.sort != other.sort or detail.sort == "code":
        return False
    if detail.unit or other.unit or detail.sort != "number":
        return (detail.unit and detail.unit.dimension) == (other.unit and other.unit.dimension)
    counted = stem(after.lower())
    return not detail.is_count or (
        after.lower() not in STOPWORDS and counted == stem(word_after(fact.value, other.end).lower()) != ""
    )


def in_another_sentence(finding: Finding, detail: Detail, ledger: Ledger, about: str = "") -> Place | None:
    """Find the sentence that says what this part of the claim says, but with another detail."""
    text = finding.statement.checked
    part = text[slice(*finding.part_around(detail))]
    wanted = {term for term in map(stem, content(f"{part} {about}")) if term.isalpha() and not unit_named(term)}
    if len(wanted) < 2 or NEGATION.search(part):
        return None
    homes = [home for home in finding.homes.get(detail, ()) if not is_supposed(home)]
    if finding.reports_action and any(home.page.passage.speaker == "tool" for home in homes):
        # What a tool did outweighs a sentence about what it may do.
        return None
    at_home = max((len(wanted & terms_around(home.fact)) for home in homes), default=0)
    stated, after = {key for each in finding.details for key in each.keys}, word_after(text, detail.end)
    for place, shared in ledger.sharing(wanted).most_common(3):
        if shared < max(2, 0.6 * len(wanted), at_home + 1) or (homes and at_home > len(wanted) * 0.7):
            break
        alike = [other for other in place.details if _is_alike(detail, other, after, place.fact)]
        if any(not stated.isdisjoint(other.keys) for other in alike):
            break
        if (
            alike
            and not is_supposed(place)
            and not (homes and place.page.passage.speaker == "user")
            and not (detail.is_count and CONDITIONAL.search(place.fact.value))
        ):
            return place
    return None


def _particles(text: str) -> set[tuple[str, str]]:
    return {(stem(match[1].lower()), match[2].lower()) for match in WITH_PARTICLE.finditer(text)}


def _under_the_opposite(finding: Finding, detail: Detail, ledger: Ledger) -> Place | None:
    """Find the time of check-out, where the claim gives it that of check-in. Stems alone cannot tell them apart."""
    said = _particles(finding.statement.checked[finding.part_around(detail)[0] : detail.start][-60:])
    homes = [_particles(home.fact.text) for home in finding.homes[detail] if not is_supposed(home)]
    for verb, particle in sorted(said):
        opposite = verb, "in" if particle == "out" else "out"
        if opposite in said or not homes or not all(opposite in h and (verb, particle) not in h for h in homes):
            continue
        for place in ledger.sharing({verb, stem(verb + particle)}):
            alike = any(other.sort == detail.sort for other in place.details)
            if alike and (verb, particle) in _particles(place.fact.text) and not stated_in(finding, [place]):
                return place
    return None


def _is_labelled_as_at_home(finding: Finding, detail: Detail) -> bool:
    label = terms_of(finding.label_of(detail))
    return any(label & terms_of(home.fact.key) for home in finding.homes[detail])


def misplaced(
    finding: Finding, detail: Detail, ledger: Ledger, names: Names, amounts: Container[Hashable]
) -> Fault | None:
    """Object to a detail that the evidence gives, but for something else. `amounts` are all the reply's."""
    if identifies(detail, finding.statement.checked) or (
        detail.is_count and not _is_labelled_as_at_home(finding, detail)
    ):
        place = in_another_sentence(finding, detail, ledger) if detail.is_count else None
    else:
        place = _of_another_record(finding, detail, names) or in_another_role(finding, detail, ledger)
        place = place or _given_elsewhere(finding, detail, names, amounts)
        place = place or in_another_sentence(finding, detail, ledger) or _under_the_opposite(finding, detail, ledger)
    if place and detail.unit and detail.unit.dimension == "time" and MONEY_KEY.search(place.fact.key):
        # A length of time has met a price by chance.
        return Fault(detail.text, f"Nothing in the conversation gives {detail.text}.")
    return (
        Fault(detail.text, f"{detail.text} belongs to something else. For this, {says(place)}.", place)
        if place
        else None
    )
