"""The figures on the page, read in Chromium, against those that `eval` gives."""

import json
from contextlib import suppress

import pytest
from langchain.agents import create_agent

from langgraph_elgate import ELGateMiddleware, JsonlTracer, select
from langgraph_elgate._evaluation.pool import read_pool
from tests.evaluation.commands import run
from tests.helpers import ASK, HARBOR, JARS, QUESTION, calls, gated, scripted, write_lines


def row(*replies, answer="Norwick"):
    return {"question": QUESTION, "answer": answer, "candidates": list(replies), "documents": [HARBOR]}


SPELLED_APART = row("Lyle", "Lyle", "Norwick", "It is based in Norwick.", "The city is Norwick.")
WON, LOST = row("Lyle", "Lyle", "Norwick"), row("Lyle", "Lyle", "Norwick", answer="Lyle")
PROSE = {"question": "Describe it.", "candidates": [{"text": HARBOR, "correct": True}], "documents": [HARBOR]}


@pytest.fixture
def opened(page, tmp_path):
    def open_report(file, *options):
        result = run("report", file, "-o", tmp_path / "page.html", *options)
        page.goto((tmp_path / "page.html").as_uri())
        return result

    return open_report


@pytest.fixture(scope="module")
def shadow_run(tmp_path_factory):
    """Four turns: one changed, one kept, one kept after a tool call, and one in which every sample failed."""

    def look_up() -> str:
        """Look the line up."""
        return HARBOR

    path = tmp_path_factory.mktemp("shadow") / "runs.jsonl"
    for replies in (["Lyle", "Norwick"], ["Norwick"], [calls("look_up"), "Norwick"], [RuntimeError("overloaded")]):
        gate = ELGateMiddleware(evidence=[HARBOR], shadow=True, n=3, early_stop=False)
        with suppress(RuntimeError):
            agent = create_agent(scripted(*replies), [look_up], middleware=[gate])
            agent.invoke(ASK, {"callbacks": [JsonlTracer(path)]})
    return path


def cells(page, selector):
    return [text.strip() for text in page.locator(f"{selector} td").all_inner_texts()]


@pytest.mark.slow
@pytest.mark.parametrize("logged", [False, True])
def test_the_page_states_evals_gain_over_the_strongest_baseline_on_every_row(opened, page, tmp_path, logged):
    rows = [
        SPELLED_APART,
        SPELLED_APART,
        WON,
        WON,
        LOST,
        row("", ""),
        PROSE,
        row("Lyle", answer=None) | {"question": "Who?"},
    ]
    file = pool = write_lines(tmp_path / "pool.jsonl", rows)
    if logged:
        decisions = map(json.loads, run("select", pool).stdout.splitlines())
        labelled = [{**decision, "gold": line.get("answer")} for decision, line in zip(decisions, rows, strict=True)]
        labelled[6]["samples"][0]["correct"] = True
        file = write_lines(tmp_path / "log.jsonl", labelled)
    opened(file)
    found, said = json.loads(run("eval", file, "--json").stdout), run("eval", file).stdout.splitlines()
    assert [found["headline"][key] for key in ("baseline", "won", "lost")] == ["consensus", 2, 1]
    assert (found["rows"], found["selectors"]["elgate"]["won"]) == (7, 4)
    assert page.inner_text("#gain .lead") == said[0]
    assert "+14.3 points over consensus (95% interval" in said[0]
    for name in ("first", "majority", "consensus", "elgate", "oracle"):
        assert cells(page, f"[data-selector={name}]")[1] == f"{found['selectors'][name]['accuracy']:.1f}%"
    assert "which you get with no gate" in page.inner_text("[data-selector=first]")
    assert page.locator("[data-selector=shortest]").count() == 0
    assert "shortest applies to only 1 of the 7 questions" in page.inner_text("#gain")
    assert "1 rows have no gold answer" in page.inner_text("#gain")
    assert cells(page, "[data-group=replies]")[2:] == ["not recorded", "not recorded"]


@pytest.mark.slow
def test_a_vote_with_derivations_is_the_baseline_where_it_is_the_strongest(opened, page, tmp_path):
    line = {"question": JARS, "answer": 18, "candidates": ["9", "10"], "derivations": ["answer = 6 * 3"] * 2}
    opened(pool := write_lines(tmp_path / "pool.jsonl", [line]))
    assert "+0.0 points over joint_vote" in page.inner_text("#gain")
    assert page.locator(".row > summary .right").all_inner_texts() == ["right"]
    ours = json.loads(run("eval", pool, "--json").stdout)["selectors"]["elgate"]
    assert (ours["gain"], cells(page, "[data-group=replies]")[1]) == (100, f"{ours['calls']:.2f}")


@pytest.mark.slow
def test_a_shadow_run_gives_the_rate_of_change_and_its_cost_with_tool_steps_and_failures_apart(
    opened, page, shadow_run
):
    opened(shadow_run)
    assert "other than the first reply in 1 of 3 turns: 33.3%" in page.inner_text("#changes")
    assert cells(page, "[data-group=replies]")[:3] == ["3", "3.00", "36"]
    assert float(cells(page, "[data-group=changed_replies]")[3]) >= 0
    assert cells(page, "[data-group=tool_steps]")[:3] == ["1", "1.00", "12"]
    assert cells(page, "[data-group=failed]")[:3] == ["1", "3.00", "not recorded"]
    assert page.inner_text("#rates .rate:has(.supported) > :last-child") == "75.0% (3)"
    assert page.locator("#rates .skipped").count() == 0
    assert "every sample failed" in page.inner_text("main")


@pytest.mark.slow
def test_marks_saved_from_the_page_are_scored_by_eval_and_shown_on_the_page(opened, page, shadow_run, tmp_path):
    opened(shadow_run)
    page.locator("main summary").first.click()
    page.click("button[value=gate]")
    with page.expect_download() as saved:
        page.click("#save")
    saved.value.save_as(marks := tmp_path / "marks.jsonl")
    opened(shadow_run, "--marks", marks)
    assert "won 1, lost 0) on 3 turns" in page.inner_text("#reviewed .lead")
    assert page.inner_text("#reviewed .lead") in run("eval", shadow_run, "--marks", marks).stdout


@pytest.mark.slow
def test_an_option_with_no_effect_is_warned_of_on_the_terminal_and_the_page(opened, page, shadow_run, tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs" / "harbor.txt").write_text(HARBOR)
    warning = "--evidence has no effect on decisions that are already logged"
    assert warning in opened(shadow_run, "--evidence", tmp_path / "docs").stderr
    assert warning in page.inner_text("header")
    pool = write_lines(tmp_path / "pool.jsonl", [WON])
    assert "no effect" not in opened(pool, "--evidence", tmp_path / "docs").stderr


@pytest.mark.slow
def test_a_right_first_reply_that_the_gate_lost_is_right_to_wrong_though_the_vote_lost_it_too(opened, page, tmp_path):
    rows = [row("Lyle", "Norwick", "Norwick", answer="Lyle"), *[row("Lyle", "Norwick", "Norwick")] * 2]
    opened(pool := write_lines(tmp_path / "pool.jsonl", rows))
    page.select_option("#show", "right-to-wrong")
    page.click(".row > summary")
    assert page.inner_text("#count") == "1 of 3"
    assert page.inner_text(".turned") == "The first reply is right here, and the gate is wrong."
    found = json.loads(run("eval", pool, "--json").stdout)
    assert [found[key]["elgate"]["kept"]["right_to_wrong"] for key in ("audit", "audit_versus_first")] == [0, 1]


def test_a_failed_turn_is_scored_and_a_tool_step_is_not(shadow_run, tmp_path):
    gold = write_lines(tmp_path / "gold.jsonl", [{"question": QUESTION, "answer": "Norwick"}])
    result = run("eval", shadow_run, "--gold", gold, "-n", 2, "--json")
    found = json.loads(result.stdout)
    assert (found["rows"], found["selectors"]["elgate"]["accuracy"], found["as_logged"]["gain"]) == (4, 75, 0)
    assert "1 steps only called a tool" in result.stderr


def test_a_turn_in_which_every_sample_failed_is_read_from_a_trace(way, tmp_path):
    with pytest.raises(RuntimeError):
        gated(way, scripted(RuntimeError("overloaded")), n=2).invoke(ASK, {"callbacks": [JsonlTracer(tmp_path / "t")]})
    [failed] = [found.logged for found in read_pool(tmp_path / "t", with_failed=True)]
    assert (failed.question, failed.winner, failed.calls["sample"]) == (QUESTION, None, 2)
    assert [error.message for error in failed.errors] == ["RuntimeError('overloaded')"] * 2


@pytest.mark.parametrize("command", ["eval", "report", "calibrate", "replay"])
@pytest.mark.parametrize(
    ("line", "error"),
    [
        ({"question": "Where else?", "answer": "Lyle"}, "match no row.*'Where else\\?'.*Word them as the rows do"),
        ({"question": QUESTION, "expected": "Lyle"}, "no gold answer for any question.*under `answer`"),
    ],
)
def test_a_gold_file_that_labels_nothing_is_an_error(tmp_path, command, line, error):
    log = write_lines(tmp_path / "log.jsonl", [select(QUESTION, ["Norwick"]).model_dump()])
    output = ("-o", tmp_path / "out") if command in ("report", "calibrate") else ()
    with pytest.raises(ValueError, match=error):
        run(command, log, "--gold", write_lines(tmp_path / "gold.jsonl", [line]), *output)


@pytest.mark.parametrize("option", [("--high-score", 5), ("--step-model", "any"), ("-n", 9)])
def test_eval_warns_of_an_option_with_no_effect(tmp_path, option):
    with pytest.warns(UserWarning, match=f"{option[0]} has no effect"):
        run("eval", write_lines(tmp_path / "pool.jsonl", [WON]), *option)


@pytest.mark.parametrize(("others", "baseline"), [([], "majority"), ([SPELLED_APART], "read_vote")])
def test_a_consensus_that_the_evidence_chose_is_no_baseline(tmp_path, others, baseline):
    made_up = [{"text": f"It is a tram line. Tickets cost ${price}.", "correct": False} for price in (9, 8)]
    prose = PROSE | {"candidates": made_up + PROSE["candidates"]}
    found = json.loads(run("eval", write_lines(tmp_path / "pool.jsonl", [prose, *others]), "--json").stdout)
    assert (found["headline"]["baseline"], found["headline"]["won"]) == (baseline, 1)
    assert found["selectors"]["consensus"]["accuracy"] == 100
