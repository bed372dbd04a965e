import io
import json
import runpy

import pytest

from tests.helpers import ROOT
from tests.provider import CALL, pointed_at, provider

# Each example: what the model says after any tool call, and what must be printed.
EXAMPLES = {
    "select_replies": ("", "Norwick  [override, supported]"),
    "retrieval_graph": ("Calder Transit", "Calder Transit  [kept, supported]"),
    "tool_agent": ("Calder Transit", "in tool:look_up"),
    "swap_judges": ("Calder Transit", "judge shortest, called 0 times"),
    "ask_a_person": ("Canberra", "a person chose Canberra"),
    "sql_agent": ("31", "Running: SELECT max(stops) FROM lines\n31"),
    "schema_certifier": ("", '{"operator": "Calder Transit", "stops": 31}  [override, supported]'),
    "invoice": ("", "total: 4 of 5 votes"),
    "refund_agent": ("I cannot refund it.", "refund(order="),
    "support_bot": ("Unused passes can be returned within 30 days.", "[kept, supported]"),
    "streaming_agent": ("Order A1042 has shipped.", "s  Order A1042 has shipped."),
    "finance_agent": ("-22.21%", "-22.22%  [repair, supported]"),
}


def model_that_says(reply):
    queries = iter(["SELECT max(stations) FROM lines"])

    def script(request):
        if request["messages"][0]["content"].startswith("Set up the arithmetic"):
            return "answer = (44.1 - 56.7) / 56.7 * 100"
        if not request.get("tools") or request["messages"][-1]["role"] == "tool":
            return reply
        tool = request["tools"][0]["function"]
        arguments = dict.fromkeys(tool["parameters"]["properties"], request["messages"][-1]["content"])
        if tool["name"] == "run_query":
            arguments = {"query": next(queries, "SELECT max(stops) FROM lines")}
        return f"{CALL}{tool['name']} {json.dumps(arguments)}"

    return script


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_example_runs(name, monkeypatch, capsys):
    reply, printed = EXAMPLES[name]
    path = str(ROOT / "examples" / f"{name}.py")
    with provider(model_that_says(reply)) as (url, _):
        for key, value in pointed_at(url).items():
            monkeypatch.setenv(key, value)
        monkeypatch.setattr("sys.argv", [path])
        monkeypatch.setattr("sys.stdin", io.StringIO("0\n"))
        runpy.run_path(path, run_name="__main__")
    assert printed in capsys.readouterr().out
