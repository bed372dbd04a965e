"""Lays a prover's verified proof over the rules' verdict. What the proof does not settle stays as the rules left it."""

from collections.abc import Sequence
from typing import cast

from .._core.describe import written_calls
from .._core.proof import PROOF, Certificate, Citation, Claim, Operand, Passage, Proof, Support, ToolCalls, Value
from .._evidence.search import Page
from .._evidence.tools import call_passages
from .._language.details import Detail, details
from .._language.statements import Statement
from .._screen.screen import ABOUT_ACTIONS
from .._verifier import Assertion, Evidence, Verdict, verify_calls, verify_reply
from .protocol import Inquiry


def evidence_of(turn: Inquiry) -> Evidence:
    """Return what a proof may quote: the passages, the user's last words, and the calls that were made."""
    if "evidence" not in turn.memo:
        question = Passage(text=turn.question.text, source="user", speaker="user")
        pages = [*turn.heard, *(Page(passage, None) for passage in (question, *call_passages(turn.uses)))]
        # Words that a call or another agent has too are credited to whoever else said them.
        turn.memo["evidence"] = Evidence(sorted(pages, key=lambda page: page.passage.speaker in ("call", "agent")))
    return cast(Evidence, turn.memo["evidence"])


def proof_of(turn: Inquiry, text: str | None, calls: ToolCalls | None = None) -> Proof | None:
    """Return what the prover gave for a reply or for some calls, or `None` if it has not been asked."""
    about = written_calls(calls) if calls else text
    return next((proof for proof in turn.record.proofs if proof.about == about), None)


def as_claim(text: str, start: int, verdict: Verdict) -> Claim:
    """Give a verdict that settles something as a claim, with its quotations and its working."""
    quoted = [Operand(value="", **quote.page.cite(quote.start, quote.end)) for quote in verdict.quotes]
    is_backed = verdict.verdict == "backed"
    usual = "The evidence goes against it." if verdict.verdict == "contradicted" else "The evidence does not give it."
    return Claim(
        text=text,
        reply_start=start,
        reply_end=start + len(text),
        supported=is_backed,
        cause=None if is_backed else verdict.verdict,
        reason=None if is_backed else verdict.why or usual,
        sources=[*quoted, *(Operand(value="", sum=line) for line in verdict.working)],
        **(quoted[0].model_dump(include=set(Citation.model_fields)) if quoted and is_backed else {}),
    )


def of_claims(
    claims: list[Claim], method: str, strength: float | None = None, prover: str | None = None
) -> Certificate:
    """Sum claims up. One unsupported claim voids a reply, and it is certified only when every claim is supported."""
    failed = [claim for claim in claims if claim.support == "unsupported"]
    unsure = sum(not claim.checked for claim in claims)
    support: Support
    note: str | None
    if failed:
        support, note = "unsupported", f"{len(failed)} of {len(claims)} claims lack support."
    elif unsure:
        support, note = "unchecked", f"{unsure} of {len(claims)} claims could not be checked."
    elif claims:
        support, note = "supported", None
    else:
        support, note = "supported" if method == PROOF else "unchecked", "It makes no claim."
    doubted = bool(failed) and all(claim.doubted for claim in failed)
    return Certificate(
        support=support, doubted=doubted, method=method, note=note, claims=claims, strength=strength, prover=prover
    )


def _settles(verdict: Verdict, ruled: Claim | None) -> bool:
    """Say whether a verdict takes the place of the rules' own."""
    is_fault = ruled is not None and ruled.support == "unsupported" and not ruled.doubted
    if verdict.verdict == "backed":
        # Only a result shows that something was done.
        shows_a_result = any(quote.page.passage.speaker in ("tool", "document") for quote in verdict.quotes)
        return shows_a_result or not (is_fault and ruled and ruled.cause in ABOUT_ACTIONS)
    if verdict.verdict == "contradicted":
        return True
    is_proved = ruled is not None and ruled.supported
    return verdict.verdict is not None and not is_proved and not (is_fault and verdict.verdict == "none")


def _unsettled(ruled: Claim, statement: Statement, verdict: Verdict) -> Claim:
    """Add to the rules' claim why the proof did not settle it. One that gave every doubted detail lifts the doubt."""
    if verdict.verdict or ruled.supported:
        return ruled
    given = {detail.text for detail in statement.details if detail not in verdict.lacking}
    if ruled.doubted and verdict.lacking and given.issuperset(ruled.missing):
        return ruled.model_copy(update={"checked": False, "doubted": False, "cause": None, "reason": verdict.why})
    return ruled.model_copy(update={"reason": f"{ruled.reason} {verdict.why}"})


def proved_reply(turn: Inquiry, reply: str, made: Sequence[Statement], ruled: Certificate, proof: Proof) -> Certificate:
    """Give a reply's certificate from its proof, and from the rules' certificate where that proof settles nothing."""
    assertions = [Assertion(**claim) for claim in proof.claims]
    verdicts = verify_reply(assertions, reply, [((s.start, s.end), s.details) for s in made], evidence_of(turn))
    by_end = {claim.reply_end: claim for claim in ruled.claims}
    claims, is_used = [], False
    for statement, verdict in zip(made, verdicts, strict=True):
        own = by_end.pop(statement.end, None)
        if _settles(verdict, own):
            claims += [] if verdict.verdict == "none" else [as_claim(statement.text, statement.start, verdict)]
            is_used = True
        elif own:
            claims.append(_unsettled(own, statement, verdict))
    claims = sorted([*claims, *by_end.values()], key=lambda claim: claim.reply_start)
    if not is_used:
        return ruled.model_copy(update={"claims": claims})
    return of_claims(claims, PROOF, ruled.strength, proof.prover)


def _in_doubt(name: str, values: Sequence[Value]) -> list[Detail]:
    """List the details of the arguments of a tool's calls that the rules could not trace."""
    lacking = (value for value in values if value.support == "unsupported" and value.path.startswith(f"{name}."))
    return [detail for value in lacking for text in value.missing for detail in details(text)]


def proved_calls(turn: Inquiry, calls: ToolCalls, ruled: Certificate, proof: Proof) -> Certificate:
    """Give the gated calls' certificate from their proof. No proof clears a fault that the rules have shown."""
    if ruled.support == "unsupported" and not ruled.doubted:
        return ruled
    wanted = [(call["name"], _in_doubt(call["name"], ruled.fields)) for call in calls]
    assertions = [Assertion(**claim) for claim in proof.claims]
    verdicts = verify_calls(assertions, written_calls(calls), wanted, evidence_of(turn))
    settled = [(name, v) for (name, _), v in zip(wanted, verdicts, strict=True) if v.verdict not in (None, "unasked")]
    claims = list({name: as_claim(name, 0, verdict) for name, verdict in settled}.values())
    proved = {"method": PROOF, "prover": proof.prover, "claims": claims, "doubted": False}
    if objection := next((claim for claim in claims if not claim.supported), None):
        return ruled.model_copy(update=proved | {"support": "unsupported", "note": objection.reason})
    if len(settled) == len(calls) and ruled.support != "unchecked":
        cleared = {"support": "supported", "doubted": False, "reason": "The proof gives it."}
        fields = [value.model_copy(update=cleared) if value.doubted else value for value in ruled.fields]
        return ruled.model_copy(update=proved | {"support": "supported", "note": None, "fields": fields})
    if ruled.support == "supported" and any(verdict.verdict == "unasked" for verdict in verdicts):
        note = "Its proof quotes only what tools returned. Nothing shows that the user asked for it."
        return ruled.model_copy(update={"support": "unchecked", "note": note})
    failures = (verdict.why for verdict in verdicts if verdict.verdict is None)
    return ruled.model_copy(update={"note": " ".join([ruled.note or "", *failures]).strip()})
