import pytest
from typer.testing import CliRunner

from langgraph_elgate import select
from langgraph_elgate._channels.certifier import Channels
from langgraph_elgate._cli import app
from tests.channels import test_steps
from tests.helpers import HARBOR, QUESTION, write_lines

pytestmark = pytest.mark.slow
HOSTILE = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture
def opened(page, tmp_path):
    def open_report(rows):
        source = write_lines(tmp_path / "in.jsonl", rows)
        assert CliRunner().invoke(app, ["report", str(source), "-o", str(tmp_path / "page.html")]).exit_code == 0
        page.goto((tmp_path / "page.html").as_uri())
        return page

    return open_report


def test_markup_stays_text_and_the_proof_is_highlighted(opened, tmp_path):
    line = {"id": HOSTILE, "question": f"{HOSTILE} {QUESTION}", "answer": "Norwick"}
    page = opened(
        [{**line, "candidates": ["Lyle", "Lyle", HOSTILE, "Norwick"], "documents": [f"🚋 {HOSTILE} {HARBOR}"]}]
    )
    page.click(".row > summary")
    page.click(".candidate > summary:has-text('script')")
    assert page.locator("mark.cited").last.inner_text() == "Norwick"
    assert HOSTILE in page.inner_text("main")
    assert page.locator("img").count() == 0
    assert "<img" not in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "100.0%" in page.inner_text("#selectors")


def test_claims_are_marked_and_steps_are_drawn_as_a_heat_map(opened):
    prose = select("Describe it.", ["It is based in Norwick. Tickets cost $9."], evidence=[HARBOR])
    stepped = select(
        test_steps.QUESTION,
        [test_steps.WRONG],
        evidence=test_steps.EVIDENCE,
        certifier=Channels(test_steps.CHAT),
    )
    page = opened([prose.model_dump(), stepped.model_dump()])
    for summary in page.locator(".row > summary").all():
        summary.click()
    assert [page.inner_text(f".candidate > .reply mark.{name}") for name in ("supported", "unsupported")] == [
        "It is based in Norwick.",
        "Tickets cost $9.",
    ]
    assert page.inner_text(".heat tr:last-child td:nth-child(3)") == "0.00"


def test_ten_thousand_decisions_can_be_filtered_and_searched(opened):
    kept, overridden = (
        select(QUESTION, replies, evidence=[HARBOR]).model_dump() for replies in (["Norwick"], ["Lyle", "Norwick"])
    )
    page = opened([{"id": f"row-{i}-", **(kept if i % 10 else overridden)} for i in range(10_000)])
    assert (page.inner_text("#count"), page.locator(".row").count()) == ("10,000 of 10,000", 100)
    page.select_option("#outcome", "override")
    page.click("#more")
    assert (page.inner_text("#count"), page.locator(".row").count()) == ("1,000 of 10,000", 200)
    page.fill("#search", "ROW-9990- lyle")
    assert page.inner_text("#count") == "1 of 10,000"
