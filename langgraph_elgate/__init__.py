"""Best-of-n for LangGraph agents, where a judge cannot overrule the majority without evidence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._version import __version__

if TYPE_CHECKING:
    from ._certifiers.protocol import Certifier, TurnView
    from ._core.case import Case
    from ._core.proof import Candidate, Certificate, Claim, Passage
    from ._core.record import Decision, get_decision
    from ._evidence.corpus import Corpus
    from ._kinds.kind import Kind
    from ._kinds.sql import Sql
    from ._langgraph.backlog import shadow_queue
    from ._langgraph.chat_model import GatedChatModel
    from ._langgraph.create import create_elgate
    from ._langgraph.middleware import ELGateMiddleware
    from ._langgraph.tracer import JsonlTracer
    from ._language.votes import Answer
    from ._models.calls import chat_model
    from ._pipeline.certifiers import all_of, any_of
    from ._pipeline.select import aselect, select

__all__ = [
    "Answer",
    "Candidate",
    "Case",
    "Certificate",
    "Certifier",
    "Claim",
    "Corpus",
    "Decision",
    "ELGateMiddleware",
    "GatedChatModel",
    "JsonlTracer",
    "Kind",
    "Passage",
    "Sql",
    "TurnView",
    "__version__",
    "all_of",
    "any_of",
    "aselect",
    "chat_model",
    "create_elgate",
    "get_decision",
    "select",
    "shadow_queue",
]

# Each name loads on first use: LangGraph takes a second to import, and `select` does not need it.
_HOMES = {
    "_certifiers.protocol": ["Certifier", "TurnView"],
    "_core.case": ["Case"],
    "_core.proof": ["Candidate", "Certificate", "Claim", "Passage"],
    "_core.record": ["Decision", "get_decision"],
    "_evidence.corpus": ["Corpus"],
    "_kinds.kind": ["Kind"],
    "_language.votes": ["Answer"],
    "_kinds.sql": ["Sql"],
    "_langgraph.chat_model": ["GatedChatModel"],
    "_langgraph.backlog": ["shadow_queue"],
    "_langgraph.create": ["create_elgate"],
    "_langgraph.middleware": ["ELGateMiddleware"],
    "_langgraph.tracer": ["JsonlTracer"],
    "_models.calls": ["chat_model"],
    "_pipeline.certifiers": ["all_of", "any_of"],
    "_pipeline.select": ["aselect", "select"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f".{home}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
