"""Proves a plain statement: one that repeats a sentence, reads out a record's fields, or reports a call.

Every word that matters must be accounted for. Whatever needs more understanding than that is left to a prover.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from .._evidence.ledger import Place
from .._evidence.things import Fact
from .._evidence.tools import TOOL
from .._language.claims import essential
from .._language.cues import CONDITIONAL, MONEY_KEY, PARTS, PRICE_WORDS, STATUS_KEYS, WORKED
from .._language.details import Detail
from .._language.measures import unit_named
from .._language.negation import NEGATION
from .._language.reports import only_looks
from .._language.text import stem
from .._verifier import gives
from .actions import has_verb, name_of
from .finding import Finding
from .records import is_related, named
from .tracing import is_supposed

_MOST_SENTENCES, _LONGEST_SENTENCE, _MOST_FIELDS = 5, 600, 60
_LONGEST_FIELD = 80
_PRICE = frozenset({"cost", "price"})
_Token = str | Detail


def _tokens(text: str, found: Sequence[Detail]) -> list[_Token]:
    """Split a text into its details, and the stems of the words that matter between them."""
    tokens: list[_Token] = []
    at = 0
    for detail in found:
        after = essential(text[detail.end :][:20]) if detail.unit else []
        tokens += [*essential(text[at : detail.start]), detail]
        # A unit is a part of its figure.
        is_its_unit = after and unit_named(after[0]) == detail.unit
        at = detail.end + (len(text[detail.end :].split()[0]) + 1 if is_its_unit else 0)
    return [*tokens, *essential(text[at:])]


def _is_same(given: _Token, wanted: _Token) -> bool:
    if isinstance(given, str) or isinstance(wanted, str):
        return given == wanted
    return gives(given, wanted) and given.value * wanted.value >= 0


def _is_asserted(place: Place) -> bool:
    return place.page.passage.speaker not in ("user", "call")


def _as_a_sentence(finding: Finding) -> list[Place] | None:
    """Find the sentence of which the statement repeats a stretch, with the same details in the same places."""
    statement = finding.statement
    own = _tokens(statement.plain, statement.details)
    worded = [token for token in own if isinstance(token, str)]
    places = finding.scene.ledger.having(worded) if worded and len(own) > 1 else ()
    likely = (p for p in places if len(p.fact.value) < _LONGEST_SENTENCE and p.has_in_order(worded))
    for place in islice(likely, _MOST_SENTENCES):
        value = place.fact.value
        theirs = _tokens(value, [detail for detail in place.details if not (detail.is_count and detail.text.isalpha())])
        # What is left out may deny the rest, or put a condition on it.
        may_be_cut = not (statement.foreign or NEGATION.search(value) or CONDITIONAL.search(value))
        starts = range(len(theirs) - len(own) + 1) if may_be_cut or len(theirs) == len(own) else ()
        is_stated = not (value.endswith("?") or is_supposed(place) or place.page.passage.speaker == "call")
        if is_stated and any(all(map(_is_same, theirs[at:], own)) for at in starts):
            return [place]
    return None


def _key_words(fact: Fact) -> set[str]:
    """Give the stems by which a statement may name a field. A short name for a price also goes by "cost" or "price"."""
    key = fact.key.lower().split()
    return {*essential(fact.key), *(_PRICE if len(key) <= 2 and PRICE_WORDS.intersection(key[-1:]) else [])}


def _measure(place: Place) -> Hashable:
    """Say what a field measures: money, a length of time, a count, a date and so on."""
    if len(place.fact.value) >= _LONGEST_FIELD or not place.details:
        return None
    detail = place.details[0]
    unit = detail.unit.dimension if detail.unit else "money" if MONEY_KEY.search(place.fact.key) else None
    return detail.sort, unit, detail.is_count and not unit


def _field_for(detail: Detail, said: set[str], fields: Sequence[Place]) -> Place | None:
    """Find the field that gives a detail: one whose key is said, or else its record's only field of that measure."""
    for place in fields:
        if (measure := _measure(place)) and any(_is_same(given, detail) for given in place.details):
            alike = [field for field in fields if field.fact.thing is place.fact.thing and _measure(field) == measure]
            # A bare number has the statement's unit only if its field measures something, or its record has no other.
            numbers = sum(field.fact.value[:1].isdigit() for field in fields if field.fact.thing is place.fact.thing)
            is_a_price = detail.is_money and MONEY_KEY.search(place.fact.key)
            has_a_unit = is_a_price or any(given.unit for given in place.details)
            is_alone = len(alike) == 1 and (not detail.unit or has_a_unit or numbers == 1)
            if detail.sort == "code" or said & _key_words(place.fact) or is_alone:
                return place
    return None


def _read_out(
    text: str, found: Sequence[Detail], label: str, fields: Sequence[Place], known: set[str]
) -> list[Place] | None:
    """Give the fields that one part of a statement reads out, if they account for all its words and details."""
    said = {token for token in _tokens(text, found) if isinstance(token, str)} | set(essential(label))
    given = [_field_for(detail, said, fields) for detail in found]
    if None in given:
        return None
    used = [field for field in given if field]
    for field in fields:
        fact = field.fact
        if not fact.switch:
            is_a_name = bool(fact.as_name) and not field.details
            is_said = is_a_name and set() < set(essential(fact.value.replace("_", " "))) <= said
        else:
            is_said = set() < _key_words(fact) <= said and fact.on is (not NEGATION.search(text))
            known = known | ({"no", "not", "yet"} if is_said and not fact.on else set())
        used += [field] if is_said else []
    for _, fact in used:
        # A column with no name takes its header's word for it.
        known = known | _key_words(fact) | set(essential(label if fact.key[:1] == "#" else ""))
        known = known | {word for thing in fact.thing.lineage() for key in thing.keys for word in essential(key)}
        known = known | set(essential(fact.value.replace("_", " ") if not fact.switch else ""))
    return used if said <= known else None


def _parts(finding: Finding) -> Iterator[tuple[str, list[Detail], str]]:
    """Cut a statement into its cells or clauses, each with its own details and its column's header."""
    statement, text = finding.statement, finding.statement.plain
    is_row = statement.role == "row"
    breaks = (m.start() for m in PARTS.finditer(finding.wording))
    cuts = [start for start, _ in statement.labels] if is_row else list(breaks)
    for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True):
        own = [d.shifted(-start) for d in statement.details if start <= d.start < end]
        header = dict(statement.labels).get(start, "") if is_row and text[start:end].strip("| ") else ""
        yield text[start:end], own, header


def _as_fields(finding: Finding, fields: Sequence[Place], known: set[str]) -> list[Place] | None:
    used: list[Place] = []
    for part in _parts(finding):
        if (found := _read_out(*part, fields, known)) is None:
            return None
        used += found
    return list(dict.fromkeys(used))


def _around(place: Place) -> list[Place]:
    """List the fields of a record, and of the records that it is a part of."""
    facts = (fact for thing in place.fact.thing.lineage() for fact in thing.facts if fact.key)
    return [Place(place.page, fact) for fact in islice(facts, _MOST_FIELDS)]


def _as_a_record(finding: Finding) -> list[Place] | None:
    records, ledger = named(finding), finding.scene.ledger
    if any(not is_related(a.fact.thing, b.fact.thing) for a in records for b in records if a.page is b.page):
        return None
    homes = [home for homes in finding.homes.values() for home in homes[:3] if home.fact.key]
    # With nothing named, only a passage's one record can be meant.
    lone = [home for home in homes if sum(f.key == home.fact.key for f in home.page.facts) == 1]
    places = [p for p in (records or lone)[:3] if _is_asserted(p) and ledger.with_all(finding.terms - _PRICE, [p.page])]
    found = (_as_fields(finding, _around(place), set()) for place in places)
    return next(filter(None, found), None)


def _confirms(result: Sequence[Fact], verb: str) -> bool:
    """Say whether a result says that its call worked, and nothing against that. A quiet one may have only queued it."""
    statuses = [fact for fact in result if fact.key.lower().endswith(STATUS_KEYS)]
    agrees = (verb in f.folded or f.value.lower() in WORKED or (f.key in WORKED and f.on) for f in statuses or result)
    return any(agrees) and not any(fact.on is False or NEGATION.search(fact.value) for fact in result)


def _as_a_call(finding: Finding) -> list[Place] | None:
    """Prove a report by the one successful call of that name, whose arguments or result have all its details."""
    ledger, [report] = finding.scene.ledger, finding.reports
    uses = [use for use in ledger.calls if has_verb(name_of(use.name), report.verb) and not only_looks(use.name)]
    if len(uses) != 1 or uses[0].failed:
        return None
    own = [Place(page, f) for page in ledger.pages if page.passage.source == TOOL + uses[0].name for f in page.facts]
    if not _confirms([fact for page, fact in own if page.passage.speaker == "tool"], report.verb):
        return None
    used = _as_fields(finding, own[:_MOST_FIELDS], {*name_of(uses[0].name), *essential(report.verb)})
    return None if used is None else list(dict.fromkeys([*used, *own[:1]]))


def sources_of(finding: Finding) -> list[Place] | None:
    """Give the facts that prove a statement, or `None` if it is not that plain."""
    is_traced = all(detail in finding.homes or detail.is_count for detail in finding.statement.details)
    if not (is_traced and _PRICE.issuperset(map(stem, finding.unknown))):
        return None
    is_own_report = any(report.form == "by agent" for report in finding.reports)
    if found := _as_a_sentence(finding):
        return found if not is_own_report or found[0].page.passage.speaker == "tool" else None
    if finding.statement.foreign:
        return None
    by_call = _as_a_call(finding) if len(finding.reports) == 1 else None
    return by_call or (None if is_own_report else _as_a_record(finding))
