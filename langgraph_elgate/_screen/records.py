"""The rules that hold a statement to the record that it names."""

from collections.abc import Iterator, Sequence
from itertools import islice

from .._evidence.ledger import Place
from .._evidence.things import Fact, Thing
from .._language.cues import CONTRAST, MODAL, STATUS_KEY, SWITCHED_OFF
from .._language.details import Detail, details
from .._language.negation import NEGATION
from .._language.text import terms
from .._verifier import gives
from .details import is_identifier
from .finding import Finding, Objection, says

_MOST_THINGS, _MOST_FIELDS = 40, 200
_SPARE_WORDS = 3
"""The most words that a plain statement has besides its record's. A longer one may be about something else too."""


def is_related(one: Thing, other: Thing) -> bool:
    """Say whether two things are one, or one is a part of the other."""
    return one in other.lineage() or other in one.lineage()


def _by_identifier(text: str, finding: Finding) -> list[Place]:
    codes = (detail for detail in details(text) if is_identifier(detail, text))
    return [place for code in codes for place in finding.scene.homes_of(code, text) if place.fact.key]


def _by_name(text: str, finding: Finding) -> list[Place]:
    """Find the records, beside the statement's own sources, whose whole name the text gives. The longest name wins."""
    said, pages = set(terms(text)), dict.fromkeys(home.page for homes in finding.homes.values() for home in homes[:5])
    found = [
        Place(page, fact)
        for page in pages
        for term in sorted(said)
        for fact in page.sheet.names.get(term, ())[: _MOST_THINGS + 1]
        if fact.as_name <= said
    ]
    return [place for place in found if not any(place.fact.as_name < other.fact.as_name for other in found)]


def named(finding: Finding) -> list[Place]:
    """Give the records that a statement names, by its own words or else by what it stands under."""
    for text in (finding.statement.plain, *finding.statement.context):
        if found := [*_by_identifier(text, finding), *_by_name(text, finding)]:
            # An order's number and an item's name together name the item.
            inner = [p for p in found if not any(p.fact.thing in list(o.fact.thing.lineage())[1:] for o in found)]
            return list(dict.fromkeys(inner)) if len(found) <= _MOST_THINGS else []
    return []


def _fields(records: Sequence[Place]) -> list[Place]:
    return [Place(page, f) for page, fact in records for f in islice(fact.thing.all_facts(), _MOST_FIELDS) if f.key]


def _is_plain(finding: Finding, fields: Sequence[Place]) -> bool:
    """Say whether a statement does little but give fields. A wish, a denial or a long sentence may mix records."""
    text = finding.statement.plain
    spare = finding.terms.difference(*(place.fact.terms for place in fields))
    return finding.asserts and len(spare) <= _SPARE_WORDS and not (NEGATION.search(text) or MODAL.search(text))


def _is_stated(place: Place, finding: Finding) -> bool:
    if any(gives(given, detail) for given in place.details for detail in finding.statement.details):
        return True
    return bool(place.fact.as_name) and not place.fact.as_name.isdisjoint(terms(finding.statement.plain))


def _own_value(detail: Detail, finding: Finding, records: Sequence[Place], fields: Sequence[Place]) -> Place | None:
    """Find the named record's own field, where a detail is only that field of other records."""
    homes = finding.homes[detail]
    if any(not home.fact.key or is_related(p.fact.thing, home.fact.thing) for home in homes for p in records):
        return None
    own = [field for field in fields if any(field.fact.key == home.fact.key for home in homes)]
    return own[0] if own and not any(_is_stated(field, finding) for field in own) else None


def wrong_record(finding: Finding) -> Iterator[Objection]:
    """Object to a value that belongs to another record than the one named, which has its own."""
    text = finding.statement.plain
    values = [detail for detail in finding.homes if not (detail.is_count or is_identifier(detail, text))]
    records = named(finding) if values and finding.asserts else []
    fields = _fields(records)
    for detail in values if fields and _is_plain(finding, fields) else ():
        if own := _own_value(detail, finding, records, fields):
            is_fault = finding.terms <= frozenset().union(*(place.fact.terms for place in fields))
            yield Objection(
                detail.text, f"{detail.text} belongs to something else. For this, {says(own)}.", own, is_fault
            )


def wrong_status(finding: Finding) -> Iterator[Objection]:
    """Object where a statement gives a record a state, and the record's status is another.

    It is a fault if that state is another record's status, and a doubt if it may be the same state in other words.
    """
    statement = finding.statement
    labelled = statement.labels and any(STATUS_KEY.search(label) for _, label in statement.labels)
    states = (
        finding.terms
        if labelled
        else frozenset(terms(" ".join(r.verb for r in finding.reports if r.form != "by agent")))
    )
    fields = _fields(named(finding)) if states else []
    own = [field for field in fields if STATUS_KEY.search(field.fact.key) and field.fact.as_name]
    if not own or not _is_plain(finding, fields) or any(_is_stated(field, finding) for field in own):
        return
    has_acted = any(use.has_acted for use in finding.scene.ledger.calls)
    for state in sorted(states.difference(*(field.fact.terms for field in fields)))[:1] if not has_acted else ():
        others = (place.fact for place in finding.scene.ledger.having([state]))
        is_fault = any(STATUS_KEY.search(fact.key) and state in fact.as_name for fact in others)
        word = next(word for word in finding.said if state in terms(word)) if state in finding.terms else state
        yield Objection(word, f'It says "{word}", but {says(own[-1])}.', own[-1], is_fault)


def _goes_against(clause: str, fact: Fact, name: frozenset[str]) -> bool:
    """Say whether a clause affirms a field that is false or null, or denies one that is true."""
    denial, off = NEGATION.search(clause), SWITCHED_OFF.search(clause)
    if fact.on:
        denied = terms(clause[denial.end() :])[:2] if denial else terms(clause[: off.start()]) if off else []
        return not name.isdisjoint(denied) and not (denial and off)
    return bool(denial) == bool(off) and not name.isdisjoint(terms(clause))


def wrong_switch(finding: Finding) -> Iterator[Objection]:
    """Doubt a statement that goes against a field that is true, false or null, and on which its records agree."""
    ledger = finding.scene.ledger
    is_short = len(finding.terms) <= 2 * _SPARE_WORDS
    switches = ledger.switches(finding.terms) if finding.asserts and (is_short or ledger.has_documents) else []
    things = [place.fact.thing for place in named(finding)] if switches else []
    own = [(place, name) for place, name in switches if place.fact.thing in things] or switches
    for place, name in own:
        fact = place.fact
        # An agent also talks of rules and of what could be, so there the field must be all that is said.
        is_plain = (
            fact.on is not None and fact.terms <= finding.terms and len(finding.terms - fact.terms) <= _SPARE_WORDS
        )
        is_named = is_plain or place.page.passage.speaker == "document"
        if not is_named or any(other.fact.key == fact.key and other.fact.on != fact.on for other, _ in own):
            continue
        may_have_changed = any(use.has_acted and use.is_recent for use in ledger.calls)
        clauses = (c for c in CONTRAST.split(finding.statement.plain.removeprefix("No,")) if not MODAL.search(c))
        if not may_have_changed and any(_goes_against(clause, fact, name) for clause in clauses):
            yield Objection(fact.key, f"It goes against a field: {says(place)}.", place)
            return
