"""Screens a reply, one statement at a time. A statement's verdict does not depend on what follows it."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from .._core.proof import Citation, Claim, Operand
from .._evidence.ledger import Place
from .._evidence.things import terms_around
from .._language.claims import content, is_courtesy
from .._language.statements import Statement, statements
from .._language.text import stem
from .._verifier import Assertion, Evidence, gives, verify_reply
from . import actions, details, plain, records
from .finding import Finding, Objection, Scene
from .tracing import conversion, is_supposed, quotation

RULES: dict[str, Callable[[Finding], Iterable[Objection]]] = {
    "failed call": actions.failed_call,
    "missing call": actions.missing_call,
    "invented link": details.invented_link,
    "invented identifier": details.invented_identifier,
    "wrong record": records.wrong_record,
    "wrong switch": records.wrong_switch,
    "untraced figure": details.untraced_figure,
    "unknown name": details.unknown_name,
    "unknown wording": details.unknown_wording,
}
"""Every objection that the screen can make, by the name that a claim gives as its `cause`."""
ABOUT_ACTIONS = ("failed call", "missing call")

_MOST_DETAILS = 100
"""A statement with more details than this is not read, since each is compared with the others."""
_SHORT_HEADING = 4
_OBJECTION, _UNPROVED = 0.7, 0.95
"""What a reply's strength is multiplied by for a claim with an objection, and for one that is not proved."""


class Ruling(NamedTuple):
    """The screen's verdict on one statement."""

    finding: Finding
    claim: Claim

    @property
    def is_settled(self) -> bool:
        """Whether a model that reads wording has nothing to add: it is proved, or more than its wording is at fault."""
        claim = self.claim
        return claim.supported or claim.cause not in (None, "unknown wording") or not self.is_prose

    @property
    def is_prose(self) -> bool:
        return self.finding.asserts or self.finding.statement.foreign

    @property
    def must_wait(self) -> bool:
        """Whether it is unsupported, or would be if the reply were known to be about the evidence."""
        return self.claim.support == "unsupported" or bool(details.untraced(self.finding))


def makes_no_claim(statement: Statement) -> bool:
    """Say whether a statement is courtesy, a question, a table's header or a short heading, with no detail in it."""
    text = statement.plain.rstrip("*) ")
    if statement.details or statement.role == "code":
        return False
    if statement.role in ("header", "footnote") or text.endswith(("?", "？")):
        return True
    said = content(text)
    is_a_title = len(said) <= _SHORT_HEADING and not any(word.endswith("ed") for word in said)
    return is_courtesy(text) or (is_a_title and (statement.role == "heading" or text.endswith(":")))


def claims_in(reply: str) -> list[Statement]:
    """List the statements of a reply that make a claim."""
    return [statement for statement in statements(reply) if not makes_no_claim(statement)]


def _likeliest(finding: Finding, homes: Sequence[Place]) -> Place:
    return max(homes[:20], key=lambda place: (not is_supposed(place), len(finding.terms & terms_around(place.fact))))


class Screen:
    """Screens replies against one turn's evidence. It remembers its verdicts, since samples and streams repeat."""

    def __init__(self, scene: Scene, evidence: Evidence) -> None:
        self.scene, self._evidence = scene, evidence
        self._known: dict[Hashable, Ruling] = {}

    def _proof(self, finding: Finding) -> list[Place] | None:
        """Give the facts that prove a statement, if it is plain and the verifier accepts them."""
        text, own = finding.statement.text, finding.statement.details
        if not (places := plain.sources_of(finding)):
            return None
        pairs = ((detail, place) for detail in own for place in places if any(gives(d, detail) for d in place.details))
        working = [line for pair in pairs for line in conversion(*pair)]
        assertion = Assertion(text, "backed", list(map(quotation, places)), working)
        [verdict] = verify_reply([assertion], text, [((0, len(text)), own)], self._evidence)
        return places if verdict.verdict else None

    def _ruling(self, statement: Statement) -> Ruling:
        finding = Finding(statement, self.scene)
        claim = Claim(text=statement.text, reply_start=0, reply_end=0, supported=False, checked=False)
        if len(statement.details) > _MOST_DETAILS:
            return Ruling(finding, claim.model_copy(update={"reason": "It has too many details to check."}))
        # Any long text has a small count by chance, so that is traced only as a part of a plain statement.
        traced = ((d, self.scene.homes_of(d, statement.plain)) for d in statement.details if not d.is_count)
        finding.homes = {detail: homes for detail, homes in traced if homes}
        objections = [(name, objection) for name, rule in RULES.items() for objection in rule(finding)]
        if any(page.passage.speaker == "agent" for page in self.scene.ledger.pages):
            # A sub-agent makes calls that this conversation does not show.
            objections = [found for found in objections if found[0] != "missing call"]
        objections.sort(key=lambda found: not found[1].is_fault)
        proved = None if objections else self._proof(finding)
        wrong = [objection.what for _, objection in objections if objection.what]
        for detail, homes in finding.homes.items():
            if detail.text not in wrong:
                proving = [place for place in proved or () if any(gives(given, detail) for given in place.details)]
                claim.sources.append(Operand(value=detail.text, **_likeliest(finding, proving or homes).cite()))
        claim.sources += [Operand(value=o.what, **o.place.cite()) for _, o in objections if o.place]
        new = [] if statement.foreign else [word for word in finding.unknown if stem(word) not in self.scene.asked]
        claim.missing = list(dict.fromkeys(wrong if wrong or (objections == [] and proved) else new))
        if proved:
            cited = Citation(**proved[0].cite()).model_dump()
            return Ruling(finding, claim.model_copy(update={"supported": True, "checked": True, **cited}))
        if objections:
            claim.cause, first = objections[0]
            claim.checked, claim.doubted, claim.reason = True, not first.is_fault, first.reason
        else:
            claim.reason = "No rule can check its wording."
        return Ruling(finding, claim)

    def rulings(self, made: Sequence[Statement]) -> list[Ruling]:
        """Give a verdict on each statement that makes a claim."""
        found = []
        for statement in made:
            if makes_no_claim(statement):
                continue
            key = statement.text, statement.role, statement.context, statement.labels, statement.foreign
            if key not in self._known:
                self._known[key] = self._ruling(statement)
            finding, claim = self._known[key]
            placed = claim.model_copy(update={"reply_start": statement.start, "reply_end": statement.end})
            found.append(Ruling(finding, placed))
        return found


def strength_of(rulings: Sequence[Ruling]) -> float:
    """Give the share of a reply's words that the evidence has, marked down for each claim that is not proved."""
    size = sum(len(r.finding.said) + len(r.finding.statement.details) for r in rulings)
    lacking = sum(len({*r.finding.unknown, *r.claim.missing}) for r in rulings if not r.finding.statement.foreign)
    strength = max(0.0, 1 - lacking / size) if size else 0.0
    for ruling in rulings:
        strength *= {"supported": 1, "unchecked": _UNPROVED, "unsupported": _OBJECTION}[ruling.claim.support]
    return round(strength, 4)
