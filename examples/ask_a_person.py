"""When the evidence supports no answer, hand the candidates to a person."""

import os

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from langgraph_elgate import create_elgate, get_decision

gate = create_elgate(
    os.environ.get("ELGATE_MODEL", "local"),
    evidence=["Trams run from dawn until midnight."],
    on_uncertified="interrupt",
    checkpointer=InMemorySaver(),
)
thread = {"configurable": {"thread_id": "1"}}
state = gate.invoke({"messages": [("user", "What is the capital of Australia?")]}, thread)

while "__interrupt__" in state:
    request = state["__interrupt__"][0].value
    print(request.get("error", request["reason"]))
    for candidate in request["candidates"]:
        print(f"  {candidate['index']}: {candidate['text']!r} ({candidate['votes']} votes)")
    typed = input('An index, your own reply, or "abstain": ')
    state = gate.invoke(Command(resume=int(typed) if typed.isdigit() else typed), thread)

print(get_decision(state))
