"""Turns the samples and repairs so far into candidates."""

from .._certifiers.protocol import Ballot
from .._core.proof import Candidate
from .._kinds import recognise
from .._kinds.prose import PROSE
from .._language.votes import Group
from .._models.messages import TOOL_CALL
from .turn import Turn


def _candidate(turn: Turn, group: Group, *, consensus: bool) -> Candidate:
    record, figure = turn.record, group.answer.figure
    source = record.samples[group.samples[0]] if group.samples else record.derivations[group.derivations[0]]
    return Candidate(
        answer=group.answer.text,
        unit=figure.unit if figure and turn.kind.is_computed else None,
        text=source.text,
        tool_calls=source.tool_calls if turn.kind.reads_calls else [],
        votes=len(group.samples),
        samples=group.samples,
        derivations=group.derivations,
        consensus=consensus,
    )


def _count_repairs(turn: Turn) -> None:
    """Add each repair to the group that it agrees with. Only a derivation adds weight to a sampled answer."""
    ballot = turn.ballot
    for index, derivation in enumerate(turn.record.derivations):
        answer, derived = turn.kind.read_repair(turn, derivation)
        ballot.derived.append(derived)
        if answer:
            derivation.answer = answer.text
            home = next((group for group in ballot.groups if group.answer.agrees(answer)), None)
            if home is None:
                ballot.groups.append(home := Group(answer))
            if derived or not home.samples or turn.policy.repair_is_trusted:
                home.derivations.append(index)


def tally(turn: Turn) -> None:
    """Fill in the record's kind, answers and candidates. Candidates are listed by their votes, and repairs last."""
    record, voters = turn.record, [reply if reply and not reply["note"] else None for reply in turn.replies]
    kind = recognise(turn, voters, PROSE if turn.released else turn.settings.kind)
    if kind.reads_calls:
        voters = [reply if reply and reply["note"] in (None, TOOL_CALL) else None for reply in turn.replies]
    readings = kind.read(turn, voters)
    turn.ballot = Ballot(readings, kind.group(turn, readings))
    for sample, reply, reading in zip(record.samples, turn.replies, readings, strict=True):
        if isinstance(reading, str):
            sample.answer, sample.note = None, (reply["note"] or reading) if reply else sample.note or "failed"
        else:
            sample.answer, sample.note = reading.text, None
    record.kind = kind.name if turn.ballot.groups else None
    if turn.ballot.groups:
        _count_repairs(turn)
    record.candidates = [_candidate(turn, group, consensus=not at) for at, group in enumerate(turn.ballot.groups)]
