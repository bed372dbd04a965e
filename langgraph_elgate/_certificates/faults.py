"""Where a claim goes against the evidence: its figures, units, dates, names, negations and directions."""

import re
from collections.abc import Iterator

from .._answers.claims import content
from .._answers.dates import dates, written_apart
from .._answers.figures import figures, spelled
from .._evidence.facts import NEGATION, Fact
from .._text import stem, terms, word_spans, words
from .scope import Scope

CLOCK = re.compile(r"\b(\d{1,2})(?::(\d\d?))? ?([ap])\.?m\b|\b(\d{1,2}):(\d\d?)\b", re.IGNORECASE)
_CLAUSE = re.compile(r"[;.]|\b(?:but|however|while|although|though|whereas|yet)\b", re.IGNORECASE)
_CODE = re.compile(r"\b[A-Z]{1,2}-\d+")
_NUMBER = r"\d[\d,]*(?:\.\d+)?"
_MEASURES = [
    re.compile(rf"(?P<unit>[$€£¥₹]) ?(?P<number>{_NUMBER})"),
    re.compile(
        rf"(?P<number>{_NUMBER})[ -](?:business |working |calendar )?"
        r"(?P<unit>second|minute|hour|day|week|month|year)s?\b"
    ),
    re.compile(rf"(?P<number>{_NUMBER}) ?(?P<unit>[mk]?g|m?l|[mck]?m|[kmgt]b|lb|oz)s?\b"),
]
_OPPOSITES = [
    [frozenset(map(stem, side.split())) for side in pair.split("|")]
    for pair in (
        "over above more higher greater maximum | under below less fewer lower minimum",
        "increase rise rose risen grow grew grown | decrease fall fell fallen drop decline shrank",
        "before earlier | after later",
        "include | exclude",
        "profit | loss",
    )
]


def _times(text: str) -> Iterator[tuple[str, int]]:
    """Times of day as minutes on a 12-hour dial, so that 5 PM is 17:00."""
    for match in CLOCK.finditer(text):
        yield match[0], int(match[1] or match[4]) % 12 * 60 + int(match[2] or match[5] or 0)


def _missing_figures(body: str, scope: Scope) -> list[str]:
    missing = [said for said, time in _times(body) if time not in [known for _, known in _times(scope.text)]]
    for iso, start, end in dates(body):
        if iso not in scope.dates and not written_apart(iso, scope.text):
            missing.append(body[start:end])
        body = body[:start] + " " * (end - start) + body[end:]
    body = CLOCK.sub(" ", body)
    counted = [
        f
        for f in spelled(body)
        if f.value > 3 or re.match(r" (?:\w+ )?(?:day|week|month|year|hour|minute)", body[f.end :])
    ]
    return missing + [body[f.start : f.end].strip() for f in [*figures(body), *counted] if not scope.has(f)]


def _names(body: str) -> set[str]:
    """Capitalised words that do not open the sentence. In a heading every word has a capital, so none is a name."""
    said = list(zip(words(body), word_spans(body), strict=True))
    label = body.find(":") if body.find(":") < 60 else -1
    return {
        word
        for word, (start, end) in said[1:]
        if body[start].isupper()
        and end - start > 2
        and start > label
        and not re.search(r'[:"“(*.]\W*$', body[max(0, start - 3) : start])
    }


def _misplaced(body: str, scope: Scope) -> list[str]:
    """A figure that the evidence gives for something else, where the sentence that fits has another."""
    wrong = []
    sentences = [fact for page in scope.pages for fact in page.facts if "|" not in fact.text]
    for part in re.split(r"[;,] | and ", body) if re.search(r"\d", body) else ():
        said = set(terms(part))
        about = {term for term in said if not term[0].isdigit()}
        best = max(sentences, key=lambda fact: len(about & fact.terms), default=None)
        if best and len(about & best.terms) >= 3 and any(term[0].isdigit() for term in best.terms - said):
            homes = {n: [len(about & f.terms) for f in sentences if n in f.terms] for n in sorted(said - about)}
            wrong += [number for number, shared in homes.items() if shared and max(shared) <= 1]
    return wrong


def _against_switches(body: str, scope: Scope) -> list[str]:
    """A field that is true supports no denial, one that is false only a denial, and one that is null nothing."""
    wrong = []
    for clause in _CLAUSE.split(body) if any(page.switches for page in scope.pages) else ():
        said, denied = set(terms(clause)), _negated(clause)
        for fact, name in (switch for page in scope.pages for switch in page.switches):
            if name & denied if fact.on else name & said and (fact.on is None or not NEGATION.search(clause)):
                wrong.append(fact.switch or "")
    return wrong


def _negated(text: str) -> set[str]:
    """The first word that carries meaning after each negation."""
    return {
        stem(word) for match in NEGATION.finditer(text) for word in content(text[match.end() : match.end() + 30])[:1]
    }


def _other_units(body: str, scope: Scope) -> list[str]:
    """30 weeks where the evidence has only 30 days, or euros for dollars."""
    wrong = []
    for measure in _MEASURES if re.search(r"\d", body) else ():
        for said in measure.finditer(body.lower()):
            units = {m["unit"] for m in measure.finditer(scope.text.lower()) if m["number"] == said["number"]}
            if units and said["unit"] not in units:
                wrong.append(said[0])
    return wrong


def _repeats(wanted: set[str], fact: Fact) -> bool:
    return len(wanted & fact.terms) >= max(2, 0.75 * len(wanted))


def _reversed(body: str, wanted: set[str], fact: Fact) -> bool:
    """The claim repeats one sentence of the evidence, and only one of the two negates a word that they share."""
    if not _repeats(wanted, fact) or bool(NEGATION.search(body)) == bool(NEGATION.search(fact.text)):
        return False
    # A word that one sentence both affirms and negates decides nothing.
    once = {word for text in (body, fact.text) for word in _negated(text) if terms(text).count(word) == 1}
    return bool(wanted & fact.terms & once)


def _overrides_a_denial(body: str, wanted: set[str], scope: Scope) -> bool:
    """The claim mainly affirms what one sentence denies, and no other sentence does."""
    facts = [] if NEGATION.search(body) else [fact for page in scope.pages for fact in page.facts if not fact.switch]
    for denial in (fact for fact in facts if len(wanted & fact.terms) > 1 and NEGATION.search(fact.text)):
        denied = set(map(stem, content(denial.text)))
        mainly = denied <= wanted and 2 * len(denied) >= len(wanted)
        if mainly and not any(denied <= fact.terms and not NEGATION.search(fact.text) for fact in facts):
            return True
    return False


def _turned_around(body: str, wanted: set[str], fact: Fact) -> list[str]:
    """The claim repeats one sentence of the evidence, with "rose" for "fell" or "under" for "over"."""
    if NEGATION.search(body) or NEGATION.search(fact.text):
        return []
    said, known = {stem(word): word for word in words(body)}, set(map(stem, words(fact.text)))
    return [
        said[min(own & said.keys())]
        for pair in _OPPOSITES
        for own, other in (pair, pair[::-1])
        if own & said.keys() and other & known and not (own & known or other & said.keys())
        if _repeats(wanted - own, fact)
    ]


def faults_of(body: str, wanted: set[str], unknown: list[str], scope: Scope) -> list[str]:
    """`wanted` is the stems of the claim's words, and `unknown` those of its words that the evidence lacks."""
    names, plain = _names(body), re.sub(r"^\W*No,", "", body)
    denied = _reversed(plain, wanted, scope.fact) or _overrides_a_denial(body, wanted, scope)
    return [
        *_missing_figures(body, scope),
        *(word for word in unknown if word in names and not scope.has_code_for(word)),
        *(code for code in _CODE.findall(body) if not any("".join(words(code)) in p.squeezed for p in scope.pages)),
        *_misplaced(body, scope),
        *_other_units(body, scope),
        *_against_switches(body, scope),
        *_turned_around(body, wanted, scope.fact),
        *(["a negation that differs"] if denied else []),
    ]
