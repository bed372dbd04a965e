"""An agent with a search tool. Its final answer is gated by what the tool returned."""

import os
from pathlib import Path

from langchain.agents import create_agent

from langgraph_elgate import Corpus, ELGateMiddleware, chat_model

model = chat_model(os.environ.get("ELGATE_MODEL", "local"))
corpus = Corpus(Path(__file__).parents[1] / "examples" / "corpus")


def search(query: str) -> str:
    """Search the tram network's handbook."""
    return "\n\n".join(passage.text for passage in corpus.search(query, k=2))


graph = create_agent(model, [search], middleware=[ELGateMiddleware(judges={"model": model}, timeout=300)])
