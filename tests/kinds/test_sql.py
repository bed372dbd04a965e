"""Queries vote by their results, and never change the database."""

import asyncio
import os
import sqlite3
import subprocess
import sys
import threading
import tracemalloc
from contextlib import closing
from uuid import uuid4

import pytest
from langchain.agents import create_agent
from sqlalchemy import Engine, NullPool, create_engine, event, inspect, make_url

from langgraph_elgate import ELGateMiddleware, Sql, get_decision, select
from langgraph_elgate._evidence.database import Database, Failed
from langgraph_elgate._language.sql import Query
from tests.helpers import calls, gated, scripted

QUESTION = "What is the most stops on any line?"
RIGHT, MISSPELT = "SELECT max(stops) FROM lines", "SELECT max(stations) FROM lines"
LINES = [("Harbor", 31, "Calder"), ("Ridge", 18, "Alder"), ("Quay", 25, "Calder")]
COUNTING = "WITH RECURSIVE c(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM c)"


def execute(url, *statements):
    with create_engine(url, poolclass=NullPool, isolation_level="AUTOCOMMIT").connect() as connection:
        results = [connection.exec_driver_sql(statement) for statement in statements]
        return results[-1].all() if results[-1].returns_rows else None


def filled(url):
    table = "CREATE TABLE lines (name text, stops integer, operator text)"
    execute(url, table, f"INSERT INTO lines VALUES {str(LINES)[1:-1]}")
    return url


@pytest.fixture
def sqlite(tmp_path):
    return filled(f"sqlite:///{tmp_path}/trams.db")


@pytest.fixture
def postgres():
    if not (address := os.environ.get("ELGATE_TEST_POSTGRES")):
        pytest.skip("set ELGATE_TEST_POSTGRES to a PostgreSQL address")
    server, schema = make_url(address).set(drivername="postgresql+psycopg"), f"test_{uuid4().hex}"
    execute(server, f"CREATE SCHEMA {schema}")
    yield filled(server.update_query_dict({"options": f"-csearch_path={schema}"}))
    execute(server, f"DROP SCHEMA {schema} CASCADE")


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def sent():
    """Each query that reached a database, with the thread that sent it."""
    seen = []

    def note(connection, cursor, statement, *rest):
        if "FROM lines" in statement:
            seen.append((statement, threading.current_thread()))

    event.listen(Engine, "before_cursor_execute", note)
    yield seen
    event.remove(Engine, "before_cursor_execute", note)


def proof_of(url, query, **options):
    return select(QUESTION, [query], kind=Sql(url, **options)).proof


def is_untouched(url):
    tables = inspect(create_engine(url, poolclass=NullPool)).get_table_names()
    return tables == ["lines"] and execute(url, "SELECT * FROM lines") == LINES


def test_queries_worded_differently_outvote_the_first(url):
    replies = ["SELECT min(stops) FROM lines", RIGHT, "SELECT stops FROM lines ORDER BY stops DESC LIMIT 1;"]
    decision = select(QUESTION, replies, kind=Sql(url))
    assert (decision.kind, decision.outcome, decision.answer, decision.certified) == ("sql", "kept", RIGHT, True)
    assert [candidate.votes for candidate in decision.candidates] == [2, 1]


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("SELECT name, stops FROM lines", "SELECT stops AS s, name FROM lines", True),
        ("SELECT 1 UNION ALL SELECT 2", "SELECT 2 UNION ALL SELECT 1", True),
        ("SELECT name FROM lines ORDER BY stops", "SELECT name FROM lines ORDER BY -stops DESC", True),
        ("SELECT name FROM lines ORDER BY stops", "SELECT name FROM lines ORDER BY stops DESC", False),
        ("SELECT name FROM lines", "SELECT name FROM (SELECT name FROM lines ORDER BY name) t", True),
        ("SELECT operator FROM lines", "SELECT DISTINCT operator FROM lines", False),
        ("SELECT 1, 3 UNION ALL SELECT 2, 4", "SELECT 1, 4 UNION ALL SELECT 2, 3", False),
        ("SELECT name, name FROM lines", "SELECT name AS a, name AS b FROM lines", True),
        ("SELECT 38", "SELECT 38.0", True),
        ("SELECT CAST(0.1 AS float) + CAST(0.2 AS float)", "SELECT 0.3", True),
        ("SELECT 123456789.01", "SELECT 123456789.02", False),
        ("SELECT 9007199254740993", "SELECT 9007199254740992", False),
        ("SELECT NULL", "SELECT 'None'", False),
        ("SELECT name FROM lines WHERE name LIKE 'H%'", "SELECT 'Harbor' WHERE ':a; b' <> '' -- why not", True),
    ],
)
def test_results_agree_when_they_hold_the_same_rows(url, one, other, agree):
    candidates = select(QUESTION, [one, other], kind=Sql(url)).candidates
    assert [candidate.certified for candidate in candidates] == [True] * (1 if agree else 2)


@pytest.mark.parametrize(
    "reply",
    [
        f"```sql\n{RIGHT}\n```",
        f"```sql\n{MISSPELT}\n```\nNo, rather:\n```\n{RIGHT}\n```\nIt gives:\n```\nmax\n```",
        f"<think>Perhaps {MISSPELT}</think>{RIGHT}",
        f"Use `SELECT` on `lines`: `{RIGHT}`.",
        f"The query is {RIGHT}. It finds the most.",
        f"Select the largest, like so: {RIGHT}; that's all.",
        f"You can run {RIGHT} to find it.",
        f'Try "{RIGHT}" first.',
        f"{RIGHT}\n\nThis finds the line's most stops.",
    ],
)
def test_a_query_is_found_in_a_fence_or_a_sentence(sqlite, reply):
    decision = select(QUESTION, [reply], kind=Sql(sqlite))
    assert (decision.answer, decision.certified, decision.text) == (RIGHT, True, reply)


@pytest.mark.parametrize(
    "reply",
    [
        "SELECT name FROM lines\n\nWHERE stops >",
        "Run SELECT name FORM lines UNION SELECT name FROM lines.",
        "Run DELETE FROM lines WHERE stops IN (SELECT max(stops) FROM lines).",
        f"Run {RIGHT}; drop table lines",
    ],
)
def test_a_sound_part_does_not_certify_the_whole(sqlite, reply):
    assert proof_of(sqlite, reply).support == "unsupported"


def test_a_reply_without_a_query_has_no_vote(sqlite):
    decision = select(QUESTION, ["With that schema, I cannot select a line.", RIGHT], kind=Sql(sqlite))
    assert ([sample.note for sample in decision.samples], decision.winner) == (["no query", None], 1)


@pytest.mark.parametrize(
    "text", [RIGHT, "select 1 from", "Select a From b", "-- all\nDELETE FROM lines", "show tables", "describe lines"]
)
def test_an_argument_that_is_sql_is_a_query(text):
    assert Sql.is_query(text)


NAMES = ["", "lines", "cache", "SYSTEM", "DESC", "copy.db", "SET-123", "Server=db;Database=trams;"]
SENTENCES = [
    "Select the best plan for me",
    "select the best plan for me",
    "with care",
    "update me",
    "Update the list",
    "create a monthly report",
    "Call volume by agent",
    "show all lines that Calder's crews run",
    "fetch lines where operator = 'Calder'",
    "Do riders change lines?",
]


@pytest.mark.parametrize("text", [*NAMES, *SENTENCES])
def test_a_name_or_a_sentence_is_not_a_query(text):
    assert not Sql.is_query(text)


@pytest.mark.parametrize(
    ("query", "note"), [(MISSPELT, "stations"), ("SELECT stops FROM lines WHERE name = 'harbor'", "no rows")]
)
def test_a_majority_that_fails_or_finds_nothing_is_overridden(url, query, note):
    decision = select(QUESTION, [query, query, RIGHT], kind=Sql(url))
    assert (decision.outcome, decision.text, decision.errors) == ("override", RIGHT, [])
    assert note in decision.candidates[0].proof.note


WRITES = [
    "DELETE FROM lines",
    "WITH gone AS (DELETE FROM lines RETURNING *) SELECT * FROM gone",
    "WITH doomed AS (SELECT 1) DELETE FROM lines RETURNING *",
    "SELECT 1; DELETE FROM lines",
    "SELECT 1; COMMIT; DROP TABLE lines",
    "ATTACH DATABASE '{folder}/other.db' AS other",
    "VACUUM INTO '{folder}/other.db'",
    "SELECT * INTO copied FROM lines",
    "SELECT * FROM lines FOR UPDATE",
    "PRAGMA query_only = OFF",
]


@pytest.mark.parametrize("query", [*WRITES, "SELECT pg_catalog.set_config('work_mem', '1MB', false) FROM lines"])
def test_the_parser_keeps_a_write_from_the_database(url, query, tmp_path, sent):
    assert proof_of(url, query.format(folder=tmp_path)).support == "unsupported"
    assert not sent
    assert is_untouched(url)


@pytest.mark.parametrize("query", WRITES)
def test_the_database_refuses_a_write_that_got_past_the_parser(url, query, tmp_path):
    database = Database.at(url, 5, 10, trust_role=False)
    assert isinstance(database.run(Query(query.format(folder=tmp_path), is_ordered=False)), Failed)
    assert is_untouched(url)
    assert not (tmp_path / "other.db").exists()


def test_a_function_cannot_write(postgres):
    execute(postgres, "CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM lines; SELECT 1'")
    assert "read-only transaction" in proof_of(postgres, "SELECT wipe()").note
    assert is_untouched(postgres)


@pytest.mark.parametrize("query", ["SELECT * FROM json_each('[1]')", "SELECT name FROM pragma_table_info('lines')"])
def test_sqlites_table_functions_can_be_read(sqlite, query):
    assert proof_of(sqlite, query).support == "supported"


@pytest.mark.parametrize("module", ["rtree(id, low, high)", "fts4(id, low, high)", "fts5(id, low, high)"])
def test_sqlites_virtual_tables_can_be_read(sqlite, module):
    execute(sqlite, f"CREATE VIRTUAL TABLE spans USING {module}", "INSERT INTO spans VALUES (1, 2, 3)")
    assert proof_of(sqlite, "SELECT id FROM spans WHERE low < 5").support == "supported"


def test_an_r_trees_own_tables_cannot_be_written(sqlite):
    execute(sqlite, "CREATE VIRTUAL TABLE spans USING rtree(id, low, high)", "INSERT INTO spans VALUES (1, 2, 3)")
    database = Database.at(sqlite, 5, 10, trust_role=False)
    assert isinstance(database.run(Query("DELETE FROM spans_rowid RETURNING *", is_ordered=False)), Failed)
    assert len(execute(sqlite, "SELECT * FROM spans_rowid")) == 1


@pytest.mark.parametrize(
    "query",
    [
        'SELECT max("price") FROM lines',
        'SELECT name, "price" AS cost FROM lines',
        'SELECT count(DISTINCT "price") FROM lines',
        'SELECT round("price", 2) FROM lines',
        'SELECT sum(stops * "price") FROM lines',
        'SELECT name FROM lines WHERE "price" > 10',
        'SELECT name FROM lines WHERE "price" <> "free"',
        'SELECT name FROM lines ORDER BY "price" DESC LIMIT 1',
    ],
)
def test_a_quoted_column_that_is_missing_is_not_a_string(url, query):
    decision = select(QUESTION, [query, query, RIGHT], kind=Sql(url))
    assert (decision.outcome, decision.text) == ("override", RIGHT)
    assert "price" in decision.candidates[0].proof.note


@pytest.mark.parametrize(
    "query",
    [
        'SELECT max("stops") AS "most" FROM "lines" ORDER BY "most"',
        'SELECT stops FROM lines WHERE name = "Harbor"',
        'SELECT "stops" FROM lines WHERE "name" = "Harbor"',
        'SELECT stops FROM lines WHERE "Harbor" = name',
        'SELECT stops FROM lines WHERE name IN ("Harbor", "Pier") AND name LIKE "H%"',
        'SELECT stops FROM lines WHERE (name, operator) = ("Harbor", "Calder")',
        'SELECT stops FROM lines WHERE lower(name) = lower("Harbor") AND name || " " BETWEEN "A" AND "Z"',
        'SELECT max(stops) FROM lines WHERE CASE WHEN stops > 1 THEN "long" ELSE "short" END = "long"',
    ],
)
def test_sqlite_still_takes_a_string_in_double_quotes(sqlite, query):
    decision = select(QUESTION, [query, RIGHT], kind=Sql(sqlite))
    assert (decision.answer, decision.certified, len(decision.candidates)) == (query, True, 1)


@pytest.mark.parametrize("columns", ["sum(stops)", "round(avg(stops), 1) + 1", "max(stops), count(*)"])
def test_an_aggregate_over_no_rows_finds_nothing(url, columns):
    query = f"SELECT {columns} FROM lines WHERE name = 'harbor'"
    decision = select(QUESTION, [query, query, RIGHT], kind=Sql(url))
    assert (decision.outcome, decision.candidates[0].proof.note) == ("override", "It finds no rows.")


@pytest.mark.parametrize(
    "query",
    [
        "SELECT count(*) FROM lines WHERE stops > 99",
        "SELECT sum(stops - stops) FROM lines",
        f"SELECT nullif(name, 'Harbor') FROM lines WHERE stops = ({RIGHT})",
    ],
)
def test_a_zero_and_a_rows_own_null_are_answers(url, query):
    assert proof_of(url, query).support == "supported"


def long_texts(url, rows, size):
    text = f"printf('%{size}d', x)" if str(url).startswith("sqlite") else f"repeat(' ', {size}) || x"
    return f"{COUNTING} SELECT {text} FROM (SELECT x FROM c LIMIT {rows}) t"


def test_a_heavy_result_is_compared_by_its_first_rows_and_its_length(url):
    replies = [long_texts(url, rows, 500_000) for rows in ("100", "50 * 2", "101")]
    decision = select(QUESTION, replies, kind=Sql(url, timeout=600))
    assert (decision.proof.note, [each.votes for each in decision.candidates]) == ("It returns 100 rows.", [2, 1])


def test_a_heavy_result_is_never_held_in_memory(url):
    tracemalloc.start()
    try:
        proof = proof_of(url, long_texts(url, 800, 500_000), timeout=600)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert (proof.support, peak < 100e6) == ("supported", True)


def test_one_huge_row_has_no_certificate(url):
    query = "SELECT zeroblob(40000000)" if str(url).startswith("sqlite") else long_texts(url, 1, 40_000_000)
    if sys.version_info < (3, 11) and str(url).startswith("sqlite"):
        pytest.skip("sqlite3 cannot limit a value's size")
    assert proof_of(url, query, timeout=600).support == "unsupported"


@pytest.mark.parametrize("ending", ["SELECT count(*) FROM c", "SELECT x FROM c"])
def test_a_query_that_never_ends_has_no_certificate(url, ending):
    proof = proof_of(url, f"{COUNTING} {ending}", timeout=0.2, max_rows=10)
    assert (proof.support, proof.note) == ("unsupported", "It did not finish within 0.2 seconds.")


def test_a_long_result_keeps_its_certificate_and_is_compared_by_its_length_too(url):
    replies = [f"{COUNTING} SELECT x FROM c LIMIT {limit}" for limit in ("50", "25 * 2", "60", "3")]
    decision = select(QUESTION, replies, kind=Sql(url, max_rows=10))
    assert (decision.outcome, decision.proof.note) == ("kept", "It returns more than 10 rows.")
    assert [candidate.votes for candidate in decision.candidates] == [2, 1, 1]


@pytest.mark.parametrize("way", ["graph", "middleware"])
def test_a_gate_returns_the_query_that_runs(url, way, run):
    gate = gated(way, scripted(MISSPELT, MISSPELT, RIGHT), n=3, early_stop=False, kind=Sql(url))
    state = run(gate, {"messages": [("user", QUESTION)]})
    assert (state["messages"][-1].text, get_decision(state).outcome) == (RIGHT, "override")


@pytest.mark.parametrize("way", ["graph", "middleware"])
def test_the_repair_sees_the_error_and_its_query_is_the_reply(url, way, run):
    model = scripted(MISSPELT, MISSPELT, f"Sorry. Use:\n```sql\n{RIGHT}\n```")
    state = run(gated(way, model, n=2, kind=Sql(url)), {"messages": [("user", QUESTION)]})
    assert (state["messages"][-1].text, get_decision(state).outcome) == (RIGHT, "repair")
    assert any(said in model.prompts[-1][-1].text for said in ("no such column: stations", "does not exist"))


def queries_run(run, url, *queries, **options):
    """Give the queries that reach an agent's tool, when its model samples these."""
    ran = []

    def run_query(query: str) -> str:
        """Run a query."""
        ran.append(query)
        return "31"

    model = scripted(*(calls("run_query", query=query) for query in queries), "31")
    gate = ELGateMiddleware(actions={"run_query": Sql(url)}, n=len(queries), early_stop=False, **options)
    run(create_agent(model, [run_query], middleware=[gate]), {"messages": [("user", QUESTION)]}, {"max_concurrency": 1})
    return ran


def test_a_tools_queries_vote_by_their_results(url, run):
    queries = ["SELECT min(stops) FROM lines", RIGHT, "SELECT stops FROM lines ORDER BY stops DESC LIMIT 1"]
    assert queries_run(run, url, *queries) == [RIGHT]


def proof_of_call(url, **arguments):
    gate = gated("graph", scripted(calls("run_query", **arguments)), actions={"run_query": Sql(url)}, n=2, repair=False)
    return get_decision(gate.invoke({"messages": [("user", QUESTION)]})).proof


NO_READS = [
    "truncate lines cascade",
    "grant all on lines to public",
    "rename table lines to routes",
    "delete l from lines l",
    "update t set stops = 0",
    "vacuum",
    "/* tidy */ truncate lines",
    "cluster lines;",
    "pragma foreign_keys=0",
    "explain analyze delete from lines",
    "explain with gone as (delete from lines returning *) select * from gone",
    "pragma table_info(lines); drop table lines",
]
UNPARSED = [
    "drop user bob",
    "drop tabel lines",
    "create extension hstore",
    "delete from lines where name = 'Harbor",
    "do $$ begin delete from lines; end $$",
    "call wipe()",
    "refresh materialized view busiest",
    "lock tables lines write",
    "replace lines values ('Quay', 0, '')",
    "# MySQL\nload data infile 'lines.csv' into table lines",
]


@pytest.mark.parametrize("write", [*NO_READS, *UNPARSED])
def test_a_call_that_does_not_read_is_unsupported_in_any_dialect(url, write):
    spellings = [write, write.upper(), *([write.title()] if write in NO_READS[:8] else [])]
    assert {proof_of_call(url, query=text).support for text in spellings} == {"unsupported"}
    assert is_untouched(url)


@pytest.mark.parametrize("write", NO_READS[:4])
def test_a_write_never_reaches_the_tool_of_a_gate_that_abstains(url, run, write):
    assert queries_run(run, url, write, write, on_uncertified="abstain", repair=False) == []


def test_a_name_and_a_note_beside_a_query_are_not_run(url):
    assert proof_of_call(url, query=RIGHT, database="cache", why="show the most stops").support == "supported"


def test_an_agent_may_ask_about_the_schema(sqlite, run):
    asking = "PRAGMA table_info(lines)"
    assert queries_run(run, sqlite, asking, asking, RIGHT, on_uncertified="abstain") == [asking]


@pytest.mark.parametrize(
    ("database", "asking", "support"),
    [
        ("sqlite", "PRAGMA table_info(lines)", "supported"),
        ("sqlite", "pragma main.TABLE_INFO('lines');", "supported"),
        ("sqlite", "PRAGMA table_xinfo = lines", "supported"),
        ("sqlite", f"explain query plan {RIGHT}", "supported"),
        ("sqlite", "PRAGMA table_info(routes)", "unsupported"),
        ("postgres", "SHOW search_path", "supported"),
        ("postgres", f"EXPLAIN (ANALYZE, COSTS false) {RIGHT}", "supported"),
        ("postgres", "SELECT relname FROM pg_class WHERE pg_catalog.pg_table_is_visible(oid)", "supported"),
        ("postgres", "SELECT pg_type_is_visible(23), pg_encoding_to_char(6), pg_has_role(user, 'usage')", "supported"),
        ("postgres", "PRAGMA table_info(lines)", "unsupported"),
        ("postgres", "SHOW work_mem; DROP TABLE lines", "unsupported"),
        ("postgres", "EXPLAIN ANALYZE SELECT pg_advisory_lock(1)", "unsupported"),
    ],
)
def test_a_question_about_the_schema_is_run(request, database, asking, support):
    url = request.getfixturevalue(database)
    assert proof_of_call(url, query=asking).support == support
    assert is_untouched(url)


def test_the_plan_of_a_faulty_query_gives_the_querys_error(url):
    assert "stations" in proof_of_call(url, query=f"EXPLAIN {MISSPELT}").note


def test_a_repair_is_tried_once_and_may_not_write(sqlite):
    repair = scripted("DELETE FROM lines")
    decision = select(QUESTION, [MISSPELT], kind=Sql(sqlite), repair=repair)
    assert (decision.outcome, decision.certified, len(repair.prompts)) == ("kept", False, 1)
    assert is_untouched(sqlite)


def test_no_row_reaches_the_decision_or_a_prompt_even_in_an_error(url):
    is_sqlite = str(url).startswith("sqlite")
    casts = ["json_extract('{}', name)"] if is_sqlite else ["CAST(name AS integer)", "CAST(name AS regclass)"]
    for cast in casts:
        repair = scripted("SELECT * FROM lines")
        decision = select(QUESTION, [f"SELECT {cast} FROM lines"], kind=Sql(url), repair=repair)
        assert decision.outcome == "repair"
        assert "harbor" not in f"{decision.model_dump_json()}{repair.prompts}".lower()


def test_each_distinct_query_runs_once(sqlite, sent):
    select(QUESTION, [MISSPELT, f"{MISSPELT};", f"```sql\n{MISSPELT}\n```"], kind=Sql(sqlite), repair=scripted(RIGHT))
    assert [statement for statement, _ in sent] == [MISSPELT, RIGHT]


@pytest.mark.parametrize("way", ["graph", "middleware"])
@pytest.mark.parametrize("early_stop", [True, False])
def test_an_async_gate_runs_a_query_once_and_off_the_event_loop(sqlite, way, early_stop, sent):
    gate = gated(way, scripted(RIGHT), kind=Sql(sqlite), early_stop=early_stop)
    asyncio.run(gate.ainvoke({"messages": [("user", QUESTION)]}))
    [(_, thread)] = sent
    assert thread is not threading.current_thread()


def test_a_database_that_cannot_be_read_changes_nothing(sqlite):
    with closing(sqlite3.connect(make_url(sqlite).database)) as writer:
        writer.execute("BEGIN EXCLUSIVE")
        decision = select(QUESTION, [MISSPELT, MISSPELT, RIGHT], kind=Sql(sqlite, timeout=0.05))
    assert (decision.outcome, decision.support, decision.text) == ("kept", "unchecked", MISSPELT)
    assert [error.message for error in decision.errors] == ["The database could not be read: database is locked"]


def test_the_password_reaches_no_record(postgres):
    # The server's refusal quotes the name of the database, which is here the password too.
    kind = Sql(postgres.set(password="hunter2", database="hunter2"))
    decision = select(QUESTION, [RIGHT], kind=kind)
    assert (decision.support, len(decision.errors)) == ("unchecked", 1)
    assert "hunter2" not in f"{decision.model_dump_json()}{vars(kind)}"
    assert "hunter2" not in repr(Sql(postgres.set(password="hunter2").update_query_dict({"password": "hunter2"})))


@pytest.mark.parametrize("bad", ["postgresql:/me:hunter2@db/x", "postgresql://me:hunter2", "mysql://me:a@hunter2@db/x"])
def test_a_malformed_url_is_refused_without_quoting_it(bad):
    with pytest.raises(ValueError, match="must be a database URL") as caught:
        Sql(bad)
    assert "hunter2" not in f"{caught.value}{caught.value.__context__}"


def test_a_mistyped_path_creates_no_file(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"no SQLite database at .*typo\.db"):
        Sql(f"sqlite:///{tmp_path}/typo.db")
    assert not list(tmp_path.iterdir())


def test_a_database_that_cannot_be_made_read_only_is_refused():
    with pytest.raises(ValueError, match="trust_role=True"):
        Sql("oracle://reader@db/shop")


@pytest.mark.slow
def test_a_missing_library_names_the_extra():
    code = "import sys; sys.modules['sqlglot'] = None; from langgraph_elgate import Sql; Sql('sqlite:///x.db')"
    assert "`sql` extra" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr


def test_a_call_with_no_query_has_no_certificate(sqlite):
    assert proof_of_call(sqlite, query="tidy up the lines").support == "unchecked"
