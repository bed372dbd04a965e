"""Add the gate to a retrieval graph, in place of the node that called the model."""

import os
from pathlib import Path

from langgraph.graph import START, MessagesState, StateGraph

from langgraph_elgate import Corpus, create_elgate, get_decision

corpus = Corpus(Path(__file__).with_name("corpus"))


class State(MessagesState):
    documents: list[str]


def retrieve(state: State) -> dict[str, list[str]]:
    return {"documents": [passage.text for passage in corpus.search(state["messages"][-1].text, k=2)]}


builder = StateGraph(State)
builder.add_node("retrieve", retrieve)
builder.add_node("answer", create_elgate(os.environ.get("ELGATE_MODEL", "local"), evidence_key="documents"))
builder.add_edge(START, "retrieve").add_edge("retrieve", "answer")

print(get_decision(builder.compile().invoke({"messages": [("user", "Who runs the Harbor Line?")]})))
