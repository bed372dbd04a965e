"""The gate's options, checked once, when it is built."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from .._answers.vote import Extractor
from .._evidence.corpus import Corpus
from .._evidence.passages import as_passages
from .._record import Kind, Policy
from .models import load_model
from .prompts import PROMPTS

MAX_SAMPLES = 256

OnUncertified = Literal["keep", "abstain", "interrupt"]


def one_of(name: str, value: Any, allowed: Iterable[Any]) -> None:
    if value not in (choices := list(allowed)):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def whole_number(name: str, value: Any, most: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or not 1 <= value <= most:
        bounds = "of 1 or more" if most == math.inf else f"from 1 to {most}"
        raise ValueError(f"{name} must be a whole number {bounds}, not {value!r}")


def _function(name: str, value: Any, form: str) -> None:
    if value is not None and not callable(value):
        raise TypeError(f"{name} must be a function {form}, not {value!r}")


def _judge(judge: Any, name: str) -> Any:
    return judge if callable(judge) and not hasattr(judge, "invoke") else load_model(judge, name)


def _evidence(evidence: Any) -> Any:
    if isinstance(evidence, str | bytes | os.PathLike):
        raise TypeError(
            "evidence cannot be a bare string or path. For one passage, pass [text]; for files, pass Corpus(path)."
        )
    if evidence is None or isinstance(evidence, Corpus) or hasattr(evidence, "invoke") or callable(evidence):
        return evidence
    if not isinstance(evidence, Iterable) or isinstance(evidence, Mapping):
        hint = "; for a vector store, pass its as_retriever()" if hasattr(evidence, "as_retriever") else ""
        raise TypeError(
            f"evidence must be a list of passages, a retriever, a Corpus or a function, "
            f"not {type(evidence).__name__}{hint}"
        )
    return as_passages(evidence)


@dataclass
class Settings:
    """`docs/reference.md` describes each option."""

    n: int = 5
    early_stop: bool = True
    judge: Any = None
    evidence: Any = None
    show_evidence: bool = True
    certifier: Any = None
    repair: Any = True
    policy: Policy = "default"
    kind: Kind | None = None
    extractor: Extractor | None = None
    prompts: Mapping[str, str] = field(default_factory=dict)
    timeout: float | None = None
    step_timeout: float | None = 120

    def __post_init__(self) -> None:
        whole_number("n", self.n, MAX_SAMPLES)
        one_of("policy", self.policy, get_args(Policy))
        one_of("kind", self.kind, [None, *get_args(Kind)])
        for name in self.prompts:
            one_of("each key of prompts", name, PROMPTS)
        for name in ("timeout", "step_timeout"):
            seconds = getattr(self, name)
            if seconds is not None and not (isinstance(seconds, int | float) and 0 < seconds < 1e6):
                raise ValueError(f"{name} must be a positive number of seconds, or None, not {seconds!r}")
        _function("extractor", self.extractor, "f(reply)")
        _function("certifier", self.certifier, "f(case, candidate)")
        self.prompts = {**PROMPTS, **self.prompts}
        self.evidence = _evidence(self.evidence)
        if self.judge is not None:
            self.judge = _judge(self.judge, "judge")
        if not isinstance(self.repair, bool):
            self.repair = load_model(self.repair, "repair")
