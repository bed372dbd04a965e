"""Tool calls, decided before anything runs. Calling nothing is a vote too."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Protocol, cast, runtime_checkable

from .._certifiers.claims import claims_of, rulings_on
from .._certifiers.derivation import Derived
from .._certifiers.protocol import Inquiry, Rule
from .._certifiers.proved import proof_of, proved_calls
from .._certifiers.schema import Misfit, misfits, parameters_of
from .._certifiers.values import Sources, with_votes
from .._core.describe import quoted_against, written_calls
from .._core.proof import PROOF, RULES, Candidate, Certificate, Derivation, Support, ToolCalls
from .._core.standing import consensus_of, first_reply, rivals
from .._language.data import Leaf, leaves, meaning
from .._language.reply import visible
from .._language.reports import only_looks
from .._language.votes import Answer, Group, group_answers
from .._models.calls import Reply
from .._models.messages import TOOL_CALL
from .._models.prompts import clip
from .._models.types import Json
from .corrections import same_but_for
from .kind import Kind, Repair, votes_wanted

_NO_CALL = "no call"
_METHOD = "arguments"
_ONLY_SOURCES = "Its arguments have sources. It was not held to any policy, nor to what the user wants."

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


def _as_meant(turn: Inquiry, call: Json) -> Json:
    """Give a call with each argument as its meaning, and with none that is only its default."""
    meant = cast(frozenset[tuple[str, Hashable]], meaning(call["args"], parameters_of(turn.tools, call["name"])))
    return {"name": call["name"], "args": dict(meant)}


def _is_harmless(turn: Inquiry, text: str) -> bool:
    """Say whether a reply says something, but reports nothing as done and gives no detail that lacks a source."""
    rulings = rulings_on(turn, text)
    reports_work = any(report.is_done for ruling in rulings for report in ruling.finding.reports)
    return bool(text.strip()) and not reports_work and not any(ruling.must_wait for ruling in rulings)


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


def _misfits(turn: Inquiry, call: Json) -> list[Misfit]:
    """List why a call could not run: there is no such tool, it does not fit the schema, or its query fails."""
    failing = ((name, proof) for name, (_, proof) in _queries(turn, call).items() if proof.support == "unsupported")
    return misfits(call, turn.tools) or [Misfit(proof.note or "Its query fails.", name) for name, proof in failing]


def _faulty_arguments(turn: Inquiry, call: Json) -> set[str] | None:
    """Name the arguments in which a call has a fault. `None` if it is the tool that does not exist."""
    if turn.tools and all(tool["name"] != call["name"] for tool in turn.tools):
        return None
    blamed = {misfit.argument for misfit in _misfits(turn, call)}
    for name, given in call["args"].items():
        own = _arguments(turn, [{**call, "args": {name: given}}])
        values = (Sources.of(turn).of_leaf(leaf._replace(whole=call["args"])) for leaf in own)
        if any(value.support == "unsupported" and not value.doubted for value in values):
            blamed.add(name)
    # Arguments that were not JSON are kept whole under one name, so any of them may be the one at fault.
    is_whole = None in blamed or (set(call["args"]) == {"input"} and "input" in blamed)
    every = {*call["args"], *parameters_of(turn.tools, call["name"]).get("properties", ())}
    return every if is_whole else set(filter(None, blamed))


def _is_refused(candidate: Candidate) -> bool:
    """Say whether it is a call that a user's rule or certifier refuses, as opposed to the gate's own check."""
    proof = candidate.proof if candidate.tool_calls else None
    return bool(proof and proof.support == "unsupported" and proof.method not in (_METHOD, PROOF))


def is_disproved(candidate: Candidate) -> bool:
    """Say whether it is a call in which the prover has shown a fault."""
    proof = candidate.proof if candidate.tool_calls else None
    return bool(proof and proof.support == "unsupported" and proof.method == PROOF)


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
            said = "It runs nothing, and nothing that it says is disputed."
            return proof.model_copy(update={"support": "supported", "note": said})
        return proof
    own = _arguments(turn, candidate.tool_calls)
    values = with_votes(map(Sources.of(turn).of_leaf, own), own, sampled)
    faults = [misfit.reason for call in candidate.tool_calls for misfit in _misfits(turn, call)]
    lacking = [value for value in values if value.support == "unsupported"]
    doubted = bool(lacking) and not faults and all(value.doubted for value in lacking)
    faults += [f"{value.path} has no source." for value in lacking]
    is_hearsay = any(value.speaker == "agent" for value in values)
    unread = is_hearsay or any(_is_unread(turn, call) for call in candidate.tool_calls)
    support: Support = "unsupported" if faults else "unchecked" if unread else "supported"
    note = " ".join(faults[:5]) or (_ONLY_SOURCES if support == "supported" else None)
    ruled = Certificate(support=support, doubted=doubted, method=_METHOD, prover=RULES, note=note, fields=values)
    given, gated = proof_of(turn, None, candidate.tool_calls), [c for c in candidate.tool_calls if turn.is_gated([c])]
    return proved_calls(turn, gated, ruled, given) if given and given.claims and gated else ruled


def _check(turn: Inquiry) -> list[Certificate]:
    sampled = [_arguments(turn, sample.tool_calls) for sample in turn.record.samples]
    return [_proof(turn, candidate, sampled) for candidate in turn.record.candidates]


class Calls(Kind):
    """Certified when a call fits its schema, and each identifier, amount and date in it has a source."""

    name = "call"
    certifier = Rule(_check)
    reads_calls = True

    def recognises(self, turn: Inquiry) -> bool:
        """Take the turn if the first reply makes a gated call, or most replies do. No other call could run."""
        gated = [turn.is_gated(reply.get("calls", [])) for reply in turn.replies if reply]
        return any(gated[:1]) or 2 * sum(gated) > len(gated)

    def _answer(self, turn: Inquiry, text: str, calls: ToolCalls) -> Answer | str:
        if calls:
            return Answer(written_calls(calls), frozenset(Counter(_meaning(turn, call) for call in calls).items()))
        return Answer(_NO_CALL, _NO_CALL) if visible(text) else "blank"

    def read(self, turn: Inquiry, replies: Sequence[Reply | None]) -> list[Answer | str]:
        return [self._answer(turn, reply["text"], reply.get("calls", [])) if reply else "failed" for reply in replies]

    def group(self, turn: Inquiry, readings: list[Answer | str]) -> list[Group]:
        """Group the calls. Of the replies that call nothing, the first that has no fault stands for them all."""
        groups, samples = group_answers(readings), turn.record.samples
        for group in (group for group in groups if group.answer.text == _NO_CALL):
            proofs = {at: claims_of(turn, samples[at].text or "") for at in group.samples}
            group.samples.sort(key=lambda at: proofs[at].support == "unsupported" and not proofs[at].doubted)
        # Where the first reply has no vote, calls that too few samples agree on would otherwise win.
        arrived = [at for at, reply in enumerate(turn.replies) if reply]
        if not any(arrived[0] in group.samples or 2 * len(group.samples) > len(arrived) for group in groups):
            return [group for group in groups if group.answer.text == _NO_CALL]
        return groups

    def incumbent(self, turn: Inquiry) -> Candidate:
        """Keep the first reply, unless most samples make another call. Live, a refused call is never outvoted.

        In hand, no reply is the agent's own, so "most" is more than any other answer has. Live, it is more than half.
        """
        leader, own = consensus_of(turn.record), first_reply(turn.record)
        if not own or not leader.tool_calls:
            return leader
        if not turn.is_live:
            return leader if all(leader.votes > rival.votes for rival in rivals(turn.record)) else own
        return leader if 2 * leader.votes > sum(map(bool, turn.replies)) and not _is_refused(own) else own

    def objection(self, turn: Inquiry, incumbent: Candidate, rival: Candidate) -> str | None:
        """Let a call give way only for a fault, and only to no call or to the same call with that fault mended."""
        # In hand, a call in doubt that half the samples or fewer make is nobody's decision, and may be dropped.
        is_loose = not (turn.is_live or rival.tool_calls) and 2 * incumbent.votes <= len(turn.replies)
        if incumbent.support == "unchecked" or (incumbent.doubted and not is_loose):
            return "No fault was shown in the consensus."
        if not rival.tool_calls:
            return None
        if not incumbent.tool_calls:
            return "The gate never starts an action."
        if _is_refused(incumbent):
            return "No call runs in the place of one that a rule refuses."
        if is_disproved(incumbent):
            is_mended = self._is_proved_correction(turn, incumbent, rival)
            return None if is_mended else "It is not the agent's own correction, with a proof."
        faulty = [_faulty_arguments(turn, call) for call in incumbent.tool_calls]
        calls, others = ([_as_meant(turn, call) for call in c.tool_calls] for c in (incumbent, rival))
        return None if same_but_for(calls, others, faulty) else "It changes more than the fault."

    def is_offered_again(self, turn: Inquiry, candidate: Candidate) -> bool:
        """Say whether the agent made these calls once it had been told of a fault."""
        key = self._answer(turn, "", candidate.tool_calls)
        repairs = (self._answer(turn, "", d.tool_calls) for d in turn.record.derivations if d.tool_calls)
        return isinstance(key, Answer) and any(isinstance(each, Answer) and key.agrees(each) for each in repairs)

    def _is_proved_correction(self, turn: Inquiry, incumbent: Candidate, rival: Candidate) -> bool:
        """Say whether the agent, once told, called the same tools again, and the prover backed that."""
        before, after = (Counter(call["name"] for call in c.tool_calls) for c in (incumbent, rival))
        is_proved = bool(rival.proof and rival.proof.method == PROOF)
        return after <= before and self.is_offered_again(turn, rival) and is_proved

    def still_wanted(self, turn: Inquiry, left: int) -> int:
        """Stop at a call that is refused or disproved. Votes settle one in doubt, as no rival may replace it."""
        consensus = consensus_of(turn.record)
        if _is_refused(consensus) or is_disproved(consensus):
            return 0
        return votes_wanted(turn, left) if consensus.doubted else super().still_wanted(turn, left)

    def repair(self, turn: Inquiry) -> Repair | None:
        """Tell the agent of a fault in its call, once. A refusal is left to a person, if one is to be asked."""
        consensus = consensus_of(turn.record)
        proof, is_for_a_person = consensus.proof, _is_refused(consensus) and turn.asks_a_person
        if turn.record.calls["repair"] or not (consensus.tool_calls and proof) or is_for_a_person:
            return None
        if proof.support != "unsupported" or proof.doubted:
            return None
        faults = [proof.note, *(field.reason for field in proof.fields if field.support == "unsupported")]
        shown = {"Call": clip(consensus.answer or ""), "Fault": list(filter(None, faults)) or ["A rule refuses it."]}
        shown["Evidence"] = quoted_against(proof, turn.record.passages)
        return Repair("refused" if _is_refused(consensus) else "call", shown, in_conversation=True)

    def read_repair(self, turn: Inquiry, derivation: Derivation) -> tuple[Answer | None, Derived | None]:
        if derivation.note not in (None, TOOL_CALL):
            return None, None
        answer = self._answer(turn, derivation.text or "", derivation.tool_calls)
        derivation.note = answer if isinstance(answer, str) else None
        return None if isinstance(answer, str) else answer, None


CALLS = Calls()
