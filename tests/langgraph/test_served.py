import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from langgraph_sdk import get_sync_client

from langgraph_elgate import get_decision
from tests.helpers import JARS, QUESTION, ROOT
from tests.langgraph.test_sentences import ASK, RIGHT
from tests.provider import pointed_at, provider, wait_for
from tests.test_examples import model_that_says

pytestmark = pytest.mark.slow
REPLIES = []
SENTENCES = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from tests.langgraph.test_sentences import REST, WRONG, gated, speaking
graph = gated("agent", speaking(WRONG, REST, pause=0.02), stream="sentences")
"""


def script(request):
    if "You grade" in request["messages"][0]["content"]:
        return "[5, 5]"
    return model_that_says(REPLIES.pop(0) if len(REPLIES) > 1 else REPLIES[0])(request)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    config = json.loads((ROOT / "langgraph.json").read_text())
    config["graphs"] = {name: str(ROOT / path) for name, path in config["graphs"].items()}
    config["graphs"]["sentences"] = "./sentences.py:graph"
    (folder / "sentences.py").write_text(SENTENCES)
    (folder / "langgraph.json").write_text(json.dumps(config))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload", "--port", str(port)]
    offline = {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    with provider(script) as (url, _), subprocess.Popen(command, cwd=folder, env=pointed_at(url) | offline) as server:
        client = get_sync_client(url=f"http://127.0.0.1:{port}")

        def ready():
            assert server.poll() is None, "the server stopped"
            with socket.socket() as knock:
                return knock.connect_ex(("127.0.0.1", port)) == 0 and len(client.assistants.search()) == 4

        try:
            wait_for(ready)
            yield client
        finally:
            server.terminate()


def ask(client, graph, question, replies, **configurable):
    REPLIES[:] = replies
    given = {"messages": [{"role": "user", "content": question}]}
    return get_decision(client.runs.wait(None, graph, input=given, config={"configurable": configurable}))


@pytest.mark.parametrize(("judge", "answer"), [("model", "Norwick"), ("shortest", "Lyle")])
def test_a_request_swaps_the_judge(client, judge, answer):
    decision = ask(client, "retrieval", QUESTION, ["Lyle", "Lyle", "Lyle", "Lyle", "Norwick"], elgate_judge=judge)
    assert (decision.judge, decision.calls["judge"], decision.answer) == (judge, 1, answer)


def test_a_request_cannot_name_a_model(client):
    with pytest.raises(Exception, match="Known judges: 'model', 'shortest'"):
        ask(client, "retrieval", QUESTION, ["Lyle"], elgate_judge="openai:other")


def test_the_other_graphs_are_served(client):
    assert ask(client, "arithmetic", JARS, ["6 * 3 = 18"]).answer == "18"
    assert ask(client, "agent", QUESTION, ["Norwick"]).proof.source == "tool:search"


def test_a_client_reads_checked_sentences(client):
    given = {"messages": [message.model_dump() for message in ASK["messages"]]}
    parts = client.runs.stream(None, "sentences", input=given, stream_mode="messages-tuple")
    pieces = [part.data[0]["content"] for part in parts if part.event == "messages"]
    assert (pieces[0], "".join(pieces)) == ("Your order A1042 has shipped.", RIGHT)
