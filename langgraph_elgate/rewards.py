"""The gate as a training signal. Each factory gives a reward function for TRL's `GRPOTrainer`."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ._channels.certifier import explained, step_model
from ._channels.scores import CHANNELS, THRESHOLD, is_feasible, mean_score
from ._core.proof import Passage
from ._evidence.passages import as_passages
from ._evidence.tools import tool_passages
from ._kinds.kind import Kind
from ._kinds.sql import sql_at
from ._models.calls import Reply, recorded_reply, text_reply
from ._models.messages import answer_text, content_text
from ._models.schemas import as_schemas
from ._models.transcript import as_messages, plain_calls
from ._models.types import ChatModel, Message
from ._pipeline.certifiers import CertifierLike
from ._pipeline.order import checked, pairs_of, standings
from ._pipeline.roles import Helper
from ._pipeline.select import open_turn
from ._pipeline.settings import Evidence, Options, Settings, one_of

__all__ = ["gated_sum_reward", "preference_pairs", "rank_reward"]

_Reward = Callable[..., list[float]]
_COLUMNS = ("question", "documents", "derivations", "tools", "database")


class _Prompt(NamedTuple):
    """What the completions of one group share: their whole prompt and their evidence."""

    whole: str
    question: str
    documents: tuple[Passage, ...]
    derivations: tuple[str, ...]
    tools: str
    """Their schemas, as JSON."""
    database: str | Path | None


class _Completion(NamedTuple):
    prompt: _Prompt
    text: str
    tool_results: list[Passage]
    conversation: list[object]
    """The prompt, if it is a list of messages."""
    calls: list[object]
    """The calls that it ends with."""
    ran_tools: bool


def _said(turns: object, role: str) -> str:
    if not isinstance(turns, list):
        return "" if turns is None else str(turns)
    content = next((turn.get("content") for turn in reversed(turns) if turn.get("role") == role), None)
    return answer_text(content) if role == "assistant" else content_text(content)


def _tool_use(turns: Iterable[Mapping[str, Any]]) -> Iterator[Message]:
    """Yield a completion's tool use as messages. TRL gives no ids, so a result answers all the last calls."""
    from langchain_core.messages import AIMessage, ToolMessage

    last = ""
    for index, turn in enumerate(turns):
        if turn.get("role") == "tool":
            content = turn.get("content")
            content = content if isinstance(content, str | list) else json.dumps(content, default=str)
            yield ToolMessage(content, tool_call_id=last, name=turn.get("name"))
        elif turn.get("tool_calls"):
            last, arguments = str(index), {"calls": [call["args"] for call in plain_calls(turn["tool_calls"])]}
            yield AIMessage("", tool_calls=[{"name": "", "args": arguments, "id": last}])


def _without_nulls(value: object) -> object:
    """Drop the keys that a data set fills with null, to give all its rows' schemas one shape."""
    if isinstance(value, Mapping):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _tools(column: Any) -> str:
    try:
        tools = json.loads(column) if isinstance(column, str) else list(map(_without_nulls, column))
        return json.dumps(as_schemas(tools))
    except (TypeError, ValueError) as error:
        raise ValueError(f"each entry of `tools` must be a list of tools' schemas, or its JSON ({error})") from None


def _completion(
    prompt: object, completion: object, question: str, documents: Any, derivations: Any, tools: Any, database: Any
) -> _Completion:
    asked = _Prompt(
        repr(prompt),
        question or _said(prompt, "user"),
        tuple(as_passages(documents)),
        tuple(item["text"] if isinstance(item, Mapping) else item for item in derivations or ()),
        _tools(tools) if tools else "[]",
        database,
    )
    turns = completion if isinstance(completion, list) else []
    messages = list(_tool_use(turns))
    return _Completion(
        asked,
        _said(completion, "assistant"),
        [p for p in tool_passages(messages, asked.question, None) if not p.background],
        prompt if isinstance(prompt, list) else [],
        (turns[-1].get("tool_calls") or []) if turns else [],
        any(turn.get("role") == "tool" for turn in turns),
    )


def _batch(prompts: Sequence[object], completions: Sequence[object], columns: Mapping[str, Any]) -> list[_Completion]:
    given = [columns.get(name) or [None] * len(prompts) for name in _COLUMNS]
    if any(len(column) != len(prompts) for column in (completions, *given)):
        raise ValueError("prompts, completions and each column must have one entry for each completion")
    return list(map(_completion, prompts, completions, *given))


def _by_group(
    batch: list[_Completion], score: Callable[[_Prompt, list[_Completion]], Iterable[float]], mine: range
) -> list[float]:
    """Score the completions at `mine`, by group. What a tool returned to one is evidence for its whole group."""
    groups: dict[_Prompt, list[int]] = {}
    for index, completion in enumerate(batch):
        groups.setdefault(completion.prompt, []).append(index)
    rewards: dict[int, float] = {}
    for prompt, members in groups.items():
        if any(index in mine for index in members):
            found = dict.fromkeys(passage for index in members for passage in batch[index].tool_results)
            scores = score(prompt._replace(documents=(*prompt.documents, *found)), [batch[i] for i in members])
            rewards.update(zip(members, scores, strict=True))
    return [float(rewards[index]) for index in mine]


def _from_every_device(batch: list[_Completion]) -> tuple[list[_Completion], range]:
    """Gather the whole batch, and this device's place in it. TRL's slice for a device may split a group."""
    distributed = sys.modules.get("torch.distributed")
    if not (distributed and distributed.is_available() and distributed.is_initialized()):
        return batch, range(len(batch))
    slices: list[list[_Completion]] = [[]] * distributed.get_world_size()
    distributed.all_gather_object(slices, batch)
    start = sum(map(len, slices[: distributed.get_rank()]))
    return [item for part in slices for item in part], range(start, start + len(batch))


def _replies(group: list[_Completion]) -> list[Reply]:
    """Give a group's replies. Where the trainer runs the tools, the replies are the answers, and not the calls."""
    if any(completion.ran_tools for completion in group):
        return [text_reply(completion.text) for completion in group]
    return [recorded_reply({"text": completion.text, "tool_calls": completion.calls}) for completion in group]


def rank_reward(
    *, judge: str | Helper | None = None, certifier: CertifierLike | None = None, kind: str | Kind | None = None
) -> _Reward:
    """Make a reward that ranks each prompt's completions as the gate would. It needs no model.

    A certified consensus gets 4, another certified answer 3, an uncertified consensus 2, and any other
    answer 1. A blank, a refusal or a copied passage gets 0. A judge adds less than a half.

    Completions that end in tool calls are ranked by those, against the schemas in any `tools` column. Queries are
    ranked by their results, given `kind=Sql(url)` or a `database` column of URLs or SQLite paths.
    """
    settings = Settings.of(Options(judge=judge, certifier=certifier, kind=kind, step_timeout=None))

    def score(prompt: _Prompt, group: list[_Completion]) -> list[float]:
        replies, tools = _replies(group), json.loads(prompt.tools)
        own = settings.but(kind=sql_at(prompt.database)) if prompt.database and not settings.kind else settings
        # A call's arguments may come from anywhere in the conversation.
        messages = as_messages(group[0].conversation) if any(reply.get("calls") for reply in replies) else []
        record = checked(own, messages or prompt.question, replies, prompt.documents, prompt.derivations, tools)
        return standings(record)

    def elgate_rank(prompts: Sequence[object], completions: Sequence[object], **columns: object) -> list[float]:
        batch, mine = _from_every_device(_batch(prompts, completions, columns))
        return _by_group(batch, score, mine)

    return elgate_rank


def gated_sum_reward(
    *, weights: Mapping[str, float] | None = None, threshold: float = THRESHOLD, model: ChatModel | str | None = None
) -> _Reward:
    """Make the paper's reward: the channels' weighted mean, or 0 if a step's `logic` or `fact` is under `threshold`.

    The paper found that it trains no better than plain GRPO. `weights` are 1 unless given. `model` is a
    Hugging Face entailment model or a chat model.
    """
    for name, weight in (weights or {}).items():
        one_of("each key of weights", name, CHANNELS)
        if not weight >= 0:
            raise ValueError(f"weights[{name!r}] must be 0 or more, not {weight!r}")
    chosen = dict.fromkeys(CHANNELS, 1.0) | dict(weights or {})
    settings, scorer = Settings(step_timeout=None, step_threshold=threshold), step_model(model)

    def score(prompt: _Prompt, group: list[_Completion]) -> list[float]:
        replies = [completion.text for completion in group]
        scored = explained(open_turn(settings, prompt.question, prompt.documents), scorer, replies)
        return [mean_score(steps, chosen) if is_feasible(steps, threshold) else 0.0 for steps in scored]

    def elgate_gated_sum(prompts: Sequence[object], completions: Sequence[object], **columns: object) -> list[float]:
        return _by_group(_batch(prompts, completions, columns), score, range(len(prompts)))

    return elgate_gated_sum


def preference_pairs(
    question: str,
    replies: Sequence[str],
    *,
    evidence: Evidence | None = None,
    derivations: Sequence[str] = (),
    judge: str | Helper | None = None,
    certifier: CertifierLike | None = None,
    kind: str | Kind | None = None,
) -> list[dict[str, Any]]:
    """Return a `prompt`, `chosen` and `rejected` in TRL's chat format for each pair that a certificate separates."""
    settings = Settings.of(Options(evidence=evidence, judge=judge, certifier=certifier, kind=kind, step_timeout=None))
    return pairs_of(checked(settings, question, list(map(text_reply, replies)), (), derivations))
