"""Checks a short answer that is given in a conversation, where the words around it matter too."""

from collections.abc import Callable

from .._core.proof import PROOF, Candidate, Certificate, Citation, unchecked
from .._core.standing import consensus_of
from .._evidence.search import Page
from .._evidence.things import terms_around
from .._language.claims import content
from .._language.cues import offers
from .._language.details import details
from .._language.reply import json_object, stated, visible
from .._language.text import words
from .claims import claims_of
from .lookup import is_looked_up
from .protocol import Inquiry, Rule
from .proved import proof_of

_BARE, _SHORT_QUESTION = 3, 30


def is_a_sentence(reply: str | None) -> bool:
    """Say whether a reply says more than its answer, and neither marks that answer nor shows working."""
    text = visible(reply or "") or ""
    return len(text.split()) >= _BARE + (not text.endswith(".")) and not stated(text) and "=" not in text


def _screened(turn: Inquiry, candidate: Candidate) -> Certificate:
    """Screen the reply that gives a short answer. A bare answer is about whatever the question names."""
    if not candidate.samples or is_a_sentence(candidate.text):
        return claims_of(turn, candidate.text or "") if candidate.samples else unchecked()
    is_short = turn.question.text.count(" ") < _SHORT_QUESTION and not turn.question.is_choice
    answer = visible(candidate.text or "") or ""
    if len(answer.split()) > _BARE:
        return unchecked()
    return claims_of(turn, f"{' '.join(content(turn.question.text)) if is_short else ''} {answer.lower()}")


def _in_another_form(candidate: Candidate, screened: Certificate) -> Certificate | None:
    """Return a proof for an amount that no quotation finds, since a tool gives it in cents or in another unit."""
    answer = {detail.keys[0] for detail in details(candidate.answer or "") if detail.sort == "number"}
    for source in (source for claim in screened.claims for source in claim.sources):
        if source.speaker in ("tool", "system") and any(detail.keys[0] in answer for detail in details(source.value)):
            return Certificate(method="quote", **source.model_dump(include=set(Citation.model_fields)))
    return None


def _with_its_words(turn: Inquiry, candidate: Candidate, proof: Certificate, *, is_challenged: bool) -> Certificate:
    """Weigh an answer's own certificate against the screen's verdict on the reply around it.

    A quotation shows that a tool had the answer, and not that the sentence is true of it. So it certifies a sentence
    only against a consensus that has been found wanting. A prover's verified proof comes before both.
    """
    if proof_of(turn, candidate.text) and (proved := claims_of(turn, candidate.text or "")).method == PROOF:
        return proved
    screened, is_sentence = _screened(turn, candidate), is_a_sentence(candidate.text)
    objections = [claim for claim in screened.claims if claim.support == "unsupported"]
    is_stated = turn.kind.is_quoted or is_looked_up(turn.question, turn.heard)
    has_fault = any(not claim.doubted or claim.cause == "wrong record" for claim in objections)
    if (has_fault and (is_stated or is_sentence)) or (objections and is_stated and is_sentence):
        return screened.model_copy(update={"note": objections[0].reason})
    if proof.support == "unsupported" and not objections:
        proof = _in_another_form(candidate, screened) or (screened if is_sentence and screened.claims else proof)
    if not is_sentence or proof.support != "supported" or proof.speaker == "document" or is_challenged:
        return proof
    return proof if screened.support == "supported" else unchecked("No rule can check its wording.")


def with_conversation(check: Callable[[Inquiry, list[Page]], list[Certificate]]) -> Rule:
    """Make a certifier for short answers hear the whole conversation. `check` gives the proofs from some passages.

    The system prompt, earlier results and the user's earlier words can support an answer. But with nothing fetched for
    the question, only an objection counts against one.
    """

    def heard(turn: Inquiry) -> list[Certificate]:
        candidates, proofs = turn.record.candidates, check(turn, turn.pages)
        if not turn.in_conversation or any(proof.derivation for proof in proofs):
            return proofs
        if _is_label(turn):
            return [unchecked("It is one of the labels that the prompt offers.") for _ in candidates]
        if proofs[0].support != "supported" and (proofs[0].support == "unsupported" or not turn.pages):
            speakers = ("document", "tool", "system", *(["user"] if turn.pages else []))
            wider = check(turn, [page for page in turn.heard if page.passage.speaker in speakers])
            is_against = _with_its_words(turn, candidates[0], proofs[0], is_challenged=False).support == "unsupported"
            if is_against or turn.pages or (wider[0].support == "supported" and _shares_the_question(turn, wider[0])):
                proofs = wider
        first = _with_its_words(turn, candidates[0], proofs[0], is_challenged=False)
        is_wanting = first.support == "unsupported"
        rivals = zip(candidates[1:], proofs[1:], strict=True)
        rest = [_with_its_words(turn, rival, proof, is_challenged=is_wanting) for rival, proof in rivals]
        if first.support == "unchecked" and proofs[0].support == "supported":
            # The evidence has the consensus too, so nothing speaks against it.
            rest = [first if proof.support == "supported" else proof for proof in rest]
        return [first, *rest]

    return Rule(heard)


def _shares_the_question(turn: Inquiry, proof: Certificate) -> bool:
    """Say whether a quotation stands beside a word of the question. A long prompt has many numbers by chance."""
    facts = turn.heard[proof.passage].facts if proof.passage is not None else []
    return any(f.start <= (proof.start or 0) < f.end and turn.question.terms & terms_around(f) for f in facts)


def _is_label(turn: Inquiry) -> bool:
    """Say whether the consensus is a bare item of a list that the system prompt offers."""
    consensus = consensus_of(turn.record)
    answer, text = consensus.answer or "", consensus.text or ""
    is_bare = words(visible(text) or "")[-4:] == words(answer) or bool(json_object(text))
    prompts = (page.text for page in turn.heard if page.passage.speaker == "system")
    return is_bare and not any(map(str.isdigit, answer)) and any(offers(prompt, answer) for prompt in prompts)
