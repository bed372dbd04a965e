"""Your own certificate: generated SQL must run against a read-only database, and find something."""

import sqlite3

from langgraph_elgate import Candidate, Case, Certificate, select

db = sqlite3.connect(":memory:", check_same_thread=False)
db.executescript("CREATE TABLE lines (name, stops); INSERT INTO lines VALUES ('Harbor', 31), ('Ridge', 18)")
READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION)
db.set_authorizer(lambda action, *names: sqlite3.SQLITE_OK if action in READS else sqlite3.SQLITE_DENY)
db.set_progress_handler(lambda: 1, 1_000_000)  # Stops a query that runs for too long.


def runs(case: Case, candidate: Candidate) -> Certificate:
    try:
        rows = db.execute(candidate.answer or "").fetchmany(5)
    except (sqlite3.Error, sqlite3.Warning) as error:
        return Certificate(support="unsupported", method="sql", note=str(error))
    return Certificate(support="supported" if rows else "unsupported", method="sql", note=f"It returns {rows}.")


replies = ["SELECT max(stations) FROM lines"] * 2 + ["DELETE FROM lines", "SELECT max(stops) FROM lines"]
print(select("Write SQL for the most stops on any line.", replies, certifier=runs, extractor=str.strip))
