"""The gate's options, checked once, when it is built."""

import copy
import math
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Literal, TypedDict, get_args

from .._certifiers.combined import Default
from .._certifiers.protocol import Certifier
from .._core.case import Case
from .._core.policy import POLICIES, PolicyName
from .._core.record import Decision
from .._evidence.corpus import Corpus
from .._evidence.passages import as_passages
from .._kinds import KINDS
from .._kinds.kind import Kind
from .._language.reading import Extractor
from .._models.calls import load_model, model_name
from .._models.loading import require_extra
from .._models.prompts import PROMPTS
from .._models.types import ChatModel
from .._prover.lessons import read_lessons
from .certifiers import CertifierLike, as_certifier
from .config import read_config
from .pace import Pace
from .redact import Redactor
from .roles import ROLES, Helper

MAX_SAMPLES = 256

OnUncertified = Literal["keep", "abstain", "interrupt"]
Retriever = ChatModel  # Both are LangChain runnables.
Searchable = Corpus | Retriever | Callable[[Case], object]
Evidence = Searchable | Iterable[object]
Actions = bool | Collection[str] | Mapping[str, Kind | CertifierLike | None]


def one_of(name: str, value: object, allowed: Iterable[object]) -> None:
    if value not in (choices := list(allowed)):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def whole_number(name: str, value: object, most: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or not 1 <= value <= most:
        bounds = "of 1 or more" if most == math.inf else f"from 1 to {most}"
        raise ValueError(f"{name} must be a whole number {bounds}, not {value!r}")


def _function(name: str, value: object, form: str) -> None:
    if value is not None and not callable(value):
        raise TypeError(f"{name} must be a function {form}, not {value!r}")


def _helper(given: object, role: str, name: str) -> Any:
    """Load a judge, a prover or a repair: a function, a small local model by its name, or a chat model."""
    if given is None or (callable(given) and not hasattr(given, "invoke")):
        return given
    kind, _, model = given.partition(":") if isinstance(given, str) else ("", "", "")
    if kind in ROLES.get(role, ()):
        require_extra()
        return ROLES[role][kind](model) if model else ROLES[role][kind]()
    return load_model(given, name)


def _rule(tool: str, given: object) -> Certifier:
    if not (callable(given) or isinstance(given, Certifier)) or hasattr(given, "invoke"):
        raise TypeError(f"actions[{tool!r}] must be a function f(case, candidate), Sql(url) or None, not {given!r}")
    return as_certifier(given)


def _evidence(evidence: Evidence | None) -> Evidence | None:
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


class Options(TypedDict, total=False):
    """What `create_elgate` and `ELGateMiddleware` take. `Settings` has the defaults."""

    n: int
    max_n: int | None
    early_stop: bool
    eager: bool
    judge: str | Helper | None
    judges: Mapping[str, str | Helper] | None
    prover: bool | str | Helper | None
    provers: Mapping[str, str | Helper] | None
    prove: Literal["doubts", "all"]
    prover_budget: int
    lessons: str | os.PathLike[str] | None
    evidence: Evidence | None
    evidence_key: str | None
    evidence_tools: Collection[str] | None
    subagents: Collection[str]
    actions: Actions
    show_evidence: bool
    certifier: CertifierLike | None
    repair: bool | str | Helper | None
    policy: PolicyName
    kind: str | Kind | None
    extractor: Extractor | None
    prompts: Mapping[str, str] | None
    on_uncertified: OnUncertified
    abstain_message: str
    stream: Literal["whole", "sentences"]
    shadow: bool | Literal["background"]
    lock_shadow: bool
    shadow_rate: float
    shadow_backlog: int
    on_decision: Callable[[Decision], object] | None
    timeout: float | None
    step_timeout: float | None
    max_calls: int | None
    max_tokens: int | None
    min_confidence: float | None
    step_threshold: float
    redact: Redactor | None
    config: str | os.PathLike[str] | None


@dataclass(repr=False)
class Settings:
    """The gate's options, checked and loaded. `docs/reference.md` describes each."""

    n: int = 5
    max_n: int | None = None
    early_stop: bool = True
    eager: bool = False
    judge: Helper | None = None
    judges: Mapping[str, Helper] = field(default_factory=dict)
    prover: bool | Helper | None = True
    provers: Mapping[str, Helper] = field(default_factory=dict)
    prove: Literal["doubts", "all"] = "doubts"
    prover_budget: int = 100_000
    lessons: Any = None
    evidence: Any = None
    evidence_key: str | None = None
    evidence_tools: Collection[str] | None = None
    subagents: Collection[str] = ()
    actions: Actions = False
    show_evidence: bool = True
    certifier: Certifier = field(default_factory=Default)
    repair: bool | Helper | None = True
    policy: PolicyName = "default"
    kind: Kind | None = None
    extractor: Extractor | None = None
    prompts: Mapping[str, str] = field(default_factory=dict)
    on_uncertified: OnUncertified = "keep"
    abstain_message: str = "I could not find an answer that the evidence supports."
    stream: Literal["whole", "sentences"] = "whole"
    shadow: bool | Literal["background"] = False
    lock_shadow: bool = False
    shadow_rate: float = 1
    shadow_backlog: int = 100
    on_decision: Callable[[Decision], object] | None = None
    timeout: float | None = None
    step_timeout: float | None = 120
    max_calls: int | None = None
    max_tokens: int | None = None
    min_confidence: float | None = None
    step_threshold: float = 0.5
    redact: Redactor | None = None
    judge_name: str | None = field(default=None, init=False)
    prover_name: str | None = field(default=None, init=False)
    rules: Mapping[str, Certifier] = field(default_factory=dict, init=False)
    """The certifier that `actions` gives each tool."""
    pace: Pace = field(default_factory=Pace, init=False)

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Settings":
        for name in options:
            if name not in Options.__annotations__:
                near = get_close_matches(name, Options.__annotations__, 1)
                raise TypeError(f"{name!r} is not an option" + (f"; did you mean {near[0]!r}?" if near else ""))
        chosen = dict(options)
        path = chosen.pop("config", None)
        return cls(**(read_config(path) if path else {}) | chosen)

    def but(self, **changes: object) -> "Settings":
        """Return a copy with some values changed. They are not checked or loaded again."""
        other = copy.copy(self)
        vars(other).update(changes)
        return other

    @property
    def may_block(self) -> bool:
        """Whether a kind waits for a database, and so must be kept off the event loop."""
        kinds = [self.kind, *(self.actions.values() if isinstance(self.actions, Mapping) else ())]
        return any(getattr(kind, "blocks", False) for kind in kinds)

    def judge_named(self, name: str | None) -> Helper | None:
        return self.judge if name == self.judge_name else self.judges.get(name or "")

    def __post_init__(self) -> None:
        self._check()
        self.prompts = {**PROMPTS, **(self.prompts or {})}
        self.certifier = as_certifier(self.certifier)
        given = self.actions.items() if isinstance(self.actions, Mapping) else ()
        self.rules = {tool: _rule(tool, rule) for tool, rule in given if not isinstance(rule, Kind | bool | None)}
        self.kind = self.kind if isinstance(self.kind, Kind) else KINDS.get(self.kind or "")
        self.evidence = _evidence(self.evidence)
        self.lessons = () if self.lessons is None else read_lessons(self.lessons)
        self.judges = {
            name: _helper(judge, "judge", f"judges[{name!r}]") for name, judge in (self.judges or {}).items()
        }
        if isinstance(self.judge, str) and self.judge in self.judges:
            self.judge_name, self.judge = self.judge, self.judges[self.judge]
        elif self.judge is not None:
            self.judge = _helper(self.judge, "judge", "judge")
            self.judge_name = model_name(self.judge)
            if self.judges.get(self.judge_name, self.judge) is not self.judge:
                self.judge_name += " (default)"
        self.provers = {
            name: _helper(each, "prover", f"provers[{name!r}]") for name, each in (self.provers or {}).items()
        }
        if isinstance(self.prover, str) and self.prover in self.provers:
            self.prover_name, self.prover = self.prover, self.provers[self.prover]
        elif not isinstance(self.prover, bool):
            self.prover = _helper(self.prover, "prover", "prover")
        if self.repair is not None and not isinstance(self.repair, bool):
            self.repair = _helper(self.repair, "repair", "repair")

    def _check(self) -> None:
        whole_number("n", self.n, MAX_SAMPLES)
        for name in ("max_n", "max_calls", "max_tokens"):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), MAX_SAMPLES if name == "max_n" else math.inf)
        if self.n > (self.max_n or self.n):
            raise ValueError(f"max_n must be at least n ({self.n}), not {self.max_n}")
        for name in ("early_stop", "eager", "show_evidence", "lock_shadow"):
            one_of(name, getattr(self, name), [True, False])
        for name in ("judges", "provers"):
            if not isinstance(given := getattr(self, name), Mapping | None):
                raise TypeError(f'{name} must be a dict such as {{"strict": model}}, not a {type(given).__name__}')
        one_of("prove", self.prove, ["doubts", "all"])
        if not isinstance(self.prover_budget, int) or self.prover_budget < 1000:
            raise ValueError(f"prover_budget must be 1000 or more characters, not {self.prover_budget!r}")
        for name in ("evidence_tools", "subagents"):
            if isinstance(given := getattr(self, name), str):
                raise TypeError(f"{name} must be a list of names; write [{given!r}]")
        names = () if isinstance(self.actions, bool) else self.actions
        is_a_list = isinstance(names, Collection) and not isinstance(names, str)
        if not (is_a_list and all(isinstance(name, str) for name in names)):
            raise TypeError(
                f'actions must be True or a list of tools\' names, such as ["refund"], not {self.actions!r}'
            )
        key = self.evidence_key
        if key is not None and (not isinstance(key, str) or key == "messages" or key.startswith("elgate")):
            raise ValueError(f"evidence_key must name the state's key that holds documents, not {key!r}")
        one_of("on_uncertified", self.on_uncertified, get_args(OnUncertified))
        one_of("stream", self.stream, ["whole", "sentences"])
        one_of("policy", self.policy, POLICIES)
        if not isinstance(self.kind, Kind):
            one_of("kind", self.kind, [None, *KINDS])
        for name in self.prompts or ():
            one_of("each key of prompts", name, PROMPTS)
        for name in ("timeout", "step_timeout"):
            seconds = getattr(self, name)
            if seconds is not None and not (isinstance(seconds, int | float) and 0 < seconds < 1e6):
                raise ValueError(f"{name} must be a positive number of seconds, or None, not {seconds!r}")
        for name in ("min_confidence", "step_threshold"):
            if (share := getattr(self, name)) is not None and not (isinstance(share, int | float) and 0 <= share <= 1):
                raise ValueError(f"{name} must be a number from 0 to 1, not {share!r}")
        _function("extractor", self.extractor, "f(reply)")
        _function("redact", self.redact, "f(text)")
        _function("on_decision", self.on_decision, "f(decision)")
        one_of("shadow", self.shadow, [True, False, "background"])
        whole_number("shadow_backlog", self.shadow_backlog)
        if not (isinstance(self.shadow_rate, int | float) and 0 <= self.shadow_rate <= 1):
            raise ValueError(f"shadow_rate must be a number from 0 to 1, not {self.shadow_rate!r}")
        if self.shadow_rate != 1 and self.shadow != "background":
            raise ValueError('shadow_rate needs shadow="background"; in the other modes, every turn is gated')
