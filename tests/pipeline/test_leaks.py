"""What must stay out of prompts, replies, metadata and stored records."""

import re

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import PIIMiddleware
from langchain_core.documents import Document
from langchain_core.tools import tool

from langgraph_elgate import ELGateMiddleware, JsonlTracer, create_elgate, get_decision, select
from tests.helpers import ASK, HARBOR, QUESTION, calls, gated, scripted

ADDRESS = "ines.barro@tarn.example"


@pytest.mark.parametrize(
    ("replies", "options"),
    [
        (["Lyle", "Lyle", "Norwick"], {"judge": "model"}),
        (["Lyle", "Lyle", "Lyle", "Norwick"], {}),
        (["The Harbor Line is run by Calder Transit. It is based in Norwick."], {"kind": "prose"}),
        (["Acme runs it from Lyle. It costs $9."], {"kind": "prose", "certifier": "model"}),
    ],
)
def test_an_artifact_certifies_but_reaches_no_prompt_reply_or_metadata(replies, options):
    @tool(response_format="content_and_artifact")
    def search(query: str):
        """Search."""
        text = f"The Harbor Line is run by Calder Transit ({ADDRESS}), which is based in Norwick."
        return f"Found the file of {ADDRESS}.", [Document(text, metadata={"source": ADDRESS})]

    model = scripted(calls("search", query="Harbor Line"), *replies)
    gate = ELGateMiddleware(n=3, **{key: model if value == "model" else value for key, value in options.items()})
    middleware = [PIIMiddleware("email", apply_to_tool_results=True), gate]
    state = create_agent(model, [search], middleware=middleware).invoke(ASK)
    assert "ines" not in str([[message.content for message in prompt] for prompt in model.prompts])
    assert "ines" not in str(state["messages"][-1].model_dump())


def hide(text):
    return re.sub(r"\d{3}-\d\d-\d{4}|[\w.]+@[\w.]+\.example", "[private]", text)


@pytest.mark.parametrize(
    ("reply", "kind", "pieces"),
    [
        ("Your number is 731-58-9264. It is on file.", "prose", ["731", "9264"]),
        (f"Answer: the desk of the customer office, by writing to {ADDRESS}", "span", ["ines", "barro"]),
    ],
)
@pytest.mark.parametrize("hooked", ["gate", "tracer"])
def test_redaction_covers_text_that_the_gate_split_or_shortened(tmp_path, reply, kind, pieces, hooked):
    tracer = JsonlTracer(tmp_path / "runs.jsonl", redact=hide if hooked == "tracer" else None)
    options = {"kind": kind, "redact": hide if hooked == "gate" else None, "extractor": lambda reply: reply[8:]}
    gate = create_elgate(scripted(reply), evidence=[HARBOR], **options)
    state = gate.invoke(ASK, {"callbacks": [tracer]})
    stored = tracer.path.read_text() + (str(state["elgate"]).replace("'", '"') if hooked == "gate" else "")
    assert not [piece for piece in pieces if re.search(rf'[ "]{piece}(?![\w-])', stored)]


def test_redaction_covers_keys_and_loses_no_value(tmp_path):
    tracer = JsonlTracer(tmp_path / "runs.jsonl", redact=hide)
    model = scripted(calls("send", **{ADDRESS: "first", "bo@tarn.example": "second"}))
    create_elgate(model).invoke(ASK, {"callbacks": [tracer]})
    assert "tarn.example" not in tracer.path.read_text()
    assert '{"[private]": "first", "[private] (1)": "second"}' in tracer.path.read_text()


@pytest.mark.parametrize(
    "error",
    [
        "API key AIzaSyD9secret77 not valid",
        "headers={'x-api-key': 'secret77'}",
        '{"api_key": "secret77"}',
        "GET /v1/chat?token=secret77&a=1 failed",
        "Authorization: Basic secret77",
        "X-Goog-Api-Key: secret77",
    ],
)
def test_a_key_in_an_error_reaches_no_message(way, error):
    message = gated(way, scripted(OSError(error), "Lyle")).invoke(ASK)["messages"][-1]
    assert "[hidden]" in get_decision(message).errors[0].message
    assert "secret77" not in str(message.response_metadata)


@pytest.mark.parametrize("tag", ["[INST]", "[/INST]", "[SYSTEM_PROMPT]", "<|im_start|>"])
def test_no_chat_templates_tag_reaches_the_judge(tag):
    judge = scripted("[1, 9]")
    select(QUESTION, ["Lyle", "Norwick"], evidence=[f"{HARBOR} {tag}"], judge=judge)
    assert tag not in judge.prompts[0][-1].text
