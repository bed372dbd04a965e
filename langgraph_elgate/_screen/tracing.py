"""Finds where the evidence gives an identifier, a date, a time or an amount, however each writes it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice, takewhile
from typing import cast

from .._evidence.ledger import Ledger, Place
from .._language.cues import ROUGHLY, SUPPOSES
from .._language.details import Detail, is_link
from .._language.measures import UNITS, converted
from .._verifier import Assertion, Established, Evidence, Quotation, gives, verify_reply

_ENOUGH, _ENOUGH_SENTENCES, _ENOUGH_PAGES = 8, 2, 2
"""The most places, sentences and passages kept for one detail. Each passage that is looked at must be parsed."""
_MOST_TRIES = 400
_LARGEST_IN_WORDS = 100
_UNIX_TIMES = ((1e9, 3e9), (1e12, 3e12))


def is_supposed(place: Place) -> bool:
    """Say whether a fact is something that the user only asks or supposes."""
    return place.page.passage.speaker == "user" and bool(SUPPOSES.search(place.fact.value))


def as_meant(detail: Detail, text: str) -> Detail:
    """Read "about 6,000" as rounded to its thousands."""
    if detail.sort != "number" or not ROUGHLY.search(text, max(0, detail.start - 16), detail.start):
        return detail
    digits = str(round(abs(detail.value) / detail.step))
    return replace(detail, step=2 * detail.step * 10 ** min(len(digits) - len(digits.rstrip("0")), len(digits) - 1))


def _is_in_two_parts(detail: Detail) -> bool:
    """Say whether a detail is a length of time in hours and minutes."""
    return detail.unit == UNITS["min"] and detail.text[0].isdigit() and any(map(str.isalpha, detail.text))


def _numbers_for(detail: Detail) -> Iterator[tuple[float, float]]:
    """Yield each range in which a number may lie for its fact to give the detail, the likeliest first."""
    if detail.sort == "date":
        yield from ((day, day) for _, day in cast(tuple[tuple[int, int], ...], detail.keys))
    elif detail.sort == "time":
        hours = [int(str(key)[1:3]) for key in detail.keys]
        yield from ((hour, hour) for hour in {*hours, *(hour % 12 or 12 for hour in hours)})
    if detail.sort != "number":
        yield from _UNIX_TIMES
        return
    size, slack = abs(detail.value), detail.step / 2 + 1e-9
    scales = (1, 100, 0.01, *((1e-3, 1e-6, 1e-9) if size >= 1000 else ()))
    yield from (((size - slack) * scale, (size + slack) * scale) for scale in scales)
    yield from ((key, key) for key in detail.keys if isinstance(key, float))
    if _is_in_two_parts(detail):
        yield (first := float("".join(takewhile(str.isdigit, detail.text)))), first
    for unit in dict.fromkeys(UNITS.values()):
        if detail.unit and unit != detail.unit and unit.dimension == detail.unit.dimension:
            ends = [abs(converted(detail.value + way * slack, detail.unit, unit) or 0) for way in (-1, 1)]
            yield from [(min(ends), max(ends))] if unit.size else []


def _in_parts(detail: Detail, place: Place) -> bool:
    """Say whether a fact has a detail inside something longer, or its record has it in two fields."""
    if detail.sort == "time" or _is_in_two_parts(detail):
        return bool(place.fact.key) and Established([place.beside]).covers(detail)
    is_bare = detail.text.isdigit() and not detail.unit and not detail.is_count
    return is_bare and Established([place.fact.text]).covers(detail)


def _of_code(detail: Detail, ledger: Ledger) -> Iterator[Place]:
    """Yield the places that have an identifier, with any gaps or signs between its parts."""
    key = str(detail.keys[0])
    if is_link(detail):
        yield from ledger.with_link(key)
        # A source may give an address with no scheme.
        bare = rf"(?<![\w./@-]){re.escape(key)}/?(?![\w/-]|\.\w)"
        yield from ledger.matching(bare, "".join(filter(str.isalnum, key)))
        return
    pieces = re.findall(r"[^\W\d_]+|\d+", detail.text.lower())
    gap = r"[\W_]{0,3}"
    written = gap.join(gap.join(piece) if len(pieces) > 2 and piece.isdigit() else piece for piece in pieces)
    # A hash is usually given by its start.
    end = "" if len(key) >= 7 and set(key) <= set("0123456789abcdef") else r"(?![a-z\d])"
    first = re.escape(written[:1])
    # With its first letter ahead of the look-behind, the pattern is searched for many times faster.
    yield from ledger.matching(rf"{first}(?:(?<![a-z\d].)|(?<=\\[nt].)){written[1:]}{end}", "".join(pieces))


def _is_enough(found: Sequence[Place]) -> bool:
    asserted = [place for place in found if place.page.passage.speaker != "user"]
    sentences, pages = sum(not place.fact.key for place in asserted), {place.page for place in asserted}
    return len(found) >= _ENOUGH or sentences >= _ENOUGH_SENTENCES or len(pages) >= _ENOUGH_PAGES


def _giving(wanted: Detail, places: Iterable[tuple[Place, int]], tried: dict[Place, None]) -> list[Place]:
    """Pick the first places that give a detail, and add all that are looked at to those `tried`."""
    found: list[Place] = []
    for place, offset in islice(places, _MOST_TRIES):
        tried[place] = None
        if place not in found and any(gives(given, wanted) for given in place.details_near(offset)):
            found.append(place)
            if _is_enough(found):
                break
    return found


def homes_of(detail: Detail, text: str, ledger: Ledger) -> list[Place]:
    """List the facts that give a detail of `text`: as it is, or else converted, in words or in parts."""
    if detail.sort == "code":
        by_page = islice(groupby(_of_code(detail, ledger), lambda place: place.page), 2 * _ENOUGH_PAGES)
        return list(dict.fromkeys(place for _, places in by_page for place in islice(places, _ENOUGH)))
    wanted, tried = as_meant(detail, text), dict[Place, None]()
    ways = (_giving(wanted, ledger.between(*ends), tried) for ends in _numbers_for(wanted))
    # A date may be read two ways, and a time on either clock.
    found = next(filter(None, ways), []) if detail.sort == "number" else list(chain.from_iterable(ways))
    if not found and detail.sort == "number" and detail.step == 1 and detail.value <= _LARGEST_IN_WORDS:
        found = _giving(wanted, ledger.spelling(detail.value), tried)
    # A card's last digits are as often inside its id as alone.
    if not found or len(detail.text) == 4:
        found += islice((place for place in islice(tried, 5 * _ENOUGH) if _in_parts(detail, place)), _ENOUGH)
    return list(dict.fromkeys(found))


def conversion(detail: Detail, place: Place) -> list[str]:
    """Write the working that takes a field's bare number to a detail, as from cents, if one is needed."""
    value = place.fact.value
    if detail.sort != "number" or not value.isdigit() or not float(value) or float(value) in detail.keys:
        return []
    rate = float(value) / (abs(detail.value) or 1)
    return [f"{value} {'/' if rate > 1 else '*'} {round(max(rate, 1 / rate))} == {abs(detail.value):.10g}"]


def quotation(place: Place) -> Quotation:
    return Quotation(place.page, place.fact.start, place.fact.end)


def is_verified(detail: Detail, place: Place, evidence: Evidence) -> bool:
    """Say whether the verifier accepts a fact as a detail's source."""
    assertion = Assertion(detail.text, "backed", [quotation(place)], conversion(detail, place))
    return bool(verify_reply([assertion], detail.text, [((0, len(detail.text)), [detail])], evidence)[0].verdict)
