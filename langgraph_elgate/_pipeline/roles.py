"""Small local models in the judge's and the repair's seats."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from .._certifiers.reader import read_answers
from .._core.case import Case
from .._evidence.search import pages_of
from .._language.question import Question
from .._language.text import terms
from .._models.encoders import CROSS_ENCODER, READER, relevance
from .._models.types import ChatModel

Helper = ChatModel | Callable[..., object]
"""A judge or a repair: a chat model, or a function that takes a `Case` first."""
_SENTENCES = 4


@dataclass(frozen=True)
class CrossEncoderJudge:
    """Scores a reply from 0 to 10 by how well the evidence's sentences that hold it answer the question."""

    model: str = CROSS_ENCODER
    cacheable = True

    def __call__(self, case: Case, replies: list[str]) -> list[float]:
        asked, pages = set(terms(case.question)), pages_of(case.passages)
        texts = []
        for reply in replies:
            said = set(terms(reply))
            said = said - asked or said
            holding = [f"{p.passage.title}: {f.text}" for p in pages for f in p.facts if said and said <= f.terms]
            texts.append(holding[:_SENTENCES] or [reply])
        scores = iter(relevance([(case.question, text) for each in texts for text in each], self.model))
        return [10 / (1 + math.exp(-max(next(scores) for _ in each))) for each in texts]


@dataclass(frozen=True)
class ReaderRepair:
    """Quotes an answer from the evidence, which may be one that no sample gave."""

    model: str = READER
    cacheable = True

    def __call__(self, case: Case) -> str:
        question = Question(case.question)
        found = {} if question.is_choice else read_answers(question, pages_of(case.passages), self.model)
        return next(iter(found), "unknown")


ROLES: dict[str, dict[str, type]] = {"judge": {"cross-encoder": CrossEncoderJudge}, "repair": {"reader": ReaderRepair}}
