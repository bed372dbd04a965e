"""Derives or quotes an answer afresh, or rewrites the best prose, when that could change the result."""

from dataclasses import replace
from typing import Any

from .._answers.numbers import only_figure
from .._answers.reply import visible
from .._certificates.comparison import compare
from .._certificates.paper import TOP
from .._certificates.slips import is_hard
from .._evidence.chain import Chain
from .._record import Derivation
from .certify import certify
from .conversation import earlier_turns
from .jobs import Stage, function_job
from .judge import challengers, pick, repairs
from .models import Reply, text_reply
from .prompts import SHOWN, clip, passage_texts
from .turn import Turn

MOST_DERIVATIONS = 2


def _worth_deriving(turn: Turn) -> bool:
    record = turn.record
    left = (1 if record.policy == "paper" else MOST_DERIVATIONS) - record.calls["repair"]
    if left <= 0 or not (turn.question.figures or turn.pages):
        return False
    if record.policy == "paper" or turn.settings.on_uncertified != "keep":
        return True
    consensus, *others = record.candidates
    figure = only_figure(consensus.answer or "")
    if figure and (turn.pages or is_hard(figure)) and not any(d.answer for d in record.derivations):
        return True  # However many samples agree, they may all have slipped.
    return left > consensus.votes or any(
        other.votes + len(other.derivations) + left + bool(other.votes) > consensus.votes for other in others
    )


def _next_prompt(turn: Turn) -> str | None:
    """The repair call to make now, if any."""
    record = turn.record
    if not record.candidates or record.candidates[0].certified or turn.lost_evidence:
        return None
    if pick(record).certified or repairs(record):
        return None
    if record.policy == "default" and challengers(record):
        return None
    computed = turn.question.wants_computation or record.candidates[0].support == "unchecked" or any(turn.derived)
    if record.kind == "number" and (not turn.pages or computed):
        return "derive" if _worth_deriving(turn) else None
    if record.calls["repair"] or record.candidates[0].support == "unchecked" or not turn.pages or turn.structured:
        return None
    return "rewrite" if record.kind == "prose" else "quote"


def material(turn: Turn) -> dict[str, Any]:
    record = turn.record
    shown: dict[str, Any] = {
        "Earlier message": earlier_turns(turn.messages),
        "Passage": passage_texts(turn.shown[: TOP if record.policy == "paper" else 2 * SHOWN]),
        "Question": clip(record.question),
    }
    if record.kind == "prose":
        best = record.candidates[0]
        shown["Draft"] = clip(visible(best.text or "") or "")
        shown["Unsupported claim"] = [c.text for c in best.proof.claims if not c.supported] if best.proof else []
    return shown


def _ask(turn: Turn, model: Any, prompt: str) -> Stage[Reply | None]:
    """A function, such as the local reader, is asked once, and only for a short answer."""
    if hasattr(model, "invoke"):
        return (yield from turn.ask("repair", model, prompt, material(turn), len(turn.record.derivations)))
    if prompt != "quote" or not turn.allowance(1):
        return None
    [result] = yield from turn.call([function_job("repair", model, replace(turn.case, passages=turn.shown))])
    return text_reply(result) if isinstance(result, str) else None


def _repair(turn: Turn) -> Stage[None]:
    record, setting = turn.record, turn.settings.repair
    if _next_prompt(turn) == "quote" and (proof := record.candidates[0].proof) and proof.method == "comparison":
        # The dates that refuse one of two things certify the other, though no sample chose it.
        compared = compare(Chain(turn.question, turn.pages))
        record.derivations += [Derivation(text=name) for name, c in compared.items() if c.support == "supported"]
        yield from certify(turn)
    model = (None if turn.once else turn.model) if setting is True else setting
    while model is not None and model is not False and (prompt := _next_prompt(turn)):
        turn.emit("derive_repair", method=prompt)
        if (reply := (yield from _ask(turn, model, prompt))) is None:
            return
        record.derivations.append(Derivation(text=reply["text"], note=reply["note"]))
        yield from certify(turn)


def derive_repair(turn: Turn) -> Stage[None]:
    with turn.guarded("repair"):
        yield from _repair(turn)
