"""A SQL agent. Sampled queries vote by their results, and the tool runs only the one that wins."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from langchain.agents import create_agent

from langgraph_elgate import ELGateMiddleware, Sql, chat_model

SCHEMA = "CREATE TABLE lines (name TEXT, stops INTEGER)"
folder = TemporaryDirectory()
path = Path(folder.name, "trams.db")
with closing(sqlite3.connect(path)) as db:
    db.executescript(f"{SCHEMA}; INSERT INTO lines VALUES ('Harbor', 31), ('Ridge', 18)")


def run_query(query: str) -> str:
    """Run one SQLite query, and return its rows."""
    print("Running:", query)
    # The gate guards its own trial runs. Your tool needs a read-only connection of its own.
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
        try:
            return str(db.execute(query).fetchmany(20))
        except (sqlite3.Error, sqlite3.Warning) as error:
            return f"Error: {error}"


agent = create_agent(
    chat_model(os.environ.get("ELGATE_MODEL", "local")),
    [run_query],
    system_prompt=f"Answer by querying this database: {SCHEMA}",
    middleware=[ELGateMiddleware(actions={"run_query": Sql(f"sqlite:///{path}")})],
)

with folder:
    print(agent.invoke({"messages": [("user", "What is the most stops on any line?")]})["messages"][-1].text)
