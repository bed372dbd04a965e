"""SQL queries, which vote by their results."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, cast

from .._certifiers.protocol import Inquiry, Rule
from .._core.proof import Certificate, unchecked
from .._core.standing import consensus_of
from .._evidence.database import Database, Failed, Rows, Unavailable
from .._language.reply import visible
from .._language.sql import as_query, find_sql, is_sql
from .._language.votes import Answer
from .._models.calls import Reply
from .._models.prompts import clip
from .kind import Kind, Repair

if TYPE_CHECKING:
    from sqlalchemy import URL

_Result = Rows | Failed | Unavailable


def _require_extra() -> None:
    if not (find_spec("sqlalchemy") and find_spec("sqlglot")):
        raise ImportError("Sql needs SQLAlchemy and sqlglot: install langgraph-elgate's `sql` extra")


class Sql(Kind):
    """Makes queries vote by what they return from the database at `url`, a SQLAlchemy URL.

    A query is certified when it runs and finds a row. Only one read-only statement is run, for up to `timeout`
    seconds, and its first `max_rows` rows, or 32 MB, are compared. No row reaches the decision or a prompt.

    SQLite, PostgreSQL and MySQL are made to enforce this too. Any other database needs `trust_role=True`, which says
    that the URL's role can only read, and has a time limit of its own.
    """

    name = "sql"
    blocks = True
    is_code = True

    def __init__(
        self, url: "str | URL", *, timeout: float = 5, max_rows: int = 10_000, trust_role: bool = False
    ) -> None:
        _require_extra()
        if not (isinstance(timeout, int | float) and 0 < timeout < 1e6):
            raise ValueError(f"timeout must be a positive number of seconds, not {timeout!r}")
        if not (isinstance(max_rows, int) and max_rows >= 1):
            raise ValueError(f"max_rows must be a whole number of 1 or more, not {max_rows!r}")
        self._database = Database.at(url, timeout, max_rows, trust_role=trust_role)
        self.certifier = Rule(self._proofs)

    def __repr__(self) -> str:
        return f"Sql({self._database.url.set(query={}).render_as_string(hide_password=True)!r})"

    @staticmethod
    @lru_cache(maxsize=64)
    def is_query(text: str) -> bool:
        """Say whether a text is SQL, even if it is broken or would write."""
        return any(is_sql(text, dialect) for dialect in ("postgres", "mysql", "sqlite"))

    def outcome(self, turn: Inquiry, query: str) -> tuple[Hashable, Certificate]:
        """Give the key by which a query votes, and its proof. The text is taken whole, as a tool would run it."""
        wording = " ".join(query.split()).rstrip("; ")
        result, most = self._result(turn, query), self._database.max_rows
        if isinstance(result, Rows):
            size = {0: "no rows", 1: "1 row", most + 1: f"more than {most:,} rows"}
            note = f"It {'returns' if result.total else 'finds'} {size.get(result.total, f'{result.total:,} rows')}."
            return result, Certificate(support="supported" if result.total else "unsupported", method="sql", note=note)
        if isinstance(result, Failed):
            return wording, Certificate(support="unsupported", method="sql", note=result.why)
        turn.fail("database", result.why)
        return wording, unchecked(result.why)

    def _result(self, turn: Inquiry, text: str) -> _Result:
        database, memo = self._database, turn.memo
        if (database, text) not in memo:
            query = as_query(text, database.dialect)
            if isinstance(query, str):
                return Failed(query)
            if (database, query) not in memo:
                # A database that is down is waited for once, and not for each query.
                memo[database, query] = memo.get(database) or database.run(query)
            memo[database, text] = result = memo[database, query]
            if isinstance(result, Unavailable):
                memo[database] = result
        return cast(_Result, memo[database, text])

    def _answer(self, turn: Inquiry, reply: Reply | None) -> Answer | str:
        query = find_sql(visible(reply["text"]) or "", self._database.dialect) if reply else None
        return Answer(query, self.outcome(turn, query)[0]) if query else "no query"

    def _proofs(self, turn: Inquiry) -> list[Certificate]:
        return [self.outcome(turn, candidate.answer or "")[1] for candidate in turn.record.candidates]

    def read(self, turn: Inquiry, replies: Sequence[Reply | None]) -> list[Answer | str]:
        return [self._answer(turn, reply) for reply in replies]

    def repair(self, turn: Inquiry) -> Repair | None:
        consensus = consensus_of(turn.record)
        if turn.record.calls["repair"] or consensus.support != "unsupported" or not consensus.proof:
            return None
        shown = {"Query": clip(consensus.answer or ""), "Problem": clip(consensus.proof.note or "It was refused.")}
        return Repair("query", {"Database": self._database.backend, **shown})


def sql_at(place: str | Path) -> Sql:
    """Make the kind for a database's URL, or for the path of a SQLite file."""
    _require_extra()
    from sqlalchemy import URL

    is_url = isinstance(place, str) and ":/" in place and not Path(place).is_absolute()
    return Sql(str(place) if is_url else URL.create("sqlite", database=str(place)))
