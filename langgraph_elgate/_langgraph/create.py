"""Builds the gate as a compiled graph."""

from importlib import import_module
from itertools import pairwise
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer
from typing_extensions import Unpack

from .._language.dates import months_abroad
from .._models.calls import load_model
from .._models.parameters import warn_if_greedy
from .._models.types import ChatModel
from .._pipeline.settings import Options, Settings
from .._pipeline.stages import STAGES
from .nodes import Node
from .own_reply import OwnReply
from .state import Output, schemas
from .unstable import show_only

_Graph = CompiledStateGraph[Any]


def build(settings: Settings, model: ChatModel | None, output: type, saver: Checkpointer = None) -> _Graph:
    # Loaded now, so that the first turn does not stall an event loop.
    for name in ("markdown_it", "jsonschema", "regex", "mpmath"):
        import_module(name)
    months_abroad()
    given, whole = schemas(settings.evidence_key if model is not None else None)
    builder: StateGraph[Any] = StateGraph(whole, input_schema=given, output_schema=output)
    for name in STAGES:
        builder.add_node(name, Node(name, settings, model))
    if settings.shadow == "background" and model is not None:
        builder.add_node("reply", OwnReply(Node("retrieve", settings, model)), destinations=("retrieve", END))
        builder.add_edge(START, "reply")
    else:
        builder.add_edge(START, "retrieve")
    for before, after in pairwise([*STAGES, END]):
        builder.add_edge(before, after)
    graph = builder.compile(saver, name="elgate")
    show_only(graph, list(output.__annotations__))
    return graph


def create_elgate(model: ChatModel | str, *, checkpointer: Checkpointer = None, **options: Unpack[Options]) -> _Graph:
    """Build a graph that samples `model`, and adds the winner to `messages` and the decision to `elgate`.

    `model` is a chat model, a runnable from messages to a message, or a "provider:name" string.
    The graph works alone, or as a node in any graph that has `messages`. A failed call is recorded
    and the rest decide; if every sample fails, the model's own error is raised.
    `docs/reference.md` lists the options.
    """
    settings, model = Settings.of(options), load_model(model, "model")
    warn_if_greedy(model, settings.n)
    return build(settings, model, Output, checkpointer)
