"""LangChain's own tests of a chat model. Those that download a picture, a sound or a PDF stay off, as by default."""

import json
from types import SimpleNamespace

import pytest
from langchain_openai import ChatOpenAI
from langchain_tests.integration_tests import ChatModelIntegrationTests
from langchain_tests.unit_tests import ChatModelUnitTests

from langgraph_elgate import GatedChatModel
from tests.provider import CALL, openai_body, provider

ARGUMENTS = {"input": 3, "a": 3, "b": 4, "answer_style": "Pirate", "location": "Norwick"}
ARGUMENTS |= {"setup": "Why do cats nap?", "punchline": "To dream of naps."}


def filled(schema, question):
    """Fill in a schema. A field with no stock value repeats the question."""
    return json.dumps({name: ARGUMENTS.get(name, question) for name in schema.get("properties", {})})


def answer(request):
    """Reply as an obliging model would: with the record or the call that is asked for, or else with a sentence."""
    text, form, question = "It is sunny.", request.get("response_format"), request["messages"][-1]["content"]
    if form:
        text = filled(form.get("json_schema", {}).get("schema", {"properties": ["setup", "punchline"]}), question)
    elif request.get("tools") and request["messages"][-1]["role"] == "user":
        called = request["tools"][0]["function"]
        text = f"{CALL}{called['name']} {filled(called['parameters'], question)}"
    return openai_body(text) | {"model": request["model"]}


class GatedOpenAI(GatedChatModel):
    """The tests give a provider's parameters to the class under test. They belong to the model inside."""

    def __init__(self, url, output_version=None, **parameters):
        super().__init__(ChatOpenAI(**{"model": "mock", "base_url": url, "api_key": "test", **parameters}), n=3)
        self.output_version = output_version


SERVED = SimpleNamespace(url=None)


@pytest.fixture(scope="module", autouse=True)
def loopback():
    with provider(answer) as (SERVED.url, _):
        yield


class Gated:
    chat_model_class = GatedOpenAI
    supports_json_mode = True
    model_override_value = "other"

    @property
    def chat_model_params(self):
        return {"url": SERVED.url, "temperature": 1}


class TestUnit(Gated, ChatModelUnitTests):
    pass


@pytest.mark.slow
class TestIntegration(Gated, ChatModelIntegrationTests):
    # `test_chat_model.py` tests each kind of schema.
    sees_samples = pytest.mark.xfail(reason="wants one model run, but callbacks see each sample too", strict=True)
    schemas = pytest.mark.parametrize("schema_type", ["pydantic", "typeddict", "json_schema"])

    @sees_samples
    @schemas
    def test_structured_output(self, model, schema_type):
        super().test_structured_output(model, schema_type)

    @sees_samples
    @schemas
    async def test_structured_output_async(self, model, schema_type):
        await super().test_structured_output_async(model, schema_type)
