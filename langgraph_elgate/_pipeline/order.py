"""The gate's order among a prompt's replies, for rewards and preference pairs."""

from collections.abc import Sequence

from .._core.proof import Candidate, Derivation
from .._core.record import Decision
from .._core.standing import in_sampling_order
from .._language.text import words
from .._models.calls import text_reply
from .judge import score_all
from .select import open_turn
from .settings import Settings
from .stages import finish, run_stages
from .turn import Turn

_RUN, _LONGEST_QUOTE, _COPIED = 4, 12, 0.8


def _runs(said: list[str]) -> set[tuple[str, ...]]:
    return {tuple(said[at : at + _RUN]) for at in range(len(said) - _RUN + 1)}


def _copies_a_passage(reply: str, turn: Turn) -> bool:
    """Say whether a reply repeats most of a passage. Such a reply is always supported, and answers nothing."""
    said = _runs(words(reply))
    passages = (_runs(page.words) for page in turn.pages if len(page.words) > _LONGEST_QUOTE)
    return any(len(said & runs) >= _COPIED * len(runs) for runs in passages)


def checked(
    settings: Settings,
    question: str,
    replies: Sequence[str],
    documents: Sequence[object],
    derivations: Sequence[str] = (),
) -> Decision:
    """Certify the replies' answers and have the judge score each, without deciding among them."""
    turn = open_turn(settings, question, documents)
    turn.in_hand = [
        text_reply(r) | {"note": "copies a passage" if _copies_a_passage(r, turn) else None} for r in replies
    ]
    turn.record.derivations = [Derivation(text=text) for text in derivations]
    sampled = in_sampling_order(run_stages(turn, after="retrieve", through="certify").record.candidates)
    if settings.judge is not None and len(sampled) > 1:
        finish(score_all(turn, settings.judge, sampled))
    return turn.record


def standings(record: Decision) -> list[float]:
    """Rank each reply: 0 with no vote, else 1, plus 2 if certified, plus 1 for the consensus.

    The judge adds less than a half, by rank and not by score, so no score crosses a stratum.
    """
    scores = sorted({c.score for c in record.candidates if c.score is not None})

    def standing(candidate: Candidate) -> float:
        judged = 0 if candidate.score is None else scores.index(candidate.score) / len(scores) / 2
        return 1 + 2 * candidate.certified + candidate.consensus + judged

    by_sample = {index: standing(candidate) for candidate in record.candidates for index in candidate.samples}
    return [by_sample.get(index, 0.0) for index in range(len(record.samples))]


def pairs_of(record: Decision) -> list[dict[str, object]]:
    """Pair the best certified reply with each distinct answer that was checked and found unsupported."""
    order = standings(record)
    sampled = sorted((c for c in record.candidates if c.samples), key=lambda c: -order[c.samples[0]])
    if not sampled or not sampled[0].certified:
        return []
    return [
        {
            "prompt": [{"role": "user", "content": record.question}],
            "chosen": [{"role": "assistant", "content": sampled[0].text}],
            "rejected": [{"role": "assistant", "content": other.text}],
        }
        for other in sampled
        if other.support == "unsupported"
    ]
