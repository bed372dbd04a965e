"""The whole selection, on replies that are already in hand."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from inspect import signature
from typing import Any, Literal, ParamSpec

from .._core.jobs import Stage, T, adrive
from .._core.policy import PolicyName
from .._core.proof import Derivation
from .._core.record import Decision
from .._kinds.kind import Kind
from .._language.reading import Extractor
from .._models.calls import Reply, as_reply, recorded_reply
from .._models.schemas import as_schemas
from .._models.transcript import as_messages
from .._models.types import Json, Message
from .certifiers import CertifierLike
from .roles import Helper
from .settings import Evidence, Options, Settings
from .stages import STAGES, finish, run_stages, timed
from .turn import Turn

P = ParamSpec("P")


def _in_hand(items: Iterable[object], name: str) -> list[Reply]:
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        raise TypeError(f"{name} must be a list of strings or messages, not {type(items).__name__}")
    replies: list[Reply] = []
    for item in items:
        value = {"text": item} if item is None or isinstance(item, str) else item
        if isinstance(value, Mapping) and "role" in value:
            value = as_messages([value])[0]
        if isinstance(value, Mapping) and ("text" in value or "tool_calls" in value):
            replies.append(recorded_reply(value))
        else:
            replies.append(as_reply(value))
    return replies


def turn_in_hand(
    settings: Settings,
    question: str | Sequence[Message],
    replies: Sequence[Reply] = (),
    derivations: Sequence[Reply] = (),
    documents: Sequence[object] = (),
    tools: Sequence[Json] = (),
) -> Turn:
    """Start a turn whose replies, and perhaps derivations, are already written."""
    if tools and not settings.actions:
        settings = settings.but(actions=True)
    turn = Turn.begin(settings, question, in_hand=replies, documents=documents, tools=tools)
    usable = derivations[: turn.policy.derivations] if turn.policy.repair_is_trusted else derivations
    turn.record.derivations = [
        Derivation(text=reply["text"], tool_calls=reply.get("calls", []), note=reply["note"]) for reply in usable
    ]
    return turn


def open_turn(settings: Settings, question: str, documents: Sequence[object] = ()) -> Turn:
    """Start a turn and gather its evidence."""
    return run_stages(turn_in_hand(settings, question, documents=documents), through="retrieve")


def _selection(
    question: str | Iterable[object],
    replies: Iterable[object],
    *,
    tools: Iterable[object] | None = None,
    evidence: Evidence | None = None,
    derivations: Iterable[object] | None = None,
    judge: str | Helper | None = None,
    prover: bool | str | Helper | None = None,
    prove: Literal["doubts", "all"] | None = None,
    prover_budget: int | None = None,
    lessons: str | os.PathLike[str] | None = None,
    subagents: Collection[str] | None = None,
    certifier: CertifierLike | None = None,
    repair: bool | str | Helper | None = None,
    policy: PolicyName | None = None,
    kind: str | Kind | None = None,
    extractor: Extractor | None = None,
    prompts: Mapping[str, str] | None = None,
    on_uncertified: Literal["keep", "abstain"] | None = None,
    min_confidence: float | None = None,
    config: str | os.PathLike[str] | None = None,
) -> Stage[Decision]:
    options = {name: value for name, value in locals().items() if name in Options.__annotations__ and value is not None}
    for name, verb, given in (("repair", "repair", repair), ("prover", "prove", prover)):
        if given is True:
            raise ValueError(f"select has no sampling model to {verb} with; pass a model as {name}, or False")
    settings = Settings.of(options | {"step_timeout": None})
    if not isinstance(question, str | list | tuple):
        raise TypeError(f"question must be a string or a list of messages, not {type(question).__name__}")
    if not (asked := question if isinstance(question, str) else as_messages(question)) and asked != "":
        raise ValueError("question is an empty list; pass at least one message")
    if not (samples := _in_hand(replies, "replies")):
        raise ValueError("replies is empty; pass at least one reply to choose from")
    programs = _in_hand(() if derivations is None else derivations, "derivations")
    turn = turn_in_hand(settings, asked, samples, programs, tools=as_schemas(tools) if tools else ())
    for name in STAGES:
        yield from timed(turn, name)
    return turn.record


def _with_parameters_of(source: Callable[P, object]) -> Callable[[Callable[..., T]], Callable[P, T]]:
    """Give a function that returns a decision the parameters of `source`, for type checkers and for `inspect`."""
    source.__qualname__ = "select"  # Python puts this name in the error for a wrong argument.

    def declare(function: Callable[..., T]) -> Callable[P, T]:
        vars(function)["__signature__"] = signature(source).replace(return_annotation=Decision)
        function.__annotations__ = source.__annotations__ | {"return": Decision}
        return function

    return declare


@_with_parameters_of(_selection)
def select(*arguments: Any, **options: Any) -> Decision:
    """Choose among `replies`, which are strings or messages, in sampling order.

    `question` is a string, or a conversation: LangChain's messages, or dicts in OpenAI's or Anthropic's format.
    With `tools`, which are LangChain's or in OpenAI's format, replies may be tool calls.

    The majority stands unless it lacks a certificate and another answer holds one. Ties go to
    the earliest reply. No model is called unless `judge`, `prover` or `repair` names one, and a call that
    fails is recorded in the decision's `errors`. The options are those of `create_elgate`.
    """
    return finish(_selection(*arguments, **options))


@_with_parameters_of(_selection)
async def aselect(*arguments: Any, **options: Any) -> Decision:
    """Do as `select` does, from async code. Models and async functions are awaited, and the rest runs in threads."""
    return await adrive(_selection(*arguments, **options), is_heavy=lambda results: True)
