"""An agent invents a tracking number. The gate catches it, has the reply rewritten, and verifies the rewrite's proof.

Two small models write every reply and quotation as you watch. Most of this file makes up for their size. With a
hosted model, `ELGateMiddleware()` is all that you need.
"""

import os
from collections.abc import Callable
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import ModelRequest, ModelResponse, wrap_model_call
from langchain_core.messages import AIMessage

from langgraph_elgate import Candidate, Case, ELGateMiddleware, chat_model, get_decision

AGENT = os.environ.get("ELGATE_MODEL", "local:HuggingFaceTB/SmolLM2-360M-Instruct")
HELPER = os.environ.get("ELGATE_MODEL", "local:ibm-granite/granite-4.0-350m")
ORDER = "A1042"
QUESTION = f"What is the tracking number of order {ORDER}?"
REWRITE = "The draft is false.\nWhat is the status of the order? Answer in one sentence."
QUOTE = "Claim: {claim}\nEvidence: {evidence}\nCopy the sentence of the evidence that bears on the claim."

model, helper = (chat_model(name, temperature=0, max_tokens=60) for name in (AGENT, HELPER))


def get_order(order: str) -> str:
    """Look up an order by its number."""
    return f"Order {order} has not shipped yet." if order == ORDER else f"There is no order {order}."


@wrap_model_call
def look_up_first(request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> ModelResponse | AIMessage:
    """Start each turn with the look-up, since a model this small seldom writes a valid call."""
    if request.messages[-1].type == "human":
        return AIMessage("", tool_calls=[{"name": "get_order", "args": {"order": ORDER}, "id": "look-up"}])
    return handler(request)


def quoting_model(case: Case, candidate: Candidate) -> dict[str, Any]:
    """Offer the model's quotation as a reply's proof. It is too small to object, so only the verifier can refuse."""
    evidence = " ".join(passage.text for passage in case.passages if passage.speaker == "tool")
    quotation = helper.invoke(QUOTE.format(claim=candidate.text, evidence=evidence)).text
    return {"claims": [{"says": candidate.text, "verdict": "backed", "quotes": [quotation]}]}


gate = ELGateMiddleware(n=1, repair=helper, prover=quoting_model, prompts={"rewrite": REWRITE})
prompt = "You are a shop's support agent. Reply in one sentence."
agent = create_agent(model, [get_order], system_prompt=prompt, middleware=[look_up_first, gate])

print(f"Live:  the agent's reply, by {AGENT}")
print(f"       the rewrite and the quotations, by {HELPER}")
print("Fixed: the question, the call to the tool, and short prompts written for this shop.")
print("       The prover only quotes, and never objects. The rules and the verifier do that, with no model.\n")
print(f"User:  {QUESTION}", flush=True)

state = agent.invoke({"messages": [("user", QUESTION)]})
decision = get_decision(state)

print(f"Tool:  {state['messages'][-2].text}")
print(f"Agent: {decision.samples[0].text!r}\n")
print(decision)
print(f"\nThe user gets{' instead' if decision.changed else ' the first reply'}: {state['messages'][-1].text!r}")
