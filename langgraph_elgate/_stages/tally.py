"""Turns the samples and derivations so far into candidates."""

from .._answers.figures import Figure
from .._answers.reply import visible
from .._answers.vote import Answer, Ballot, Group, count_votes, number
from .._certificates.derivation import Derived, check_derivation
from .._certificates.slips import as_written
from .._record import Candidate, Derivation, Kind
from .._solver import Refused
from .prose import rank_prose
from .turn import Turn


def _count(turn: Turn, texts: list[str | None], kind: Kind | None, *, extract: bool = True) -> Ballot:
    extractor = turn.settings.extractor if extract else None
    has_evidence = bool(turn.pages) or turn.lost_evidence
    return count_votes(turn.question, texts, has_evidence=has_evidence, kind=kind, extractor=extractor)


def _solved(turn: Turn, derivation: Derivation) -> Derived | None:
    try:
        return check_derivation(visible(derivation.text or "") or "", turn.question, turn.pages)
    except Refused as refusal:
        derivation.note = str(refusal)
        return None


def _repaired(turn: Turn, derivation: Derivation, ballot: Ballot) -> Answer | None:
    """What a derivation or a repair call answers. A number may be derived, or quoted bare."""
    kind = ballot.kind
    derived = _solved(turn, derivation) if kind == "number" and not derivation.note else None
    turn.derived.append(derived)
    if derived:
        exact = number(Figure(derived.value))
        sampled = [group.answer for group in ballot.groups if group.samples]
        if turn.record.policy == "paper" or (turn.question.places is None and any(map(exact.agrees, sampled))):
            return exact
        return number(as_written(derived, [a.figure for a in sampled if a.figure], turn.question))
    if kind == "number" and ("=" in (derivation.text or "") or not turn.pages):
        return None
    if derivation.note and kind != "number":
        return None
    [reading] = _count(turn, [derivation.text], kind, extract=False).readings
    if isinstance(reading, str) and derivation.note:
        return None
    derivation.note = reading if isinstance(reading, str) else None
    return None if isinstance(reading, str) else reading


def _candidate(turn: Turn, group: Group) -> Candidate:
    record, figure = turn.record, group.answer.figure
    source = record.samples[group.samples[0]] if group.samples else record.derivations[group.derivations[0]]
    return Candidate(
        answer=group.answer.text,
        unit=figure.unit if figure and record.kind == "number" else None,
        text=source.text,
        votes=len(group.samples),
        samples=group.samples,
        derivations=group.derivations,
    )


def tally(turn: Turn) -> Ballot:
    """Fill in the record's answers and candidates. The consensus is first, and repairs are last."""
    record = turn.record
    texts = [reply["text"] if reply and not reply["note"] else None for reply in turn.replies]
    ballot = _count(turn, texts, turn.settings.kind)
    for sample, reply, reading in zip(record.samples, turn.replies, ballot.readings, strict=True):
        if isinstance(reading, str):
            sample.answer, sample.note = None, (reply["note"] or reading) if reply else "failed"
        else:
            sample.answer, sample.note = reading.text, None
    if ballot.kind == "prose":
        rank_prose(turn, ballot)
    record.kind = ballot.kind if ballot.groups else None
    turn.derived = []
    for index, derivation in enumerate(record.derivations if ballot.groups else ()):
        if answer := _repaired(turn, derivation, ballot):
            derivation.answer = answer.text
            home = next((group for group in ballot.groups if group.answer.agrees(answer)), None)
            if home is None:
                ballot.groups.append(home := Group(answer))
            if turn.derived[-1] or not home.samples or record.policy == "paper":
                home.derivations.append(index)
    record.candidates = [_candidate(turn, group) for group in ballot.groups]
    if record.candidates:
        record.candidates[0].consensus = True
    return ballot
