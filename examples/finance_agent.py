"""An agent that computes a figure from a tool's result. A derivation checks it, and repairs a slip."""

import os

from langchain.agents import create_agent

from langgraph_elgate import ELGateMiddleware, chat_model, get_decision


def accounts(item: str) -> str:
    """Get the company's yearly figures for an item, such as cost."""
    return "In millions of dollars\nYear | 2024 | 2023\nRevenue | 120.5 | 98.2\nCost | 44.1 | 56.7"


model = chat_model(os.environ.get("ELGATE_MODEL", "local"))
agent = create_agent(model, [accounts], middleware=[ELGateMiddleware(n=3)])

print(get_decision(agent.invoke({"messages": [("user", "What is the percentage change in cost from 2023 to 2024?")]})))
