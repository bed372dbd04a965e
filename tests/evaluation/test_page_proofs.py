"""How the page shows a prover's proof, in Chromium."""

import pytest

from langgraph_elgate import select
from langgraph_elgate._evaluation.audit import AuditedTurn, Flag, Sort
from langgraph_elgate._evaluation.findings import Findings
from langgraph_elgate._evaluation.pool import as_row
from langgraph_elgate._evaluation.report import render, render_audit
from tests.proofs import (
    ASKED,
    FORBIDDEN,
    NOT_YET,
    PRICES,
    RIGHT,
    RULE,
    STATUS,
    SUM,
    WANTED,
    WHY,
    WRONG,
    about_a_call,
    honest,
    refund,
)

pytestmark = pytest.mark.slow

HOSTILE = "<img src=x onerror=alert(1)>"


@pytest.fixture
def opened(page, tmp_path):
    def row(decision, audit=False):
        decided = [(as_row({"question": decision.question}, "one", needs_replies=False), decision)]
        html = render("Proofs", decided, [])
        if audit:
            flags = [Flag(Sort.CLAIM, c.text, c.reason) for c in decision.proof.claims if c.support == "unsupported"]
            (found := Findings()).count("one", AuditedTurn(1, decision, flags))
            html = render_audit("Proofs", found, [], {})
        (tmp_path / "page.html").write_text(html, encoding="utf-8")
        page.goto((tmp_path / "page.html").as_uri())
        if not page.locator(".row[open]").count():
            page.locator(".row > summary").click()
        page.locator(".row .body").wait_for()
        return page.locator(".row")

    return row


def test_each_claim_shows_its_quotations_its_working_and_its_prover(opened):
    row = opened(select(ASKED, [RIGHT], prover=honest))
    first, second = row.locator(".claim").all()
    assert first.locator(".quotation mark").all_inner_texts() == ['"order": "T-310"', STATUS]
    assert second.locator(".grounds li").all_inner_texts() == [f"{PRICES} tool:get_order", SUM]
    assert row.locator(".prover").inner_text().startswith("Proof by honest.")
    second.get_by_text("In context").click()
    assert STATUS in second.locator(".passage").inner_text()


@pytest.mark.parametrize("audit", [False, True])
def test_a_fault_shows_what_goes_against_it_with_no_click(opened, audit):
    fault = opened(select(ASKED, [WRONG], prover=honest), audit=audit).locator(".fault")
    assert (WHY in fault.inner_text(), fault.locator("li").all_inner_texts()) == (
        True,
        [f"{PRICES} tool:get_order", SUM],
    )
    fault = opened(select(WANTED, [refund()], tools=[{"name": "refund"}], prover=honest), audit=audit).locator(".fault")
    assert NOT_YET in fault.inner_text()
    assert fault.locator("li").all_inner_texts() == [f"{RULE} system", f"{STATUS} tool:get_order"]


def test_a_provers_words_stay_text(opened):
    claim = about_a_call(FORBIDDEN | {"quotes": [HOSTILE], "why": HOSTILE, "working": [f'"{HOSTILE}" == "{HOSTILE}"']})
    row = opened(select(WANTED, [refund()], tools=[{"name": "refund"}], evidence=[HOSTILE], prover=lambda *_: claim))
    assert (row.locator(".fault").inner_text().count(HOSTILE), row.locator("img").count()) == (4, 0)
