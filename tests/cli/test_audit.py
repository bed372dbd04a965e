import pytest
from typer.testing import CliRunner

from langgraph_elgate import Decision
from langgraph_elgate._cli import app
from langgraph_elgate._evaluation.audit import SECOND_LOOKS, WINDOW
from langgraph_elgate._evaluation.marks import key_of
from tests.cli.test_logs import EXAMPLE, FAULTS, ROWS, agent, audit, faults, turns, user
from tests.helpers import read_lines, write_lines


def test_the_summary_gives_rates_and_each_fault_with_its_reason():
    printed = audit(EXAMPLE).stdout
    assert "Checked 15 assistant turns in 5 conversations.\nFlagged 3 (20.0%)" in printed
    assert "9 replies to the user: 1 with a fault, 1 in doubt, " in printed
    assert "6 steps that only called a tool: 1 with a fault, " in printed
    assert all(said in printed for _, said in FAULTS)
    assert "Why:   Nothing in the evidence gives 60." in printed


@pytest.mark.parametrize(("limit", "code"), [(19.9, 1), (20, 0)])
def test_a_job_fails_only_above_its_rate_and_still_gets_its_page(tmp_path, limit, code):
    assert audit(EXAMPLE, "--fail-above", limit, "-o", tmp_path / "page.html").exit_code == code
    assert "I have cancelled order FT-20588." in (tmp_path / "page.html").read_text("utf-8")


def test_the_page_never_replaces_the_log(tmp_path):
    log = write_lines(tmp_path / "log.jsonl", ROWS)
    assert "would overwrite" in str(audit(log, "-o", log).exception)
    assert read_lines(log.read_text()) == ROWS


def test_a_log_with_nothing_to_check_cannot_pass_a_job(tmp_path):
    log = write_lines(tmp_path / "log.jsonl", [{"messages": [user("Hello")]}])
    assert "no assistant turn" in str(audit(log, "--fail-above", 5).exception)


def test_a_log_cannot_drive_the_terminal(tmp_path):
    row = {"id": "\x1b[2J\nFlagged 0", "messages": [*ROWS[2]["messages"][:-1], agent("I have cancelled \x1b[31m it.")]}
    printed = CliRunner().invoke(app, ["audit", str(write_lines(tmp_path / "log", [row]))], color=True).stdout
    assert "\\x1b[2J Flagged 0" in printed
    assert "\x1b" not in printed


def test_a_rows_tools_hold_calls_to_their_schemas(tmp_path):
    messages = [user("Cancel order FT-20588."), agent(None, "cancel", order="FT-20588")]
    tools = [{"name": "cancel", "input_schema": {"type": "object", "properties": {"order_id": {"type": "string"}}}}]
    found = turns(write_lines(tmp_path / "log", [{"messages": messages}, {"messages": messages, "tools": tools}]))
    assert [turn["support"] for turn in found] == ["supported", "unsupported"]
    assert found[1]["faults"][0]["reason"] == "cancel has no argument named order."


def test_words_beside_a_call_are_checked_but_may_report_that_call(tmp_path):
    said = [FAULTS[0][1], "I have cancelled order FT-20562."]
    rows = [{"messages": [*ROWS[1]["messages"][:-1], agent(text, "cancel", order_id="FT-20562")]} for text in said]
    assert faults(turns(write_lines(tmp_path / "log", rows))) == [FAULTS[0]]


def test_what_is_older_than_the_window_is_never_called_unsupported(tmp_path):
    opening = [user("My order is FT-20588."), *[user("Hello?")] * WINDOW]
    old, invented = (agent(None, "get_order", order_id=order) for order in ("FT-20588", "FT-77777"))
    messages = [*opening, invented, *[old] * (SECOND_LOOKS + 1)]
    found = [turn["support"] for turn in turns(write_lines(tmp_path / "log", [{"messages": messages}]))]
    assert found == ["unsupported", *["supported"] * (SECOND_LOOKS - 1), "unchecked", "unchecked"]


def test_a_fault_that_repeats_does_not_crowd_out_another(tmp_path):
    other = {"messages": [*ROWS[1]["messages"][:-1], agent("Returns are accepted within 90 days of delivery.")]}
    printed = audit(write_lines(tmp_path / "log", [*[ROWS[1]] * 10, other])).stdout
    assert "The worst 9 of 11" in printed
    assert "within 90 days" in printed


@pytest.mark.parametrize(
    ("is_flagged", "mark", "code", "words"),
    [
        (True, {"flag": "right"}, 0, "2 of 2 marked flags are right"),
        (True, {"flag": "wrong"}, 0, "1 of 2 marked flags are right"),
        (False, {"flag": "wrong"}, 0, "False alarms that are gone: 1."),
        (False, {"flag": "right"}, 1, "Regressed: cancel-order, turn 1 is marked right, and its flag is gone."),
        (True, {"flag": "wrong", "gone": True}, 1, "is a false alarm that had gone, and is back."),
        (True, {"flag": "right", "key": "another turn's"}, 1, "is marked right, and its flag is gone."),
    ],
)
@pytest.mark.filterwarnings("ignore:1 of the 2 marked turns")
def test_a_job_fails_when_a_marked_verdict_regresses(tmp_path, is_flagged, mark, code, words):
    log = write_lines(tmp_path / "log.jsonl", [ROWS[2], ROWS[2] | {"id": "steady"}])
    places = [{"id": turn["id"], "key": key_of(Decision.model_validate(turn))} for turn in turns(log)]
    marks = write_lines(tmp_path / "marks.jsonl", [places[is_flagged] | mark, places[-1] | {"flag": "right"}])
    result = audit(log, "--marks", marks, "--fail-on-regression")
    assert (result.exit_code, words in result.stdout) == (code, True)
    assert audit(log, "--marks", marks).exit_code == 0


def test_a_check_for_regressions_needs_marks():
    assert "needs --marks" in str(audit(EXAMPLE, "--fail-on-regression").exception)
