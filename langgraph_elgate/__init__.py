"""Best-of-n for LangGraph agents, where a judge cannot overrule the majority without evidence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._version import __version__

if TYPE_CHECKING:
    from ._case import Case
    from ._evidence.corpus import Corpus
    from ._graph.create import create_elgate
    from ._middleware import ELGateMiddleware
    from ._record import Candidate, Certificate, Decision, get_decision
    from ._select import select
    from ._stages.certifiers import all_of, any_of
    from ._stages.models import chat_model
    from ._trace import JsonlTracer

__all__ = [
    "Candidate",
    "Case",
    "Certificate",
    "Corpus",
    "Decision",
    "ELGateMiddleware",
    "JsonlTracer",
    "__version__",
    "all_of",
    "any_of",
    "chat_model",
    "create_elgate",
    "get_decision",
    "select",
]

# Each name loads on first use: LangGraph takes a second to import, and `select` does not need it.
_HOMES = {
    "Candidate": "_record",
    "Case": "_case",
    "Certificate": "_record",
    "Corpus": "_evidence.corpus",
    "Decision": "_record",
    "ELGateMiddleware": "_middleware",
    "JsonlTracer": "_trace",
    "all_of": "_stages.certifiers",
    "any_of": "_stages.certifiers",
    "chat_model": "_stages.models",
    "create_elgate": "_graph.create",
    "get_decision": "_record",
    "select": "_select",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
