"""The rules that hold a statement to the record that it names."""

from collections.abc import Iterator, Sequence
from itertools import islice

from .._evidence.ledger import Place
from .._evidence.things import Fact, Thing, terms_of
from .._language.cues import CONTRAST, MODAL, STATUS_KEYS, SWITCHED_OFF
from .._language.details import Detail, details
from .._language.negation import NEGATION
from .._language.text import stem, terms
from .._verifier import gives
from .details import is_identifier
from .finding import Finding, Objection, says

_MOST_THINGS, _MOST_FIELDS, _MOST_FACTS, _LONGEST_PLAIN = 40, 200, 2000, 12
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
    said, ledger = set(terms(text)), finding.scene.ledger
    cited = dict.fromkeys(home.page for homes in finding.homes.values() for home in homes[:5])
    pages = cited or (ledger.with_all(finding.terms)[:2] if finding.terms and not finding.unknown else ())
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
    things = dict.fromkeys((page, fact.thing) for page, fact in records)
    return [Place(page, f) for page, thing in things for f in islice(thing.all_facts(), _MOST_FIELDS) if f.key]


def _spare(finding: Finding, fields: Sequence[Place]) -> frozenset[str]:
    """Give the statement's terms that none of these fields has."""
    return finding.terms.difference(*(field.fact.terms for field in fields))


def _is_plain(finding: Finding, fields: Sequence[Place]) -> bool:
    """Say whether a statement does little but give fields. A denial or a long sentence may mix records."""
    return len(_spare(finding, fields)) <= _SPARE_WORDS and not NEGATION.search(finding.statement.plain)


def _is_stated(place: Place, finding: Finding) -> bool:
    if any(gives(given, detail) for given in place.details for detail in finding.statement.details):
        return True
    return bool(place.fact.as_name) and not place.fact.as_name.isdisjoint(terms(finding.statement.plain))


def _is_alone(own: Place, fields: Sequence[Place]) -> bool:
    """Say whether the named record has just one field of this name, so that there is no doubt which is meant."""
    return len({field.fact.value for field in fields if field.fact.key == own.fact.key}) == 1


def _in_its_place(detail: Detail, finding: Finding, records: Sequence[Place], fields: Sequence[Place]) -> Place | None:
    """Find the field that a detail stands in for: the named record's own, or the one whose key the statement gives."""
    homes = finding.homes[detail]
    if not all(home.fact.key for home in homes):
        return None
    if records and not any(is_related(place.fact.thing, home.fact.thing) for home in homes for place in records):
        own = [field for field in fields if any(field.fact.key == home.fact.key for home in homes)]
    elif not any(terms_of(home.fact.key) & finding.terms for home in homes):
        called = (field for field in fields or _fields(homes) if set() < terms_of(field.fact.key) <= finding.terms)
        own = [field for field in called if any(d.sort == detail.sort and not d.is_count for d in field.details)]
    else:
        return None
    return own[0] if own and not any(_is_stated(field, finding) for field in own) else None


def _wrong_values(finding: Finding, records: Sequence[Place], fields: Sequence[Place]) -> Iterator[Objection]:
    text = finding.statement.plain
    for detail in () if MODAL.search(text) else finding.homes:
        own = None if is_identifier(detail, text) else _in_its_place(detail, finding, records, fields)
        if own and _is_plain(finding, fields or _fields([own])):
            is_fault = _is_alone(own, fields) and not _spare(finding, fields)
            reason = f"{detail.text} belongs to something else. For this, {says(own)}."
            yield Objection(detail.text, reason, own, is_fault)


def _wrong_words(finding: Finding, fields: Sequence[Place]) -> Iterator[Objection]:
    """Object to another record's value in words, or to a state other than the record's status, which is a doubt."""
    spare, worded = _spare(finding, fields), [field for field in fields if field.fact.as_name]
    stated = {field.fact.key for field in worded if _is_stated(field, finding)}
    for own in (field for field in worded if field.fact.key not in stated):
        others = (fact for fact in own.page.facts[:_MOST_FACTS] if fact.key == own.fact.key)
        if other := next((fact for fact in others if set() < fact.as_name <= spare), None):
            is_fault = _is_alone(own, fields) and spare <= other.as_name and not MODAL.search(finding.statement.plain)
            reason = f'"{other.value}" belongs to something else. For this, {says(own)}.'
            yield Objection(other.value, reason, own, is_fault)
        elif own.fact.key.lower().endswith(STATUS_KEYS):
            states = (report.verb for report in finding.reports if report.form != "by agent")
            yield from (Objection(s, f'It says "{s}", but {says(own)}.', own) for s in states if stem(s) in spare)


def wrong_record(finding: Finding) -> Iterator[Objection]:
    """Object where a plain statement gives a record a value that is not its own."""
    is_prose = finding.asserts or finding.statement.foreign
    if not is_prose or len(finding.terms) > _LONGEST_PLAIN:
        return
    fields = _fields(records := named(finding))
    yield from _wrong_values(finding, records, fields)
    # An action may have changed what an earlier look-up showed.
    if fields and _is_plain(finding, fields) and not any(use.has_acted for use in finding.scene.ledger.calls):
        yield from _wrong_words(finding, fields)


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
    switches = ledger.switches(finding.terms) if finding.asserts and (is_short or ledger.documents) else []
    things = [place.fact.thing for place in named(finding)] if switches else []
    own = [(place, name) for place, name in switches if place.fact.thing in things] or switches
    for place, name in own:
        fact = place.fact
        # An agent also talks of rules and of what could be, so there the field must be all that is said.
        is_said = fact.on is not None and fact.terms <= finding.terms
        is_plain = is_said and len(finding.terms - fact.terms) <= _SPARE_WORDS
        is_named = is_plain or place.page.passage.speaker == "document"
        is_a_denial = NEGATION.search(fact.key) or SWITCHED_OFF.search(fact.key)
        is_disputed = any(other.fact.key == fact.key and other.fact.on != fact.on for other, _ in own)
        if not is_named or is_a_denial or is_disputed:
            continue
        may_have_changed = any(use.has_acted and use.is_recent for use in ledger.calls)
        clauses = (c for c in CONTRAST.split(finding.statement.plain.removeprefix("No,")) if not MODAL.search(c))
        if not may_have_changed and any(_goes_against(clause, fact, name) for clause in clauses):
            yield Objection(fact.key, f"It goes against a field: {says(place)}.", place)
            return
