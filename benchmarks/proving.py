"""What proofs cost and mend in the middleware, with the recorded proofs. Usage: python benchmarks/proving.py POOLS

A model is recorded too: its samples repeat the reply, and its rewrite is the turn's plain right reply.
"""

import json
import tempfile
import time
from statistics import fmean

from common import RELEASE, forget, released, rows, share, side_by_side
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, convert_to_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import StructuredTool

import langgraph_elgate
from langgraph_elgate import ELGateMiddleware, get_decision
from langgraph_elgate._core.proof import Passage
from langgraph_elgate._evidence.search import pages_of
from langgraph_elgate._language.statements import statements
from langgraph_elgate._models.transcript import plain_calls
from langgraph_elgate._verifier import Assertion, Evidence, read_proof, verify_reply

SECONDS = 0.2
"""How long each call takes where waits are counted."""


class Recorded(BaseChatModel):
    """Plays the agent, the prover and the rewriter, by the role of each call. `spans` holds when each call ran."""

    reply: dict
    rewrite: dict
    seconds: float = 0
    spans: list

    @property
    def _llm_type(self):
        return "recorded"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        role, began = run_manager.metadata["elgate_role"], time.perf_counter()
        time.sleep(self.seconds)
        is_rewritten = role == "repair" or any(role == "repair" for role, *_ in self.spans)
        said = self.rewrite if is_rewritten else self.reply
        calls = [{**call, "id": f"new-{at}"} for at, call in enumerate(plain_calls(said.get("tool_calls") or ()))]
        message = AIMessage(said["text"] or "", tool_calls=calls)
        self.spans.append((role, began, time.perf_counter()))
        return ChatResult(
            generations=[ChatGeneration(message=AIMessage(json.dumps(said["proof"])) if role == "prove" else message)]
        )


def turn(row, reply, rewrite=None, seconds=0, **options):
    """Run one step of an agent, and give its decision and when each call ran."""
    model = Recorded(reply=reply, rewrite=rewrite or reply, seconds=seconds, spans=[])
    # The pools of calls have no tools, so each gets a schema that its call fits.
    made = {c["name"]: {"properties": {key: {} for key in c["args"]}} for c in plain_calls(reply.get("tool_calls", ()))}
    offered = {tool["function"]["name"]: tool["function"]["parameters"] for tool in row.get("tools", ())} or made
    tools = [StructuredTool(name=name, description="", args_schema=form, func=dict) for name, form in offered.items()]
    gate = ELGateMiddleware(actions=list(made) or False, **options)
    agent = create_agent(model, tools, middleware=[gate], interrupt_before=["tools"] if tools else None)
    return get_decision(agent.invoke({"messages": convert_to_messages(row["messages"])})), model.spans


def proved(name, *, right):
    return [(row, c) for row in rows(name) for c in row["candidates"] if "proof" in c and c["correct"] == right]


def calls(decision):
    return sum(decision.calls.values())


def waits(spans):
    """Count the longest run of calls of which each began after the one before had ended."""
    count, last = 0, 0
    for _, began, ended in sorted(spans, key=lambda span: span[2]):
        count, last = (count + 1, ended) if began >= last else (count, last)
    return count


def replies(prove):
    for name in ("trades", "car"):
        decided = [(turn(row, reply, prove=prove)[0], reply) for row, reply in proved(name, right=True)]
        kept = share([decision.text == reply["text"] for decision, reply in decided])
        print(f'{name}, prove="{prove}": right replies kept {kept}, in {fmean(calls(d) for d, _ in decided):.2f} calls')
    mended, costs = [], []
    for row, reply in proved("trades", right=False):
        plain = next(candidate for candidate in row["candidates"] if candidate["correct"])
        decision, _ = turn(row, reply, plain, prove=prove)
        mended.append(decision.text == plain["text"].strip())
        costs += [calls(decision)] if mended[-1] else []
    print(
        f'trades, prove="{prove}": faults mended {share(mended)}, in {fmean(costs):.2f} calls on average; '
        f"{sum(cost <= 4 for cost in costs)} of those {len(costs)} took at most 4"
    )


def actions():
    for name in ("procedures", "tau_actions"):
        decided = [
            turn(row, reply, seconds=SECONDS) for row, reply in proved(name, right=True) + proved(name, right=False)
        ]
        for title, is_told in (("that the agent is told of no fault in", False), ("with a fault", True)):
            own = [
                (calls(decision), waits(spans))
                for decision, spans in decided
                if bool(decision.calls["repair"]) == is_told
            ]
            cost, wait = zip(*own, strict=True)
            print(
                f"{name}, {len(own)} calls {title}: {fmean(cost):.2f} model calls (at most {max(cost)}), "
                f"and {fmean(wait):.2f} waits (at most {max(wait)})"
            )


def verifying(messages, reply):
    """Give the work of verifying a proof. The rules have split the reply already, so that is done beforehand."""
    pages = pages_of([Passage(text=message.text) for message in messages if message.type != "ai"])
    sentences = [((each.start, each.end), each.details) for each in statements(reply["text"])]

    def verify():
        assertions = [Assertion(**claim) for claim in read_proof(reply["proof"])]
        verify_reply(assertions, reply["text"], sentences, Evidence(pages))

    return verify


def times(release, name):
    pairs = proved(name, right=True) + proved(name, right=False)
    given = [(convert_to_messages(row["messages"]), reply) for row, reply in pairs]
    proofs = [verifying(*pair) for pair in given]
    works = {
        "verify": lambda: [verify() for verify in proofs],
        "today's rules": lambda: [langgraph_elgate.select(messages, [reply["text"]]) for messages, reply in given],
        f"{RELEASE}'s rules": lambda: [release.select(messages, [reply["text"]]) for messages, reply in given],
    }
    took = side_by_side(works, 5, time.process_time, forget)
    own = took.pop("verify")
    against = (f"{own / each:.3f} of {rules} ({1000 * each / len(given):.1f} ms)" for rules, each in took.items())
    print(f"{name}: verifying a proof takes {1000 * own / len(given):.2f} ms, which is {' and '.join(against)}")


if __name__ == "__main__":
    for prove in ("doubts", "all"):
        replies(prove)
    actions()
    with tempfile.TemporaryDirectory() as folder:
        release = released(folder)
        for name in ("trades", "agents", "car"):
            times(release, name)
