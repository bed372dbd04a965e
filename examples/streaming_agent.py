"""An agent whose reply reaches the user a sentence at a time, each one checked first."""

import os
import time

from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from langgraph_elgate import ELGateMiddleware, chat_model, get_decision

ORDER = '{"order": "A1042", "status": "shipped", "carrier": "Fernway", "total": 84.50, "items": ["kettle", "teapot"]}'
conversation = [
    HumanMessage("Tell me about my order A1042 in four short sentences: status, carrier, total and delivery date."),
    AIMessage("", tool_calls=[{"name": "get_order", "args": {"order": "A1042"}, "id": "1"}]),
    ToolMessage(ORDER, tool_call_id="1", name="get_order"),
]
gate = ELGateMiddleware(stream="sentences", n=3, timeout=600)
agent = create_agent(chat_model(os.environ.get("ELGATE_MODEL", "local")), middleware=[gate])

began = time.monotonic()
for mode, part in agent.stream({"messages": conversation}, stream_mode=["messages", "values"]):
    if mode == "values":
        state = part
    elif text := part[0].text.strip():
        print(f"{time.monotonic() - began:5.1f} s  {text}", flush=True)

print(f"\n{get_decision(state)}")
