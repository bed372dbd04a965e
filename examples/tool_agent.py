"""Add the gate to an agent. What its tools return is the evidence."""

import os

from langchain.agents import create_agent

from langgraph_elgate import ELGateMiddleware, chat_model, get_decision


def look_up(line: str) -> str:
    """Look up a tram line by its name."""
    known = {"harbor": "The Harbor Line is run by Calder Transit.", "ridge": "The Ridge Line is run by Alder Rail."}
    return next((fact for name, fact in known.items() if name in line.lower()), f"No results for {line}.")


model = chat_model(os.environ.get("ELGATE_MODEL", "local"))
agent = create_agent(model, [look_up], middleware=[ELGateMiddleware()])

print(get_decision(agent.invoke({"messages": [("user", "Who runs the Harbor Line?")]})))
