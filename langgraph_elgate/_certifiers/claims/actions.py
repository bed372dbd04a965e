"""Checks what a reply reports as done: against the tool calls that ran, and against a record's status."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from ..._core.describe import shorten
from ..._evidence.ledger import Ledger, Place
from ..._evidence.things import terms_of
from ..._evidence.tools import TOOL, ToolUse
from ..._language.cues import ANY_ACTION, CONTRAST, PARTS, STATUS_KEY
from ..._language.details import code_key
from ..._language.negation import NEGATION
from ..._language.reports import IRREGULAR, PERSONAL, POINTS_AT_REPLY, Report, is_history, only_looks, reports, spaced
from ..._language.text import stem, terms
from .finding import Fault, Finding, says
from .names import Names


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
    # It returned one of the claim's amounts.
    if any(
        home.page.passage.source == TOOL + use.name
        for d, homes in finding.homes.items()
        for home in homes
        if d.is_money
    ):
        return 1
    return int(verb in ANY_ACTION or not said.isdisjoint(terms(spaced(f"{use.arguments} {use.result[:5000]}"))))


def _part_with(verb: str, finding: Finding) -> str:
    return next((part for part in PARTS.split(finding.statement.body) if verb in part.lower()), "")


def _failure(verb: str, use: ToolUse) -> Fault:
    return Fault(verb, f'The call to {use.name} failed: "{shorten(use.result, 100)}".', is_action=True)


def _recorded(verb: str, named: Sequence[Place], ledger: Ledger) -> bool:
    """Say whether a tool or a document has the verb, for the things named if there are any."""
    if named:
        facts = (
            f
            for _, fact in named
            for f in [*islice(fact.thing.all_facts(), 500), *(g for t in fact.thing.lineage() for g in t.facts)]
        )
        if any(fact.on and fact.value.strip("0.,") and _has(fact.terms, verb) for fact in facts):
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
    # The status of a part, such as a shipment's customs, is not the whole's.
    is_a_part = any(
        fact.key for place in every[:1] for thing in list(place.fact.thing.lineage())[1:] for fact in thing.facts
    )
    return every if len(every) == 1 and not is_a_part else []


class Reports:
    """Checks one reply's reports. `tools` are the names of the tools on offer, where those are known."""

    def __init__(self, reply: str, ledger: Ledger, names: Names, tools: Collection[str], in_conversation: bool) -> None:
        self._ledger, self._names, self._in_conversation = ledger, names, in_conversation
        self._said = set(terms(reply))
        self._tools = {*tools, *(use.name for use in ledger.calls)}
        self._has_code = "```" in reply

    def _calls(self, verb: str) -> list[ToolUse]:
        """List the calls that could have done it. `get_renewal` renews nothing."""
        found = []
        for use in self._ledger.calls:
            first = spaced(use.name).split()[:1]
            verbs = terms_of(first[0]) if first and only_looks(first[0]) else _named(use)
            found += [use] if not only_looks(use.name) or _has(verbs, verb) else []
        return found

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
        # "I have referred it" may report the call that followed a failure.
        last_fit, last_succeeded, _ = recent[-1]
        went_on = last_succeeded and last_fit and fit < 3 and verb not in ANY_ACTION
        if not (succeeded or went_on) and not any(other > fit and not earlier.failed for other, earlier in fits):
            return _failure(verb, use)
        ran = {use.name for _, use in fits}
        meant = [tool for tool in self._tools - ran if _has(terms_of(spaced(tool)), verb) and not only_looks(tool)]
        if fit < 3 and meant and not _has(terms(use.result), verb):
            return Fault(verb, f"{min(meant)} was never called.", is_action=True)
        return True

    def _failure_of(self, finding: Finding, verb: str) -> Fault | None:
        """Object where only a call that has just failed has an argument named as in the verb's part of the claim."""
        said = set(terms(_part_with(verb, finding)))
        uses = [use for use in self._calls(verb) if use.is_recent and said & terms_of(spaced(" ".join(use.arguments)))]
        is_undone = uses and all(use.failed for use in uses) and not _recorded(verb, (), self._ledger)
        return _failure(verb, uses[-1]) if is_undone and not NEGATION.search(finding.statement.body) else None

    def _is_about_the_agent(self, finding: Finding, report: Report) -> bool:
        text = finding.statement.text
        if not self._in_conversation or report.form not in ("by agent", "perfect"):
            return False
        # With no tools, "I have rewritten it below" reports the reply itself.
        if not self._tools and (self._has_code or POINTS_AT_REPLY.search(finding.statement.text)):
            return False
        is_personal = PERSONAL.search(text) or any(d.sort == "code" or d.is_money for d in finding.details)
        return report.form == "by agent" or bool(is_personal) or (self._ledger.just_failed and "been" in text)

    def _relates(self, body: str, verb: str) -> bool:
        """Say whether a verb only ties a thing to a name in a record, as in "has been assigned to Priya Nair"."""
        name = re.search(rf"\b{re.escape(verb)} (?:to|by) ([A-Z]\w+ [A-Z]\w+)", body)
        can_do_it = any(_has(terms_of(spaced(tool)), verb) for tool in self._tools)
        return (
            name is not None and not can_do_it and bool(self._names.in_text(name[1])) and not self._ledger.knows(verb)
        )

    def check(self, finding: Finding) -> Fault | None:
        """Object to the first report in a claim that nothing backs."""
        statement = finding.statement
        for report in reports(statement.body):
            verb, by_agent = report.verb, self._is_about_the_agent(finding, report)
            if report.form in ("joined", "perfect") and (failure := self._failure_of(finding, verb)):
                return failure
            if report.form == "joined":
                continue
            done = self._by_call(finding, verb) if report.form != "aside" else False
            if done is True:
                finding.reports_action = True
                continue
            named = self._names.nearest(finding)
            own = next(iter(self._names.in_text(_part_with(verb, finding))), [])
            if (
                (report.form != "by agent" or is_history(statement.body, verb))
                and not (done and by_agent and not named)
                and _recorded(verb, [*named, *own], self._ledger)
            ):
                continue
            if done and (by_agent or PERSONAL.match(statement.body)):
                return done
            statuses = _statuses(named, self._ledger) if report.form != "by agent" else []
            if statuses and self._relates(statement.body, verb):
                continue
            if statuses and all(self._said.isdisjoint(terms_of(spaced(place.fact.value))) for place in statuses):
                is_a_status = any(STATUS_KEY.search(place.fact.key) for place in self._ledger.sharing({stem(verb)}))
                if report.form != "aside" or is_a_status or not self._ledger.knows(verb):
                    reason = f'It says "{verb}", but {says(statuses[-1])}.'
                    # With no thing named, an earlier look-up's status may be of something else.
                    is_about_it = by_agent or bool(named) or not statuses[-1].page.passage.background
                    return Fault(
                        verb, reason, statuses[-1], sure=is_a_status or (report.form != "aside" and is_about_it)
                    )
            if by_agent:
                return Fault(
                    verb, f'It says "{verb}", but no tool call did that, and no record shows it.', is_action=True
                )
        return None
