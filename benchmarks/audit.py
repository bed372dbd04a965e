"""How an audit's time grows with a conversation's length, and its memory with a log's.

Usage: python benchmarks/audit.py
"""

import json
import tempfile
import time
import tracemalloc
from pathlib import Path

from langgraph_elgate._evaluation.audit_log import audit_entries
from langgraph_elgate._evaluation.findings import Findings
from langgraph_elgate._evaluation.logs import entries


def conversation(orders, first=0):
    """Look up each order and state its total, which is wrong for one in ten. That is two turns for each order."""
    messages = [{"role": "system", "content": "You are the support agent of a shop."}]
    for at in range(first, first + orders):
        order, total = f"K-{10_000 + at}", 20 + at * 1.37
        call = {"id": order, "function": {"name": "get_order", "arguments": json.dumps({"order_id": order})}}
        messages += [
            {"role": "user", "content": f"Tell me about order {order}."},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": order, "content": json.dumps({"id": order, "total": round(total, 2)})},
            {"role": "assistant", "content": f"I found it. Order {order} costs ${total + 0.5 * (at % 10 == 0):.2f}."},
        ]
    return {"messages": messages}


def audit(rows, *, memory=False):
    """Give the findings for a log of one JSON array, and the processor's seconds or else the peak of memory."""
    with tempfile.TemporaryDirectory() as folder:
        (log := Path(folder, "log.json")).write_text(json.dumps(rows))
        found, start = Findings(), time.process_time()
        if memory:
            tracemalloc.start()
        for audited in audit_entries(entries(log, print), cores=1):
            found.add(audited.findings)
        cost = tracemalloc.get_traced_memory()[1] / 1e6 if memory else time.process_time() - start
        tracemalloc.stop()
    return found, cost


if __name__ == "__main__":
    audit([conversation(5)])
    before = None
    for orders in (100, 200, 400, 800):
        found, seconds = audit([conversation(orders, first=orders)])
        ratio = f", {seconds / before:.2f} times as long as half the length" if before else ""
        print(f"{found.turns} turns, {found.flagged} flagged of {orders // 10} planted: {seconds:.1f} s{ratio}")
        before = seconds
    small, large = (audit([conversation(1)] * rows, memory=True)[1] for rows in (100, 400))
    print(f"four times the conversations take {large / small:.2f} times the memory ({small:.1f} MB, {large:.1f} MB)")
