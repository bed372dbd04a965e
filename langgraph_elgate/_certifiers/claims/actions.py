"""Checks what a reply reports as done: against the tool calls that ran, and against a record's status."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from ..._core.describe import shorten
from ..._evidence.ledger import Ledger, Place
from ..._evidence.things import terms_of
from ..._evidence.tools import ToolUse
from ..._language.cues import ANY_ACTION, CONTRAST, PARTS, STATUS_KEY
from ..._language.details import code_key
from ..._language.reports import IRREGULAR, PERSONAL, POINTS_AT_REPLY, Report, only_looks, reports, spaced
from ..._language.text import stem, terms
from .belonging import Names
from .finding import Fault, Finding, says


def _named(use: ToolUse) -> frozenset[str]:
    return terms_of(spaced(use.name))


def _has(said: Iterable[str], verb: str) -> bool:
    """Say whether a verb is among some stems. "Canceled" and "cancellation" share only their start."""
    root, plain = stem(verb), stem(IRREGULAR.get(verb, verb))
    return any(term in (root, plain) or (len(root) > 4 and term[:5] == root[:5]) for term in said)


def _concerns(use: ToolUse, finding: Finding) -> bool:
    """Say whether a call could be about the claim's identifiers: it has one of them, or the claim gives none."""
    codes = [str(detail.keys[0]) for detail in finding.details if detail.sort == "code"]
    return not codes or any(code in code_key(f"{use.arguments} {use.result}") for code in codes)


def _fit(use: ToolUse, finding: Finding, verb: str) -> int:
    """Rank how well a call fits a report: by its verb, by its object, by what it returned, or not at all."""
    if not _concerns(use, finding):
        return 0
    clause = next((part for part in CONTRAST.split(finding.statement.body) if verb in part.lower()), "")
    # In "I blocked the card and refunded the fee", the card is no part of the second report.
    _, joined, rest = clause.lower().partition(f" and {verb}")
    said = set(terms(joined + rest or clause or finding.statement.checked))
    if _has(_named(use), verb):
        return 3
    if not said.isdisjoint(_named(use)):
        return 2
    return int(verb in ANY_ACTION or not said.isdisjoint(terms(spaced(f"{use.arguments} {use.result[:5000]}"))))


def _recorded(verb: str, named: Sequence[Place], ledger: Ledger) -> bool:
    """Say whether a tool or a document has the verb, for the things named if there are any."""
    if named:
        facts = (
            f
            for _, fact in named
            for f in [*islice(fact.thing.all_facts(), 500), *(g for t in fact.thing.lineage() for g in t.facts)]
        )
        if any(fact.on and _has(fact.terms, verb) for fact in facts):
            return True
    return any(
        place.fact.on and place.page.passage.speaker in ("tool", "document", "error") and not (named and place.fact.key)
        for place in ledger.sharing({stem(verb)})
    )


def _statuses(named: Sequence[Place], ledger: Ledger) -> list[Place]:
    """List the status fields of the things named, or with none named the one status that there is."""
    if named:
        return [Place(page, f) for page, fact in named for f in fact.thing.facts if STATUS_KEY.search(f.key)]
    every = [place for place in ledger.sharing({"status"}) if STATUS_KEY.search(place.fact.key)]
    return every if len(every) == 1 else []


class Reports:
    """Checks one reply's reports. `tools` are the names of the tools on offer, where those are known."""

    def __init__(self, reply: str, ledger: Ledger, names: Names, tools: Collection[str], in_conversation: bool) -> None:
        self._ledger, self._names, self._in_conversation = ledger, names, in_conversation
        self._said = set(terms(reply))
        self._tools = {*tools, *(use.name for use in ledger.calls)}
        self._has_code = "```" in reply

    def _calls(self, verb: str) -> list[ToolUse]:
        return [use for use in self._ledger.calls if not only_looks(use.name) or _has(_named(use), verb)]

    def _by_call(self, finding: Finding, verb: str) -> Fault | bool:
        """Say whether a call did it, or else how the call that should have done it went wrong."""
        fits = [(_fit(use, finding, verb), use) for use in self._calls(verb)]
        recent = [(fit, not use.failed, use) for fit, use in fits if use.is_recent and (fit or use.failed)]
        if not recent:
            return any(
                not use.failed
                and (fit == 3 or (fit and (_has(terms(use.result), verb) or len(_named(use) & finding.terms) > 1)))
                for fit, use in fits
            )
        fit, succeeded, use = max(recent, key=lambda found: found[:2])
        if not succeeded and not any(other > fit and not earlier.failed for other, earlier in fits):
            return Fault(verb, f'The call to {use.name} failed: "{shorten(use.result, 100)}".', is_action=True)
        ran = {use.name for _, use in fits}
        meant = [tool for tool in self._tools - ran if _has(terms_of(spaced(tool)), verb) and not only_looks(tool)]
        if fit < 3 and meant and not _has(terms(use.result), verb):
            return Fault(verb, f"{min(meant)} was never called.", is_action=True)
        return True

    def _is_about_the_agent(self, finding: Finding, report: Report) -> bool:
        text = finding.statement.text
        if not self._in_conversation or report.form not in ("by agent", "perfect"):
            return False
        # With no tools, "I have rewritten it below" reports the reply itself.
        if not self._tools and (self._has_code or POINTS_AT_REPLY.search(finding.statement.text)):
            return False
        just_failed = any(use.failed and use.is_recent for use in self._ledger.calls)
        is_personal = PERSONAL.search(text) or any(d.sort == "code" or d.is_money for d in finding.details)
        return report.form == "by agent" or bool(is_personal) or (just_failed and "been" in text)

    def check(self, finding: Finding) -> Fault | None:
        """Object to the first report in a claim that nothing backs."""
        statement = finding.statement
        for report in reports(statement.body):
            verb, by_agent = report.verb, self._is_about_the_agent(finding, report)
            done = self._by_call(finding, verb) if report.form != "aside" else False
            if done is True:
                finding.reports_action = True
                continue
            part = next((part for part in PARTS.split(statement.body) if verb in part.lower()), "")
            named = self._names.nearest(finding)
            own = next(iter(self._names.in_text(part)), [])
            if (
                report.form != "by agent"
                and not (done and by_agent and not named)
                and _recorded(verb, [*named, *own], self._ledger)
            ):
                continue
            if done and (by_agent or PERSONAL.match(statement.body)):
                return done
            statuses = _statuses(named, self._ledger) if report.form != "by agent" else []
            if statuses and all(self._said.isdisjoint(terms_of(spaced(place.fact.value))) for place in statuses):
                is_a_status = any(STATUS_KEY.search(place.fact.key) for place in self._ledger.sharing({stem(verb)}))
                if report.form != "aside" or is_a_status or not self._ledger.knows(verb):
                    reason = f'It says "{verb}", but {says(statuses[-1])}.'
                    return Fault(verb, reason, statuses[-1], sure=report.form != "aside" or is_a_status)
            if by_agent:
                return Fault(
                    verb, f'It says "{verb}", but no tool call did that, and no record shows it.', is_action=True
                )
        return None
