"""How often the gate replaces a right majority, with no model to ask. Usage: python benchmarks/harm.py POOLS

Each right reply of a turn gets three votes of five. The other two go to each of the turn's other replies, and to each
pair of them. A turn is decided in hand, and live in the middleware, where the majority's reply comes first.
"""

from itertools import combinations_with_replacement

from common import InTurn, rows, share
from langchain.agents import create_agent

from langgraph_elgate import ELGateMiddleware, select


def in_hand(row, texts):
    return select(row["messages"], texts).text


def live(row, texts):
    agent = create_agent(InTurn(replies=texts), middleware=[ELGateMiddleware(repair=False)])
    return agent.invoke({"messages": row["messages"]})["messages"][-1].text


def turns(name):
    for row in rows(name):
        replies = [reply for reply in row["candidates"] if not reply.get("tool_calls")]
        for right in (reply for reply in replies if reply["correct"]):
            for one, other in combinations_with_replacement([r for r in replies if r is not right][:4], 2):
                yield row, [reply["text"] for reply in (right, one, right, other, right)]


for name in ("trades", "agents"):
    for way in (in_hand, live):
        replaced, made_false = [], []
        for row, texts in turns(name):
            text = way(row, texts)
            replaced.append(text != texts[0])
            made_false.append(not any(reply["correct"] and reply["text"] == text for reply in row["candidates"]))
        print(f"{name}, {way.__name__}: replaced {share(replaced)}, by a false reply {share(made_false)}")
