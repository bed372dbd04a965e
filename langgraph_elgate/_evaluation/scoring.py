"""Whether an answer is right: exact match and F1 as HotpotQA defines them, or numeric accuracy."""

import re
import string
from collections import Counter
from dataclasses import dataclass

from .._core.proof import Candidate
from .._core.record import Decision
from .._language.figures import Figure, rounded, without_latex
from .._language.latex import formula_key
from .._language.numbers import only_figure
from .pool import Row

_PUNCTUATION = str.maketrans("", "", string.punctuation)


@dataclass(frozen=True)
class Choice:
    """What a selector returned. `sample` is `None` for a repair."""

    answer: str | None
    sample: int | None
    unit: str | None = None

    @classmethod
    def of(cls, chosen: Decision | Candidate) -> "Choice":
        sample = chosen.winner if isinstance(chosen, Decision) else next(iter(chosen.samples), None)
        return cls(chosen.answer, sample, chosen.unit)


def normal(text: str) -> str:
    return " ".join(re.sub(r"\b(?:a|an|the)\b", " ", text.lower().translate(_PUNCTUATION)).split())


def f1(answer: str, gold: str) -> float:
    said, wanted = normal(answer), normal(gold)
    if said != wanted and {said, wanted} & {"yes", "no", "noanswer"}:
        return 0.0
    shared = (Counter(said.split()) & Counter(wanted.split())).total()
    return 2 * shared / (len(said.split()) + len(wanted.split())) if shared else 0.0


def bare_number(text: str) -> Figure | None:
    return None if re.search(r"(?<!\\)\b[a-zA-Z]", text) else only_figure(text)


def is_formula(text: str) -> bool:
    has_maths = re.search(r"\\[a-z]|[\^=]|\d[a-z]?\s*\+|[-+]\s*\d*[a-z]$|^[(\[]-?\d.*,.*[)\]]$", text)
    return bool(has_maths) and not re.search(r"(?<![\\{a-z])[a-z]{3}|[A-Z]", text)


def _matches(choice: Choice, gold: str) -> bool:
    """Say whether an answer matches the gold. A number must agree to the gold's decimals, and at least two."""
    answer = choice.answer or ""
    if (wanted := bare_number(gold)) and (said := bare_number(answer)):
        values = (said.value, Figure(said.value, choice.unit or said.unit).full)
        if wanted.places is None:
            return wanted.value in values
        return any(rounded(value, max(2, wanted.places)) == wanted.value for value in values)
    if is_formula(gold):
        return len({formula_key(t) or without_latex(t).replace(" ", "").lower() for t in (answer, gold)}) == 1
    return bool(answer) and normal(answer) == normal(gold)


def is_right(choice: Choice, row: Row) -> bool:
    """Say whether a choice is right: by the gold answer, or else by the reply's label, which a rewrite lacks."""
    if row.gold:
        return any(_matches(choice, gold) for gold in row.gold)
    return choice.sample is not None and bool(row.correct[choice.sample])
