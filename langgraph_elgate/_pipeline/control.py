"""What happens to an unsupported answer: it is kept, withheld, or put to a person."""

from collections.abc import Sequence

from .._certifiers.claims import claims_of
from .._certifiers.combined import Default
from .._core.describe import label, quoted_against
from .._core.proof import RULE, Candidate, Passage
from .._core.record import Decision
from .._core.standing import consensus_of
from .._evidence.conversation import is_trimmed
from .._kinds.calls import CALLS, is_disproved
from .._language.claims import content
from .._language.reply import visible
from .._language.reports import spaced
from .._language.text import fold, words
from .._models.types import Json
from .gate import award, stated_with_proof
from .settings import Settings
from .turn import Turn


def _withhold(record: Decision, message: str) -> None:
    record.outcome, record.text, record.support, record.certified = "abstain", message, "unsupported", False
    record.answer = record.unit = record.winner = record.proof = None
    record.tool_calls = []


def _abstention(turn: Turn) -> str:
    """Write what the user reads in place of a reply. An action that ran is never passed over in silence."""
    done = dict.fromkeys(spaced(use.name) for use in turn.uses if use.is_recent and use.has_acted)
    if not done:
        return turn.settings.abstain_message
    is_ours = turn.settings.abstain_message == Settings.abstain_message
    rest = "I could not confirm the details." if is_ours else turn.settings.abstain_message
    return f"This was done: {', '.join(done)}. {rest}"


def _as_offered(candidate: Candidate, passages: Sequence[Passage]) -> Json:
    """Give what a person needs to compare answers: the quotations against one, and each value with its source."""
    answer = {"support": candidate.support, **candidate.model_dump(include={"answer", "text", "votes"})}
    quotes = quoted_against(candidate.proof, passages) if candidate.proof else []
    against = {"quotes": quotes} if quotes else {}
    if not (candidate.proof and (candidate.tool_calls or candidate.proof.fields)):
        return answer | against
    shown = {"path", "value", "votes", "support", "source", "sum", "reason"}
    fields = [field.model_dump(include=shown) for field in candidate.proof.fields]
    return answer | {"tool_calls": candidate.tool_calls, "note": candidate.proof.note, "fields": fields} | against


def _ask_person(turn: Turn) -> None:
    record, message = turn.record, _abstention(turn)
    offered = [candidate for candidate in record.candidates if candidate.samples]
    request: Json = {
        "question": record.question,
        "reason": record.reason,
        "candidates": [{"index": index, **_as_offered(c, record.passages)} for index, c in enumerate(offered)],
        "resume_with": 'a candidate\'s index or answer, your own reply, or "abstain"',
    }
    while True:
        choice = turn.ask_person(request)
        if isinstance(choice, dict):
            choice = next((choice[key] for key in ("index", "answer", "text") if key in choice), None)
        if (type(choice) is int and 0 <= choice < len(offered)) or (isinstance(choice, str) and choice.strip()):
            break
        # Raising would leave the bad value stored in the thread, to fail again on every resume.
        request = {**request, "error": f"{choice!r} is not a choice; the indexes are 0 to {len(offered) - 1}"}
    record.by_person = True
    if choice == "abstain":
        _withhold(record, message)
        record.reason = "No answer had a certificate, and a person chose to give none."
        return
    named = (c for c in offered if choice == c.text or fold(str(choice)) == fold(c.answer or ""))
    chosen = offered[choice] if isinstance(choice, int) else next(named, None)
    record.outcome = "kept" if chosen and chosen.consensus else "override"
    if chosen:
        award(turn, chosen)
        record.reason = f"The consensus had no certificate, and a person chose {label(chosen)}."
    else:
        record.answer = record.unit = record.winner = record.proof = None
        record.tool_calls = []
        record.text, record.support, record.certified = str(choice), "unchecked", False
        record.doubted = False
        record.reason = "The consensus had no certificate, and a person wrote the reply."


def _check_the_rest(turn: Turn) -> None:
    """Check the prose around the winning answer, which its certificate does not cover, and prefer a sound reply."""
    record = turn.record
    if record.winner is None or turn.nothing_to_decide or not turn.kind.leaves_prose_unchecked(record):
        return
    if turn.lost_evidence or any(map(is_trimmed, turn.messages)):
        return

    def is_sound(index: int) -> bool:
        text = record.samples[index].text or ""
        bare = set(content(visible(text) or "")) <= set(words(record.answer or ""))
        return bare or claims_of(turn, text).support != "unsupported"

    group = next((c for c in record.candidates if record.winner in c.samples), None)
    # A user's certifier has seen only the winner's own words, so no others may go out in their place.
    group = group if isinstance(turn.settings.certifier, Default) else None
    if (sound := next(filter(is_sound, group.samples if group else [record.winner]), None)) is not None:
        record.winner, record.text = sound, record.samples[sound].text or ""
    elif group and group.certified:
        record.winner, record.text = None, stated_with_proof(group, turn)
        record.reason += " Its replies also make unsupported claims, so only the answer is given."
    else:
        record.proof = claims_of(turn, record.text)
        record.support, record.certified, record.doubted = "unsupported", False, record.proof.doubted
        record.reason += " The reply makes a claim that the evidence lacks."


def _is_held(turn: Turn) -> bool:
    """Say whether the winner is kept back. Unlike a reply, a gated call is held where it could not be checked."""
    record = turn.record
    if not (turn.is_gated(record.tool_calls) and record.candidates):
        return turn.may_withhold and record.support == "unsupported"
    if record.certified or turn.may_withhold or (record.proof and record.proof.method == RULE):
        return not record.certified
    # Told of a fault that the prover showed, the agent gave the call up, so it is no longer the agent's to keep.
    consensus = consensus_of(record)
    return is_disproved(consensus) and bool(record.derivations) and not CALLS.is_offered_again(turn, consensus)


def settle(turn: Turn) -> None:
    """Keep, withhold or ask a person about an answer that is held or weak. In shadow, no person is asked."""
    record, settings = turn.record, turn.settings
    if turn.may_withhold and turn.pages and settings.certifier.includes_default:
        with turn.guarded("certify"):
            _check_the_rest(turn)
    is_weak = record.confidence is not None and record.confidence < (settings.min_confidence or 0)
    if not (is_weak or _is_held(turn)):
        return
    if is_weak:
        record.reason += f" Its confidence, {record.confidence:g}, is under {settings.min_confidence:g}."
    if settings.on_uncertified != "interrupt":
        _withhold(record, _abstention(turn))
        record.reason = record.reason.removesuffix(".") + ", so the gate abstains."
    elif not record.shadow:
        _ask_person(turn)
