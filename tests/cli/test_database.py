"""The commands run a pool's queries on its database."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.helpers import elgate, read_lines, write_lines

QUERIES = [f"SELECT {what} FROM lines" for what in ("stations", "stations", "max(stops)")]
ROW = {"question": "What is the most stops?", "candidates": [{"text": q, "correct": "max" in q} for q in QUERIES]}


@pytest.fixture
def database(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "trams #1.db")) as db:
        db.executescript("CREATE TABLE lines (stops); INSERT INTO lines VALUES (31), (18)")
    return path


@pytest.fixture
def pool(database):
    return write_lines(database.with_name("pool.jsonl"), [{**ROW, "database": database.name}])


def test_a_rows_database_is_found_beside_the_pool_and_its_decision_replays(pool, tmp_path):
    [decision] = read_lines(elgate("select", pool).stdout)
    assert (decision["kind"], decision["outcome"], decision["answer"]) == ("sql", "override", QUERIES[2])
    (tmp_path / "logs").mkdir()
    assert "0 of 1 decisions changed" in elgate("replay", write_lines(tmp_path / "logs" / "log", [decision])).stderr


def test_eval_scores_queries_beside_a_vote_on_their_text(pool):
    scores = json.loads(elgate("eval", pool, "--json").stdout)["selectors"]
    assert (scores["majority"]["accuracy"], scores["elgate"]["accuracy"]) == (0, 100)


def test_a_report_shows_the_error_and_never_overwrites_the_database(pool, database, tmp_path):
    elgate("report", pool, "-o", tmp_path / "page.html")
    assert "no such column: stations" in (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "would overwrite" in elgate("report", pool, "-o", database).stderr


def test_a_logged_decision_needs_its_database_named(database, tmp_path):
    decided = elgate("select", write_lines(tmp_path / "bare.jsonl", [ROW]), "--database", database)
    log = write_lines(tmp_path / "log.jsonl", read_lines(decided.stdout))
    assert "pass --database" in elgate("replay", log).stderr
    assert "0 of 1 decisions changed" in elgate("replay", log, "--database", f"sqlite:///{database}").stderr


@pytest.mark.parametrize(("name", "error"), [("typo.db", "no SQLite database at"), ("sqlite:///x", "with --database")])
def test_a_row_with_no_such_file_is_refused(tmp_path, name, error):
    result = elgate("select", write_lines(tmp_path / "pool.jsonl", [{**ROW, "database": name}]))
    assert (result.returncode, error in result.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["pool.jsonl"]
