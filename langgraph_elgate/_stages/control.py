"""What happens to an unsupported answer: it is kept, withheld, or put to a person."""

from collections.abc import Callable
from typing import Any

from .._describe import label
from .._record import Decision
from .._text import fold
from .gate import award
from .turn import Turn


def _withhold(record: Decision, message: str) -> None:
    record.outcome, record.text = "abstain", message
    record.answer = record.unit = record.winner = record.proof = None


def _ask_person(record: Decision, ask: Callable[[dict[str, Any]], Any], message: str) -> None:
    offered = [candidate for candidate in record.candidates if candidate.samples]
    request: dict[str, Any] = {
        "question": record.question,
        "reason": record.reason,
        "candidates": [
            {"index": index, "support": c.support, **c.model_dump(include={"answer", "text", "votes"})}
            for index, c in enumerate(offered)
        ],
        "resume_with": 'a candidate\'s index or answer, your own reply, or "abstain"',
    }
    while True:
        choice = ask(request)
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
        award(record, chosen)
        record.reason = f"The consensus had no certificate, and a person chose {label(chosen)}."
    else:
        record.answer = record.unit = record.winner = record.proof = None
        record.text, record.support = str(choice), "unchecked"
        record.reason = "The consensus had no certificate, and a person wrote the reply."


def settle(turn: Turn, ask: Callable[[dict[str, Any]], Any]) -> None:
    """An `unchecked` answer always goes through. In shadow, no person is asked."""
    record, settings = turn.record, turn.settings
    if record.support != "unsupported":
        return
    if settings.on_uncertified == "abstain":
        _withhold(record, settings.abstain_message)
        record.reason = record.reason.removesuffix(".") + ", so the gate abstains."
    elif settings.on_uncertified == "interrupt" and not record.shadow:
        _ask_person(record, ask, settings.abstain_message)
