"""Proves a plain statement: one that repeats a sentence, reads out a record's fields, or reports a call.

Every word that matters must be accounted for. Whatever needs more understanding than that is left to a prover.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from .._evidence.ledger import Place
from .._evidence.things import Fact, terms_of
from .._evidence.tools import TOOL
from .._language.claims import essential
from .._language.cues import CONDITIONAL, PARTS, PRICE_KEY
from .._language.details import Detail
from .._language.measures import unit_named
from .._language.negation import NEGATION
from .._language.reports import only_looks
from .._language.text import occurrences, stem
from .._verifier import gives
from .actions import has_verb, name_of
from .finding import Finding, Objection, says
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
        after = essential(text[detail.end :][:20])[:1] if detail.unit else []
        tokens += [*essential(text[at : detail.start]), detail]
        # A unit is a part of its figure.
        at = detail.end + (len(text[detail.end :].split()[0]) + 1 if after and _is_unit(after[0], detail) else 0)
    return [*tokens, *essential(text[at:])]


def _is_unit(word: str, detail: Detail) -> bool:
    return unit_named(word) == detail.unit


def _is_same(given: Detail, wanted: Detail) -> bool:
    return gives(given, wanted) and given.value * wanted.value >= 0


def _repeats(finding: Finding) -> Iterator[tuple[Place, list[tuple[Detail, Detail]]]]:
    """Yield each sentence of which the statement repeats a stretch, but for its details, and those details in pairs."""
    statement = finding.statement
    if finding.unknown:
        return
    own = _tokens(statement.plain, statement.details)
    shape = [token if isinstance(token, str) else f"<{token.sort}>" for token in own]
    worded = [token for token in own if isinstance(token, str)]
    places = finding.scene.ledger.having(worded) if worded and len(own) > 1 else ()
    for place in islice(
        (place for place in places if len(place.fact.value) < _LONGEST_SENTENCE and place.has_in_order(worded)),
        _MOST_SENTENCES,
    ):
        value = place.fact.value
        theirs = _tokens(value, [detail for detail in place.details if not (detail.is_count and detail.text.isalpha())])
        for at in occurrences(shape, [t if isinstance(t, str) else f"<{t.sort}>" for t in theirs]):
            # What is left out may deny the rest, or put a condition on it.
            is_whole = len(own) == len(theirs) or not (NEGATION.search(value) or CONDITIONAL.search(value))
            if is_whole and (len(own) == len(theirs) or not statement.foreign) and not value.endswith("?"):
                pairs = zip(theirs[at:], own, strict=False)
                yield place, [(a, b) for a, b in pairs if isinstance(a, Detail) and isinstance(b, Detail)]


def _is_asserted(place: Place) -> bool:
    return place.page.passage.speaker not in ("user", "call")


def other_value(finding: Finding) -> Iterator[Objection]:
    """Find fault where a statement repeats one sentence of the evidence with another value in it."""
    is_lacking = any(all(map(is_supposed, finding.homes.get(detail, ()))) for detail in finding.statement.details)
    found = list(_repeats(finding)) if is_lacking and len(finding.said) > 1 and finding.asserts else []
    if len(found) == 1 and _is_asserted(place := found[0][0]) and place.fact.terms - finding.terms <= _digits(place):
        for given, wanted in found[0][1]:
            if not gives(given, wanted) and all(map(is_supposed, finding.homes.get(wanted, ()))):
                yield Objection(wanted.text, f"It says {wanted.text}, but {says(place)}.", place, is_fault=True)


def _digits(place: Place) -> set[str]:
    return {term for detail in place.details for term in terms_of(detail.text)}


def _as_a_sentence(finding: Finding) -> list[Place] | None:
    for place, pairs in _repeats(finding):
        if not is_supposed(place) and place.page.passage.speaker != "call" and all(_is_same(*pair) for pair in pairs):
            return [place]
    return None


def _key_words(fact: Fact) -> set[str]:
    return {*essential(fact.key), *(_PRICE if PRICE_KEY.fullmatch(fact.key) else [])}


def _field_for(detail: Detail, said: set[str], fields: Sequence[Place]) -> Place | None:
    """Find the field that gives a detail: one whose key is said, or else the only field of its sort in its record."""
    short = (field for field in fields if len(field.fact.value) < _LONGEST_FIELD)
    for place in (field for field in short if any(_is_same(given, detail) for given in field.details)):
        alike = [
            f
            for f in place.fact.thing.facts[:_MOST_FIELDS]
            if len(f.value) < _LONGEST_FIELD
            and any(d.sort == detail.sort and d.is_count == detail.is_count for d in place.page.sheet.details[f])
        ]
        if detail.sort == "code" or said & _key_words(place.fact) or len(alike) == 1:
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
            is_said = (
                bool(fact.as_name)
                and not field.details
                and set() < set(essential(fact.value.replace("_", " "))) <= said
            )
        else:
            is_said = set() < _key_words(fact) <= said and bool(fact.on) != bool(NEGATION.search(text))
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
        yield (
            text[start:end],
            own,
            dict(statement.labels).get(start, "") if is_row and text[start:end].strip("| ") else "",
        )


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
    places = [p for p in (records or lone)[:3] if _is_asserted(p) and ledger.has_all(finding.terms - _PRICE, p.page)]
    found = (_as_fields(finding, _around(place), set()) for place in places)
    return next(filter(None, found), None)


def _as_a_call(finding: Finding) -> list[Place] | None:
    """Prove a report by the one successful call of that name, whose arguments or result have all its details."""
    ledger, [report] = finding.scene.ledger, finding.reports
    uses = [use for use in ledger.calls if has_verb(name_of(use.name), report.verb) and not only_looks(use.name)]
    if len(uses) != 1 or uses[0].failed:
        return None
    own = [Place(page, f) for page in ledger.pages if page.passage.source == TOOL + uses[0].name for f in page.facts]
    if any(
        not fact.on or NEGATION.search(fact.text) or (fact.key == "status" and not has_verb(fact.terms, report.verb))
        for _, fact in own
        if fact.on is not None
    ):
        return None
    used = _as_fields(finding, own[:_MOST_FIELDS], {*name_of(uses[0].name), *essential(report.verb)})
    return None if used is None else list(dict.fromkeys([*used, *own[:1]]))


def sources_of(finding: Finding) -> list[Place] | None:
    """Give the facts that prove a statement, or `None` if it is not that plain."""
    if not _PRICE.issuperset(map(stem, finding.unknown)) or any(
        d not in finding.homes and not d.is_count for d in finding.statement.details
    ):
        return None
    is_own_report = any(report.form == "by agent" for report in finding.reports)
    if found := _as_a_sentence(finding):
        return found if not is_own_report or found[0].page.passage.speaker == "tool" else None
    if finding.statement.foreign:
        return None
    by_call = _as_a_call(finding) if len(finding.reports) == 1 else None
    return by_call or (None if is_own_report else _as_a_record(finding))
