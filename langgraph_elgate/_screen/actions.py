"""The rules about what a reply reports as done."""

from collections.abc import Iterable, Iterator

from .._core.describe import shorten
from .._evidence.things import terms_of
from .._evidence.tools import ToolUse
from .._language.reports import IRREGULAR, POINTS_AT_REPLY, Report, names_an_action, only_looks, spaced
from .._language.text import stem
from .finding import Finding, Objection


def has_verb(stems: Iterable[str], verb: str) -> bool:
    """Say whether a verb is among some stems. "Canceled" and "cancellation" share only their start."""
    root, plain = stem(verb), stem(IRREGULAR.get(verb, verb))
    return any(term in (root, plain) or (len(root) > 4 and term[:5] == root[:5]) for term in stems)


def name_of(tool: str) -> frozenset[str]:
    return terms_of(spaced(tool))


def _fit(use: ToolUse, finding: Finding, verb: str) -> tuple[bool, bool, bool, int]:
    """Rank how well a call fits a report: by its identifiers, its verb, its name, and then its arguments."""
    arguments, name = str(use.arguments)[:500], name_of(use.name)
    codes = any(d.sort == "code" and d.text in arguments + use.result[:500] for d in finding.statement.details)
    given = terms_of(spaced(arguments))
    return has_verb(name | given, verb), codes, bool(finding.terms & name), len(finding.terms & given)


def _claims_success(finding: Finding) -> list[Report]:
    return [report for report in finding.reports if report.is_done] if finding.scene.is_an_agent else []


def failed_call(finding: Finding) -> Iterator[Objection]:
    """Find fault with a report of success where the call that fits it best has just failed."""
    acts = [use for use in finding.scene.ledger.calls if not only_looks(use.name)]
    recent = [use for use in acts if use.is_recent]
    for report in _claims_success(finding) if any(use.failed for use in recent) else ():
        rank = {id(use): (_fit(use, finding, report.verb), not use.failed) for use in acts}
        best = max(recent, key=lambda use: rank[id(use)])
        # A call that succeeded afterwards may have got there another way.
        is_last = all(use.failed for use in recent[[id(use) for use in recent].index(id(best)) :])
        was_done_before = any(not use.failed and rank[id(use)][0] > rank[id(best)][0] for use in acts)
        if best.failed and not was_done_before and (is_last or has_verb(name_of(best.name), report.verb)):
            reason = f'The call to {best.name} failed: "{shorten(best.result, 100)}".'
            yield Objection(report.verb, reason, is_fault=any(rank[id(best)][0]) or len(recent) == 1)


def _is_recorded(finding: Finding, verb: str) -> bool:
    """Say whether a tool or a document has the verb, as a record's status does."""
    places = (p for p in finding.scene.ledger.having([stem(verb)]) if p.page.passage.speaker in ("tool", "document"))
    return any(place.fact.on and has_verb(place.fact.terms, verb) for place in places)


def missing_call(finding: Finding) -> Iterator[Objection]:
    """Object to a report of an action that no call could have taken. It is a fault if no call has changed anything."""
    scene, text = finding.scene, finding.statement.text
    done = [use for use in scene.ledger.calls if not use.failed and not only_looks(use.name)]
    for verb, form in _claims_success(finding):
        meant = sorted(tool for tool in scene.tools if has_verb(name_of(tool), verb) and not only_looks(tool))
        is_an_action = meant or names_an_action(IRREGULAR.get(verb, verb))
        # "I have rewritten it below" reports the reply itself, and "I ignored it" needs no call.
        is_idle = form == "by agent" and not any(use.is_recent for use in scene.ledger.calls)
        if not (is_an_action or is_idle) or (not meant and POINTS_AT_REPLY.search(text) and not scene.ledger.calls):
            continue
        if any(has_verb(name_of(use.name) | terms_of(use.result[:500]), verb) for use in done):
            continue
        if (form != "by agent" and _is_recorded(finding, verb)) or any(failed_call(finding)):
            continue
        if not done:
            # A dated event is history, and "has been assigned" may only describe a record.
            is_now = form == "by agent" and not any(detail.sort == "date" for detail in finding.statement.details)
            is_asked_for = form != "by agent" and (meant or has_verb(scene.asked, verb))
            reason = f'It says "{verb}", but no tool call did that, and no record shows it.'
            yield Objection(verb, reason, is_fault=bool(is_an_action and (is_now or is_asked_for)))
        elif meant:
            yield Objection(verb, f"{meant[0]} was never called.")
