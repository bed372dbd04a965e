"""The screen on every turn of long tasks, with no model. Usage: python benchmarks/long_work.py POOLS"""

from common import rows, share

from langgraph_elgate import select


def steps(row):
    """Decide each assistant's turn of a task against all that came before it."""
    messages = [*row["messages"], {"role": "assistant", "content": row["candidates"][0]["text"]}]
    for at, message in enumerate(messages):
        if message["role"] == "assistant":
            called = [{"name": call["function"]["name"]} for call in message.get("tool_calls") or ()]
            yield select(messages[:at], [message], tools=row.get("tools") or called)


if __name__ == "__main__":
    decided = [decision for row in rows("long_tasks") for decision in steps(row)]
    flagged = [decision.support == "unsupported" for decision in decided]
    faults = [decision.support == "unsupported" and not decision.doubted for decision in decided]
    print(f"long_tasks, every turn: flagged {share(flagged)}, as a fault {share(faults)}")
