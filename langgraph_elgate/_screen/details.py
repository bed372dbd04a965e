"""The rules about a detail or a word that the evidence lacks."""

from collections.abc import Iterator

from .._evidence.facts import is_record
from .._language.claims import is_announcement, names_in
from .._language.cues import LINE_NUMBER, NOTHING_FOUND
from .._language.dates import LONE_YEAR
from .._language.details import Detail, is_link
from .._language.measures import unit_named
from .._language.text import stem
from .._verifier import locate
from .finding import Finding, Objection
from .tracing import is_supposed

_LONG_NUMBER, _LONG_CODE = 7, 5
_NEW_TO_PROSE, _NEW_TO_A_RECORD = (2, 0.55), (4, 0.8)
"""The fewest unknown words, and their least share of a sentence, that cast doubt on it."""


def is_identifier(detail: Detail, text: str) -> bool:
    """Say whether a detail names one thing. "FY2024" and "GPT-4" do not, and a short number may be a sum."""
    if detail.sort == "number":
        is_marked = text[max(0, detail.start - 1) : detail.start] == "#" and len(detail.text) > 2
        return detail.text.isdigit() and not detail.unit and (is_marked or len(detail.text) >= _LONG_NUMBER)
    word = detail.text.rstrip("0123456789")
    digits = detail.text[len(word) :]
    is_a_year = word.isalpha() and LONE_YEAR.fullmatch(digits)
    is_a_version = word[:-1].isalpha() and word[-1:] == "-" and len(digits) < 3
    return detail.sort == "code" and len(detail.text) >= _LONG_CODE and not (is_a_year or is_a_version)


def _is_own_choice(detail: Detail, finding: Finding) -> bool:
    """Say whether a detail is the agent's to choose: what it means to try, a line's number, or what it gave a tool.

    A call that succeeded shows that its link or its identifier is real. Its other values back only a report of it.
    """
    text = finding.statement.plain
    if is_announcement(text, trying=True):
        return not (detail.is_money or (detail.text.isupper() and is_identifier(detail, text)))
    if LINE_NUMBER.search(text, max(0, detail.start - 16), detail.start):
        return not detail.is_money
    is_a_name = detail.sort == "code" or (detail.sort == "number" and not detail.unit and detail.step <= 1)
    is_reported = any(report.form == "by agent" for report in finding.reports)
    for use in (use for use in finding.scene.ledger.calls if not use.failed):
        given = use.written if is_reported else use.short_arguments if is_a_name else ""
        if detail.text in given and locate(detail.text, given) and not NOTHING_FOUND.search(use.result[:200]):
            return True
    return False


def untraced(finding: Finding) -> list[Detail]:
    """List the details that need a source and have none. A small count needs none, and nor does a zero."""
    lacking = (d for d in finding.statement.details if d not in finding.homes and not d.is_count)
    return [d for d in lacking if (d.sort != "number" or d.value) and not _is_own_choice(d, finding)]


def invented_link(finding: Finding) -> Iterator[Objection]:
    """Find fault with a link that no source gave, wherever it stands."""
    for link in filter(is_link, untraced(finding)):
        if link.keys[0] not in finding.scene.annotated:
            yield Objection(link.text, f"No source gave the link {link.text}.", is_fault=True)


def invented_identifier(finding: Finding) -> Iterator[Objection]:
    """Find fault with an identifier that is nowhere. In a plan, which may be to make it, it is only in doubt."""
    text = finding.statement.plain
    for detail in untraced(finding) if finding.is_closed else ():
        if is_identifier(detail, text) and not is_link(detail):
            is_a_name = detail.text.islower() and not detail.text.isalnum() and "@" not in detail.text
            is_fault = not (is_announcement(text) or is_a_name)
            yield Objection(detail.text, f"Nothing in the evidence gives {detail.text}.", is_fault=is_fault)


def untraced_figure(finding: Finding) -> Iterator[Objection]:
    """Doubt an amount, a date or a time that the evidence lacks, or that the user has only asked about."""
    text = finding.statement.plain
    for detail in untraced(finding) if finding.is_closed else ():
        if not is_identifier(detail, text) and (detail.sort != "code" or detail.text.isupper()):
            yield Objection(detail.text, f"Nothing in the evidence gives {detail.text}.")
    for detail, homes in finding.homes.items() if finding.asserts else ():
        if (detail.is_money or detail.sort == "time") and all(map(is_supposed, homes)):
            yield Objection(detail.text, f"Only the user's question has {detail.text}.")


def unknown_name(finding: Finding) -> Iterator[Objection]:
    """Doubt a name that is nowhere in the evidence."""
    for name in sorted(names_in(finding.wording)) if finding.asserts and finding.is_closed else ():
        if name in finding.unknown and not unit_named(name):
            yield Objection(name, f'Nothing in the evidence has the name "{name}".')


def unknown_wording(finding: Finding) -> Iterator[Objection]:
    """Doubt a sentence that has no detail with a source, and rests mostly on words that the documents lack.

    Turning a record into sentences takes words that no field has, so it gets more room.
    """
    scene = finding.scene
    if finding.asserts and scene.ledger.documents and not finding.homes:
        new = [word for word in finding.unknown if stem(word) not in scene.asked]
        fewest, share = _NEW_TO_A_RECORD if is_record(scene.ledger.documents[0].text) else _NEW_TO_PROSE
        if len(new) >= max(fewest, share * len(finding.said)):
            yield Objection("", f"It rests on words that the evidence lacks: {', '.join(new[:8])}.")
