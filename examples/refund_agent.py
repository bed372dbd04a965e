"""A refund that waits for a person when it lacks a source, breaks a rule or splits the vote."""

import os

from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from langgraph_elgate import ELGateMiddleware, chat_model


def refund(order: str, amount: float) -> str:
    """Refund an amount of an order, in dollars."""
    print(f"Refunding ${amount:.2f} of {order}.")
    return '{"ok": true}'


def within_limit(case, candidate):
    """A business rule: a refund of over $100 is not the agent's to make."""
    amounts = [call["args"].get("amount") for call in candidate.tool_calls]
    return all(isinstance(amount, int | float) and amount <= 100 for amount in amounts)


gate = ELGateMiddleware(actions={"refund": within_limit}, on_uncertified="interrupt", min_confidence=0.6)
model = chat_model(os.environ.get("ELGATE_MODEL", "local"))
agent = create_agent(model, [refund], middleware=[gate], checkpointer=InMemorySaver())
thread = {"configurable": {"thread_id": "1"}}
state = agent.invoke({"messages": [("user", "The tent in order T-310 came torn. Refund its $129.")]}, thread)
while "__interrupt__" in state:
    request = state["__interrupt__"][0].value
    print(request["reason"])
    for candidate in request["candidates"]:
        print(f"{candidate['index']}: {candidate['answer'] or candidate['text']}, {candidate['votes']} votes")
        for field in candidate.get("fields", ()):
            print(f"     {field['path']}: {field['source'] or field['sum'] or field['reason'] or 'voted on'}")
    choice = input('Which should go ahead? Give its number, or "abstain": ')
    state = agent.invoke(Command(resume=int(choice) if choice.isdigit() else choice), thread)
print(state["messages"][-1].text)
