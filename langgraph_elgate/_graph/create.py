"""Builds the gate as a compiled graph."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from .._answers.vote import Extractor
from .._record import Kind, Policy
from .._stages.models import load_model
from .._stages.settings import Settings
from .nodes import NODES, Node
from .state import Output, schemas


def create_elgate(
    model: Any,
    *,
    n: int = 5,
    early_stop: bool = True,
    judge: Any = None,
    evidence: Any = None,
    show_evidence: bool = True,
    certifier: Any = None,
    repair: Any = True,
    policy: Policy = "default",
    kind: Kind | None = None,
    extractor: Extractor | None = None,
    prompts: Mapping[str, str] | None = None,
    timeout: float | None = None,
    checkpointer: Checkpointer = None,
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """Build a graph that samples `model` up to `n` times, and adds the winner to `messages`."""
    settings = Settings(
        n=n,
        early_stop=early_stop,
        judge=judge,
        evidence=evidence,
        show_evidence=show_evidence,
        certifier=certifier,
        repair=repair,
        policy=policy,
        kind=kind,
        extractor=extractor,
        prompts=prompts or {},
        timeout=timeout,
    )
    model = load_model(model, "model")
    given, whole = schemas(None)
    builder = StateGraph(whole, input_schema=given, output_schema=Output)
    for name in NODES:
        builder.add_node(name, Node(name, settings, model))
    for before, after in pairwise([START, *NODES, END]):
        builder.add_edge(before, after)
    return builder.compile(checkpointer, name="elgate")
