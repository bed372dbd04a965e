"""The seven channels. The paper describes them and gives no formulas, so these definitions are ours."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from .._certifiers.entailment import Premise
from .._core.proof import Certificate, Step
from .._evidence.ledger import Ledger
from .._evidence.search import Page
from .._language import wording
from .._language.claims import content
from .._language.cues import NO, YES
from .._language.figures import figures
from .._language.question import Question, as_statement
from .._language.spans import span_key
from .._language.statements import Statement, statements
from .._language.text import contains, has_digit, stem, words
from .._models.encoders import Pair, Verdict
from .._screen.finding import Scene
from .._screen.screen import Screen, makes_no_claim
from .._verifier import CONSTANTS, Evidence
from .sums import Sum, sums

CHANNELS = ("logic", "fact", "epist", "info", "triang", "adv", "min")
LIMITS, RANKING = CHANNELS[:2], CHANNELS[2:]
THRESHOLD = 0.5
MOST_STEPS = 128

_UNRELATED, _SOURCES, _RECENT = 0.6, 3, 6


def _terms(text: str) -> frozenset[str]:
    return frozenset(map(stem, content(text)))


def _share(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / len(whole) if whole else 0.0


class _Step(NamedTuple):
    """A sentence of a reply, and the `body` that it asserts, which may be nothing."""

    text: str
    body: str


def _steps(reply: str) -> list[_Step]:
    said = (s for s in statements(reply) if s.role not in ("code", "header", "footnote"))
    return [_Step(s.text, "" if makes_no_claim(s) else s.plain) for s in said]


@dataclass
class _Scorer:
    """Scores one step. `nli` takes a premise and a hypothesis."""

    steps: Sequence[_Step]
    at: int
    question: Question
    pages: Sequence[Page]
    nli: Callable[[str, str], Verdict]

    @cached_property
    def said(self) -> str:
        """What the step asserts. For a bare short answer, that is the question with the answer in it."""
        body = wording.proposition(self.steps[self.at].body)
        bare = len(self.steps) == 1 and 0 < len(body.split()) < 4 and body.lower().strip(".") != NO
        return as_statement(self.question, body.strip(". ").replace(YES.title(), YES)) if bare and self.pages else body

    @cached_property
    def terms(self) -> frozenset[str]:
        return _terms(self.said)

    @cached_property
    def earlier(self) -> list[str]:
        return [wording.proposition(step.body) for step in self.steps[: self.at] if content(step.body)]

    @cached_property
    def closest(self) -> str:
        return max(reversed(self.earlier), key=lambda text: _share(_terms(text), self.terms), default="")

    @cached_property
    def known(self) -> frozenset[str]:
        return self.question.terms.union(*map(_terms, self.earlier))

    @cached_property
    def sums(self) -> list[Sum]:
        return sums(self.steps[self.at].text)

    @cached_property
    def premise(self) -> Premise:
        return Premise.of(self.said, self.pages)

    @cached_property
    def carries_a_result(self) -> bool:
        """Whether it repeats a figure that an earlier sum gave, which no entailment model can check."""
        results = {result.value for step in self.steps[: self.at] for _, result, _ in sums(step.text)}
        return any(figure.value in results for figure in figures(self.said))

    @cached_property
    def answer(self) -> str:
        """What it names as the answer, if an earlier step said that. No evidence speaks of "the answer"."""
        answer = wording.announced(self.steps[self.at].body, last=self.at + 1 == len(self.steps))
        return answer if answer and any(contains(words(step), span_key(answer)) for step in self.earlier) else ""

    @cached_property
    def support(self) -> Verdict | None:
        if not (self.pages and self.terms) or self.sums or self.carries_a_result or self.answer:
            return None
        return self.nli(self.premise.text, self.said)

    def logic(self) -> float | None:
        if self.sums:
            return float(all(right for right, _, _ in self.sums))
        if not self.terms:
            return None
        if self.carries_a_result:
            return 1.0
        if not self.pages and has_digit(self.said):
            given = {f.value for f in [*self.question.figures, *figures(" ".join(self.earlier))]}
            return 1.0 if all(figure.value in given for figure in figures(self.said)) else None
        if self.answer or (self.earlier and wording.CONCLUDES.match(self.steps[self.at].text)):
            conclusion = wording.ANSWER_IS.format(self.answer) if self.answer else self.said
            return self.nli(" ".join([self.question.text, *self.earlier[-_RECENT:]]), conclusion).entailed
        # Entailment models call any two unlike sentences a contradiction, so only a step about the same thing is read.
        clash = self.nli(self.closest, self.said).contradicted if _share(_terms(self.closest), self.terms) > 0.7 else 0
        return (1 - clash) * (1 if self.terms & self.known else _UNRELATED)

    @cached_property
    def fact(self) -> float | None:
        if self.pages and self.sums:
            in_evidence = (figure for page in self.pages for figure in page.figures)
            stated = [*self.question.figures, *figures(" ".join(self.earlier)), *in_evidence]
            given = CONSTANTS | {abs(f.value) for f in stated} | {result.value for _, result, _ in self.sums}
            return float(all(operands <= given for _, _, operands in self.sums))
        if self.support is None:
            return None
        said = wording.proposition(self.steps[self.at].body)
        screen = Screen(Scene(Ledger(self.pages), self.question.terms), Evidence(self.pages))
        rulings = screen.rulings([Statement(said, 0, len(said))])
        return 0.0 if any(r.claim.support == "unsupported" and r.is_settled for r in rulings) else self.support.entailed

    def epist(self) -> float | None:
        if self.fact is None:
            return None
        facts = [fact for _, fact in self.premise.parts]
        firm = frozenset().union(*(fact.terms for fact in facts if not wording.is_hedged(fact.text)))
        hedged = any(self.terms & fact.terms - firm for fact in facts)
        return 1 - abs(wording.stated_confidence(self.steps[self.at].text) - self.fact * (0.5 if hedged else 1))

    def info(self) -> float:
        if not self.terms:
            return 0.0
        restates = self.terms <= self.question.terms and self.at + 1 < len(self.steps)
        repeated = 1.0 if restates else _share(_terms(self.closest), self.terms)
        if 0.3 < repeated < 1 and not self.sums:
            return 1 - max(repeated**2, self.nli(self.closest, self.said).entailed)
        return 1 - repeated**2

    def triang(self) -> float | None:
        sources: dict[str, list[Page]] = {}
        for page in {page.joined: page for page in reversed(self.pages[:10])}.values():
            sources.setdefault(page.passage.source, []).append(page)
        if self.support is None or len(sources) < 2:
            return None
        overlaps = [(max(_share(page.terms, self.terms) for page in pages), pages) for pages in sources.values()]
        likely = [pages for share, pages in sorted(overlaps, key=lambda pair: -pair[0])[:_SOURCES] if share >= 0.4]
        odds = sorted(self.nli(Premise.of(self.said, pages).text, self.said).entailed for pages in likely)
        return sum(odds[-2:]) / 2

    def adv(self) -> float | None:
        if self.support is None or self.support.entailed < 0.1:
            return self.support and self.support.entailed
        same = self.nli(self.premise.text, wording.reworded(self.said)).entailed
        other = self.nli(self.premise.text, wording.negated(self.said)).entailed
        return min(self.support.entailed, same) * (1 - other)

    def min(self) -> float:
        later = frozenset().union(*(_terms(step.body) for step in self.steps[self.at + 1 :]))
        used = bool((self.terms - self.known) & later)
        on_topic = min(1.0, 2 * _share(self.terms, self.question.terms))
        needed = max(float(used), on_topic, _share(self.known, self.terms) / 2)
        if self.at + 1 == len(self.steps) and (self.sums or self.carries_a_result or len(self.steps) == 1):
            needed = 1.0
        given = (page.terms for page in self.pages[:10])
        checkable = _share(self.question.terms.union(*given), self.terms) if self.support else float(bool(self.terms))
        return needed * checkable * (0.5 if wording.OPINION.search(self.said) else 1)

    def step(self) -> Step:
        values = self.logic(), self.fact, self.epist(), self.info(), self.triang(), self.adv(), self.min()
        scores = dict(zip(CHANNELS, values, strict=True))
        scores["contradicted"] = self.support and self.support.contradicted
        rounded = {name: None if score is None else round(score, 3) for name, score in scores.items()}
        return Step.model_validate({"text": self.steps[self.at].text, **rounded})


def score_steps(
    replies: Sequence[str], question: Question, pages: Sequence[Page], only: int | None = None
) -> Generator[list[Pair], list[Verdict], list[list[Step]]]:
    """Score each step. Yields the pairs for an entailment model, in at most two batches, and is sent their verdicts.

    The channels ask for one verdict at a time. So they are run until they ask for none that is unknown.
    """
    verdicts: dict[Pair, Verdict] = {}
    wanted: dict[Pair, None] = {}

    def nli(premise: str, hypothesis: str) -> Verdict:
        if (key := (premise, hypothesis)) not in verdicts:
            wanted[key] = None
        return verdicts.get(key, Verdict(0.0, 0.0))

    split = list(map(_steps, replies))
    split = [steps if len(steps) <= MOST_STEPS else [] for steps in split]
    while True:
        scored = [
            [_Scorer(steps, at, question, pages, nli).step() for at in range(len(steps)) if only in (None, at)]
            for steps in split
        ]
        if not wanted:
            return scored
        verdicts.update(zip(wanted, (yield list(wanted)), strict=True))
        wanted.clear()


def is_feasible(steps: Sequence[Step], threshold: float = THRESHOLD) -> bool | None:
    """Say whether every step's logic and fact reach the threshold. `None` if neither was scored on any step."""
    scores = [score for step in steps for name in LIMITS if (score := getattr(step, name)) is not None]
    return min(scores) >= threshold if scores else None


def mean_score(steps: Sequence[Step], weights: dict[str, float]) -> float:
    """Return the weighted mean of the channels' means. A null is left out, and is not a zero."""
    columns = {name: [s for step in steps if (s := getattr(step, name)) is not None] for name in weights}
    total = sum(weights[name] for name, scores in columns.items() if scores)
    return sum(weights[name] * fmean(scores) for name, scores in columns.items() if scores) / total if total else 0.0


def as_certificate(steps: list[Step], threshold: float = THRESHOLD) -> Certificate:
    feasible = is_feasible(steps, threshold)
    return Certificate(
        support="unchecked" if feasible is None else "supported" if feasible else "unsupported",
        method="channels",
        note=None if feasible is not False else f"A step's logic or fact is under {threshold}.",
        steps=steps,
        strength=round(mean_score(steps, dict.fromkeys(RANKING, 1.0)), 4),
    )
