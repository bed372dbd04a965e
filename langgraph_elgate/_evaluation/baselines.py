"""The selectors that need nothing but the samples, read off a decision."""

import json
from collections import Counter

from .._core.record import Decision
from .._core.standing import consensus_of
from .._kinds import KINDS
from .._kinds.kind import Kind
from .._kinds.span import SPAN
from .._language.question import Question
from .._language.text import likeness
from .pool import Row
from .scoring import Choice, is_right, normal


def read_choices(record: Decision) -> list[Choice]:
    """List each sample's answer as the gate reads it."""
    units = {c.samples[0]: c.unit for c in record.candidates if c.samples}
    return [Choice(sample.answer, i, units.get(i)) for i, sample in enumerate(record.samples)]


def _kind(record: Decision) -> Kind:
    return KINDS.get(record.kind or "", SPAN)


def _is_computed(record: Decision) -> bool:
    return _kind(record).is_computed and bool(
        not record.passages or record.derivations or Question(record.question).wants_computation
    )


def plain_choices(record: Decision) -> list[Choice]:
    """List the samples as a plain vote takes them: a computed number by its value, and the rest by their text."""
    if _is_computed(record):
        return read_choices(record)
    if _kind(record).reads_calls:
        calls = (json.dumps(s.tool_calls, sort_keys=True) if s.tool_calls else "none" for s in record.samples)
        return [Choice(written, i) for i, written in enumerate(calls)]
    return [Choice((sample.text or "").rpartition("</think>")[2].strip(), i) for i, sample in enumerate(record.samples)]


def _most_typical(choices: list[Choice]) -> Choice:
    alike = likeness([choice.answer or "" for choice in choices])
    return choices[alike.index(max(alike))]


def majority(choices: list[Choice], record: Decision) -> Choice:
    """Return the commonest choice, or for prose the reply most like the others. Ties go to the earliest."""
    if _kind(record).has_claims:
        return _most_typical(choices)
    computed = _is_computed(record) or _kind(record).reads_calls
    keys = [c.answer if computed else normal(c.answer or "") for c in choices]
    votes = Counter(filter(None, keys))
    return choices[keys.index(votes.most_common(1)[0][0])] if votes else choices[0]


def gate_choice(record: Decision) -> Choice:
    """Return the gate's answer. Where it read none and let a reply through, that is the reply as written."""
    if record.outcome == "skipped" and record.winner is not None:
        return plain_choices(record)[record.winner]
    return Choice.of(record)


def baselines(record: Decision, row: Row) -> dict[str, Choice]:
    plain = plain_choices(record)
    chosen = {"first": plain[0], "majority": majority(plain, record)}
    if not row.gold:
        said = [choice for choice in plain if choice.answer] or plain
        chosen |= {"typical": _most_typical(plain), "shortest": min(said, key=lambda c: len(c.answer or ""))}
    chosen["consensus"] = Choice.of(consensus_of(record)) if record.candidates else gate_choice(record)
    chosen["oracle"] = next((c for c in [*read_choices(record), *plain] if is_right(c, row)), plain[0])
    return chosen


def joint_vote(record: Decision) -> Choice:
    """Choose by a vote in which each sample and each derivation counts once."""
    votes = Counter(filter(None, [s.answer for s in record.samples] + [d.answer for d in record.derivations]))
    return Choice(votes.most_common(1)[0][0] if votes else None, None)


def simple_choices(record: Decision, row: Row) -> dict[str, Choice]:
    """Give the baselines, and two votes that fall back on the majority where they do not apply.

    Prose has no answers to vote on, and its consensus is ranked by the evidence. `read_vote` never is.
    """
    chosen = baselines(record, row)
    return chosen | {
        "read_vote": chosen["majority" if _kind(record).has_claims else "consensus"],
        "joint_vote": joint_vote(record) if row.derivations else chosen["majority"],
    }
