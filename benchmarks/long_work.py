"""The screen on every turn of long tasks, and the cost of proving a long report.

Usage: python benchmarks/long_work.py POOLS
"""

import time

from common import InTurn, forget, passages, rows, share, side_by_side
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from langgraph_elgate import select


def steps(row):
    """Decide each assistant's turn of a task against all that came before it."""
    messages = [*row["messages"], {"role": "assistant", "content": row["candidates"][0]["text"]}]
    for at, message in enumerate(messages):
        if message["role"] == "assistant":
            called = [{"name": call["function"]["name"]} for call in message.get("tool_calls") or ()]
            yield select(messages[:at], [message], tools=row.get("tools") or called)


def research(results):
    """Give a conversation with so many results of 400 words, and a report of 2,000 words on 110 of them."""
    messages, report = [HumanMessage("Write a report on the wells.")], []
    for well, filler in enumerate(passages(results + 1, 400)[1:], 100):
        call = {"name": "read_log", "args": {"page": well}, "id": str(well)}
        found = ToolMessage(f"{filler} Well W{well} reached {well * 37} metres.", tool_call_id=str(well))
        messages += [AIMessage("", tool_calls=[call]), found]
        report.append(
            f"Drilling at W{well} stopped at a depth of {well * 37} metres, as the log of that same well records."
        )
    return messages, "\n".join(report[:110])


def growth():
    """Print what the proof costs as the conversation grows. The prover answers at once, so the time is the gate's."""
    given = {results: research(results) for results in (110, 1100)}

    def prove(results):
        prover = InTurn(replies=['{"1": "none"}'])
        select(given[results][0], [given[results][1]], prover=prover, prove="all")
        return prover.asked

    took = side_by_side({results: lambda n=results: prove(n) for results in given}, 1, time.process_time, forget)
    for results, (messages, _) in given.items():
        asked = prove(results)
        read = sum(len(message.text) for prompt in asked for message in prompt)
        print(
            f"a conversation of {sum(len(message.text) for message in messages):,} characters: {len(asked)} calls, "
            f"about {read // 4:,} tokens read, and {took[results] / took[110]:.1f} times the first one's time"
        )


if __name__ == "__main__":
    growth()
    decided = [decision for row in rows("long_tasks") for decision in steps(row)]
    flagged = [decision.support == "unsupported" for decision in decided]
    faults = [decision.support == "unsupported" and not decision.doubted for decision in decided]
    print(f"long_tasks, every turn: flagged {share(flagged)}, as a fault {share(faults)}")
