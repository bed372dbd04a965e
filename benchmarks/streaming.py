"""Times a clean ten-sentence reply under `stream="sentences"`, beside the same agent with no gate."""

import json
import re
import time
from statistics import median

from common import Waiting
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGenerationChunk

from langgraph_elgate import ELGateMiddleware

PARCELS = [{"parcel": f"P{4100 + 37 * i}", "kg": 2.5 + i, "price": 14.25 + 3 * i} for i in range(10)]
SENTENCES = [f"Your parcel {p['parcel']} weighs {p['kg']} kg and its price is ${p['price']:.2f}." for p in PARCELS]
ASK = {
    "messages": [
        HumanMessage("Tell me about each of my parcels."),
        AIMessage("", tool_calls=[{"name": "list_parcels", "args": {}, "id": "1"}]),
        ToolMessage(json.dumps(PARCELS), tool_call_id="1", name="list_parcels"),
    ]
}
FIRST_TOKEN, EACH_TOKEN, ROUNDS = 0.3, 0.015, 5


class Typing(Waiting):
    """Streams its reply at a hosted model's pace: a wait, and then a word at a time."""

    def _stream(self, *arguments, **options):
        began = time.perf_counter()
        for count, word in enumerate(re.findall(r"\s*\S+", self.reply)):
            time.sleep(max(0, began + FIRST_TOKEN + count * EACH_TOKEN - time.perf_counter()))
            yield ChatGenerationChunk(message=AIMessageChunk(word))


def waits(agent):
    """The seconds until the user has the whole first sentence, and the whole reply."""
    began, text, first, last = time.perf_counter(), "", None, None
    for chunk, _ in agent.stream(ASK, stream_mode="messages"):
        text += chunk.text
        now = time.perf_counter() - began
        first = first or (now if text.startswith(SENTENCES[0]) else None)
        last = last or (now if text == " ".join(SENTENCES) else None)
    return first, last


model = Typing(reply=" ".join(SENTENCES))
agents = {
    "no gate": create_agent(model),
    "sentences": create_agent(model, middleware=[ELGateMiddleware(stream="sentences")]),
}
rounds = [{name: waits(agent) for name, agent in agents.items()} for _ in range(ROUNDS + 1)][1:]
for at, (measure, target) in enumerate([("first sentence", 1.2), ("last word", 1.1)]):
    plain, gated = (median(each[name][at] for each in rounds) for name in agents)
    print(f"{measure}: {gated:.3f} s against {plain:.3f} s, {gated / plain:.2f} times (target {target})")
