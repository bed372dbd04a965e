"""Checks each claim of a reply with no model: it is supported, unsupported for a reason, or not checked."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..._core.proof import Citation, Claim, Operand
from ..._evidence.facts import is_record
from ..._evidence.ledger import Ledger, Place
from ..._evidence.search import Page
from ..._evidence.things import Fact, terms_around
from ..._evidence.tools import TOOL
from ..._language.claims import Statement, content, statements
from ..._language.cues import FIRST_PERSON, MODAL, OWN_INABILITY, USERS_OWN
from ..._language.measures import unit_named
from ..._language.negation import NEGATION
from ..._language.question import Question
from ..._language.reply import visible
from ..._language.reports import PERSONAL, only_looks, spaced
from ..._language.text import NAME, contains, is_english, stem, terms, words
from ..._models.types import Json
from .actions import Reports
from .doubts import is_in_doubt
from .finding import Fault, Finding, says
from .names import Names, is_supposed
from .sourcing import Sourcing
from .values import mixed_up, wrong_label
from .wording import against_switches, against_wording, changed_word, is_shortened_in, misquoted, names_in

_PASSAGES = 3
"""The most passages that a claim's wording may draw on. Words scattered over fifty would support anything."""
_NEAR = 30
_ABBREVIATION = re.compile(r"\b[A-Z]{2,4}\b(?!-\d)")
_ABOUT_THE_EVIDENCE = 0.6
"""With no fresh evidence, a reply is held to the conversation only if this share of its words come from there."""
_FAULT, _STRETCH = 0.7, 0.95
"""What a proof's strength is multiplied by for a claim with a fault, and for one whose wording strays."""
_SHORT_REPLY = 3


def _rests_on(new: int, said: int, claims: int, from_record: bool) -> bool:
    """Each claim is another chance of a false alarm, so a long reply's claims get more room.

    Turning a record into sentences takes words that no field has, so those get more still.
    """
    if claims <= _SHORT_REPLY:
        return new >= min(2, said) and new >= said / 2
    return new >= min(3, said) and new >= said * (0.8 if from_record else 0.5)


class Ruling(NamedTuple):
    """A claim, and what a model may do with it."""

    statement: Statement
    claim: Claim
    faults: list[Fault]
    settled: bool
    """A rule has decided it, so no model is asked."""
    closed: bool
    """The evidence should hold it, so a lack of support counts against it."""


@dataclass
class Setting:
    """What the checker knows of the turn, besides its evidence."""

    question: Question
    in_conversation: bool = False
    has_fresh_evidence: bool = True
    """Documents came with the question, or a tool answered since it was asked."""
    tools: Collection[str] = ()
    earlier_replies: Sequence[str] = ()
    reports_actions: bool = False
    """The reply is an agent's, so "I have sent it" needs a tool call."""


class Checker:
    """Checks replies against one turn's evidence."""

    def __init__(self, ledger: Ledger, setting: Setting) -> None:
        self.setting = setting
        self._ledger = Ledger([page for page in ledger.pages if page.passage.speaker != "call"], ledger.calls)
        self._names = Names(self._ledger)
        self._sourcing = Sourcing(
            self._ledger, ledger, self._names, setting.earlier_replies, in_conversation=setting.in_conversation
        )

    def _scope(self, wanted: frozenset[str]) -> list[Page]:
        """Pick the few passages that cover most of a claim's words. In a conversation, all may bear on it."""
        if self.setting.in_conversation or len(self._ledger.pages) <= _PASSAGES:
            return list(self._ledger.pages)
        left, chosen = list(self._ledger.pages), []
        for _ in range(_PASSAGES):
            chosen.append(best := max(left, key=lambda page: len(wanted & page.terms)))
            left.remove(best)
            wanted -= best.terms
        return chosen

    def _ruling(self, finding: Finding, claims: int, *, closed: bool, foreign: bool) -> Ruling:
        statement, setting, pages = finding.statement, self.setting, self._scope(finding.terms)
        unknown = [word for word in finding.said if not self._ledger.knows(word, pages)]
        new = [word for word in unknown if stem(word) not in setting.question.terms]
        shared = Ledger(pages).sharing(finding.terms | {word for word in words(statement.body) if word[0].isdigit()})
        near = [place for place, _ in shared.most_common(_NEAR) if not is_supposed(place)]
        faults, sourced = finding.faults, bool(finding.homes or finding.sums or finding.reports_action)
        copied = bool(near) and _is_copy(statement.body, near[0].fact)
        if foreign:
            if near and (word := changed_word(statement.body, near[0].fact, foreign=True)) and not copied:
                faults.append(Fault(word, f"It nearly repeats a sentence: {says(near[0])}.", near[0], sure=False))
            strays, holds = False, copied
        else:
            wrong = wrong_label(finding, self._ledger, self._names)
            if setting.in_conversation:
                wrong = wrong or mixed_up(finding, self._ledger, self._names)
            faults += [wrong._replace(is_shown=True)] if wrong else []
            faults += against_wording(finding, near, unknown, in_conversation=setting.in_conversation)
            named = self._named(finding) if any(page.sheet.switches for page in pages) else []
            switched = against_switches(statement.body, pages, named, in_conversation=setting.in_conversation)
            faults += (fault._replace(sure=False) if self._may_have_changed(fault) else fault for fault in switched)
            faults += (
                f._replace(sure=closed and setting.has_fresh_evidence)
                for f in misquoted(statement.text if statement.body else "", setting.question.words, pages)
            )
            names = [word for word in names_in(statement.body) if word in unknown and not unit_named(word)]
            names = sorted(name for name in names if not any(stem(name) in page.sheet.places for page in pages))
            # Beside an abbreviation, a name may only spell it out.
            sure = closed and not (setting.in_conversation and _ABBREVIATION.search(statement.text))
            spelt_out = {name for name in names if setting.in_conversation and is_shortened_in(name, near)}
            faults += (Fault(name, self._lacks_name(name), sure=sure and name not in spelt_out) for name in names)
            strays, holds = self._wording(finding, len(new), claims, near, sourced=sourced, closed=closed)
            holds = holds and not (setting.in_conversation and is_in_doubt(finding, unknown, near, self._names))
        certain = [fault for fault in faults if fault.sure]
        reason = next((fault.reason for fault in certain or faults), None)
        if strays and not certain:
            reason = self._lacks_words(new)
        supported = holds and not faults and not strays
        sources = _sources(finding)
        worded = near[0] if near and (not finding.homes or shared[near[0]] > 1) else None
        claim = Claim(
            text=statement.text,
            reply_start=statement.start,
            reply_end=statement.end,
            supported=supported,
            doubted=bool(certain or strays) and not any(fault.is_shown or fault.is_action for fault in certain),
            cause="action" if any(fault.is_action for fault in certain) else None,
            checked=supported or bool(certain or strays),
            reason=None if supported else reason or "No rule can check its wording.",
            missing=list(dict.fromkeys([*(fault.what for fault in faults), *([] if foreign else new)])),
            sources=sources,
            **(_citation(finding, sources, worded) if supported else {}),
        )
        return Ruling(
            statement,
            claim,
            faults,
            settled=bool(certain) or (supported and (copied or (sourced and len(new) < 2))),
            closed=closed,
        )

    def _named(self, finding: Finding) -> list[Place]:
        """Give the things that a claim is about. In a conversation, a first name may be enough."""
        named = self._names.nearest(finding)
        if named or not self.setting.in_conversation:
            return named
        return self._names.in_part(terms(" ".join(NAME.findall(finding.statement.body))))

    def _may_have_changed(self, fault: Fault) -> bool:
        """Say whether a field is from a look-up, and a call that names it has succeeded in changing something."""
        place = fault.place
        return place is not None and any(
            place.page.passage.source != TOOL + use.name
            and place.fact.terms <= set(terms(spaced(f"{use.name} {use.arguments}")))
            for use in self._ledger.calls
            if not (use.failed or only_looks(use.name))
        )

    def _lacks_name(self, name: str) -> str:
        if self._ledger.knows(name):
            return f'The passages that it draws on do not have the name "{name}". Only another one does.'
        return f'Nothing in the evidence has the name "{name}".'

    def _lacks_words(self, new: Sequence[str]) -> str:
        """Give the reason against a claim's wording. A passage that was not read for it may have a word."""
        if nowhere := [word for word in new if not self._ledger.knows(word)]:
            return f"It rests on words that the evidence lacks: {', '.join(nowhere[:8])}."
        return f"Its words are scattered over more than {_PASSAGES} passages, and none of them says this."

    def _wording(
        self, finding: Finding, new: int, claims: int, near: Sequence[Place], *, sourced: bool, closed: bool
    ) -> tuple[bool, bool]:
        """Say whether a claim rests on words that the evidence lacks, and whether it is near enough to hold."""
        said = len(finding.said)
        if not self.setting.in_conversation:
            from_record = bool(near) and is_record(near[0].page.text)
            return bool(new) and _rests_on(new, said + len(finding.details), claims, from_record), True
        # An agent tells of a failure, or of what it may not do, in its own words.
        body = finding.statement.body
        excuses = OWN_INABILITY.search(body) or (self._ledger.just_failed and FIRST_PERSON.search(body))
        strays = self.setting.has_fresh_evidence and not (sourced or excuses) and new >= 4 and new >= 0.6 * said
        if sourced:
            return strays, new <= max(2, said / 2)
        covered = frozenset().union(*(place.fact.terms for place in near[:2])) & finding.terms
        return strays, new <= said / 3 and 2 * len(covered) >= said

    def _is_for_a_tool(self, finding: Finding) -> bool:
        """Say whether a claim tells the user what one of the agent's tools is there to look up: "Your balance is"."""
        body = finding.statement.body
        own = USERS_OWN.search(body)
        if not own or MODAL.search(body) or all(detail.is_count for detail in finding.details):
            return False
        return not set(terms(spaced(" ".join(self.setting.tools)))).isdisjoint(terms(own[1]))

    def _is_closed(self, findings: Sequence[Finding]) -> bool:
        """Say whether what the evidence lacks counts against a reply. General knowledge has nothing to be held to."""
        if self.setting.has_fresh_evidence:
            return True
        said = {word for finding in findings for word in content(finding.statement.text) if word.isalpha()}
        known = sum(map(self._ledger.knows, said))
        looked_up = any(
            home.page.passage.speaker == "tool"
            for f in findings
            for d, homes in f.homes.items()
            for home in homes[:5]
            if not d.is_count
        )
        personal = bool(self._ledger.calls) and any(PERSONAL.search(finding.statement.text) for finding in findings)
        personal = personal or any(map(self._is_for_a_tool, findings))
        return looked_up or personal or known >= max(3, _ABOUT_THE_EVIDENCE * len(said))

    def rulings(self, reply: str, made: Sequence[Statement] | None = None) -> list[Ruling]:
        """Check a reply's claims, or just those given."""
        foreign = not is_english(visible(reply) or "", self.setting.question.text)
        findings = self._sourcing.findings(statements(reply) if made is None else made, foreign=foreign)
        closed = self._is_closed(findings)
        reported = Reports(reply, self._ledger, self._names, self.setting.tools, self.setting.reports_actions)
        for finding in () if foreign else findings:
            finding.faults += filter(None, [reported.check(finding)])
        self._sourcing.check(findings, closed=closed, foreign=foreign)
        findings = [f for f in findings if f.said or f.details or f.faults or f.reports_action]
        return [self._ruling(finding, len(findings), closed=closed, foreign=foreign) for finding in findings]


def _is_copy(body: str, fact: Fact) -> bool:
    """Say whether a claim is a run of a fact's own words, with any negation that the fact has."""
    said, known = words(body), words(fact.text)
    return (
        contains(known, said)
        and 2 * len(said) > len(known)
        and bool(NEGATION.search(body)) == bool(NEGATION.search(fact.text))
    )


def _sources(finding: Finding) -> list[Operand]:
    """Cite each detail's sum or its likeliest home, and each fact that goes against the claim."""
    wrong = {fault.what for fault in finding.faults}
    about = set(terms(" ".join([finding.statement.checked, *finding.statement.context[:2]])))
    sources = [Operand(value=detail.text, sum=written) for detail, written in finding.sums.items()]
    for detail, homes in finding.homes.items():
        if detail not in finding.sums and detail.text not in wrong:
            home = max(homes[:20], key=lambda place: (not is_supposed(place), len(about & terms_around(place.fact))))
            sources.append(Operand(value=detail.text, **home.cite()))
    return sources + [Operand(value=fault.what, **fault.place.cite()) for fault in finding.faults if fault.place]


def _citation(finding: Finding, sources: Sequence[Operand], worded: Place | None) -> Json:
    """Cite a claim to the passage that holds its details, and there to the fact that is `worded` most like it.

    A question shares its answer's words, and often repeats a detail, so the user's words are the last choice.
    """
    quoted = [source for source in sources if source.quote]
    quoted = [source for source in quoted if source.speaker != "user"] or quoted
    if worded and (not quoted or any(source.passage == worded.page.index for source in quoted)):
        return worded.cite()
    if quoted:
        return quoted[0].model_dump(include=set(Citation.model_fields))
    return next((homes[0].cite() for homes in finding.homes.values()), {})


def strength_of(rulings: Sequence[Ruling]) -> float:
    """Give the share of a reply's words that the evidence has, marked down for each claim that fails."""
    size = sum(len(set(content(ruling.statement.checked))) for ruling in rulings)
    strength = max(0.0, 1 - sum(len(ruling.claim.missing) for ruling in rulings) / size) if size else 0.0
    for ruling in rulings:
        strength *= _FAULT if any(fault.sure for fault in ruling.faults) else 1 if ruling.claim.supported else _STRETCH
    return round(strength, 4)
