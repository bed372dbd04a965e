import subprocess
import sys
import sysconfig

import pytest

from tests.helpers import HARBOR, QUESTION, ROOT, TINY, elgate, read_lines, write_lines

ROW = {"id": "a", "question": QUESTION, "candidates": ["Lyle", "Lyle", "Norwick"], "documents": [HARBOR]}


def test_select_prints_a_decision_for_each_row_in_order(tmp_path):
    pool = write_lines(tmp_path / "pool.jsonl", [ROW, {"question": "2 + 2?", "candidates": [{"text": "4"}]}])
    lines = read_lines(elgate("select", pool).stdout)
    assert [(line["id"], line["answer"]) for line in lines] == [("a", "Norwick"), (2, "4")]


def test_evidence_replaces_the_rows_documents(tmp_path):
    (tmp_path / "facts.txt").write_text("The operator of the Harbor Line is based in Lyle.")
    pool = write_lines(tmp_path / "pool.jsonl", [ROW])
    [line] = read_lines(elgate("select", pool, "--evidence", tmp_path / "facts.txt").stdout)
    assert (line["answer"], line["certified"], len(line["passages"])) == ("Lyle", True, 1)


@pytest.mark.parametrize("bad", ["{oops", "[1]", '{"question": "Why?"}', '{"question": "Why?", "candidates": "a"}'])
def test_a_bad_line_is_named_without_a_traceback(tmp_path, bad):
    pool = write_lines(tmp_path / "pool.jsonl", [ROW])
    pool.write_text(pool.read_text() + bad)
    result = elgate("select", pool)
    assert result.returncode == 2
    assert "pool.jsonl:2:" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.slow
def test_the_built_wheel_runs_outside_the_checkout(tmp_path):
    site = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, ROOT], check=True)
    assert (site / "langgraph_elgate" / "py.typed").exists()
    # -S skips the editable install's path file, so only the wheel's copy can be imported.
    start = f"import sys; sys.path += {[str(site), sysconfig.get_path('purelib')]}; import langgraph_elgate.__main__"

    def installed(*arguments):
        return subprocess.check_output([sys.executable, "-S", "-c", start, *arguments], cwd=tmp_path, text=True)

    assert '"answer": "Norwick"' in installed("select", write_lines(tmp_path / "pool.jsonl", [ROW]))
    assert "Calls: 1 sample" in installed("ask", "What is the capital of France?", "--model", TINY, "-n", "1")
