"""Prose. Replies that agree in their details vote together, however they are worded."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial

from .._certifiers.claims import can_check_claims, claims_of, rulings_on, statements_of
from .._certifiers.derivation import Derived
from .._certifiers.protocol import Inquiry, Rule
from .._certifiers.proved import proof_of
from .._core.describe import quoted_against, why
from .._core.proof import Candidate, Certificate, Claim, Derivation, unchecked
from .._core.standing import consensus_of, first_reply
from .._language.claims import names_in
from .._language.details import details
from .._language.negation import NEGATION
from .._language.reading import Unwrapped
from .._language.reply import is_refusal, json_object, visible
from .._language.reports import reports, spaced
from .._language.text import fold, likeness, operators, sentences, terms
from .._language.votes import Answer, Group, group_answers
from .._models.calls import Reply
from .._models.prompts import clip
from .._screen.screen import claims_in, makes_no_claim
from .corrections import corrects_reply
from .kind import Repair
from .text import TextKind

_LONG = 2000
"""A reply of more characters is mended sentence by sentence, so that the rest cannot change."""
_AGREEMENT = 0.02
"""Being like the other replies settles only near ties: a typical reply is a long one, and more weight cost accuracy."""


def _standing(proof: Certificate) -> float:
    """Rank a reply by its proof: supported, unchecked, doubted, and last one with a fault."""
    return {"supported": 2, "unchecked": 1, "unsupported": proof.doubted / 2}[proof.support]


@dataclass(frozen=True)
class _Gist(Answer):
    """What a reply says: its details and names, and a `stance` of its denials and of what the evidence disputes."""

    said: frozenset[Hashable] = frozenset()
    stance: Hashable = None

    def agrees(self, other: Answer) -> bool:
        if not isinstance(other, _Gist) or self.stance != other.stance:
            return False
        fewer, more = sorted((self.said, other.said), key=len)
        # A reply may leave out a detail that another gives.
        return fewer <= more and 2 * len(fewer) >= len(more)


def _gist(turn: Inquiry, text: str) -> _Gist:
    made = [statement for statement in statements_of(turn, text) if not makes_no_claim(statement)]
    if json_object(text) or "```" in text or not made:
        stance: Hashable = " ".join(fold(text).split()) if made or "```" in text else None
        return _Gist(None, stance, stance=stance)
    said: set[Hashable] = {detail.keys[0] for statement in made for detail in statement.details if not detail.is_count}
    said.update(name for statement in made if not statement.foreign for name in names_in(statement.plain))
    said -= {*turn.question.words, *(detail.keys[0] for detail in details(turn.question.text))}
    objected = (ruling.claim for ruling in rulings_on(turn, text) if ruling.claim.support == "unsupported")
    disputed = frozenset(word.lower() for claim in objected for word in claim.missing)
    stance = (bool(NEGATION.search(made[0].plain)), disputed, tuple(operators(text)) if not said else ())
    return _Gist(None, (frozenset(said), stance), said=frozenset(said), stance=stance)


def _admits_failure(turn: Inquiry, reply: str) -> bool:
    """Say whether a reply reports nothing as done, and denies or repeats something of a call that has just failed."""
    said, least = set(terms(reply)), 1 if NEGATION.search(reply) else 2
    failures = (terms(f"{spaced(use.name)} {use.result[:500]}") for use in turn.uses if use.failed and use.is_recent)
    mentions_one = any(len(said.intersection(each)) >= least for each in failures)
    return mentions_one and not any(report.is_done for report in reports(reply))


def _certificate(turn: Inquiry, candidate: Candidate, objected: Sequence[Certificate]) -> Certificate:
    """Give a reply's certificate. A correction of an `objected` reply has one, even if its wording is unread."""
    text = candidate.text or ""
    proof = claims_of(turn, text)
    if proof.support != "unchecked" or not proof.claims or any(ruling.must_wait for ruling in rulings_on(turn, text)):
        return proof
    for other in objected:
        reports_a_failure = any(claim.cause == "failed call" for claim in other.claims)
        if corrects_reply(other.claims, text) or (reports_a_failure and _admits_failure(turn, text)):
            note = "It corrects another reply, with details that have sources. Some of its wording was not checked."
            return proof.model_copy(update={"support": "supported", "method": "correction", "note": note})
    return proof


def _check(turn: Inquiry) -> list[Certificate]:
    standing = (consensus_of(turn.record), first_reply(turn.record) if turn.is_live else None)
    proofs = (claims_of(turn, candidate.text or "") for candidate in standing if candidate)
    objected = [proof for proof in proofs if proof.support == "unsupported"]
    return [_certificate(turn, candidate, objected) for candidate in turn.record.candidates]


def _gives_up(turn: Inquiry, text: str) -> bool:
    """Say whether a reply declines, or is a lone denial, where a fact was asked for and evidence was fetched."""
    question = turn.question
    asks_for_a_fact = question.stands_alone and not (question.wants_prose or question.is_personal or question.is_polar)
    denies = is_refusal(text) or (len(sentences(text)) == 1 and bool(NEGATION.search(text)))
    return asks_for_a_fact and denies and (bool(turn.pages) or not turn.in_conversation)


def _mended(draft: str, wrong: Sequence[Claim], written: str) -> str:
    """Put a model's new sentences in the place of the wrong ones. A model may have written the whole reply instead."""
    if (new := json_object(visible(written) or "")) is None:
        return written if 2 * len(written) > len(draft) else draft
    for number, claim in reversed(list(enumerate(wrong, 1))):
        if isinstance(sentence := new.get(str(number)), str):
            rest = draft[claim.reply_end :]
            draft = draft[: claim.reply_start] + sentence + (rest if sentence else rest.lstrip(" "))
    return draft


class Prose(TextKind):
    """Certified claim by claim, and repaired by a rewrite."""

    name = "prose"
    certifier = Rule(_check)
    has_claims = True

    def answers(self, turn: Inquiry, replies: list[Unwrapped]) -> list[Answer]:
        return [_gist(turn, reply.body) for reply in replies]

    def read(self, turn: Inquiry, replies: Sequence[Reply | None]) -> list[Answer | str]:
        """In a conversation, "I could not find your order" is a reply like any other."""
        readings = super().read(turn, replies)
        for at, reply in enumerate(replies) if turn.in_conversation else ():
            if reply and readings[at] == "refusal" and not _gives_up(turn, text := visible(reply["text"]) or ""):
                readings[at] = _gist(turn, text)
        return readings

    def group(self, turn: Inquiry, readings: list[Answer | str]) -> list[Group]:
        """Let the evidence break a tie in votes, and pick the reply that stands for each group.

        Outside a conversation, a reply that makes no claim has no vote, unless none makes one.
        """
        voters = (at for at, reading in enumerate(readings) if isinstance(reading, Answer))
        texts = {at: turn.record.samples[at].text or "" for at in voters}
        silent = [] if turn.in_conversation else [at for at, text in texts.items() if not claims_in(text)]
        for at in silent if len(silent) < len(texts) else ():
            readings[at] = "no claim"
            del texts[at]
        typical = dict(zip(texts, likeness(list(texts.values())), strict=True))

        def standing(at: int) -> tuple[float, ...]:
            proof = unchecked() if turn.policy.papers_certificates else claims_of(turn, texts[at])
            return _standing(proof), (proof.strength or 0.0) + _AGREEMENT * typical[at], -at

        groups, standings = group_answers(readings), {at: standing(at) for at in texts}
        for group in groups:
            # Words that several samples share outrank the evidence's choice, and so does the agent's own reply.
            said = Counter(texts[at] for at in group.samples)
            own = min(texts) if turn.is_live and claims_of(turn, texts[min(texts)]).doubted else None
            group.samples.sort(key=lambda at: (at == own, said[texts[at]], standings[at]), reverse=True)
        return sorted(groups, key=lambda group: (len(group.samples), standings[group.samples[0]]), reverse=True)

    def incumbent(self, turn: Inquiry) -> Candidate:
        """Keep the agent's own reply, where the samples that an objection led to may not replace it."""
        leader, own = consensus_of(turn.record), first_reply(turn.record)
        if not (turn.is_live and own) or own.support != "unsupported" or turn.policy.papers_certificates:
            return leader
        if leader.votes > own.votes and not (own.doubted and turn.stops_early):
            return leader
        return leader if leader.certified and not self.objection(turn, own, leader) else own

    def objection(self, turn: Inquiry, incumbent: Candidate, rival: Candidate) -> str | None:
        """Let only a correction replace a reply that has doubts and no fault, and nothing one that has neither."""
        if incumbent.proof and incumbent.proof.claims and incumbent.support == "unchecked":
            return "Nothing speaks against the consensus."
        if incumbent.proof and incumbent.doubted and not corrects_reply(incumbent.proof.claims, rival.text or ""):
            return "The consensus is only in doubt, and this is no correction of it."
        return None

    def read_repair(self, turn: Inquiry, derivation: Derivation) -> tuple[Answer | None, Derived | None]:
        """A rewrite needs a certificate of its own, so it joins no group."""
        answer, _ = super().read_repair(turn, derivation)
        return answer and Answer(None, ("rewrite", derivation.text)), None

    def repair(self, turn: Inquiry) -> Repair | None:
        best = consensus_of(turn.record)
        if best.support != "unsupported" or turn.record.calls["repair"] or not (best.proof and can_check_claims(turn)):
            return None
        wrong = [claim for claim in best.proof.claims if claim.support == "unsupported"]
        lacking = [f"{claim.text} ({why(claim)})" for claim in wrong]
        told = {"Unsupported claim": lacking, "Evidence": quoted_against(best.proof, turn.record.passages)}
        if turn.released:
            rest = (best.text or "")[len(turn.released) :]
            return Repair("rewrite_rest", {"Opening": clip(turn.released), "Draft": rest, **told})
        draft = visible(best.text or "") or ""
        if wrong and len(draft) > _LONG and not json_object(draft):
            return Repair("mend", {"Draft": clip(draft, 4), **told}, finish=partial(_mended, best.text or "", wrong))
        return Repair("rewrite", {"Draft": draft, **told})

    def still_wanted(self, turn: Inquiry, left: int) -> int:
        consensus = consensus_of(turn.record)
        if _gives_up(turn, consensus.text or "") and not proof_of(turn, consensus.text):
            return 2
        if consensus.support == "unsupported":
            # Once a prover has shown what is wrong, one rewrite is cheaper than more samples.
            proof = proof_of(turn, consensus.text)
            is_shown = bool(proof and proof.claims) and not consensus.doubted
            return 0 if is_shown and turn.can_repair and not turn.form else super().still_wanted(turn, left)
        # With nothing to check them against, replies can only be compared, which needs them all.
        return 0 if consensus.certified or can_check_claims(turn) else left


PROSE = Prose()
