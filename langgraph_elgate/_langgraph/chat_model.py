"""The gate as a chat model, for any chain."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Generator, Iterator, Sequence
from contextlib import aclosing, closing
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast
from uuid import UUID, uuid4

from langchain_core.callbacks import AsyncCallbackManagerForLLMRun, CallbackManager, CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel, LangSmithParams, LanguageModelInput
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.runnables import Runnable, RunnableLambda, ensure_config
from langchain_core.runnables.config import get_callback_manager_for_config
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.graph.state import CompiledStateGraph
from typing_extensions import Self, Unpack

from .._models.calls import load_model, model_job, model_name
from .._models.parameters import bound_tools, has_effects, warn_if_greedy
from .._models.schemas import as_schemas, names_only
from .._models.types import ChatModel, Config, Json
from .._pipeline.settings import Options, Settings
from .create import build
from .host import BOUND, HOST
from .output_schema import OutputSchema
from .state import Output
from .streaming import as_chunk
from .unstable import current, namespaces, reusing_failed_attempts, streams

_Said = TypeVar("_Said", bound=AIMessage)
_CALL = "_elgate_call"
_USAGE = ("usage", "token_usage", "amazon-bedrock-invocationMetrics")
"""Where providers repeat a reply's usage in `response_metadata`. Some tracers read it there."""


@dataclass
class _Call:
    """Takes a call's config to `_generate` and `_stream`, which LangChain gives none, and brings the winner back."""

    config: Config
    run_id: UUID | None
    winner: AIMessage = field(default_factory=lambda: AIMessage(""))

    @classmethod
    def begin(cls, config: Config | None) -> "_Call":
        config = ensure_config(config)
        run_id = config["run_id"] = config.get("run_id") or uuid4()
        return cls(config, run_id)

    def inner_config(self, bound: tuple[Settings, Json]) -> Config:
        """Return the graph's config. Its run is a child of the model's, and only the model speaks to streams."""
        outer = get_callback_manager_for_config(self.config)
        kept = [handler for handler in outer.inheritable_handlers if not streams(handler)]
        callbacks = CallbackManager(kept, kept.copy(), self.run_id or outer.parent_run_id)
        callbacks.add_tags(outer.inheritable_tags)
        callbacks.add_metadata(outer.inheritable_metadata)
        config = cast(Config, {key: value for key, value in self.config.items() if key not in ("run_id", "run_name")})
        # Another gate may be calling this one, and its host is not ours.
        return {**config, "callbacks": callbacks, "configurable": {**config["configurable"], HOST: None, BOUND: bound}}

    def result(self, state: Json) -> ChatResult:
        self.winner = state["messages"][-1]
        return ChatResult(generations=[ChatGeneration(message=_uncounted(self.winner))])


def _uncounted(message: _Said) -> _Said:
    """Copy a message without its usage, for callbacks: they have counted the call that wrote it."""
    metadata = {key: value for key, value in message.response_metadata.items() if key not in _USAGE}
    return message.model_copy(update={"usage_metadata": None, "response_metadata": metadata})


class _Relay:
    """Turns the graph's stream into a model's. The last chunk comes once the graph has ended."""

    def __init__(self, call: _Call) -> None:
        self.call = call
        self.spoke = self.stamped = False

    def chunks(self, mode: str, item: Any) -> Iterator[ChatGenerationChunk]:
        if mode == "values":
            self.call.winner = item["messages"][-1] if item.get("messages") else self.call.winner
        elif isinstance(chunk := item[0], AIMessageChunk):
            self.spoke, self.stamped = True, self.stamped or "elgate" in chunk.response_metadata
            yield ChatGenerationChunk(message=_uncounted(chunk).model_copy(update={"chunk_position": None}))

    def end(self) -> Iterator[ChatGenerationChunk]:
        winner = self.call.winner
        if not self.spoke:
            yield from self.chunks("messages", [as_chunk(winner)])
        stamp = {key: value for key, value in winner.response_metadata.items() if key == "elgate" and not self.stamped}
        last = AIMessageChunk(content="", id=winner.id, response_metadata=stamp, chunk_position="last")
        yield ChatGenerationChunk(message=last)


def _counted(chunk: AIMessageChunk, call: _Call) -> AIMessageChunk:
    if getattr(chunk, "chunk_position", None) != "last":
        return chunk
    return chunk.model_copy(update={"usage_metadata": call.winner.usage_metadata})


class GatedChatModel(BaseChatModel):
    """A chat model that samples `model` and replies with the winner. `get_decision(reply)` says why it won.

    `model` is a chat model or a "provider:name" string. The options are those of `create_elgate`, except
    `evidence_key`: a chat model sees no state. `on_uncertified="interrupt"` works only inside a graph that has a
    checkpointer. Set the provider's parameters, such as the temperature, on `model`, or pass them with a call.
    """

    _model: ChatModel
    _sampler: ChatModel
    """`_model`, with the tools or the schema that were bound to the gate."""
    _settings: Settings
    _graph: CompiledStateGraph[Any]
    _tools: list[Json] | None = None
    _form: OutputSchema | None = None

    def __init__(self, model: ChatModel | str, **options: Unpack[Options]) -> None:
        settings, model = Settings.of(options), load_model(model, "model")
        if settings.evidence_key:
            raise ValueError(
                "evidence_key needs a graph's state, and a chat model sees only messages. "
                "Put the documents in the prompt, or pass evidence= a retriever or a function."
            )
        warn_if_greedy(model, settings.n)
        # A cached decision would outlive its evidence. The samples still use the cache.
        super().__init__(cache=False, profile=getattr(model, "profile", None))
        self._model, self._sampler, self._settings = model, model, settings
        # A resume tells a node's calls apart only by their order, so only interrupts get checkpoints.
        self._graph = build(settings, model, Output, None if settings.on_uncertified == "interrupt" else False)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        """Share the sampled model, the settings and the graph. LangGraph cannot run a deep copy of a graph."""
        shared = {id(part): part for part in (self._model, self._sampler, self._settings, self._graph)}
        return super().__deepcopy__((memo or {}) | shared)

    @property
    def model_name(self) -> str:
        """The sampled model's name, by which `create_agent` chooses how to ask for a structured response."""
        return model_name(self._model)

    @property
    def _llm_type(self) -> str:
        return "elgate"

    def _get_ls_params(self, stop: list[str] | None = None, **kwargs: Any) -> LangSmithParams:
        # Under the sampled model's name, a tracer could price this run as one more call.
        return super()._get_ls_params(stop, **{"model": "elgate", **kwargs})

    def _get_invocation_params(self, stop: list[str] | None = None, **kwargs: Any) -> Json:
        kwargs.pop(_CALL, None)
        return super()._get_invocation_params(stop, **kwargs)

    def _with(self, sampler: ChatModel, tools: list[Json] | None = None, form: OutputSchema | None = None) -> Self:
        other = self.model_copy()
        other._sampler, other._tools, other._form = sampler, tools, form
        return other

    def _method(self, name: str) -> Callable[..., ChatModel]:
        if not hasattr(self._model, name):
            raise TypeError(f"{name} needs a chat model inside the gate, and {type(self._model).__name__} is not one")
        return cast(Callable[..., ChatModel], getattr(self._model, name))

    def bind_tools(
        self,
        tools: Sequence[Json | type | Callable[..., Any] | BaseTool],
        *,
        tool_choice: Any = None,
        **kwargs: Any,
    ) -> Runnable[LanguageModelInput, AIMessage]:
        """Bind tools as the sampled model does. A call passes through unless `actions` names its tool."""
        chosen = {} if tool_choice is None else {"tool_choice": tool_choice}
        sampler = self._method("bind_tools")(tools, **chosen, **kwargs)
        offered = [tool if isinstance(tool, dict) else convert_to_openai_tool(tool) for tool in tools]
        # `create_react_agent` and tracers look for the tools in a binding.
        return self._with(sampler, tools=offered).bind(tools=offered)

    def with_structured_output(
        self, schema: Json | type | None = None, *, include_raw: bool = False, **kwargs: Any
    ) -> Runnable[LanguageModelInput, Any]:
        """Ask for records as the sampled model does, and vote on them. `include_raw`'s message has the decision."""
        form = OutputSchema(schema)
        sampler = self._method("with_structured_output")(schema, include_raw=True, **kwargs)
        parse: Callable[[AIMessage], object] = form.with_raw if include_raw else form.parse
        return self._with(sampler, form=form) | RunnableLambda(parse)

    def _bound(self, messages: list[BaseMessage], stop: list[str] | None, kwargs: Json) -> Json:
        """Return the parts of the graph's `Host` that belong to this call."""
        given = {key: value for key, value in kwargs.items() if key not in (_CALL, "stream")}
        if given.get("tools") == self._tools:
            given.pop("tools", None)
        if stop is not None:
            given["stop"] = stop
        sampler = self._sampler.bind(**given) if given else self._sampler
        tools = [] if self._form else given.get("tools") or self._tools or bound_tools(sampler)
        drawn = self._form.job if self._form else lambda *asked: model_job("sample", *asked)
        return {
            "messages": messages,
            "draw": lambda inner, prompt, index: drawn(sampler, prompt, inner, index),
            "has_tools": bool(tools),
            "tools": (as_schemas if self._settings.actions else names_only)(tools),
            "form": self._form,
            "once": has_effects(sampler),
        }

    def _prepare(
        self, messages: list[BaseMessage], stop: list[str] | None, run_manager: Any, kwargs: Json
    ) -> tuple[_Call, Json, Config]:
        """Return the call, and the graph's input and config."""
        if (call := kwargs.get(_CALL)) is None:
            # `generate` and the third version of `stream_events` come here without passing through `invoke`.
            call = _Call(ensure_config(), None)
            if run_manager:
                config: Config = {**call.config, "callbacks": run_manager.inheritable_handlers}
                call = replace(call, config=config, run_id=run_manager.run_id)
        if not messages:
            raise ValueError("The gate needs a question, and got no messages.")
        can_resume = namespaces(call.config) and "thread_id" in call.config["configurable"]
        if self._settings.on_uncertified == "interrupt" and not can_resume:
            raise ValueError(
                'on_uncertified="interrupt" needs a graph with a checkpointer around the model, '
                'and a thread_id. Elsewhere, use "keep" or "abstain".'
            )
        # The graph gives ids to the messages that it takes in, so it gets copies.
        given = {"messages": [message.model_copy() for message in messages]}
        return call, given, call.inner_config((self._settings, self._bound(messages, stop, kwargs)))

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        call, given, config = self._prepare(messages, stop, run_manager, kwargs)
        # LangGraph merges in the current config, which would bring the user's streams back.
        with current(config):
            return call.result(self._graph.invoke(given, config))

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        call, given, config = self._prepare(messages, stop, run_manager, kwargs)
        with current(config):
            return call.result(await self._graph.ainvoke(given, config))

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        call, given, config = self._prepare(messages, stop, run_manager, kwargs)
        relay, stream = _Relay(call), self._graph.stream(given, config, stream_mode=["messages", "values"])
        with closing(cast(Generator[Any, None, None], stream)) as parts:
            while True:
                with current(config):
                    if (part := next(parts, None)) is None:
                        break
                yield from relay.chunks(*part)
        yield from relay.end()

    async def _astream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> AsyncIterator[ChatGenerationChunk]:
        call, given, config = self._prepare(messages, stop, run_manager, kwargs)
        relay, stream = _Relay(call), self._graph.astream(given, config, stream_mode=["messages", "values"])
        async with aclosing(cast(AsyncGenerator[Any, None], stream)) as parts:
            while True:
                with current(config):
                    if (part := await anext(parts, None)) is None:
                        break
                for chunk in relay.chunks(*part):
                    yield chunk
        for chunk in relay.end():
            yield chunk

    def invoke(self, input: LanguageModelInput, config: Config | None = None, **kwargs: Any) -> AIMessage:
        """Return the winner as the sampled model wrote it, with the decision in its `response_metadata`."""
        call = kwargs[_CALL] = _Call.begin(config)
        with reusing_failed_attempts(call.config):
            said = super().invoke(input, call.config, **kwargs)
        return call.winner.model_copy(update={"id": said.id})

    async def ainvoke(self, input: LanguageModelInput, config: Config | None = None, **kwargs: Any) -> AIMessage:
        call = kwargs[_CALL] = _Call.begin(config)
        with reusing_failed_attempts(call.config):
            said = await super().ainvoke(input, call.config, **kwargs)
        return call.winner.model_copy(update={"id": said.id})

    def stream(
        self, input: LanguageModelInput, config: Config | None = None, **kwargs: Any
    ) -> Iterator[AIMessageChunk]:
        """Yield what the gate releases: the winner whole, or more often if `stream` or `shadow` says so."""
        call = kwargs[_CALL] = _Call.begin(config)
        for chunk in super().stream(input, call.config, **kwargs):
            yield _counted(chunk, call)

    async def astream(
        self, input: LanguageModelInput, config: Config | None = None, **kwargs: Any
    ) -> AsyncIterator[AIMessageChunk]:
        call = kwargs[_CALL] = _Call.begin(config)
        stream = super().astream(input, call.config, **kwargs)
        async with aclosing(cast(AsyncGenerator[AIMessageChunk, None], stream)) as chunks:
            async for chunk in chunks:
                yield _counted(chunk, call)
