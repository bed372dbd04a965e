"""Tool calls, decided before anything runs. Calling nothing is a vote too."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Protocol, runtime_checkable

from .._certifiers.claims.certifier import claims_of, is_doubtful, rulings_on
from .._certifiers.derivation import Derived
from .._certifiers.protocol import Inquiry, Rule
from .._certifiers.schema import misfits, parameters_of
from .._certifiers.values import Sources, with_votes
from .._core.describe import written_calls
from .._core.proof import Candidate, Certificate, Derivation, Support, ToolCalls
from .._core.standing import consensus_of
from .._language.data import Leaf, leaves, meaning
from .._language.reply import visible
from .._language.reports import only_looks, reports
from .._language.text import sentences
from .._language.votes import Answer, Group, group_answers
from .._models.calls import Reply
from .._models.messages import TOOL_CALL
from .._models.prompts import clip
from .._models.types import Json
from .kind import Kind, Repair

_NO_CALL = "no call"

_WORDS_IN_A_NOTE = 12


@runtime_checkable
class QueryReader(Protocol):
    """Runs a query that a call holds, so that calls vote by its result. `Sql` is one."""

    def is_query(self, text: str) -> bool: ...
    def outcome(self, turn: Inquiry, query: str) -> tuple[Hashable, Certificate]: ...


def _queries(turn: Inquiry, call: Json) -> dict[str, tuple[Hashable, Certificate]]:
    """Run each argument that is a query, if the tool has a database."""
    if not isinstance(reader := turn.reader_of(call["name"]), QueryReader):
        return {}
    texts = ((name, value) for name, value in call["args"].items() if isinstance(value, str))
    return {name: reader.outcome(turn, text) for name, text in texts if reader.is_query(text)}


def _meaning(turn: Inquiry, call: Json) -> Hashable:
    results = {name: key for name, (key, _) in _queries(turn, call).items()}
    rest = {name: value for name, value in call["args"].items() if name not in results}
    return call["name"], meaning(rest, parameters_of(turn.tools, call["name"])), frozenset(results.items())


def _reports_falsely(turn: Inquiry, text: str | None) -> bool:
    return any(fault.is_action for ruling in rulings_on(turn, text or "") for fault in ruling.faults)


def _is_harmless(turn: Inquiry, text: str) -> bool:
    """Say whether a reply says something, but reports nothing as done and gives no detail that lacks a source."""
    return (
        bool(text.strip())
        and not any(map(is_doubtful, rulings_on(turn, text)))
        and not any(report.form in ("by agent", "perfect") for line in sentences(text) for report in reports(line))
    )


def _arguments(turn: Inquiry, calls: ToolCalls) -> list[Leaf]:
    """List the scalars of the gated calls, less their queries and the notes given to a tool that changes nothing."""
    return [
        leaf
        for call in calls
        if turn.is_gated([call])
        for leaf in leaves(call["args"], parameters_of(turn.tools, call["name"]), call["name"])
        if leaf.key not in _queries(turn, call)
        and not (only_looks(call["name"]) and str(leaf.value).count(" ") >= _WORDS_IN_A_NOTE)
    ]


def _objection(turn: Inquiry, call: Json) -> str | None:
    """Say why a call could not run: there is no such tool, it does not fit the schema, or its query fails."""
    if found := misfits(call, turn.tools):
        return found[0].reason
    return next(
        (
            proof.note or "Its query fails."
            for _, proof in _queries(turn, call).values()
            if proof.support == "unsupported"
        ),
        None,
    )


def _is_unread(turn: Inquiry, call: Json) -> bool:
    """Say whether a call goes to a database with no query that the gate could run."""
    if not isinstance(turn.reader_of(call["name"]), QueryReader):
        return False
    proofs = [proof for _, proof in _queries(turn, call).values()]
    return not proofs or any(proof.support == "unchecked" for proof in proofs)


def _proof(turn: Inquiry, candidate: Candidate, sampled: Sequence[list[Leaf]]) -> Certificate:
    if not candidate.tool_calls:
        proof = claims_of(turn, candidate.text or "")
        if proof.support == "unchecked" and not candidate.consensus and _is_harmless(turn, candidate.text or ""):
            return proof.model_copy(
                update={"support": "supported", "note": "It runs nothing, and nothing that it says is disputed."}
            )
        return proof
    own = _arguments(turn, candidate.tool_calls)
    values = with_votes(map(Sources.of(turn).of_leaf, own), own, sampled)
    faults = [*filter(None, (_objection(turn, call) for call in candidate.tool_calls))]
    faults += [f"{value.path} has no source." for value in values if value.support == "unsupported"]
    unread = any(_is_unread(turn, call) for call in candidate.tool_calls)
    support: Support = "unsupported" if faults else "unchecked" if unread else "supported"
    return Certificate(support=support, method="arguments", note=" ".join(faults[:5]) or None, fields=values)


def _check(turn: Inquiry) -> list[Certificate]:
    sampled = [_arguments(turn, sample.tool_calls) for sample in turn.record.samples]
    return [_proof(turn, candidate, sampled) for candidate in turn.record.candidates]


class Calls(Kind):
    """Certified when a call fits its schema, and each identifier, amount and date in it has a source."""

    name = "call"
    certifier = Rule(_check)
    reads_calls = True

    def recognises(self, turn: Inquiry) -> bool:
        return any(turn.is_gated(reply.get("calls", [])) for reply in turn.replies if reply)

    def _answer(self, turn: Inquiry, text: str, calls: ToolCalls) -> Answer | str:
        if calls:
            return Answer(written_calls(calls), frozenset(Counter(_meaning(turn, call) for call in calls).items()))
        return Answer(_NO_CALL, (_NO_CALL, _reports_falsely(turn, text))) if visible(text) else "blank"

    def read(self, turn: Inquiry, replies: Sequence[Reply | None]) -> list[Answer | str]:
        return [self._answer(turn, reply["text"], reply.get("calls", [])) if reply else "failed" for reply in replies]

    def group(self, turn: Inquiry, readings: list[Answer | str]) -> list[Group]:
        """Of the replies that call nothing, one with no unsupported claim stands for them all."""
        groups, samples = group_answers(readings), turn.record.samples
        for group in (group for group in groups if group.answer.text == _NO_CALL):
            group.samples.sort(key=lambda at: claims_of(turn, samples[at].text or "").support == "unsupported")
        return groups

    def shields_consensus(self, turn: Inquiry) -> bool:
        """A certificate shows that a call is well founded, and not that it is wanted."""
        consensus = consensus_of(turn.record)
        if consensus.tool_calls:
            return consensus.support != "unsupported"
        return not _reports_falsely(turn, consensus.text)

    def repair(self, turn: Inquiry) -> Repair | None:
        consensus = consensus_of(turn.record)
        if turn.record.calls["repair"] or not consensus.tool_calls or consensus.support != "unsupported":
            return None
        proof = consensus.proof
        faults = [proof.note, *(field.reason for field in proof.fields)] if proof else []
        shown = {"Call": clip(consensus.answer or ""), "Fault": list(filter(None, faults)) or ["A rule refuses it."]}
        return Repair("call", shown, in_conversation=True)

    def read_repair(self, turn: Inquiry, derivation: Derivation) -> tuple[Answer | None, Derived | None]:
        if derivation.note not in (None, TOOL_CALL):
            return None, None
        answer = self._answer(turn, derivation.text or "", derivation.tool_calls)
        derivation.note = answer if isinstance(answer, str) else None
        return None if isinstance(answer, str) else answer, None


CALLS = Calls()
