"""Name the judges once, and pick one for each run."""

import os

from langgraph_elgate import Case, chat_model, create_elgate, get_decision


def shortest(case: Case, replies: list[str]) -> list[float]:
    return [-len(reply) for reply in replies]


model = chat_model(os.environ.get("ELGATE_MODEL", "local"))
gate = create_elgate(
    model, evidence=["The Harbor Line is run by Calder Transit."], judges={"model": model, "shortest": shortest}
)

for name in ("model", "shortest"):
    state = gate.invoke({"messages": [("user", "Who runs the Harbor Line?")]}, {"configurable": {"elgate_judge": name}})
    decision = get_decision(state)
    assert decision is not None
    # A judge is called only when a certified answer challenges an uncertified consensus.
    print(f"judge {decision.judge}, called {decision.calls['judge']} times: {decision.answer} ({decision.support})")
