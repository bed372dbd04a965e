"""Best-of-n for LangGraph agents, where a judge cannot overrule the majority without evidence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._version import __version__ as __version__

if TYPE_CHECKING:
    from ._certifiers.protocol import Certifier as Certifier
    from ._certifiers.protocol import TurnView as TurnView
    from ._core.case import Case as Case
    from ._core.proof import Candidate as Candidate
    from ._core.proof import Certificate as Certificate
    from ._core.proof import Claim as Claim
    from ._core.proof import Passage as Passage
    from ._core.record import Decision as Decision
    from ._core.record import get_decision as get_decision
    from ._evidence.corpus import Corpus as Corpus
    from ._kinds.kind import Kind as Kind
    from ._kinds.sql import Sql as Sql
    from ._langgraph.backlog import shadow_queue as shadow_queue
    from ._langgraph.chat_model import GatedChatModel as GatedChatModel
    from ._langgraph.create import create_elgate as create_elgate
    from ._langgraph.middleware import ELGateMiddleware as ELGateMiddleware
    from ._langgraph.tracer import JsonlTracer as JsonlTracer
    from ._language.votes import Answer as Answer
    from ._models.calls import chat_model as chat_model
    from ._pipeline.certifiers import all_of as all_of
    from ._pipeline.certifiers import any_of as any_of
    from ._pipeline.select import aselect as aselect
    from ._pipeline.select import select as select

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
    __all__ = sorted(["__version__", *(name for names in _HOMES.values() for name in names)])

    def __getattr__(name: str) -> Any:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f".{home}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
