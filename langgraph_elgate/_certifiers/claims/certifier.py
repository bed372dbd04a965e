"""The checker as a certifier, and as a check on the sentence around a short answer."""

import re
from collections.abc import Callable
from typing import cast

from ..._core.proof import RULES, Candidate, Certificate, Citation, Passage, unchecked
from ..._core.standing import consensus_of
from ..._evidence.ledger import Ledger
from ..._evidence.search import Page
from ..._evidence.things import terms_around
from ..._evidence.tools import tool_uses
from ..._language.claims import content
from ..._language.cues import offers
from ..._language.details import details
from ..._language.negation import NEGATION
from ..._language.reply import json_object, visible
from ..._language.reports import PERSONAL, reports, spaced
from ..._language.statements import Statement, statements
from ..._language.text import is_english, sentences, terms, words
from ..._models.messages import text_of
from ..lookup import is_looked_up
from ..protocol import Inquiry, Rule
from ..proved import of_claims, proof_of, proved_reply
from .checker import Checker, Ruling, Setting, strength_of
from .finding import Fault
from .wording import names_in

_PASTED = 20
"""A user who says this many words besides asking has given a document."""


def _checker(turn: Inquiry) -> Checker:
    if "checker" not in turn.memo:
        pages = [*turn.heard, Page(Passage(text=turn.question.text, source="user", speaker="user"), None)]
        setting = Setting(
            turn.question,
            in_conversation=turn.in_conversation or not turn.pages,
            has_fresh_evidence=bool(turn.pages),
            tools=[tool["name"] for tool in turn.tools],
            earlier_replies=[text_of(message) for message in turn.messages if message.type == "ai"],
            reports_actions=turn.in_conversation or bool(turn.tools),
        )
        turn.memo["checker"] = Checker(Ledger(pages, [use for use, _ in tool_uses(turn.messages)]), setting)
    return cast(Checker, turn.memo["checker"])


def can_check_claims(turn: Inquiry) -> bool:
    """Say whether there is anything to hold a reply to: evidence, a conversation, or a text that the user pasted."""
    told = (sentence for sentence in sentences(turn.question.text) if not sentence.endswith("?"))
    return (
        bool(turn.heard or turn.tools or turn.in_conversation)
        or sum(len(words(sentence)) for sentence in told) >= _PASTED
    )


def rulings_on(turn: Inquiry, reply: str) -> list[Ruling]:
    """Check each of a reply's claims, once in a turn."""
    if (key := ("rulings", reply)) not in turn.memo:
        turn.memo[key] = _checker(turn).rulings(reply) if can_check_claims(turn) else []
    return cast(list[Ruling], turn.memo[key])


def is_doubtful(ruling: Ruling) -> bool:
    """Say whether a claim is unsupported, or would be if the reply were known to be about the evidence."""
    given = [detail for detail in details(ruling.statement.checked) if not detail.is_count]
    return ruling.claim.support == "unsupported" or (not ruling.closed and len(given) > len(ruling.claim.sources))


def claims_of(turn: Inquiry, reply: str) -> Certificate:
    """Give a reply's proof, claim by claim."""
    if not can_check_claims(turn):
        return unchecked()
    rulings = rulings_on(turn, reply)
    ruled = of_claims([ruling.claim for ruling in rulings], "claims", strength_of(rulings), RULES)
    proof = proof_of(turn, reply)
    return proved_reply(turn, reply, statements_of(turn, reply), ruled, proof) if proof and proof.claims else ruled


def statements_of(turn: Inquiry, reply: str) -> list[Statement]:
    return statements(reply, foreign=not is_english(visible(reply) or "", turn.question.text))


def _faults(turn: Inquiry, candidate: Candidate) -> list[Fault]:
    return [fault for ruling in rulings_on(turn, candidate.text or "") for fault in ruling.faults]


def _admits_failure(turn: Inquiry, reply: str) -> bool:
    """Say whether a reply reports nothing as done, and denies or repeats something of a call that has just failed."""
    said = set(terms(reply))
    return not any(report.form in ("by agent", "perfect") for report in reports(reply)) and any(
        len(said.intersection(terms(f"{spaced(use.name)} {use.result[:500]}"))) >= (1 if NEGATION.search(reply) else 3)
        for use, _ in tool_uses(turn.messages)
        if use.failed and use.is_recent
    )


def _as_rival(turn: Inquiry, candidate: Candidate) -> Certificate:
    """Give a rival's proof, which is what it takes to displace this consensus.

    A consensus that nothing speaks against stays. One with a false detail gives way to a reply whose details all have
    sources, even if no rule can read all of that reply's wording.
    """
    proof, consensus = claims_of(turn, candidate.text or ""), consensus_of(turn.record)
    against = _faults(turn, consensus)
    sourced = any(claim.supported or claim.sources for claim in proof.claims)
    sourced = sourced or (any(fault.is_action for fault in against) and _admits_failure(turn, candidate.text or ""))
    if proof.support == "unchecked" and sourced and not _faults(turn, candidate) and any(f.sure for f in against):
        note = "Its details have sources, where the consensus's do not. Some of its wording was not checked."
        return proof.model_copy(update={"support": "supported", "note": note})
    return proof


def _check(turn: Inquiry) -> list[Certificate]:
    return [claims_of(turn, c.text or "") if c.consensus else _as_rival(turn, c) for c in turn.record.candidates]


CLAIMS = Rule(_check)


def _is_bare(candidate: Candidate) -> bool:
    return (visible(candidate.text or "") or "").count(" ") < 3


def _rulings_on_answer(turn: Inquiry, candidate: Candidate) -> list[Ruling]:
    """Check the reply that gives a short answer, unless it shows working."""
    reply = visible(candidate.text or "") or ""
    if not candidate.samples or reply.count("\n") > 3 or "=" in reply:
        return []
    if _is_bare(candidate) and turn.question.text.count(" ") < 30 and not turn.question.is_choice:
        # A bare answer is about whatever the question names.
        reply = f"{' '.join(content(turn.question.text))} {reply.lower()}"
    return rulings_on(turn, reply)


def _in_another_form(turn: Inquiry, candidate: Candidate) -> Certificate | None:
    """Return a proof for an amount that no quotation finds, since a tool gives it in cents or in another unit."""
    rulings = _rulings_on_answer(turn, candidate)
    if any(ruling.faults for ruling in rulings):
        return None
    answer = {detail.keys[0] for detail in details(candidate.answer or "") if detail.sort == "number"}
    for source in (source for ruling in rulings for source in ruling.claim.sources):
        is_answer = any(detail.keys[0] in answer for detail in details(source.value))
        if (
            is_answer
            and source.speaker in ("tool", "system")
            and answer.isdisjoint(d.keys[0] for d in details(source.quote or ""))
        ):
            return Certificate(method="quote", **source.model_dump(include=set(Citation.model_fields)))
    return None


def _as_a_sentence(turn: Inquiry, candidate: Candidate) -> Certificate | None:
    """Check "You paid $129" as a claim, where words of the sentence were read as part of its figure or name."""
    answer, text = candidate.answer or "", visible(candidate.text or "") or ""
    own_words = any(word.isalpha() and word.islower() for word in answer.split())
    is_claim = details(answer) or names_in(text) or PERSONAL.search(text)
    if not (own_words and text.endswith(".") and is_claim) or any(f.sure for f in _faults(turn, candidate)):
        return None
    proof = claims_of(turn, candidate.text or "")
    return proof if proof.claims and proof.support != "unsupported" else None


def _contradicted(turn: Inquiry, candidate: Candidate) -> Certificate | None:
    """Return a proof against a short answer if its reply goes against a fact, or reports what was not done."""
    for ruling in _rulings_on_answer(turn, candidate):
        for fault in ruling.faults:
            unsourced = (
                not _is_bare(candidate)
                and any(map(str.isdigit, fault.what))
                and any(p.passage.speaker == "tool" for p in turn.heard)
            )
            if fault.sure and (
                fault.place.page.passage.speaker != "user" if fault.place else fault.is_action or unsourced
            ):
                return Certificate(
                    support="unsupported",
                    method="claims",
                    note=fault.reason,
                    **(fault.place.cite() if fault.place else {}),
                )
    return None


def with_conversation(check: Callable[[Inquiry, list[Page]], list[Certificate]]) -> Rule:
    """Make a certifier for short answers hear the whole conversation. `check` gives the proofs from some passages.

    The system prompt, earlier results and the user's earlier words can support an answer. But with nothing fetched for
    the question, only a contradiction counts against one.
    """

    def heard(turn: Inquiry) -> list[Certificate]:
        candidates, proofs = turn.record.candidates, check(turn, turn.pages)
        if not turn.in_conversation:
            return proofs
        if _is_label(turn):
            return [unchecked("It is one of the labels that the prompt offers.") for _ in candidates]
        if any(proof.derivation or proof.method == "computed" for proof in proofs):
            return proofs
        refutes = turn.kind.is_quoted or is_looked_up(turn.question, turn.heard)
        against = [_contradicted(turn, candidate) if refutes else None for candidate in candidates]
        if proofs[0].support != "supported" and (proofs[0].support == "unsupported" or not turn.pages):
            speakers = ("document", "tool", "system", *(["user"] if turn.pages else []))
            pages = [page for page in turn.heard if page.passage.speaker in speakers]
            wider = check(turn, pages)
            if turn.pages or against[0] or (wider[0].support == "supported" and _shares_the_question(turn, wider[0])):
                proofs = wider
        return [
            refuted
            or (
                proof.support == "unsupported"
                and (_in_another_form(turn, candidate) or _as_a_sentence(turn, candidate))
            )
            or proof
            for candidate, refuted, proof in zip(candidates, against, proofs, strict=True)
        ]

    return Rule(heard)


def _shares_the_question(turn: Inquiry, proof: Certificate) -> bool:
    """Say whether a quotation stands beside a word of the question. A long prompt has many numbers by chance."""
    facts = turn.heard[proof.passage].facts if proof.passage is not None else []
    return any(f.start <= (proof.start or 0) < f.end and turn.question.terms & terms_around(f) for f in facts)


def _is_label(turn: Inquiry) -> bool:
    """Say whether the consensus is a bare item of a list that the system prompt offers."""
    consensus = consensus_of(turn.record)
    answer = consensus.answer or ""
    is_bare = words(visible(consensus.text or "") or "")[-4:] == words(answer) or bool(
        json_object(consensus.text or "")
    )
    prompts = (page.text for page in turn.heard if page.passage.speaker == "system")
    return is_bare and not re.search(r"\d", answer) and any(offers(prompt, answer) for prompt in prompts)
