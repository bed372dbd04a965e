"""Checks a reply's details: each needs a place in the evidence that is about the same thing, or else a sum."""

import re
from bisect import insort
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cache

from ..._evidence.ledger import Ledger, Place
from ..._language.claims import Statement, content, statements
from ..._language.cues import SHARE_OF_PERIOD
from ..._language.details import Detail, details
from ..._language.measures import word_after
from ..._language.text import STOPWORDS
from .belonging import in_another_sentence, misplaced
from .calendar import Calendar, other_time, wrong_weekday
from .equations import written_sum, wrong_equation
from .finding import Fault, Finding, says
from .names import Names, is_supposed
from .roles import only_a_count
from .sources import homes_of, in_another_form
from .sums import Sums, could_compare, nearest

_MOST_DETAILS = 100
"""Each detail of a sentence is compared with the others, so a longer run of figures is checked only this far."""


class Sourcing:
    """Checks details against one turn's evidence. `whole` is `ledger` with the arguments of the calls as well."""

    def __init__(
        self, ledger: Ledger, whole: Ledger, names: Names, earlier_replies: Sequence[str], *, in_conversation: bool
    ) -> None:
        self._ledger, self._whole, self._names = ledger, whole, names
        self._earlier_replies, self._in_conversation = earlier_replies, in_conversation
        self._sums, self._calendar = Sums(ledger), Calendar(ledger)
        self._earlier = cache(self._worked_out_in)

    def _homes(self, detail: Detail, text: str, *, foreign: bool) -> list[Place]:
        """List a detail's homes. A conversation has many small numbers, and "5 days" is no source for "5 orders"."""
        homes, noun = homes_of(detail, text, self._ledger), word_after(text, detail.end).lower()
        if foreign or not (self._in_conversation and detail.is_count and noun.endswith("s")) or noun in STOPWORDS:
            return homes
        return [home for home in homes if any(not d.unit and d.value == detail.value for d in home.details)]

    def findings(self, made: Sequence[Statement], *, foreign: bool) -> list[Finding]:
        """Read each claim's details, and find where the evidence gives them."""
        findings = []
        for statement in made:
            found = details(statement.checked, foreign=foreign)
            # "One" is as often a pronoun, and an offer's small numbers are its own.
            found = [d for d in found if not (d.is_count and (not statement.body or d.text.lower() in ("one", "zero")))]
            found, unread = found[:_MOST_DETAILS], found[_MOST_DETAILS:]
            wording = statement.body
            for detail in found:
                wording = wording.replace(detail.text, " ")
            said = [word for word in dict.fromkeys(content(wording)) if not word[0].isdigit()]
            findings.append(finding := Finding(statement, found, said))
            if unread:
                finding.faults.append(Fault(unread[0].text, "It has too many details to check them all.", sure=False))
            finding.homes = {d: homes for d in found if (homes := self._homes(d, statement.checked, foreign=foreign))}
        return findings

    def _add_up(self, findings: Sequence[Finding], *, recall: bool = True) -> None:
        """Give each amount with no home its sum, where it has one."""
        amounts = [(f.statement.start + d.start, f, d) for f in findings for d in f.details if d.sort == "number"]
        operands = [(at, d) for at, f, d in amounts if d in f.homes or d.is_count]
        moments = [(f.statement.start + d.start, d) for f in findings for d in f.homes if d.sort in ("date", "time")]
        known: dict[float, str] = {}
        # A total may come before its parts, so there is a second pass.
        for at, finding, detail in amounts * 2:
            if detail in finding.homes or detail in finding.sums:
                continue
            near = nearest(operands, at)
            found = self._counted(detail, finding, findings) if detail.is_count else None
            found = (
                found
                or (self._calendar.length(detail, nearest(moments, at)) if self._in_conversation else None)
                or known.get(detail.value)
                or self._within_the_claim(detail, finding)
                or self._sums.giving(detail, [d for d in near if d is not detail], widely=not detail.is_count)
                or written_sum(finding, detail)
                or self._sums.for_a_period(detail, finding.statement.checked, near)
                or (self._sums.difference(detail, finding.statement.checked) if self._in_conversation else None)
            )
            if found := found or (self._recalled(detail) if recall else None):
                finding.sums[detail] = known[detail.value] = found
                insort(operands, (at, detail), key=lambda operand: operand[0])

    def _within_the_claim(self, detail: Detail, finding: Finding) -> str | None:
        """Try a claim's own prices by themselves. Among a long reply's, their sum would look like chance."""
        own = [d for d in finding.homes if d.is_money] if self._in_conversation and detail.is_money else []
        return self._sums.giving(detail, own, widely=False) if 1 < len(own) < 4 else None

    def _add_up_times(self, findings: Sequence[Finding]) -> None:
        """Give each time of day with no home its sum, where it follows from another that the reply gives."""
        homes = {d: places for f in findings for d, places in f.homes.items() if d.sort == "time" or d.unit}
        given = [(f.statement.start + d.start, d) for f in findings for d in f.homes if d in homes]
        for finding in findings:
            for detail in finding.details:
                if detail.sort == "time" and detail not in finding.homes:
                    near = nearest(given, finding.statement.start + detail.start)
                    if found := other_time(detail, {d: homes[d] for d in near}):
                        finding.sums[detail] = found

    def _counted(self, detail: Detail, finding: Finding, findings: Sequence[Finding]) -> str | None:
        listed = Counter(other.sort for other in finding.details if other in finding.homes)
        under = sum(
            finding.statement.text[-100:] in f.statement.context[-1] for f in findings[:200] if f.statement.context
        )
        if any(detail.value in page.sheet.counts for page in self._ledger.pages) or detail.value in (
            under,
            *listed.values(),
        ):
            return f"a count of {detail.value:g}"
        return None

    def _worked_out_in(self, reply: str) -> dict[float, str]:
        findings = self.findings(statements(reply), foreign=False)
        self._add_up(findings, recall=False)
        return {detail.value: written for finding in findings for detail, written in finding.sums.items()}

    def _recalled(self, detail: Detail) -> str | None:
        """Find the sum where an earlier reply worked this figure out. Its word proves nothing, but its sum does."""
        digits = re.sub(r"^\D+|\.0+$", "", detail.text)
        replies = [reply for reply in self._earlier_replies if digits in reply][:3]
        return next(filter(None, (self._earlier(reply).get(detail.value) for reply in replies)), None)

    def _check_place(
        self, finding: Finding, detail: Detail, quoted: Sequence[tuple[int, Detail]], amounts: set[Hashable]
    ) -> None:
        """Check a detail that the evidence has. Another thing's figure may still be this one's sum."""
        if fault := misplaced(finding, detail, self._ledger, self._names, amounts):
            near = nearest(quoted, finding.statement.start + detail.start)
            near = [d for d in near if d.value != detail.value and (d.unit or d.is_count or not detail.unit)]
            is_amount = detail.sort == "number" and not detail.is_count
            if is_amount and (found := self._sums.giving(detail, near, widely=False) or self._recalled(detail)):
                finding.sums[detail] = found
            else:
                finding.faults.append(fault)
        elif self._in_conversation and (fault := only_a_count(finding, detail)):
            finding.faults.append(fault)
        elif detail.is_money and finding.statement.body and all(map(is_supposed, finding.homes[detail])):
            finding.faults.append(Fault(detail.text, f"Only the user's question has {detail.text}.", sure=False))

    def _check_unsourced(self, finding: Finding, detail: Detail, *, closed: bool, acted: bool) -> None:
        """Check a detail that the evidence lacks. After an action, its call's arguments say what was done."""
        is_code = detail.sort == "code"
        if detail.sort == "date" and (found := self._calendar.later_day(detail, finding)):
            finding.sums[detail] = found
        elif acted and (homes := homes_of(detail, finding.statement.checked, self._whole)):
            finding.homes[detail] = homes
        elif self._calendar.may_follow(detail, finding) or (
            detail.sort == "date" and homes_of(detail, "", self._whole)
        ):
            finding.faults.append(Fault(detail.text, f"No rule can tell whether {detail.text} follows.", sure=False))
        elif place := in_another_form(detail, self._ledger) or in_another_sentence(finding, detail, self._ledger):
            finding.faults.append(
                Fault(detail.text, f"It says {detail.text}, but {says(place)}.", place, is_shown=is_code)
            )
        elif detail not in finding.sums and not (detail.sort == "number" and detail.value == 0):
            by_chance = detail.is_count and (self._in_conversation or detail.value < 4)
            # "Seven days a week" counts what an agent's prompt gives in words.
            in_words = self._in_conversation and SHARE_OF_PERIOD.match(finding.statement.checked, detail.end)
            sourced = [d for d in finding.details if d.sort == "number" and (d in finding.homes or d in finding.sums)]
            sure = closed and not (by_chance or in_words or could_compare(detail, sourced))
            reason = f"Nothing in the evidence gives {detail.text}."
            if any(not place.page.passage.private for key in detail.keys for place, _ in self._ledger.find(key)):
                reason = f"It says {detail.text}, but the evidence has that figure only for something else."
            finding.faults.append(Fault(detail.text, reason, sure=sure, is_shown=is_code))

    def check(self, findings: Sequence[Finding], *, closed: bool, foreign: bool) -> None:
        """Add each detail's sum or fault to its finding. With `closed`, a detail that has no source is a sure fault."""
        quoted = [(f.statement.start + d.start, d) for f in findings for d in f.homes if d.sort == "number"]
        amounts = {detail.keys[0] for _, detail in quoted}
        self._add_up(findings)
        self._add_up_times(findings)
        acted = foreign or any(finding.reports_action for finding in findings)
        for finding in findings:
            finding.faults += filter(None, [wrong_equation(finding)] if "=" in finding.statement.text else ())
            finding.faults += filter(None, (wrong_weekday(finding, detail) for detail in finding.homes))
            for detail in finding.details:
                if detail not in finding.homes:
                    if detail not in finding.sums or detail.is_count:
                        self._check_unsourced(finding, detail, closed=closed, acted=acted)
                elif not detail.is_count or finding.label_of(detail) or not self._counted(detail, finding, findings):
                    self._check_place(finding, detail, quoted, amounts)
