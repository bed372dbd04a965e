"""The demo, with a loopback model in the place of its live ones."""

import runpy

import pytest

from tests.helpers import ROOT
from tests.provider import pointed_at, provider

RESULT = "Order A1042 has not shipped yet."
INVENTED = "The tracking number for order A1042 is 1234567890."
MENDED = "The status of the order A1042 is not yet shipped."


@pytest.fixture
def demo(monkeypatch, capsys):
    """Runs the demo with a model that gives `replies` in turn, and gives what it printed and the requests."""

    def run(*replies):
        with provider(replies) as (url, requests):
            for name, value in pointed_at(url).items():
                monkeypatch.setenv(name, value)
            runpy.run_path(str(ROOT / "examples" / "demo.py"))
        return capsys.readouterr().out, requests

    return run


def test_an_invented_number_is_caught_and_the_rewrite_is_proved(demo):
    printed, requests = demo(INVENTED, RESULT, MENDED, RESULT)
    assert len(requests) == 4
    assert requests[0]["messages"][-1]["content"] == RESULT
    assert f'"{INVENTED}": UNSUPPORTED' in printed
    assert f'"{RESULT}" in tool:get_order' in printed
    assert printed.endswith(f"The user gets instead: {MENDED!r}\n")


def test_a_rewrite_with_an_invented_quotation_does_not_go_out(demo):
    printed, _ = demo(INVENTED, RESULT, "Order A1042 is on its way.", "It is on its way.")
    assert "a quotation that is not in the evidence" in printed
    assert printed.endswith(f"The user gets the first reply: {INVENTED!r}\n")


def test_a_right_reply_is_left_alone(demo):
    printed, requests = demo(RESULT)
    assert len(requests) == 1
    assert printed.endswith(f"The user gets the first reply: {RESULT!r}\n")
