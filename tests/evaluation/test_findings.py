"""An audit's counts, its bounds and its rates over time, in the terminal and on the page."""

from datetime import datetime, timedelta, timezone

import pytest

from langgraph_elgate import select
from langgraph_elgate._cli.findings import show
from langgraph_elgate._core.describe import written_calls
from langgraph_elgate._evaluation.audit import AuditedTurn, Flag, Sort
from langgraph_elgate._evaluation.findings import PERIODS, ROOM, Findings
from tests.proofs import NOT_YET, WANTED, honest, refund

START = datetime(2026, 5, 1, 2, tzinfo=timezone(timedelta(hours=2)))


def turn(reply, time=None, padding=0):
    decision = select([("user", "Describe it.")], [reply], evidence=["Order K-20588 costs $25."], kind="prose")
    decision.conversation = [{"role": "user", "content": "x" * padding}]
    claims = [claim for claim in decision.proof.claims if claim.support == "unsupported"]
    return AuditedTurn(1, decision, [Flag(Sort.CLAIM, claim.text, claim.reason) for claim in claims], time)


SOUND, DOUBT, FAULT = "Order K-20588 costs $25.", "Order K-20588 costs $90.", "Order K-77777 costs $25."


def gathered(turns):
    found = Findings()
    for name, each in enumerate(turns):
        (one := Findings(conversations=1)).count(name, each)
        found.add(one)
    return found


def at(each, **later):
    return AuditedTurn(1, each.decision, each.flags, START + timedelta(**later))


@pytest.fixture(scope="module")
def over_days():
    sound, doubt, fault = map(turn, (SOUND, DOUBT, FAULT))
    days = {
        0: [sound] * 30,
        1: [sound] * 20 + [doubt] * 4 + [fault] * 16,
        3: [sound] * 24,
        4: [sound] * 18 + [fault] * 6,
    }
    return gathered(
        at(each, days=day, minutes=n * 1439 // len(own)) for day, own in days.items() for n, each in enumerate(own)
    )


def test_a_turn_with_a_fault_is_not_counted_among_the_doubts():
    found = gathered([turn(DOUBT), turn(f"{DOUBT} {FAULT}")])
    assert (found.counts["fault"], found.counts["doubt"]) == (1, 1)
    assert {key: count for key, count in found.groups.items() if key[1] == "cause"} == {
        (False, "cause", "unsupported claim (invented identifier)"): 1,
        (True, "cause", "unsupported claim (untraced figure)"): 1,
    }
    assert [[flag["said"] for flag in each.flags] for each in found.worst()] == [[FAULT, DOUBT], [DOUBT]]


def test_a_long_log_has_few_periods_and_loses_no_turn():
    fault = turn(FAULT)
    found = gathered(at(fault, days=day) for day in range(PERIODS + 20))
    assert found.times == {("2026-05", "fault"): 31, ("2026-06", "fault"): 30, ("2026-07", "fault"): 31}


def test_a_few_turns_over_months_are_not_plotted_by_the_minute():
    found = gathered(at(turn(SOUND), days=day) for day in (0, 40, 80))
    assert [period for period, _ in found.times] == ["2026-05-01", "2026-06-10", "2026-07-20"]


def test_the_terminal_plots_each_periods_rate_in_utc(capsys):
    sound, fault = turn(SOUND), turn(FAULT)
    turns = [at(sound, minutes=0), at(fault, minutes=1), at(sound, minutes=2), at(fault, minutes=2)]
    show(gathered(turns), "log", [], None, as_json=False)
    plot = "Rates from 2026-05-01 00:00 to 2026-05-01 00:02 (UTC), in the 4 turns with a time:\n"
    assert f"{plot}  faults  ▁█▅  most in 2026-05-01 00:01: 100.0%\n" in capsys.readouterr().out


@pytest.mark.slow
def test_the_page_plots_the_rate_with_gaps_where_the_log_has_no_turns(page, over_days, tmp_path):
    show(over_days, "log", [], tmp_path / "page.html", as_json=False)
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator(".period").evaluate_all(
        "all => all.map(p => [p.title, p.style.left, p.firstChild.style.height])"
    ) == [
        ["2026-05-01: 0 faults and 0 doubts in 30 turns", "0%", "0%"],
        ["2026-05-02: 16 faults and 4 doubts in 40 turns", "20%", "80%"],
        ["2026-05-04: 0 faults and 0 doubts in 24 turns", "60%", "0%"],
        ["2026-05-05: 6 faults and 0 doubts in 24 turns", "80%", "50%"],
    ]


@pytest.mark.slow
def test_a_huge_log_has_true_counts_a_bounded_page_and_room_for_a_late_cause(page, tmp_path, monkeypatch):
    monkeypatch.setitem(ROOM, "listed", 10_000)
    monkeypatch.setitem(ROOM, "whole", 100_000)
    common, late = turn(FAULT, padding=20_000), turn("See https://example.invalid/orders for it.", padding=20_000)
    show(gathered([*[common] * 300, late]), "log", [], tmp_path / "page.html", as_json=False)
    assert (tmp_path / "page.html").stat().st_size < 300_000
    page.goto((tmp_path / "page.html").as_uri() + "#open=300,+turn+1&open=20,+turn+1")
    assert page.locator("#faults .group > :last-child").all_inner_texts() == ["300", "1"]
    listed = page.locator(".row").count()
    assert f"leaves out {301 - listed} flagged turns, and lists" in page.inner_text("#guide")
    assert page.locator("[data-anchor='300, turn 1'] .conversation").count() == 1
    assert "no room" in page.inner_text("[data-anchor='20, turn 1'] .warning")
    page.click("[data-anchor='20, turn 1'] button[value=right]")
    assert page.inner_text("#marked").startswith(f"1 of {listed} marked.")


def test_a_provers_objection_to_a_call_is_counted_under_its_verdict_and_its_tool():
    decision = select(WANTED, [refund()], tools=[{"name": "refund"}], prover=honest)
    flag = Flag(Sort.FORBIDDEN, written_calls(decision.tool_calls), NOT_YET)
    names = {
        (doubted, name) for doubted, by, name in gathered([AuditedTurn(1, decision, [flag])]).groups if by != "sort"
    }
    assert names == {(False, f"{Sort.FORBIDDEN.value} (contradicted)"), (False, "refund")}
