"""Where a claim goes against the evidence: its figures, units, dates, names, negations and directions."""

import re
from collections.abc import Sequence

from .._evidence.facts import Fact
from .._evidence.search import Page
from .._language.claims import content
from .._language.cues import CONTRAST, OPPOSITES
from .._language.dates import CLOCK, dates, times, written_apart
from .._language.figures import figures, spelled
from .._language.measures import in_other_units
from .._language.negation import NEGATION
from .._language.question import Question
from .._language.text import contains, occurrences, stem, terms, word_spans, words
from .scope import Scope

_CODE = re.compile(r"\b[A-Z]{1,2}-\d+|\b[\w.+-]{1,64}@[\w-]+\.[\w.]+|(?:(?<=://)(?!www)|(?<=://www\.))[^\s)>\]]+")
# A quotation that runs on into the next sentence has no closing mark in this one.
_QUOTED = re.compile(r"""[“«]([^“”«»]+)|(?<![^\s(])"(\w[^"]*)|(?<![^\s(])['‘](\w(?:[^'‘’]|['’]\w)*)['’]""")
_LEFT_OUT = re.compile(r"\.\.\.|…|\[[^\[\]]*\]")


def _missing_figures(body: str, scope: Scope) -> list[str]:
    missing = [body[start:end] for readings, start, end in times(body) if not readings & scope.times]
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
    for clause in CONTRAST.split(body) if any(page.switches for page in scope.pages) else ():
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


def _repeats(wanted: set[str], fact: Fact) -> bool:
    return len(wanted & fact.terms) >= max(2, 0.75 * len(wanted))


def _reversed(body: str, wanted: set[str], fact: Fact) -> bool:
    """The claim repeats one sentence of the evidence, and only one of the two negates a word that they share."""
    if not _repeats(wanted, fact) or bool(NEGATION.search(body)) == bool(NEGATION.search(fact.text)):
        return False
    # A word that one sentence both affirms and negates decides nothing.
    once = {word for text in (body, fact.text) for word in _negated(text) if terms(text).count(word) == 1}
    return bool(wanted & fact.terms & once)


def _contradicts(body: str, scope: Scope) -> bool:
    """One sentence denies most of what another affirms, and no sentence of the evidence takes the claim's side."""
    said, denies = set(terms(NEGATION.sub(" ", body))) - {"yes"}, bool(NEGATION.search(body))
    near = [fact for page in scope.pages for fact in page.facts if not fact.switch and len(said & fact.terms) > 1]
    allies = {fact.text: fact.terms for fact in near if bool(NEGATION.search(fact.text)) == denies}
    for text in {fact.text for fact in near} - allies.keys():
        known = set(terms(NEGATION.sub(" ", text)))
        denied, affirmed = (said, known) if denies else (known, said)
        if denied <= affirmed and 2 * len(denied) >= len(affirmed) and not any(map(denied.issubset, allies.values())):
            return True
    return False


def _other_subject(body: str, unknown: list[str], fact: Fact) -> list[str]:
    """An opening word has a capital anyway. It is a name if it stands where the evidence has one."""
    first, *rest = words(body) or [""]
    if first not in unknown or len(rest) < 3:
        return []
    known, spans = words(fact.text), word_spans(fact.text)
    before = (at - 1 for at in occurrences(rest[:3], known) if at and content(known[at - 1]))
    return [first] if any(fact.text[spans[at][0]].isupper() for at in before) else []


def _turned_around(body: str, wanted: set[str], fact: Fact) -> list[str]:
    """The claim repeats one sentence of the evidence, with "rose" for "fell" or "under" for "over"."""
    if NEGATION.search(body) or NEGATION.search(fact.text):
        return []
    said, known = {stem(word): word for word in words(body)}, set(map(stem, words(fact.text)))
    return [
        said[min(own & said.keys())]
        for pair in OPPOSITES
        for own, other in (pair, pair[::-1])
        if own & said.keys() and other & known and not (own & known or other & said.keys())
        if _repeats(wanted - own, fact)
    ]


def misquoted(text: str, question: Question, pages: Sequence[Page]) -> list[str]:
    """Each run of three or more words in quotation marks that neither the evidence nor the question has."""
    parts = [part for match in _QUOTED.finditer(text) for part in _LEFT_OUT.split("".join(match.groups("")))]
    return [
        part.strip()
        for part in parts
        if len(said := words(part)) > 2
        and not any("".join(said) in page.squeezed or contains(page.title_words, said) for page in pages)
        and not any(contains(words(fact.text), said) for page in pages if "\\" in page.text for fact in page.facts)
        and not contains(question.words, said)
    ]


def faults_of(body: str, wanted: set[str], unknown: list[str], scope: Scope) -> list[str]:
    """`wanted` is the stems of the claim's words, and `unknown` those of its words that the evidence lacks."""
    names, plain = _names(body), re.sub(r"^\W*No,", "", body)
    denied = _reversed(plain, wanted, scope.fact) or _contradicts(plain, scope)
    return [
        *_missing_figures(body, scope),
        *(word for word in unknown if word in names and not scope.has_code_for(word)),
        *(code for code in _CODE.findall(body) if not any("".join(words(code)) in p.squeezed for p in scope.pages)),
        *_other_subject(body, unknown, scope.fact),
        *_misplaced(body, scope),
        *in_other_units(body, scope.text, money=True),
        *_against_switches(body, scope),
        *_turned_around(body, wanted, scope.fact),
        *(["a negation that differs"] if denied else []),
    ]
