"""Certificates by entailment, which tolerate a paraphrase and can find an answer contradicted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean

from .._core.jobs import Stage
from .._core.proof import Candidate, Certificate, Claim
from .._evidence.facts import is_record
from .._evidence.ledger import Place
from .._evidence.search import Page
from .._language.claims import content
from .._language.cues import NO, SWITCH_IN_WORDS, YES_OR_NO
from .._language.question import Question, as_statement
from .._language.text import stem, terms
from .._models.encoders import ENTAILMENT, MULTILINGUAL_ENTAILMENT, Entails, Verdict, entails
from .._screen.screen import Ruling
from .._screen.tracing import is_supposed, quotation
from .._verifier import Evidence
from .appeal import asserted, cleared, refused
from .claims import rulings_on
from .protocol import ByModel, Inquiry, locally
from .proved import evidence_of, of_claims

THRESHOLD = 0.5

_FACTS = 4


@dataclass(frozen=True)
class Premise:
    """The few sentences that bear on a statement. A model reads these better, and faster, than whole passages."""

    parts: list[Place]

    @classmethod
    def of(cls, statement: str, pages: Sequence[Page], most: int = _FACTS) -> "Premise":
        """Choose the sentences for a statement. Each next one adds the most of its words."""
        wanted = set(map(stem, content(statement)))
        left = set(wanted)
        pool = [
            (page, fact, (fact.terms | set(terms(page.passage.title))) & wanted)
            for place, page in enumerate(pages)
            if place < 10 or page.passage.background
            for fact in page.facts
            if not is_supposed(Place(page, fact))
        ]
        parts: list[Place] = []
        while pool and len(parts) < most:
            at = max(range(len(pool)), key=lambda i: (len(pool[i][2] & left), len(pool[i][2])))
            page, fact, shared = pool.pop(at)
            # Two sentences that say the same may disagree, so the second best is read too.
            if parts and not shared & left and (len(parts) > 1 or 2 * len(shared) < len(wanted)):
                break
            parts.append(Place(page, fact))
            left -= shared
        return cls(parts)

    @property
    def text(self) -> str:
        said, titled = [], set()
        for page, fact in sorted(self.parts, key=lambda part: (part[0].index or 0, part[1].start)):
            title = f"{page.passage.title}: " if page.passage.title and page.index not in titled else ""
            titled.add(page.index)
            value = SWITCH_IN_WORDS[fact.on] if fact.switch else ""
            said.append(title + fact.text[:600] + value + ("." if is_record(page.text) else ""))
        return " ".join(said)

    def citation(self) -> dict[str, object]:
        return next((page.cite(fact.start, fact.end) for page, fact in self.parts), {})


def _entailed(ruling: Ruling, premise: Premise, verdict: Verdict, evidence: Evidence) -> Claim:
    if verdict.entailed >= THRESHOLD:
        homes = (homes[0] for homes in ruling.finding.homes.values())
        return cleared(ruling, list(map(quotation, [*premise.parts, *homes])), evidence) or ruling.claim
    contradicted = verdict.contradicted >= THRESHOLD
    return refused(ruling, f"An entailment model finds it {'contradicted' if contradicted else 'not entailed'}.")


def entail_prose(replies: Sequence[list[Ruling]], evidence: Evidence, entails: Entails, name: str) -> list[Certificate]:
    """Put the claims that no rule settled to the model, in one batch. These models are weak on figures and names."""
    said = {r.claim.text: r.finding.statement.plain for reply in replies for r in reply if not r.is_settled}
    pages = [page for page in asserted(evidence.pages) if page.index is not None]
    premises = {text: Premise.of(body, pages) for text, body in said.items()}
    verdicts = dict(zip(said, entails([(premises[text].text, body) for text, body in said.items()]), strict=True))
    proofs = []
    for reply in replies:
        claims, odds = [], []
        for ruling in reply:
            text = ruling.claim.text
            verdict = None if ruling.is_settled else verdicts[text]
            claims.append(_entailed(ruling, premises[text], verdict, evidence) if verdict else ruling.claim)
            odds.append(verdict.entailed if verdict else float(ruling.claim.supported))
        proofs.append(of_claims(claims, "entailment", round(fmean(odds), 4) if odds else 0.0, name))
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
        has_evidence = turn.heard if turn.kind.has_claims else turn.pages
        return bool(has_evidence) and not turn.kind.is_computed and super().applies(turn)

    def certify(self, turn: Inquiry, candidates: Sequence[Candidate]) -> Stage[list[Certificate] | None]:
        name = self.model if isinstance(self.model, str) else ENTAILMENT
        model = partial(entails, model=MULTILINGUAL_ENTAILMENT if name == "multilingual" else name)
        if turn.kind.has_claims:
            rulings = [rulings_on(turn, candidate.text or "") for candidate in candidates]
            return locally(turn, partial(entail_prose, rulings, evidence_of(turn), model, name))
        answers = [candidate.answer or "" for candidate in candidates]
        return locally(turn, partial(entail_answers, answers, turn.question, turn.pages, model))
