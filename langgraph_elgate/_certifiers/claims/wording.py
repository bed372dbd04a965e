"""Checks a claim's wording against the evidence: names, negations, directions, quotations and single changed words."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import compress

from ..._core.describe import shorten
from ..._evidence.ledger import Place
from ..._evidence.search import Page
from ..._evidence.things import Fact
from ..._language.claims import content
from ..._language.cues import CONDITIONAL, CONTRAST, INTERCHANGEABLE, MODAL, OPPOSITES, OWN_INABILITY, SWITCHED_OFF
from ..._language.measures import unit_named
from ..._language.negation import NEGATION, STATE, is_off
from ..._language.text import contains, occurrences, stem, terms, word_spans, words
from .finding import Fault, Finding, says

# A quotation that runs on into the next sentence has no closing mark in this one.
_QUOTED = re.compile(r"""[“«]([^“”«»]+)|(?<![^\s(])"(\w[^"]*)|(?<![^\s(])['‘](\w(?:[^'‘’]|['’]\w)*)['’]""")
_LEFT_OUT = re.compile(r"\.\.\.|…|\[[^\[\]]*\]")


def _negated(text: str) -> set[str]:
    """The first word that carries meaning after each negation."""
    return {
        stem(word) for match in NEGATION.finditer(text) for word in content(text[match.end() : match.end() + 30])[:1]
    }


_SPELLS_A_CODE = re.compile(r"(?:[ /-][A-Z][\w'’]*){0,3}\** \([A-Z]{2,4}\)")


def names_in(body: str) -> set[str]:
    """Find the capitalised words that open neither a sentence nor a label, and are not spelled out from a code."""
    said = list(zip(words(body), word_spans(body), strict=True))
    label = body.find(":") if body.find(":") < 60 else -1
    return {
        word
        for word, (start, end) in said[1:]
        if body[start].isupper()
        and end - start > 2
        and not (end - start > 6 and body[start:end].isupper())
        and start > label
        and not re.search(r'(?:[:"“(*.|;]| [-–—] |\d)\W*$', body[max(0, start - 3) : start])
        and not _SPELLS_A_CODE.match(body, end)
    }


def is_shortened_in(name: str, near: Sequence[Place]) -> bool:
    """Say whether a fact near a claim has a short form of one of its names, as "Rd" is of "Road"."""
    short = (word for place in near[:5] for word in re.findall(r"\b[A-Z][a-z]{1,3}\b", place.fact.value))
    return any(re.match(".*".join(word.lower()), name) and len(word) < len(name) for word in short)


def _switches(pages: Sequence[Page], named: Sequence[Place]) -> list[tuple[Place, frozenset[str]]]:
    """List the true, false and null fields that bear on a claim: its things', or else those that none disputes."""
    names = {fact.key: name for page in pages for fact, name in page.sheet.switches}
    own = [
        (Place(page, f), names[f.key]) for page, fact in named for f in fact.thing.facts if f.switch and f.key in names
    ]
    found = own or [(Place(page, fact), name) for page in pages for fact, name in page.sheet.switches]
    values = {(place.fact.key, place.fact.on) for place, _ in found}
    return [(p, name) for p, name in found if not any((p.fact.key, on) in values for on in {True, False} - {p.fact.on})]


def _in_the_fields_words(body: str, keys: Iterable[str]) -> str:
    """Write a state as its field's name, or as "not" and that name: "out of stock" is "not in stock"."""
    fields = (STATE.fullmatch(re.sub(r"^is ", "", key)) for key in keys)
    named = {field["core"].lower(): field for field in fields if field}

    def reworded(said: re.Match[str]) -> str:
        field = named.get(said["core"].lower())
        if not field or NEGATION.search(field[0]):
            return said[0]
        return field[0] if is_off(field) == is_off(said) else f"not {field[0]}"

    return STATE.sub(reworded, body) if named else body


def against_switches(
    body: str, pages: Sequence[Page], named: Sequence[Place], *, in_conversation: bool
) -> Iterator[Fault]:
    """Object where a claim affirms a field that is false or null, or denies one that is true.

    An agent also talks of rules and of what could be, so there the field must be all that a plain clause is about.
    """
    switches = _switches(pages, named)
    body = _in_the_fields_words(body, (place.fact.key for place, _ in switches))
    for clause in CONTRAST.split(re.sub(r"^\W*No,", "", body)) if switches else ():
        said, denied, denies = set(terms(clause)), _negated(clause), bool(NEGATION.search(clause))
        off = SWITCHED_OFF.search(clause)
        if off and not any(stem(off[1].lower()) in place.fact.terms for place, _ in switches):
            denied, denies = (set(), False) if denies else (set(terms(clause[: off.start()])), True)
        for place, name in switches:
            on = place.fact.on
            if in_conversation:
                plain = place.fact.terms <= said and len(content(clause)) <= len(place.fact.terms) + 4
                if on is None or not plain or MODAL.search(clause):
                    continue
            if name & denied if on else name & said and (on is None or not denies):
                yield Fault(
                    place.fact.key, f"It goes against a field: {says(place)}.", place, sure=on is not None or not denies
                )


def _repeats(wanted: Collection[str], fact: Fact) -> bool:
    return len(fact.terms.intersection(wanted)) >= max(2, 0.75 * len(wanted))


def _reversed(body: str, wanted: frozenset[str], fact: Fact) -> bool:
    """Say whether the claim repeats a sentence, and only one of the two negates a word that they share."""
    if not _repeats(wanted, fact) or bool(NEGATION.search(body)) == bool(NEGATION.search(fact.text)):
        return False
    # A word that one sentence both affirms and negates decides nothing.
    once = {word for text in (body, fact.text) for word in _negated(text) if terms(text).count(word) == 1}
    return bool(wanted & fact.terms & once)


def _denied_by(body: str, near: Sequence[Place]) -> Place | None:
    """Find a sentence that denies most of what the claim affirms, or the reverse, where none takes the claim's side."""
    said, denies = set(terms(NEGATION.sub(" ", body))) - {"yes"}, bool(NEGATION.search(body))
    agrees = [bool(NEGATION.search(place.fact.text)) == denies for place in near]
    allies = [place.fact.terms for place in compress(near, agrees)]
    for place, is_ally in zip(near, agrees, strict=True):
        if not place.fact.switch and not is_ally:
            known = set(terms(NEGATION.sub(" ", place.fact.text)))
            denied, affirmed = (said, known) if denies else (known, said)
            if (
                len(denied) > 1
                and denied <= affirmed
                and 2 * len(denied) >= len(affirmed)
                and not any(map(denied.issubset, allies))
            ):
                return place
    return None


def _other_subject(body: str, unknown: Collection[str], fact: Fact) -> str | None:
    """Return the opening word if it stands where the evidence has a name. It would have a capital anyway."""
    first, *rest = words(body) or [""]
    if first not in unknown or len(rest) < 3:
        return None
    known, spans = words(fact.text), word_spans(fact.text)
    before = (at - 1 for at in occurrences(rest[:3], known) if at and content(known[at - 1]))
    return first if any(fact.text[spans[at][0]].isupper() for at in before) else None


def _turned_around(body: str, wanted: frozenset[str], fact: Fact) -> str | None:
    """Return the word with which a claim repeats a fact the other way round: "rose" for "fell", "under" for "over"."""
    if NEGATION.search(body) or NEGATION.search(fact.text):
        return None
    said, known = {stem(word): word for word in words(body)}, set(map(stem, words(fact.text)))
    for own, other in (sides for pair in OPPOSITES for sides in (pair, pair[::-1])):
        if own & said.keys() and other & known and not (own & known or other & said.keys()):
            word = said[min(own & said.keys())]
            bound = re.search(rf"\b{word} \W?(\d[\d.,]*\d|\d)", body, re.IGNORECASE)
            if _repeats(wanted - own, fact) or (bound and bound[1] in fact.text):
                return word
    return None


def changed_word(body: str, fact: Fact, *, foreign: bool = False) -> str | None:
    """Return the word that a claim has in place of another, where it otherwise repeats a sentence of the evidence.

    In a language whose negations we do not know, a word that is added or left out counts too.
    """
    said, known = words(body), words(fact.value[:600])
    steps = SequenceMatcher(None, list(map(stem, said)), list(map(stem, known)), autojunk=False).get_opcodes()
    same = sum(end - start for step, start, end, _, _ in steps if step == "equal")
    if same < max(2, 0.7 * len(said)):
        return None
    for at, (step, start, end, first, last) in enumerate(steps):
        inner = 0 < at < len(steps) - 1
        new, old = said[start:end], known[first:last] if inner else known[first:last][: 1 if at else None][-1:]
        if foreign and step != "equal" and (inner or new):
            return " ".join(new or old)
        if inner and step != "equal" and new + old in (["not"], ["never"]):
            return (new + old)[0]
        if step == "replace" and len(new) == len(old) == 1 and (new[0] + old[0]).isalpha():
            pair = {stem(new[0]), stem(old[0])}
            alike = not INTERCHANGEABLE.isdisjoint([*new, *old]) or max(pair, key=len).startswith(min(pair, key=len))
            alike = alike or all(NEGATION.search(text) for text in (" ".join(new), fact.value[:600]))
            alike = alike or any(pair <= side for sides in OPPOSITES for side in sides)
            if (
                not alike
                and not (unit_named(new[0]) and unit_named(new[0]) == unit_named(old[0]))
                and (inner or content(new[0]) or same > 3)
            ):
                return new[0]
    return None


def misquoted(text: str, asked: Sequence[str], pages: Sequence[Page]) -> Iterator[Fault]:
    """Object to three or more words in quotation marks that neither the evidence nor the question has."""
    for part in (part for match in _QUOTED.finditer(text) for part in _LEFT_OUT.split("".join(match.groups("")))):
        if (
            len(said := words(part)) > 2
            and not any("".join(said) in page.squeezed or contains(page.title_words, said) for page in pages)
            and not any(contains(words(fact.text), said) for page in pages if "\\" in page.text for fact in page.facts)
            and not contains(asked, said)
        ):
            yield Fault(part.strip(), f'The evidence does not have the quotation "{shorten(part, 80)}".')


def _is_another_matter(finding: Finding, place: Place) -> bool:
    """Say whether a fact that differs by a negation is a wish, a rule with conditions, or mostly about other things."""
    fact = place.fact
    hedged = bool(CONDITIONAL.search(f"{fact.value} {finding.statement.body}") or MODAL.search(finding.statement.body))
    is_sentence = (
        bool(fact.key)
        or (fact.value.endswith(".") and fact.value.count(",") < 2)
        or place.page.passage.speaker != "system"
    )
    apart = len(fact.terms.intersection(terms(finding.statement.body))) < 0.45 * len(fact.terms)
    hedged = hedged or bool(OWN_INABILITY.search(finding.statement.body))
    return apart or place.page.passage.speaker == "user" or hedged or not is_sentence


def against_wording(
    finding: Finding, near: Sequence[Place], unknown: Collection[str], *, in_conversation: bool
) -> Iterator[Fault]:
    """Object where a claim goes against the facts that are `near` it in wording, the nearest first."""
    body = re.sub(r"^\W*No,", "", finding.statement.body)
    if not near:
        return
    best = near[0]
    denied = best if _reversed(body, finding.terms, best.fact) else _denied_by(body, near)
    if denied and not (in_conversation and _is_another_matter(finding, denied)):
        yield Fault("a negation that differs", f"It says the opposite: {says(denied)}.", denied)
    for place in (best, *(home for homes in finding.homes.values() for home in homes[:1])):
        if place.page.passage.speaker != "user" and (
            word := _turned_around(body, frozenset(map(stem, content(body))), place.fact)
        ):
            yield Fault(word, f'It says "{word}", but {says(place)}.', place)
            break
    if word := _other_subject(body, unknown, best.fact):
        yield Fault(word, f'It says "{word}", but {says(best)}.', best)
    changes = [
        changed_word(body, place.fact)
        for place in near[:3]
        if len(place.fact.terms & finding.terms) == len(best.fact.terms & finding.terms)
    ]
    if changes and all(changes):
        yield Fault(
            changes[0] or "",
            f'It repeats a sentence with "{changes[0]}" in place of another word: {says(best)}.',
            best,
            sure=False,
        )
