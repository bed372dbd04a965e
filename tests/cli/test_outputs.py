import os
import shutil

import pytest
from typer.testing import CliRunner

from langgraph_elgate._cli import app
from tests.helpers import DATA, HARBOR, elgate

POOL = DATA / "pool_v1.jsonl"


@pytest.mark.parametrize(
    "arguments",
    [
        ["report", POOL, "--config", "elgate.json", "-o", "elgate.json"],
        ["report", POOL, "--evidence", "docs", "-o", "docs/a.txt"],
        ["report", POOL, "--evidence", "index", "-o", "index/offsets.npy"],
        ["report", POOL, "--certifier", "mine.py:check", "-o", "mine.py"],
        ["calibrate", POOL, "--evidence", "docs/a.txt", "-o", "docs/../docs/a.txt"],
        ["index", "index/passages.jsonl", "-o", "index"],
    ],
)
def test_no_command_overwrites_what_it_reads(tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(DATA / "index_v1", tmp_path / "index")
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.txt").write_text(HARBOR)
    (tmp_path / "elgate.json").write_text('{"format": 1, "options": {}}')
    (tmp_path / "mine.py").write_text("def check(case, candidate): return True")
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    assert "would overwrite" in str(CliRunner().invoke(app, list(map(str, arguments))).exception)
    assert {file: file.read_bytes() for file in before} == before


@pytest.mark.slow
def test_a_failed_write_leaves_the_old_page(tmp_path):
    resource = pytest.importorskip("resource")
    page = tmp_path / "page.html"
    page.write_text("old")
    result = elgate(
        "report",
        POOL,
        "-o",
        page,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)),
    )
    assert (result.returncode, "Cannot write" in result.stderr) == (2, True)
    assert (page.read_text(), list(tmp_path.iterdir())) == ("old", [page])


@pytest.mark.slow
def test_a_page_is_rewritten_through_a_link_and_keeps_its_permissions(tmp_path):
    page, link = tmp_path / "page.html", tmp_path / "link.html"
    page.touch(0o600)
    link.symlink_to(page)
    assert elgate("report", POOL, "-o", link).returncode == 0
    assert (link.is_symlink(), page.stat().st_mode & 0o777, "<html" in page.read_text("utf-8")) == (True, 0o600, True)
