"""Asks the prover, where a proof could change what happens."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from hashlib import sha256
from itertools import groupby
from math import ceil
from typing import Any, cast

from .._certifiers.claims import can_check_claims, claims_of, statements_of
from .._certifiers.function import as_shown_to_a_function
from .._certifiers.in_conversation import is_a_sentence
from .._certifiers.proved import proof_of
from .._core.describe import written_calls
from .._core.jobs import PROVE, Job, Stage, function_job, then
from .._core.proof import BY_USER, Candidate, Proof
from .._core.standing import consensus_of, rivals
from .._kinds.calls import CALLS
from .._kinds.text import TextKind
from .._language.details import details
from .._language.reply import visible
from .._models.calls import model_job, model_name
from .._models.prompts import Material, clip, request
from .._models.types import ChatModel, Json
from .._prover.budget import Shelf
from .._prover.lessons import most_alike
from .._prover.request import conversation, read_reply
from .._verifier import read_proof
from .certify import certify
from .roles import Helper
from .turn import Turn

_PART = 30
"""The most sentences that one call proves. A longer reply is proved in parts, all at once."""


def _prover(turn: Turn) -> Helper | None:
    """Return the turn's prover, unless it has none, may not use it, or has seen it fail."""
    settings = turn.settings
    if turn.policy.papers_certificates or not settings.certifier.uses_default or turn.lost_evidence or turn.unreadable:
        return None
    if any(error.stage == PROVE for error in turn.record.errors):
        return None
    chosen = settings.provers.get(turn.record.prover or "", settings.prover)
    return (None if turn.once else turn.model) if chosen is True else chosen or None


def _can_be_proved(turn: Turn, candidate: Candidate) -> bool:
    """Say whether a candidate is prose or a gated call, has not been put to the prover, and is the rules' to judge."""
    proof, kind = candidate.proof, turn.kind
    if proof_of(turn, candidate.text, candidate.tool_calls) or not proof or proof.method in BY_USER:
        return False
    if candidate.tool_calls:
        return turn.is_gated(candidate.tool_calls) and (candidate.support != "unsupported" or candidate.doubted)
    if kind.has_claims or kind.reads_calls:
        return can_check_claims(turn)
    is_free = isinstance(kind, TextKind) and not (turn.settings.kind or turn.extractor or turn.record.derivations)
    # A bare figure that no source states may have been worked out.
    is_a_sum = candidate.doubted and any(detail.sort == "number" for detail in details(candidate.answer or ""))
    is_open = is_a_sentence(candidate.text) or is_a_sum or turn.settings.prove == "all"
    return is_free and turn.in_conversation and is_open


def due(turn: Turn) -> Candidate | None:
    """Return the next candidate to prove: the consensus, and if that fails, whichever could take its place."""
    if not turn.record.candidates or not _prover(turn):
        return None
    consensus = consensus_of(turn.record)

    def is_needed(candidate: Candidate) -> bool:
        is_rewrite = not candidate.samples and not turn.kind.reads_calls
        return bool(candidate.tool_calls) or turn.settings.prove == "all" or is_rewrite

    if _can_be_proved(turn, consensus) and (is_needed(consensus) or consensus.support == "unsupported"):
        return consensus
    for rival in sorted(rivals(turn.record), key=lambda c: not c.may_win) if consensus.support == "unsupported" else ():
        is_a_repair = not rival.samples or (rival.tool_calls and CALLS.is_offered_again(turn, rival))
        could_win = is_a_repair or not turn.kind.objection(turn, consensus, rival)
        if could_win and _can_be_proved(turn, rival) and (is_needed(rival) or not rival.certified):
            return rival
        if rival.may_win:
            break
    return None


def _items(turn: Turn, candidate: Candidate) -> tuple[list[str], list[str]]:
    """List what a model is to prove: the words that each claim is about, and each as the model is shown it."""
    if calls := [call for call in candidate.tool_calls if turn.is_gated([call])]:
        return [call["name"] for call in calls], [written_calls([call]) for call in calls]
    text = candidate.text or ""
    proved = {c.reply_end for c in claims_of(turn, text).claims if c.supported and turn.settings.prove != "all"}
    left = [statement for statement in statements_of(turn, text) if statement.end not in proved]
    said = [statement.text for statement in left if statement.role not in ("code", "header")]
    # A table's header, and a block of code as a whole, come last, since they seldom claim anything.
    runs = ((role, list(run)) for role, run in groupby(left, lambda statement: statement.role))
    said += [text[run[0].start : run[-1].end] for role, run in runs if role in ("code", "header")]
    return said, said


def _read(read: Callable[[], list[Json]], tokens: list[int]) -> Json:
    """Read a proof into plain JSON, so that a checkpoint can keep it. One that cannot be read is still paid for."""
    try:
        return {"claims": read(), "tokens": tokens}
    except ValueError as error:
        return {"claims": [], "tokens": tokens, "error": f"unreadable proof: {error}"}


def _proved_before(turn: Turn, says: list[str]) -> list[Json]:
    """Give the claims of this turn's earlier proofs that hold for a long rewrite too, since it has kept their words."""
    earlier = [claim for proof in turn.record.proofs for claim in proof.claims] if len(says) > _PART else []
    objected = {claim["says"] for claim in earlier if claim["verdict"] not in ("backed", "none")}
    return list({claim["says"]: claim for claim in earlier if claim["says"] in set(says) - objected}.values())


def _model_jobs(turn: Turn, prover: ChatModel, candidate: Candidate, says: list[str], shown: list[str]) -> list[Job]:
    """Make a call for each part of a reply. A claim cannot be `unsourced` by a prover that saw only some evidence."""
    settings = turn.settings
    parts = conversation(turn.messages, turn.record.question, turn.record.passages, settings.evidence_tools)
    shelf, size = Shelf(parts, settings.prover_budget), ceil(len(says) / ceil(len(says) / _PART))
    reply = {} if candidate.tool_calls else {"Reply": clip(visible(candidate.text or "") or "", 4)}

    instruction = settings.prompts["prove_call" if candidate.tool_calls else "prove"]
    if settings.lessons:
        instruction = f"{settings.prompts['lessons']}\n{instruction}"

    def job(own: slice) -> Job:
        def read(text: str) -> list[Json]:
            return [c for c in read_reply(text, says[own]) if not (shelf.is_too_long and c["verdict"] == "unsourced")]

        lessons = most_alike(settings.lessons, shown[own])
        material: Material = {**shelf.shown_for(shown[own]), "Lesson": lessons, **reply, "Item": shown[own]}
        call = model_job(PROVE, prover, request(instruction, material), turn.config)
        return then(call, lambda answer: _read(partial(read, answer["text"]), answer["tokens"]))

    return [job(slice(start, start + size)) for start in range(0, len(says), size)]


def _claims(turn: Turn, prover: Helper, candidate: Candidate, proof: Proof, pending: int) -> Stage[list[Json]]:
    """Ask the prover, for all the parts at once. A part that fails, or that a limit leaves out, costs only itself."""
    claims: list[Json] = []
    if hasattr(prover, "invoke"):
        says, shown = _items(turn, candidate)
        if claims := _proved_before(turn, says):
            says = shown = [words for words in says if words not in {claim["says"] for claim in claims}]
        jobs = _model_jobs(turn, cast(ChatModel, prover), candidate, says, shown) if says else []
    else:
        job = function_job(PROVE, cast(Any, prover), turn.case, as_shown_to_a_function(turn, candidate))
        jobs = [then(job, lambda given: _read(lambda: [] if given is None else read_proof(given), [0, 0]))]
    if jobs := jobs[: turn.allowance(pending + len(jobs)) - pending]:
        turn.emit(PROVE, prover=proof.prover)
    key, kept = sha256(proof.about.encode(errors="replace")).hexdigest(), len(claims)
    for result in (yield from turn.call([replace(job, key=f"proof {key} {at}") for at, job in enumerate(jobs)])):
        claims += [] if isinstance(result, BaseException) else result["claims"]
        if isinstance(result, dict) and "error" in result:
            turn.fail(PROVE, result["error"])
    return sorted(claims, key=lambda claim: proof.about.find(claim["says"])) if kept else claims


def prove(turn: Turn, pending: int = 0) -> Stage[None]:
    """Get each proof that is due, and check the candidates again. `pending` calls are under way, and uncounted."""
    record = turn.record
    while (candidate := due(turn)) and (prover := _prover(turn)) and turn.allowance(pending + 1) > pending:
        name = record.prover if record.prover and record.prover in turn.settings.provers else model_name(prover)
        proof = Proof(about=written_calls(candidate.tool_calls) or candidate.text or "", prover=name)
        record.proofs.append(proof)
        with turn.guarded(PROVE):
            proof.claims = yield from _claims(turn, prover, candidate, proof, pending)
        if proof.claims:
            yield from certify(turn)
