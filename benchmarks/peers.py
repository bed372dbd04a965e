"""The peers, each drawing 8 samples from a model that waits. `its-hub` and `dspy` are used where installed."""

import asyncio
import operator
import time
from importlib.util import find_spec
from itertools import pairwise
from typing import Annotated

from common import ASK, QUESTION
from langgraph.graph import START, MessagesState, StateGraph


class State(MessagesState):
    texts: Annotated[list[str], operator.add]


def bare_graph(model):
    """The floor: six nodes that make the same calls and do nothing else."""

    def sample(state):
        return {"texts": [reply.text for reply in model.batch([state["messages"]] * 8, {"max_concurrency": 8})]}

    nodes = dict.fromkeys(("retrieve", "sample", "certify", "judge", "derive_repair", "gate"), lambda state: {})
    nodes |= {"sample": sample, "gate": lambda state: {"messages": [("ai", state["texts"][0])]}}
    builder = StateGraph(State)
    for name, node in nodes.items():
        builder.add_node(name, node)
    for before, after in pairwise([START, *nodes]):
        builder.add_edge(before, after)
    graph = builder.compile()
    return lambda: graph.invoke(ASK)


def its_hub(seconds):
    from its_hub import AbstractLanguageModel, SelfConsistency

    class Model(AbstractLanguageModel):
        async def agenerate_single(self, messages, stop=None, **options):
            await asyncio.sleep(seconds)
            return {"role": "assistant", "content": "Norwick"}

        agenerate = agenerate_single

    vote, model = SelfConsistency(), Model()
    return lambda: asyncio.run(vote.ainfer(model, QUESTION, 8))


def dspy_best_of_n(seconds):
    import dspy

    class Answer(dspy.Module):
        def __init__(self):
            self.predict = dspy.Predict("question -> answer")

        def forward(self, question):
            time.sleep(seconds)
            return dspy.Prediction(answer="Norwick")

    dspy.configure(lm=dspy.utils.DummyLM([]))
    best = dspy.BestOfN(Answer(), N=8, reward_fn=lambda given, answer: 0.0, threshold=1.0)
    return lambda: best(question=QUESTION)


def installed(seconds):
    makers = {"its-hub": ("its_hub", its_hub), "dspy.BestOfN": ("dspy", dspy_best_of_n)}
    return {name: make(seconds) for name, (module, make) in makers.items() if find_spec(module)}
