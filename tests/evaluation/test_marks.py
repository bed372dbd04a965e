import json

import pytest

from langgraph_elgate import select
from langgraph_elgate._core.record import Decision
from langgraph_elgate._evaluation.marks import key_of
from tests.evaluation.commands import run
from tests.helpers import DATA, HARBOR, QUESTION, ROOT, read_lines, write_lines

KEPT, CHANGED, FLAGGED = (
    select(QUESTION, replies, evidence=[HARBOR]) for replies in (["Norwick"], ["Lyle", "Lyle", "Norwick"], ["Lyle"])
)


def log(folder, *decisions):
    return write_lines(folder / "log.jsonl", [decision.model_dump() for decision in decisions])


def marks(folder, *given):
    lines = [{"format": 1, "id": str(name), "key": key_of(decision), **mark} for name, decision, mark in given]
    return write_lines(folder / "marks.jsonl", lines)


def test_a_format_1_file_scores_a_log_with_no_gold_and_says_what_is_left_out(tmp_path):
    command = "eval", log(tmp_path, *[CHANGED] * 5, KEPT, *[FLAGGED] * 3), "--marks", DATA / "marks_v1.jsonl"
    found = json.loads(run(*command, "--json").stdout)["marks"]
    assert [found[key] for key in ("scored", "marked", "unchanged", "same", "unmarked")] == [8, 4, 4, 1, 1]
    assert [found["versus_first"][key] for key in ("won", "lost", "gain")] == [2, 1, 12.5]
    assert [found["flags"][key] for key in ("flagged", "marked", "precision")] == [3, 2, 50]
    said = run(*command).stdout
    assert "Changed turns that have no mark are left out: 1." in said
    assert "Flags that have no mark are left out: 1." in said


@pytest.mark.parametrize("command", ["eval", "calibrate", "report"])
@pytest.mark.parametrize(("name", "cause"), [(9, "No turn has their ids"), (1, "a reply differs")])
def test_marks_that_match_nothing_are_an_error(tmp_path, command, name, cause):
    output = () if command == "eval" else ("-o", tmp_path / "out")
    with pytest.raises(ValueError, match=f"match no turn.*{cause}.*Pass the file that the page was made from"):
        run(command, log(tmp_path, KEPT), "--marks", marks(tmp_path, (name, CHANGED, {"better": "gate"})), *output)
    assert not (tmp_path / "out").exists()


def test_stray_marks_and_idle_options_are_warned_of_and_the_later_mark_holds(tmp_path):
    given = marks(tmp_path, *((name, CHANGED, {"better": b}) for name, b in [(1, "gate"), (1, "first"), (2, "gate")]))
    with pytest.warns(UserWarning, match="left out|no effect") as caught:
        found = json.loads(run("eval", log(tmp_path, CHANGED), "--marks", given, "--kind", "span", "--json").stdout)
    assert [str(warning.message)[:20] for warning in caught] == ["1 of the 2 marked tu", "--kind has no effect"]
    assert found["marks"]["versus_first"]["gain"] == -100


@pytest.mark.parametrize(
    ("lines", "error"),
    [
        ([], "holds no marks"),
        ([{"format": 2}], "upgrade"),
        ([{"question": "Where?"}], ":1: a mark needs"),
        ([{"id": "1", "key": "k", "better": ["gate"]}], "must be first or gate or same"),
        ([{"id": "1", "key": "k", "flag": "right", "note": 7}], "`note` must be text"),
    ],
)
def test_a_bad_marks_file_is_refused_with_its_cause(tmp_path, lines, error):
    with pytest.raises(ValueError, match=error):
        run("eval", log(tmp_path, KEPT), "--marks", write_lines(tmp_path / "marks.jsonl", lines))


@pytest.mark.parametrize(
    ("better", "count", "helps", "n"), [("gate", 8, "yes", 3), ("first", 8, "no", 1), ("first", 1, "unclear", 3)]
)
def test_calibrate_changes_the_set_up_only_when_the_marks_show_a_reason(tmp_path, better, count, helps, n):
    given = marks(tmp_path, *((at + 1, CHANGED, {"better": better}) for at in range(count)))
    command = "calibrate", log(tmp_path, *[CHANGED] * 8, KEPT), "--marks", given, "-o", tmp_path / "config.json"
    assert json.loads(run(*command, "--json").stdout)["helps"] == helps
    assert f"Recommended: n={n}" in run(*command).stdout
    assert json.loads((tmp_path / "config.json").read_text())["options"] == {"n": n}
    with pytest.raises(ValueError, match="--max-error needs gold answers"):
        run(*command, "--max-error", 0.1)


def test_a_mark_does_not_land_on_the_same_words_over_other_documents(tmp_path):
    other = select(QUESTION, ["Lyle"], evidence=["The harbor line closed."])
    with pytest.raises(ValueError, match="match no turn"):
        run("eval", log(tmp_path, other), "--marks", marks(tmp_path, (1, FLAGGED, {"flag": "right"})))


@pytest.mark.parametrize("form", ["rows with an outcome", "an array", "decisions", "the audit's own JSON"])
def test_marks_on_an_audit_give_the_precision_of_its_flags_and_never_speak_of_changes(tmp_path, form):
    rows = [row | {"outcome": "resolved"} for row in read_lines((ROOT / "examples/conversations.jsonl").read_text())]
    file = log(tmp_path, FLAGGED) if form == "decisions" else write_lines(tmp_path / "log.jsonl", rows[2:3])
    if form == "an array":
        file.write_text(json.dumps(rows[2:3], indent=1))
    turns = read_lines(run("audit", file, "--json").stdout)
    if form == "the audit's own JSON":
        write_lines(file, turns)
    [turn] = [line for line in turns if line["faults"]]
    given = marks(tmp_path, (turn["id"], Decision.model_validate(turn), {"flag": "right"}))
    share = "1 of 1 marked flags are right: a precision of 100.0% (95% interval 20.6 to 100.0)."
    assert run("eval", file, "--marks", given).stdout == f"{share}\n"
    run("report", file, "--marks", given, "-o", tmp_path / "page.html")
    figures = (tmp_path / "page.html").read_text("utf-8").partition("<body>")[2].partition("<script")[0]
    assert share in figures
    assert "change" not in figures
