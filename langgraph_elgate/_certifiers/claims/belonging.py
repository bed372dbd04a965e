"""Checks that a detail belongs to the thing that the reply ties it to, and not to another record, row or sentence."""

from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from functools import cache
from itertools import islice, pairwise, product
from typing import cast

from ..._evidence.ledger import Ledger, Place
from ..._evidence.things import Fact, Thing, terms_around, terms_of
from ..._language.claims import content
from ..._language.cues import (
    CONDITIONAL,
    COUNT_KEY,
    IN_ORDER,
    LAST_DIGITS,
    MONEY_KEY,
    PRICE_KEY,
    SORT_OF_VALUE,
    SUPPOSES,
    WITH_PARTICLE,
)
from ..._language.details import Detail, details
from ..._language.measures import Unit, unit_named, word_after
from ..._language.negation import NEGATION
from ..._language.text import STOPWORDS, stem, terms, words
from .finding import Fault, Finding, says
from .sources import homes_of

_MOST_THINGS = 40
_LONGEST_LINE = 24


def _identifies(detail: Detail, text: str) -> bool:
    """Say whether a detail of `text` names a thing, as a code, a long number or a card's last digits do."""
    if detail.sort != "number" or detail.unit or not detail.text.isdigit():
        return detail.sort == "code"
    return len(detail.text) > 4 or bool(LAST_DIGITS.search(text, max(0, detail.start - 30), detail.start))


class Names:
    """Finds the records and rows that a piece of a reply names."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.in_text, self.by_identifier = cache(self._in_text), cache(self._by_identifier)

    def _by_details(self, text: str, fits: Callable[[Detail, str], bool]) -> list[Place]:
        named = (detail for detail in details(text, foreign=False) if fits(detail, text))
        return [place for detail in named for place in homes_of(detail, text, self._ledger) if place.fact.key]

    def _by_identifier(self, text: str) -> list[Place]:
        return self._by_details(text, _identifies)

    def _by_words(self, text: str) -> list[Place]:
        """Find the things with the most words in values that the text gives whole."""
        said = set(terms(text))
        found: dict[Place, int] = {}
        for page, term in product(self._ledger.pages, sorted(said)):
            facts = page.sheet.names.get(term, ())
            for fact in facts if len(facts) <= _MOST_THINGS else ():
                if fact.as_name <= said:
                    given = (other.as_name for other in fact.thing.facts[:_MOST_THINGS] if other.as_name <= said)
                    found[Place(page, fact)] = len(fact.as_name.union(*given))
        most = max(found.values(), default=0)
        return [place for place, size in found.items() if size == most]

    def _in_text(self, text: str) -> list[list[Place]]:
        """List what the text names by an identifier, in words, and by a date."""
        ways = (
            self.by_identifier(text),
            self._by_words(text),
            self._by_details(text, lambda d, _: d.sort == "date"),
        )
        return [places for places in ways if 0 < len(places) <= _MOST_THINGS]

    def in_part(self, said: Iterable[str]) -> list[Place]:
        """Find the things whose names have a word that no other name in their passage has, as "Printer jam" may."""
        found = ((page, page.sheet.names.get(term, ())) for page in self._ledger.pages for term in sorted(said))
        return [Place(page, facts[0]) for page, facts in found if len(facts) == 1]

    def nearest(self, finding: Finding) -> list[Place]:
        """Give the things that a claim is about, by its own words or else by what it stands under."""
        layers = (finding.statement.checked, *finding.statement.context)
        return next((named[0] for named in map(self.in_text, layers) if named), [])


def is_related(one: Thing, other: Thing) -> bool:
    """Say whether two things are one, or one is a part of the other."""
    return one in other.lineage() or other in one.lineage()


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


def _states(finding: Finding, values: Iterable[Place]) -> list[Detail]:
    keys = {key for place in values for detail in place.details for key in detail.keys}
    return [detail for detail in finding.details if not keys.isdisjoint(detail.keys)]


def _label(finding: Finding, detail: Detail) -> frozenset[str]:
    """Give the stems of a detail's label, or else of the words just before it."""
    start, _ = finding.part_around(detail)
    before = words(finding.statement.checked[start : detail.start])[-4:]
    beside = frozenset(map(stem, set(before) - STOPWORDS))
    label = terms_of(finding.label_of(detail))
    return label if label and (finding.statement.text[:1] == "|" or beside <= label) else beside


def _of_another_record(finding: Finding, detail: Detail, names: Names) -> Place | None:
    homes, text = finding.homes[detail], finding.statement.checked
    keys, label = {home.fact.key for home in homes if home.fact.key}, _label(finding, detail)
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
            or (names.by_identifier(without) and not depth and sum(_identifies(d, text) for d in finding.details) == 1)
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
                excuses = (finding.part_around(other) for other in _states(finding, own))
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


def _role(key: str) -> frozenset[str]:
    """Give the stems that tell a field from its neighbours: "start" for `start_time`, and "tax" for `tax_rate`."""
    return terms_of(key) - SORT_OF_VALUE or terms_of(key)


def _under_another_key(finding: Finding, detail: Detail) -> Place | None:
    """Find the field that a detail's label names, where the detail is that of another field of the same record."""
    label, text = _label(finding, detail), finding.statement.checked
    # A key spells "pick-up" as one word.
    joined = {stem(head + tail) for head, tail in pairwise(words(text)) if tail in STOPWORDS and stem(head) in label}
    label, claimed, rivals = label | joined, {*terms(text), *label, *joined}, []
    for page, home in finding.homes[detail]:
        named = [Place(page, f) for f in home.thing.facts if f.key and set() < _role(f.key) <= label]
        rivals += (alike := [place for place in named if any(d.sort == detail.sort for d in place.details)])
        if not alike or not claimed.isdisjoint(_role(home.key)):
            return None
    return rivals[0] if rivals and not _states(finding, rivals) else None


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
            if alike and (verb, particle) in _particles(place.fact.text) and not _states(finding, [place]):
                return place
    return None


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
    is_price = detail.is_money and any(map(PRICE_KEY.fullmatch, _label(finding, detail)))
    if is_price and prices and not _states(finding, prices):
        return Fault(detail.text, f"It says {detail.text}, but {says(prices[0])}.", prices[0])
    return Fault(detail.text, f"It says {detail.text}, but {says(homes[0])}.", homes[0], sure=False)


def is_supposed(place: Place) -> bool:
    """Say whether a fact is something that the user only asks or supposes."""
    return place.page.passage.speaker == "user" and bool(SUPPOSES.search(place.fact.value))


def _is_labelled_as_at_home(finding: Finding, detail: Detail) -> bool:
    label = terms_of(finding.label_of(detail))
    return any(label & terms_of(home.fact.key) for home in finding.homes[detail])


def misplaced(
    finding: Finding, detail: Detail, ledger: Ledger, names: Names, amounts: Container[Hashable]
) -> Fault | None:
    """Object to a detail that the evidence gives, but for something else. `amounts` are all the reply's."""
    if _identifies(detail, finding.statement.checked) or (
        detail.is_count and not _is_labelled_as_at_home(finding, detail)
    ):
        place = in_another_sentence(finding, detail, ledger) if detail.is_count else None
    else:
        place = _of_another_record(finding, detail, names) or _under_another_key(finding, detail)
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
