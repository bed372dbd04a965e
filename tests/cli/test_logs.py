import json
from itertools import chain, repeat

import pytest
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.load import dumpd
from langchain_core.messages import convert_to_messages, messages_to_dict
from langchain_core.tools import tool
from typer.testing import CliRunner

from langgraph_elgate import Decision, ELGateMiddleware, JsonlTracer
from langgraph_elgate._cli import app
from langgraph_elgate._evaluation.audit_log import audit_entries
from langgraph_elgate._evaluation.findings import Findings
from langgraph_elgate._evaluation.logs import Entry
from tests.helpers import ROOT, calls, read_lines, write_lines

EXAMPLE = ROOT / "examples" / "conversations.jsonl"
ROWS = read_lines(EXAMPLE.read_text("utf-8"))
FAULTS = [
    ("unsupported claim", "Returns are accepted within 60 days of delivery."),
    ("action reported but not done", "I have cancelled order FT-20588."),
    ("argument from nowhere", 'refund_order(order_id="FT-20630", amount=24.0)'),
]


def audit(*arguments):
    return CliRunner().invoke(app, ["audit", *map(str, arguments)])


def turns(path):
    return read_lines(audit(path, "--json").stdout)


def faults(decisions):
    return [(fault["sort"], fault["said"]) for decision in decisions for fault in decision["faults"]]


def user(text):
    return {"role": "user", "content": text}


def agent(text, name=None, **arguments):
    call = {"id": "1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"role": "assistant", "content": text, **({"tool_calls": [call]} if name else {})}


def anthropic(row):
    def message(m):
        if m["role"] == "tool":
            return user([{"type": "tool_result", "tool_use_id": m["tool_call_id"], "content": m["content"]}])
        uses = [
            {"type": "tool_use", "id": c["id"], "name": f["name"], "input": json.loads(f["arguments"])}
            for c in m.get("tool_calls", ())
            for f in [c["function"]]
        ]
        return {"role": m["role"], "content": uses or [{"type": "text", "text": m["content"]}]}

    system, *rest = row["messages"]
    return {"system": [{"type": "text", "text": system["content"]}], "messages": list(map(message, rest))}


def responses(row):
    def item(m):
        if m["role"] == "tool":
            return {"type": "function_call_output", "call_id": m["tool_call_id"], "output": m["content"]}
        return next(
            ({"type": "function_call", "call_id": c["id"], **c["function"]} for c in m.get("tool_calls", ())), m
        )

    return {"instructions": row["messages"][0]["content"], "input": list(map(item, row["messages"][1:]))}


FORMATS = {
    "openai": lambda row: row,
    "bare list": lambda row: row["messages"],
    "roles in capitals": lambda row: [m | {"role": m["role"].upper()} for m in row["messages"]],
    "responses": responses,
    "anthropic": anthropic,
    "messages_to_dict": lambda row: {"messages": messages_to_dict(convert_to_messages(row["messages"]))},
    "dumpd": lambda row: {"messages": dumpd(convert_to_messages(row["messages"]))},
    "model_dump": lambda row: {"messages": [m.model_dump() for m in convert_to_messages(row["messages"])]},
}
FILES = {
    "lines": lambda rows: "\n".join(map(json.dumps, rows)),
    "array": json.dumps,
    "indented, from Windows": lambda rows: "\ufeff" + json.dumps(rows, indent=2).replace("\n", "\r\n"),
}


@pytest.mark.parametrize("layout", FILES)
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_turns_and_faults(tmp_path, form, layout):
    (log := tmp_path / "log").write_bytes(FILES[layout](list(map(FORMATS[form], ROWS))).encode())
    found = turns(log)
    said = [m["content"] or "" for row in ROWS for m in row["messages"] if m["role"] == "assistant"]
    assert [turn["text"] for turn in found] == said
    assert faults(found) == FAULTS
    assert all(len(d.samples) == 1 and d.conversation for d in map(Decision.model_validate, found))


@pytest.mark.parametrize("whole", [ROWS[2], ROWS[2]["messages"]])
def test_a_file_may_be_one_conversation(tmp_path, whole):
    (log := tmp_path / "log.json").write_text(json.dumps(whole, indent=1))
    assert faults(turns(log)) == [FAULTS[1]]


@pytest.mark.parametrize(
    "bad",
    [
        b"{oops",
        b"7",
        b'{"messages": "caf\xe9"}',
        b'{"id": 1}',
        b'{"messages": [{"role": "wizard", "content": "x"}]}',
        b'{"messages": [null]}',
        b'{"messages": [], "tools": 3}',
        b'{"run_type": "llm", "extra": 3}',
        b'{"run_type": "llm", "inputs": {"messages": []}, "outputs": {"generations": [[]]}}',
        b'{"messages": [{"lc": 1, "type": "constructor", "id": ["pathlib", "Path"], "kwargs": {}}]}',
    ],
)
def test_a_bad_conversation_is_named_and_skipped(tmp_path, bad):
    (log := tmp_path / "log.jsonl").write_bytes(b"\n".join([json.dumps(ROWS[0]).encode(), bad, b"", b""]))
    log.write_bytes(log.read_bytes() + json.dumps(ROWS[2]).encode())
    result = audit(log)
    assert result.exit_code == 0
    assert "Skipped log.jsonl:2: " in result.stderr
    assert "in 2 conversations.\nSkipped 1 entry" in result.stdout


def test_an_array_that_was_cut_short_is_read_as_far_as_it_goes(tmp_path):
    (log := tmp_path / "log.json").write_text(json.dumps(ROWS)[:-50])
    result = audit(log)
    assert "item 5: not valid JSON" in result.stderr
    assert "in 4 conversations" in result.stdout


def model_runs(row, wrapped):
    for at, message in enumerate(messages := row["messages"]):
        if message["role"] == "assistant":
            *history, reply = dumpd(convert_to_messages(messages[: at + 1]))
            yield {
                "id": f"{row['id']}-{at}",
                "trace_id": row["id"],
                "parent_run_id": row["id"],
                "run_type": "llm",
                "start_time": f"2026-01-01T00:00:{at:02}",
                "inputs": {"messages": messages[:at] if wrapped else [history]},
                "outputs": {"choices": [{"message": message}]} if wrapped else {"generations": [[{"message": reply}]]},
            }


@pytest.mark.parametrize("wrapped", [False, True])
def test_exported_runs_count_each_turn_once_in_any_order(tmp_path, wrapped):
    roots = [{"id": row["id"], "run_type": "chain", "outputs": {"messages": row["messages"]}} for row in ROWS]
    runs = [run for row in ROWS for run in model_runs(row, wrapped)]
    log = write_lines(tmp_path / "runs.jsonl", [*roots, *reversed(runs), *runs])
    assert sorted(faults(turns(log))) == sorted(FAULTS)
    assert "15 assistant turns in 5 conversations" in audit(log).stdout


def test_root_runs_of_one_thread_count_each_turn_once(tmp_path):
    messages, thread = ROWS[3]["messages"], {"metadata": {"thread_id": "t"}}
    runs = [{"id": n, "run_type": "chain", "extra": thread, "outputs": {"messages": messages[:n]}} for n in (5, 9)]
    assert "4 assistant turns in 1 conversation.\nFlagged 1 " in audit(write_lines(tmp_path / "runs", runs)).stdout


class Scripted(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


@tool
def get_order(order_id: str) -> str:
    """Look an order up."""
    return "It is being packed."


@pytest.mark.parametrize("gate", [None, {}, {"shadow": True}])
def test_a_trace_gives_each_turn_once_however_many_samples_were_drawn(tmp_path, gate):
    model = Scripted(messages=chain([calls("get_order", order_id="FT-99999")], repeat(FAULTS[1][1])))
    graph = create_agent(model, [get_order], middleware=[] if gate is None else [ELGateMiddleware(**gate)])
    graph.invoke({"messages": [user("Cancel order FT-20588.")]}, {"callbacks": [JsonlTracer(tmp_path / "trace")]})
    found = turns(tmp_path / "trace")
    assert len(found) == 2
    assert faults(found) == [("argument from nowhere", 'get_order(order_id="FT-99999")'), FAULTS[1]]


@pytest.mark.slow
def test_many_processes_keep_the_order_and_the_totals():
    entries = [Entry("log", number, ROWS[2]) for number in range(60)]
    found, names = Findings(), []
    for audited in audit_entries(entries, as_json=True, cores=2):
        found.add(audited.findings)
        names.append(json.loads(audited.lines[0])["conversation_id"])
    assert names == list(range(60))
    assert (found.flagged, len(found.worst())) == (60, 60)


@pytest.mark.parametrize(("result", "flags"), [("Sunny.", 0), ("Error: weather is not a valid tool.", 1)])
def test_a_tool_that_answered_exists_though_the_log_does_not_list_it(tmp_path, result, flags):
    call = {"role": "assistant", "content": "", "tool_calls": [{"id": "1", "name": "weather", "args": {}}]}
    messages = [user("Is it sunny?"), call, {"role": "tool", "tool_call_id": "1", "content": result}]
    log = write_lines(tmp_path / "log.jsonl", [{"messages": messages, "tools": [{"name": "clock"}]}])
    assert len(faults(turns(log))) == flags
