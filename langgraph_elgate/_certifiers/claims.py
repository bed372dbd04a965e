"""The certificate for prose that needs no model: each claim's figures, names and words are in the evidence."""

from collections.abc import Sequence
from typing import cast

from .._core.proof import Certificate, Claim, unchecked
from .._core.standing import consensus_of
from .._evidence.facts import is_record
from .._evidence.search import Page
from .._language.claims import Statement, content, statements
from .._language.dates import CLOCK
from .._language.question import Question
from .._language.text import stem
from .faults import faults_of, misquoted
from .protocol import Inquiry, Rule
from .scope import Scope

_SHORT_REPLY = 3
_FAULT, _STRETCH = 0.7, 0.95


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
    """The claim, and its hard faults, which no model may excuse."""
    body = statement.body
    said = list(dict.fromkeys(content(CLOCK.sub(" ", body))))
    wanted = set(map(stem, said))
    scope = Scope(wanted, pages)
    unknown = [word for word in said if not word[0].isdigit() and not scope.knows(word)]
    faults = faults_of(body, wanted, unknown, scope) + misquoted(statement.text, question, pages)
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


def claims_of(turn: Inquiry, reply: str) -> Certificate:
    """Check a reply's claims against the evidence, once in a turn."""
    if (key := ("claims", reply)) not in turn.memo:
        turn.memo[key] = certify_prose(reply, turn.question, turn.pages)
    return cast(Certificate, turn.memo[key])


def _check(turn: Inquiry) -> list[Certificate]:
    if turn.pages and claims_of(turn, consensus_of(turn.record).text or "").claims:
        return [claims_of(turn, candidate.text or "") for candidate in turn.record.candidates]
    return [unchecked("No reply makes a claim." if turn.pages else None) for _ in turn.record.candidates]


CLAIMS = Rule(_check)
