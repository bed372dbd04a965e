"""Certificates by entailment, which tolerate a paraphrase and can find an answer contradicted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from .._core.jobs import Stage
from .._core.proof import Candidate, Certificate
from .._evidence.facts import Fact, is_record
from .._evidence.search import Page
from .._language.claims import content, statements
from .._language.cues import NO, SWITCH_IN_WORDS, YES_OR_NO
from .._language.question import Question, as_statement
from .._language.text import contains, stem, terms, words
from .._models.encoders import ENTAILMENT, Entails, Verdict, entails
from .claims import check_claim, of_claims
from .protocol import ByModel, Inquiry, locally

THRESHOLD = 0.5

_FACTS = 4


@dataclass(frozen=True)
class Premise:
    """The few sentences that bear on a statement. A model reads these better, and faster, than whole passages."""

    parts: list[tuple[Page, Fact]]

    @classmethod
    def of(cls, statement: str, pages: Sequence[Page], most: int = _FACTS) -> "Premise":
        """Choose the sentences for a statement. Each next one adds the most of its words."""
        wanted = set(map(stem, content(statement)))
        left = set(wanted)
        pool = [
            (page, fact, (fact.terms | set(terms(page.passage.title))) & wanted)
            for page in pages[:10]
            for fact in page.facts
        ]
        parts: list[tuple[Page, Fact]] = []
        while pool and len(parts) < most:
            at = max(range(len(pool)), key=lambda i: (len(pool[i][2] & left), len(pool[i][2])))
            page, fact, shared = pool.pop(at)
            # Two sentences that say the same may disagree, so the second best is read too.
            if parts and not shared & left and (len(parts) > 1 or 2 * len(shared) < len(wanted)):
                break
            parts.append((page, fact))
            left -= shared
        return cls(parts)

    @property
    def text(self) -> str:
        said, titled = [], set()
        for page, fact in sorted(self.parts, key=lambda part: (part[0].index, part[1].start)):
            title = f"{page.passage.title}: " if page.passage.title and page.index not in titled else ""
            titled.add(page.index)
            value = SWITCH_IN_WORDS[fact.on] if fact.switch else ""
            said.append(title + fact.text[:600] + value + ("." if is_record(page.text) else ""))
        return " ".join(said)

    def citation(self) -> dict[str, object]:
        return next((page.cite(fact.start, fact.end) for page, fact in self.parts), {})


def entail_prose(
    replies: Sequence[str], question: Question, pages: Sequence[Page], entails: Entails
) -> list[Certificate]:
    """Certify each reply's claims by entailment. Rules still check figures, names and false fields."""
    checked = [[(s, *check_claim(s, question, pages)) for s in statements(reply)] for reply in replies]
    asked = {}
    for statement, claim, faults in (each for reply in checked for each in reply):
        copied = claim.quote and contains(words(claim.quote), words(statement.body))
        if not faults and not copied:
            asked[statement.body] = Premise.of(statement.body, pages)
    verdicts = dict(zip(asked, entails([(premise.text, body) for body, premise in asked.items()]), strict=True))
    proofs = []
    for reply in checked:
        claims, odds = [], []
        for statement, claim, faults in reply:
            odds.append(verdicts.get(statement.body, Verdict(float(not faults), 0)).entailed)
            if statement.body in asked:
                held = odds[-1] >= THRESHOLD
                nowhere = dict.fromkeys(("source", "passage", "start", "end", "quote"))
                place = asked[statement.body].citation() if held else nowhere
                claim = claim.model_copy(update={"supported": held, **place})
            claims.append(claim)
        proofs.append(of_claims(claims, "entailment", round(sum(odds) / len(odds), 4) if odds else 0.0))
    return proofs


def entail_answers(
    answers: Sequence[str], question: Question, pages: Sequence[Page], entails: Entails
) -> list[Certificate]:
    """Certify short answers by entailment. A yes or no that is neither confirmed nor denied stays unchecked."""
    made = [as_statement(question, answer) for answer in answers]
    premises = [Premise.of(statement, pages) for statement in made]
    proofs = []
    verdicts = entails([(premise.text, statement) for premise, statement in zip(premises, made, strict=True)])
    for answer, premise, verdict in zip(answers, premises, verdicts, strict=True):
        pro, contra = reversed(verdict) if answer == NO else verdict
        proof = Certificate(method="entailment", strength=round(pro, 4))
        if pro >= THRESHOLD:
            proofs.append(proof.model_copy(update=premise.citation()))
        elif contra >= THRESHOLD:
            refusal = {"support": "unsupported", "note": "The evidence contradicts it.", **premise.citation()}
            proofs.append(proof.model_copy(update=refusal))
        else:
            support = "unchecked" if answer in YES_OR_NO else "unsupported"
            proofs.append(proof.model_copy(update={"support": support, "note": "The evidence does not entail it."}))
    return proofs


class Entailment(ByModel):
    """Asks a local entailment model about prose, short answers, and yes or no."""

    remembers = True

    def applies(self, turn: Inquiry) -> bool:
        return bool(turn.pages) and not turn.kind.is_computed and super().applies(turn)

    def certify(self, turn: Inquiry, candidates: Sequence[Candidate]) -> Stage[list[Certificate] | None]:
        check = entail_prose if turn.kind.has_claims else entail_answers
        said = [(c.text if turn.kind.has_claims else c.answer) or "" for c in candidates]
        model = partial(entails, model=str(self.model or ENTAILMENT))
        return locally(turn, partial(check, said, turn.question, turn.pages, model))
