"""The certificate for prose that needs no model: each claim's figures, names and words are in the evidence."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from .._answers.claims import Statement, content, statements
from .._answers.dates import dates
from .._answers.figures import Figure, figures, same_figure, spelled
from .._answers.question import Question
from .._evidence.facts import NEGATION, Fact, is_record
from .._evidence.search import Page
from .._record import Certificate, Claim
from .._text import stem, terms, word_spans, words

PASSAGES = 3
"""The most passages that one claim may draw on."""

_SHORT_REPLY = 3
_FAULT, _STRETCH = 0.7, 0.95

_CLOCK = re.compile(r"\b(\d{1,2})(?::(\d\d?))? ?([ap])\.?m\b|\b(\d{1,2}):(\d\d?)\b", re.IGNORECASE)
_CLAUSE = re.compile(r"[;.]|\b(?:but|however|while|although|though|whereas|yet)\b", re.IGNORECASE)


def _times(text: str) -> Iterator[tuple[str, int]]:
    """Times of day as minutes on a 12-hour dial, so that 5 PM is 17:00."""
    for match in _CLOCK.finditer(text):
        yield match[0], int(match[1] or match[4]) % 12 * 60 + int(match[2] or match[5] or 0)


class _Scope:
    """The few passages that one claim may draw on. Words scattered over fifty passages would support anything."""

    def __init__(self, wanted: set[str], pages: Sequence[Page]) -> None:
        self.pages: list[Page] = []
        self.terms: set[str] = set()
        left = list(pages)
        while left and len(self.pages) < PASSAGES:
            best = max(left, key=lambda page: len((wanted - self.terms) & page.terms))
            left.remove(best)
            self.pages.append(best)
            self.terms |= best.terms
        self.page, self.fact = max(
            ((page, fact) for page in self.pages for fact in page.facts),
            key=lambda pair: len(wanted & pair[1].terms),
            default=(self.pages[0], Fact("", 0, 0)),
        )

    @cached_property
    def text(self) -> str:
        return "\n".join(f"{page.passage.title}\n{page.text}" for page in self.pages)

    def has_code_for(self, name: str) -> bool:
        """Records shorten places, as CA for California."""
        return any(
            name[0] == a.lower() and b.lower() in name[1:]
            for a, b in re.findall(r"""["'] ?([A-Z])([A-Z])["']""", self.text)
        )

    def has(self, figure: Figure) -> bool:
        return any(
            same_figure(figure, found) or abs(figure.value) == abs(found.value)
            for page in self.pages
            for found in page.figures
        )

    def knows(self, word: str) -> bool:
        """Stems miss "safety" for "safe", so a long shared start counts too."""
        root = stem(word)
        return root in self.terms or (len(root) > 4 and any(root[:6] in page.squeezed for page in self.pages))


def _missing_figures(body: str, scope: _Scope) -> list[str]:
    missing = [said for said, time in _times(body) if time not in [known for _, known in _times(scope.text)]]
    for iso, start, end in dates(body):
        if iso not in [known for known, _, _ in dates(scope.text)] and iso[:4] not in scope.text:
            missing.append(body[start:end])
        body = body[:start] + " " * (end - start) + body[end:]
    body = _CLOCK.sub(" ", body)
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


def _misplaced(body: str, scope: _Scope) -> list[str]:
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


def _against_switches(body: str, scope: _Scope) -> list[str]:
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


def _reversed(body: str, wanted: set[str], fact: Fact) -> bool:
    """The claim repeats one sentence of the evidence, and only one of the two negates a word that they share."""
    shared, body = wanted & fact.terms, re.sub(r"^\W*No,", "", body)
    if len(shared) < max(2, 0.75 * len(wanted)) or bool(NEGATION.search(body)) == bool(NEGATION.search(fact.text)):
        return False
    return bool(shared & (_negated(body) | _negated(fact.text)))


def _rests_on(new: int, said: int, claims: int, from_record: bool) -> bool:
    """Each claim is another chance of a false alarm, so a long reply's claims get more room.

    Turning a record into sentences takes words that no field has, so those get more still.
    """
    if claims <= _SHORT_REPLY:
        return new >= min(2, said) and new >= said / 2
    return new >= min(3, said) and new >= said * (0.8 if from_record else 0.5)


def check_claim(
    statement: Statement, question: Question, pages: Sequence[Page], claims: int = 1
) -> tuple[Claim, list[str]]:
    """The claim, and its hard faults: the figures, dates, names and negations that go against the evidence."""
    body = statement.body
    said = list(dict.fromkeys(content(_CLOCK.sub(" ", body))))
    wanted = set(map(stem, said))
    scope, names = _Scope(wanted, pages), _names(body)
    unknown = [word for word in said if not word[0].isdigit() and not scope.knows(word)]
    faults = [
        *_missing_figures(body, scope),
        *(word for word in unknown if word in names and not scope.has_code_for(word)),
        *_misplaced(body, scope),
        *_against_switches(body, scope),
        *(["a negation that differs"] if _reversed(body, wanted, scope.fact) else []),
    ]
    new = [word for word in unknown if stem(word) not in question.terms]
    supported = not faults and not (new and _rests_on(len(new), len(said), claims, is_record(scope.page.text)))
    claim = Claim(
        text=statement.text,
        reply_start=statement.start,
        reply_end=statement.end,
        supported=supported,
        missing=list(dict.fromkeys([*faults, *new])),
        **(scope.page.cite(scope.fact.start, scope.fact.end) if supported else {}),
    )
    return claim, faults


def of_claims(claims: list[Claim], method: str, strength: float | None = None) -> Certificate:
    """A reply is certified when it makes a claim, and every claim is supported."""
    failed = sum(not claim.supported for claim in claims)
    note = f"{failed} of {len(claims)} claims lack support." if failed else None if claims else "It makes no claim."
    return Certificate(
        support="unsupported" if note else "supported", method=method, note=note, claims=claims, strength=strength
    )


def certify_prose(reply: str, question: Question, pages: Sequence[Page]) -> Certificate:
    """`strength` is the share of the reply's words that the evidence has, marked down for each claim that fails."""
    made = statements(reply)
    checked = [check_claim(statement, question, pages, len(made)) for statement in made]
    size = sum(len(set(content(statement.body))) for statement in made)
    strength = max(0.0, 1 - sum(len(claim.missing) for claim, _ in checked) / size) if size else 0.0
    for claim, faults in checked:
        strength *= _FAULT if faults else 1 if claim.supported else _STRETCH
    return of_claims([claim for claim, _ in checked], "claims", round(strength, 4))
