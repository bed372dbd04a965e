"""The examples for other frameworks, against the real packages and a loopback model."""

import json
import subprocess
import sys

import pytest

from tests.helpers import AGES, ROOT
from tests.provider import CALL, pointed_at, provider

OFFLINE = {
    "HF_HUB_OFFLINE": "1",
    "LANGSMITH_TRACING": "false",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_RUST": "0",  # Python's audit events do not show a native client's connections.
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "no_proxy": "*",
}
RIGHT = "Your order is still being packed. It cost $184.80."
FALSE = "Your order is on its way to you. It cost $184.80."
WHY = "The order has not left the shop."
LOOK_UP = {"type": "function_call", "call_id": "1", "name": "get_order", "arguments": '{"order": "T-310"}'}


def run_offline(script, url, times=1):
    command = [sys.executable, "-m", "tests.offline", script, str(times)]
    return subprocess.run(
        command, cwd=ROOT, env=pointed_at(url) | OFFLINE, capture_output=True, text=True, timeout=AGES
    )


def is_for_the_prover(request):
    return "You check an agent's reply" in json.dumps(request)


def run_example(name, replies):
    """Run an example twice, with a model that gives `replies` in turn. Return what it printed, and the requests."""
    left, said = list(replies), []

    def script(request):
        if is_for_the_prover(request):
            refuted = {"verdict": "contradicted", "why": WHY} if said[-1] == FALSE else {}
            cost = {"quotes": ["18480"], "working": ["18480 / 100 == 184.80"]}
            return json.dumps({"1": {"quotes": ["packing"], **refuted}, "2": cost})
        if "packing" not in json.dumps(request):
            return {"output": [LOOK_UP]} if "input" in request else f"{CALL}get_order {LOOK_UP['arguments']}"
        said.append(left.pop(0))
        return said[-1]

    with provider(script) as (url, requests):
        result = run_offline(ROOT / "examples" / f"{name}.py", url, times=2)
    assert result.returncode == 0, result.stderr
    proofs = [json.dumps(request) for request in requests if is_for_the_prover(request)]
    assert len(proofs) == len(replies)
    for shown in ("camping shop", "Where is my order", "get_order", "total_cents"):
        assert all(shown in proof for proof in proofs)
    assert not any(WHY in proof for proof in proofs)
    return json.loads(result.stdout), [request for request in requests if not is_for_the_prover(request)]


@pytest.mark.slow
def test_pydantic_ai_passes_a_right_reply_and_retries_a_false_one_with_the_reason():
    printed, requests = run_example("pydantic_ai_agent", [RIGHT, FALSE, RIGHT])
    assert printed == [RIGHT, RIGHT]
    assert [WHY in json.dumps(request) for request in requests] == [False] * 4 + [True]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["openai_agents_guardrail", "litellm_guardrail"])
def test_a_guardrail_passes_a_right_reply_and_holds_back_a_false_one(name):
    (passed, held), _ = run_example(name, [RIGHT, FALSE])
    assert passed == RIGHT
    assert held.startswith("Held back.")
    assert WHY in held


@pytest.mark.parametrize(
    "event", ['"socket.connect", None, ("elsewhere.invalid", 443)', '"socket.getaddrinfo", "elsewhere.invalid", 443']
)
def test_a_script_that_reaches_for_another_host_fails(event, tmp_path):
    # Only the event is raised, so nothing is contacted.
    script = tmp_path / "stray.py"
    script.write_text(f"import sys\ntry:\n    sys.audit({event})\nexcept BaseException:\n    pass\n")
    with provider([]) as (url, _):
        result = run_offline(script, url)
    assert result.returncode == 1
    assert "to elsewhere.invalid" in result.stderr
