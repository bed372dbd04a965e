"""Threads that release 2c60448 left waiting for a person still resume.

To record them again, run this file as a script with that release's folder first on `PYTHONPATH`.
"""

import base64
import gzip
import json
import sys
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import BaseModel

from langgraph_elgate import ELGateMiddleware
from tests.helpers import ASK, HARBOR, QUESTION, calls, gated, scripted

THREADS = Path(__file__).parents[1] / "data" / "threads_v1.json.gz"
THREAD = {"configurable": {"thread_id": "waiting"}}
OPTIONS = {"evidence": [HARBOR], "on_uncertified": "interrupt", "n": 3, "early_stop": False, "repair": False}
CITIES = ["Eastvale", "Eastvale", "Southport"]


class City(BaseModel):
    city: str


FORMATS = {"tool": ToolStrategy(City), "provider": ProviderStrategy(City)}
WAYS = ["graph", "node", "middleware", *FORMATS]


def build(way, model, saver):
    if way not in FORMATS:
        return gated(way, model, saver, **OPTIONS)
    gate = ELGateMiddleware(field="city", **OPTIONS)
    return create_agent(model, middleware=[gate], response_format=FORMATS[way], checkpointer=saver)


def encoded(value):
    if isinstance(value, dict):
        return {"dict": encoded(tuple(value.items()))}
    if isinstance(value, bytes):
        return {"bytes": base64.b64encode(value).decode()}
    return list(map(encoded, value)) if isinstance(value, tuple) else value


def decoded(value):
    if isinstance(value, dict):
        return dict(decoded(value["dict"])) if "dict" in value else base64.b64decode(value["bytes"])
    return tuple(map(decoded, value)) if isinstance(value, list) else value


def record(way):
    says = {"tool": lambda city: calls("City", city=city), "provider": lambda city: json.dumps({"city": city})}
    saver = InMemorySaver()
    assert build(way, scripted(*map(says.get(way, str), CITIES)), saver).invoke(ASK, THREAD)["__interrupt__"]
    return encoded((saver.storage["waiting"], saver.writes, saver.blobs))


def reopened(way):
    """Today's gate on the stored thread, and its model, which fails if it is called."""
    checkpoints, writes, blobs = decoded(json.loads(gzip.decompress(THREADS.read_bytes()))[way])
    saver, model = InMemorySaver(), scripted(AssertionError("the resumed thread sampled again"))
    saver.storage["waiting"].update(checkpoints)
    saver.writes.update(writes)
    saver.blobs.update(blobs)
    return build(way, model, saver), model


@pytest.mark.parametrize("way", WAYS)
def test_a_released_thread_still_shows_what_it_asked(way):
    [asked] = reopened(way)[0].get_state(THREAD).interrupts
    assert asked.value["question"] == QUESTION
    assert [(c["answer"].title(), c["votes"]) for c in asked.value["candidates"]] == [("Eastvale", 2), ("Southport", 1)]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("choice", "city", "outcome"), [(0, "Eastvale", "kept"), (1, "Southport", "override")])
def test_a_released_thread_resumes_with_the_choice_and_no_new_sample(way, choice, city, outcome):
    graph, model = reopened(way)
    state = graph.invoke(Command(resume=choice), THREAD)
    if way in FORMATS:
        assert state["structured_response"] == City(city=city)
    else:
        assert [message.text for message in state["messages"]] == [QUESTION, city]
    decision = state["messages"][1].response_metadata["elgate"]
    assert (decision["outcome"], decision["by_person"], model.prompts) == (outcome, True, [])
    assert not graph.get_state(THREAD).next


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.skipif(sys.version_info < (3, 11), reason="async middleware needs Python 3.11")
async def test_a_released_thread_can_be_withheld_in_an_async_run(way):
    graph, model = reopened(way)
    state = await graph.ainvoke(Command(resume="abstain"), THREAD)
    assert state["messages"][-1].response_metadata["elgate"]["outcome"] == "abstain"
    assert (state.get("structured_response"), model.prompts) == (None, [])


if __name__ == "__main__":
    THREADS.write_bytes(gzip.compress(json.dumps({way: record(way) for way in WAYS}).encode(), mtime=0))
