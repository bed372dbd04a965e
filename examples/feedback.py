"""Post each decision to LangSmith as feedback, and to Langfuse as a score, on the trace of the turn that it is about.

It needs `langfuse`, and reads LANGSMITH_API_KEY, LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY.
"""

import os
from uuid import uuid4

from langchain.agents import create_agent
from langchain_core.runnables import RunnableConfig
from langchain_core.tracers import LangChainTracer
from langfuse import Langfuse
from langfuse.langchain import CallbackHandler
from langgraph.config import get_config
from langsmith import Client

from langgraph_elgate import Decision, ELGateMiddleware, chat_model, shadow_queue

langsmith, langfuse = Client(), Langfuse()
project = langsmith.create_project(os.environ.get("LANGSMITH_PROJECT", "default"), upsert=True)


def traced() -> RunnableConfig:
    """Make the config for one turn, whose id is also that of its trace in both services.

    The current trace would not do: in the background, the gate decides after the turn's own has ended.
    """
    turn = uuid4()
    tracers = [
        LangChainTracer(client=langsmith, project_name=project.name),
        CallbackHandler(trace_context={"trace_id": turn.hex}),
    ]
    return {"run_id": turn, "callbacks": tracers, "configurable": {"turn": turn}}


def post(decision: Decision) -> None:
    """Post the verdict on the agent's first reply, which in shadow is the one that the user got."""
    turn = get_config()["configurable"]["turn"]
    first = next((candidate for candidate in decision.candidates if 0 in candidate.samples), None)
    support, why = first.support if first else "unchecked", str(decision)
    langsmith.create_feedback(key="elgate", value=support, comment=why, trace_id=turn, session_id=project.id)
    langfuse.create_score(name="elgate", value=support, comment=why, trace_id=turn.hex, data_type="CATEGORICAL")


agent = create_agent(
    chat_model(os.environ.get("ELGATE_MODEL", "local")),
    system_prompt="You work for a shop. Order A1042 cost $49.50. Order B2077 cost $18.00.",
    middleware=[ELGateMiddleware(shadow="background", on_decision=post)],
)
questions = ["Tell me about order A1042.", "Tell me about order B2077."]
for state in agent.batch([{"messages": [("user", text)]} for text in questions], [traced() for _ in questions]):
    print(state["messages"][-1].text)

# The gate and both clients work in the background.
shadow_queue.wait()
langsmith.flush()
langfuse.flush()
