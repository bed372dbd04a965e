"""A call is checked against its tool's schema, in any provider's format and any draft."""

import json
from http.server import BaseHTTPRequestHandler

import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI, custom_tool

from langgraph_elgate import ELGateMiddleware, create_elgate, get_decision, select
from langgraph_elgate._certifiers.schema import misfits
from tests.helpers import calls, scripted
from tests.provider import provider, serve

ASKED = "Refund $19.99 of order T-310 to Zoë, or else $19.995."
ASK = {"messages": [("user", ASKED)]}
REFUND = {
    "type": "object",
    "properties": {"order": {"type": "string"}, "amount": {"type": "number"}},
    "required": ["order", "amount"],
}
GEMINI = REFUND | {"type": "OBJECT", "properties": {"order": {"type": "STRING"}, "amount": {"type": "NUMBER"}}}
FORMATS = {
    "openai": {"type": "function", "function": {"name": "refund", "parameters": REFUND}},
    "responses": {"type": "function", "name": "refund", "parameters": REFUND},
    "namespace": {"type": "namespace", "name": "shop", "tools": [{"name": "refund", "parameters": REFUND}]},
    "anthropic": {"name": "refund", "input_schema": REFUND},
    "mcp": {"name": "refund", "inputSchema": REFUND},
    "bedrock": {"toolSpec": {"name": "refund", "inputSchema": {"json": REFUND}}},
    "gemini": {"name": "refund", "parameters": GEMINI},
    "gemini's list": {"function_declarations": [{"name": "refund", "parameters": GEMINI}]},
    "gemini's rest": {"functionDeclarations": [{"name": "refund", "parametersJsonSchema": REFUND}]},
}
RIGHT = calls("refund", order="T-310", amount=19.99)
TREE = {"properties": {"plan": {"enum": ["tier2"]}, "parts": {"items": {"$ref": "#/$defs/tree"}}}, "required": ["plan"]}
DEFINED = {"$defs": {"plan": {"enum": ["tier2", "tier3"]}, "days": {"type": "integer", "default": 45}, "tree": TREE}}


def support(schema, **arguments):
    return select(ASKED, [calls("act", **arguments)], tools=[{"name": "act", "parameters": schema}]).support


@pytest.mark.parametrize("tool", FORMATS.values(), ids=FORMATS)
def test_each_format_of_tool_is_read(tool):
    replies = [RIGHT, calls("refund", order="T-310"), calls("refund", order="T-310", amount="19.99")]
    found = [select(ASKED, [reply], tools=[tool, {"name": "other"}]).support for reply in replies]
    assert found == ["supported", "unsupported", "unsupported"]


@pytest.mark.parametrize("tool", FORMATS.values(), ids=FORMATS)
@pytest.mark.parametrize(("reply", "is_held"), [(RIGHT, False), (calls("refund", order="T-310"), True)])
def test_a_live_gate_holds_a_call_that_lacks_an_argument(tool, reply, is_held):
    options = {"actions": True, "n": 2, "on_uncertified": "abstain", "repair": False}
    graph = create_elgate(scripted(reply).bind(tools=[tool]), **options)
    agent = create_agent(scripted(reply), [tool], middleware=[ELGateMiddleware(**options)])
    assert [not each.invoke(ASK)["messages"][-1].tool_calls for each in (graph, agent)] == [is_held, is_held]


@pytest.mark.parametrize(
    ("schema", "valid", "invalid"),
    [
        ({"$ref": "#/$defs/plan"}, "tier3", "tier4"),
        ({"$ref": "#/$defs/days"}, 45, 46),
        ({"allOf": [{"$ref": "#/$defs/plan"}]}, "tier3", "tier4"),
        ({"allOf": [{"type": "integer"}, {"default": 45}]}, 45, 46),
        ({"oneOf": [{"const": "tier2"}, {"const": "tier3"}]}, "tier3", "tier4"),
        ({"oneOf": [{"properties": {"plan": {"const": p}}} for p in ("a1b", "b2c")]}, {"plan": "b2c"}, {"plan": "c"}),
        ({"additionalProperties": {"$ref": "#/$defs/plan"}}, {"home": "tier2"}, {"home": "gold"}),
        ({"$ref": "#/$defs/tree"}, {"plan": "tier2", "parts": [{"plan": "tier2"}]}, {"plan": "tier2", "parts": [{}]}),
        ({"type": "string", "nullable": True}, None, 3),
        ({"allOf": [{"$ref": "#/$defs/plan"}], "nullable": True}, None, "gold"),
        ({"type": "ARRAY", "items": {"type": "STRING", "enum": ["a"], "nullable": True}}, ["a", None], ["b"]),
        ({"type": "INTEGER", "format": "enum", "enum": ["101", "201"]}, 201, 3),
        ({"multipleOf": 0.01}, 19.99, 19.995),
        ({"items": [{"type": "string"}, {"enum": [45]}]}, ["a", 45], ["a", "b"]),
        ({"items": [{"type": "string"}], "additionalItems": False}, ["a"], ["a", "b"]),
        ({"prefixItems": [{"enum": [45]}], "items": False}, [45], [45, 45]),
        ({"minimum": 0, "exclusiveMinimum": True}, 1, 0),
        ({"minimum": 0, "exclusiveMinimum": False}, 0, -1),
        ({"pattern": r"^\p{L}+$"}, "Zoë", "T-310"),
    ],
    ids=lambda value: json.dumps(value)[:50],
)
@pytest.mark.parametrize("draft", [{}, {"$schema": "http://json-schema.org/draft-07/schema#"}])
def test_a_keyword_passes_a_valid_value_and_no_other(schema, valid, invalid, draft):
    whole = {"properties": {"value": schema}, "required": ["value"], **DEFINED, **draft}
    assert [support(whole, value=valid), support(whole, value=invalid)] == ["supported", "unsupported"]


@pytest.mark.parametrize(
    "unusable",
    [
        {"enum": None},
        {"type": "dict"},
        {"pattern": "("},
        {"pattern": "^(a|a)+$"},
        {"maxLength": "9"},
        {"required": True, "properties": None, "anyOf": None, "items": None},
        {"$ref": "#/$defs/missing"},
        {"$ref": 7},
        {"$ref": "#/required/order"},
        {"allOf": [{"$ref": "#/properties/note"}, {"$ref": "#/properties/note"}]},
        {"oneOf": [{"$ref": "one.json"}, {"$ref": "other.json"}]},
    ],
    ids=json.dumps,
)
def test_an_unusable_keyword_loses_only_itself(unusable):
    schema, note = (
        {"properties": {"note": unusable, "order": {"type": "string"}}, "required": ["order"]},
        "a" * 60 + "!",
    )
    found = [support(schema, note=note, **rest) for rest in ({"order": "T-310"}, {"order": 3}, {})]
    assert found == ["supported", "unsupported", "unsupported"]


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ({}, "unsupported"),
        ({"additionalProperties": False}, "unsupported"),
        ({"additionalProperties": {}}, "supported"),
        ({"additionalProperties": True}, "supported"),
        ({"additionalProperties": {"type": "number"}}, "unsupported"),
        ({"patternProperties": {"^x_": {"type": "string"}}, "additionalProperties": False}, "supported"),
        ({"patternProperties": {"^x_": {"type": "number"}}}, "unsupported"),
        ({"patternProperties": {"^y_": {}}, "additionalProperties": False}, "unsupported"),
        ({"allOf": [{"properties": {"x_tag": {}}}]}, "supported"),
        ({"$ref": "elsewhere.json"}, "supported"),
    ],
    ids=json.dumps,
)
def test_an_unlisted_argument_needs_the_schemas_leave(rest, expected):
    assert support({"properties": {"order": {}}, **rest}, order="T-310", x_tag="torn") == expected


def test_a_default_behind_a_reference_agrees_with_leaving_it_out():
    tools = [{"name": "act", "parameters": {"properties": {"days": {"$ref": "#/$defs/days"}}, **DEFINED}}]
    assert select(ASKED, [calls("act", days=45), calls("act")], tools=tools).candidates[0].votes == 2


def test_a_reference_is_never_fetched():
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with serve(Handler) as url:
        assert support({"properties": {"order": {"$ref": f"{url}/order.json"}}}, order="T-310") == "supported"
    assert asked == []


def test_every_misfit_names_its_argument():
    lines = {"items": {"anyOf": [{"properties": {"count": {"type": "integer"}}}]}}
    schema = {
        "properties": {"order": {}, "amount": {}, "lines": lines, "card": {}, "code": {}},
        "required": ["order", "amount"],
        "dependentRequired": {"card": ["code"]},
        "additionalProperties": False,
    }
    call = {"name": "refund", "args": {"lines": [{"count": "two"}], "card": "visa", "colour": "red", "size": 3}}
    blamed = [misfit.argument for misfit in misfits(call, [{"name": "refund", "parameters": schema}])]
    assert sorted(blamed) == ["amount", "code", "colour", "lines", "order", "size"]
    assert [misfit.argument for misfit in misfits(call, [{"name": "pay"}])] == [None]


@pytest.mark.parametrize("tool", [{"type": "custom", "name": "shell"}, {"type": "custom", "custom": {"name": "shell"}}])
@pytest.mark.parametrize(("order", "expected"), [("T-310", "supported"), ("T-999", "unsupported")])
def test_a_custom_tools_text_is_traced(tool, order, expected):
    call = {"id": "1", "type": "custom", "custom": {"name": "shell", "input": f"cancel {order}"}}
    decision = select(ASKED, [{"role": "assistant", "tool_calls": [call]}], tools=[tool, FORMATS["openai"]])
    assert (decision.support, decision.tool_calls[0]["name"]) == (expected, "shell")


def test_a_custom_tool_runs_behind_the_middleware():
    ran = []

    @custom_tool
    def shell(command: str) -> str:
        """Run a command."""
        ran.append(command)
        return "ok"

    call = {"type": "custom_tool_call", "id": "ctc_1", "call_id": "1", "name": "shell", "input": "cancel T-310"}
    with provider(lambda request: "Goodbye!" if ran else {"output": [call]}) as (url, _):
        model = ChatOpenAI(model="mock", base_url=url, api_key="k", use_responses_api=True)
        gate = ELGateMiddleware(actions=True, n=2, on_uncertified="abstain")
        state = create_agent(model, [shell], middleware=[gate]).invoke(ASK)
    assert (ran, get_decision(state["messages"][1]).support) == (["cancel T-310"], "supported")
