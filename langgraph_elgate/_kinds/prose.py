"""Prose. No two replies are alike, so the consensus is the one that the evidence and the others support best."""

from .._certifiers.claims import CLAIMS, claims_of
from .._certifiers.protocol import Inquiry
from .._core.standing import consensus_of
from .._language.claims import content
from .._language.negation import NEGATION
from .._language.question import Question
from .._language.reading import Unwrapped
from .._language.reply import json_object, visible
from .._language.text import fold, likeness, sentences
from .._language.votes import Answer, Group, group_answers
from .._models.prompts import Material, clip
from .kind import Repair
from .text import TextKind, can_read_again

_AGREEMENT = 0.02
"""Being like the other replies settles only near ties: a typical reply is a long one, and more weight cost accuracy."""


def _gives_up(question: Question, text: str) -> bool:
    """Say whether a reply is a lone denial where a fact was asked for. In the question's words, it looks supported."""
    asks_for_a_fact = not (question.wants_prose or question.is_personal or question.is_polar)
    return asks_for_a_fact and len(sentences(text)) == 1 and bool(NEGATION.search(text))


class Prose(TextKind):
    """Certified claim by claim, and repaired by a rewrite."""

    name = "prose"
    certifier = CLAIMS
    has_claims = True

    def answers(self, turn: Inquiry, replies: list[Unwrapped]) -> list[Answer]:
        return [Answer(None, " ".join(fold(reply.body).split())) for reply in replies]

    def group(self, turn: Inquiry, readings: list[Answer | str]) -> list[Group]:
        """A reply that makes no claim has no vote, unless none makes one."""
        groups, samples = group_answers(readings), turn.record.samples

        def text(group: Group) -> str:
            return samples[group.samples[0]].text or ""

        if speaking := [g for g in groups if (claims_of(turn, text(g)).claims if turn.pages else content(text(g)))]:
            for index in (index for group in groups if group not in speaking for index in group.samples):
                readings[index] = "no claim"
            groups = speaking
        voters = {index: text(group) for group in groups for index in group.samples}
        typical = dict(zip(voters, likeness(list(voters.values())), strict=True))
        structured = any(map(json_object, voters.values()))

        def standing(group: Group) -> tuple[float, ...]:
            proof = claims_of(turn, text(group)) if turn.pages and not turn.policy.papers_certificates else None
            first = group.samples[0]
            # Structured replies do repeat, so their votes come first.
            leading = len(group.samples) if structured else bool(proof and proof.support == "supported")
            return leading, ((proof and proof.strength) or 0.0) + _AGREEMENT * typical[first], -first

        return sorted(groups, key=standing, reverse=True)

    def repair(self, turn: Inquiry) -> Repair | None:
        best = consensus_of(turn.record)
        lacking = [claim.text for claim in best.proof.claims if not claim.supported] if best.proof else []
        draft: Material = {"Draft": clip(visible(best.text or "") or ""), "Unsupported claim": lacking}
        return Repair("rewrite", draft) if can_read_again(turn) else None

    def still_wanted(self, turn: Inquiry, left: int) -> int:
        consensus = consensus_of(turn.record)
        if _gives_up(turn.question, consensus.text or ""):
            return 2
        # With nothing to check them against, replies are ranked by likeness, which needs them all.
        return 0 if consensus.certified else left if consensus.support == "unchecked" else 2


PROSE = Prose()
