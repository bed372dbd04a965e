"""Runs an untrusted query: read-only, within limits, and keeping only a digest of its rows.

Each query has a connection of its own, which is never committed, so nothing that it sets outlives it.
"""

import math
import re
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, unquote

from .._language.sql import SCHEMA_PRAGMAS, Query

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection, Engine

_ENFORCED = ("sqlite", "postgresql", "mysql", "mariadb")
_PARSED_AS = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql"}
_DIGITS = 12
"""Fractions agree to this many significant digits, since a sum's last ones depend on the order of its terms."""
_LARGEST_VALUE = 10_000_000
_MOST_BYTES = 32_000_000
_BYTES_FOR_A_DIGEST = 64
# PostgreSQL sends whole batches, so the server keeps the total: a last column, and only NULLs once it is too large.
_SIZED = """SELECT kept.* FROM (
SELECT *, sum(octet_length(elgate_row::text)) OVER (ROWS UNBOUNDED PRECEDING) AS elgate_bytes FROM ({}) elgate_row
) sized LEFT JOIN LATERAL (SELECT sized.* WHERE elgate_bytes <= {}) kept ON true"""

_SQLITE_READS = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, 33)  # 33 is SQLITE_RECURSIVE.
_SQLITE_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
_SQLITE_PRAGMAS = (*SCHEMA_PRAGMAS, "data_version", "page_size")  # Virtual tables ask for the last two.
# Ambiguous, unknown or ungrouped column; syntax; unknown table or function.
_MYSQL_COMPILE_ERRORS = (1052, 1054, 1055, 1064, 1146, 1305)
_BEFORE_ANY_VALUE = re.compile(r"""[^:"'\d\n]*""")


class Rows(NamedTuple):
    """What a query returned. Results that agree have the same digest."""

    total: int
    digest: bytes


class Failed(NamedTuple):
    """The query is at fault."""

    why: str


class Unavailable(NamedTuple):
    """The database is at fault, so nothing is known of the query."""

    why: str


def _digest(parts: Iterable[bytes]) -> bytes:
    return blake2b(b"".join(parts), digest_size=16).digest()


def _cell(value: object) -> bytes:
    """Write a value, so that 38, 38.0 and a decimal 38.00 agree."""
    if isinstance(value, float | Decimal):
        is_whole = math.isfinite(value) and value == int(value)
        rounded = int(value) if is_whole else float(f"{value:.{_DIGITS}g}")
        value = int(rounded) if isinstance(rounded, float) and rounded.is_integer() else rounded
    value = int(value) if isinstance(value, bool) else bytes(value) if isinstance(value, memoryview) else value
    return ascii(value).encode()


def _table(rows: Sequence[Sequence[bytes]], is_ordered: bool) -> bytes:
    """Digest a result. Duplicate rows count; the columns' names and order do not."""
    columns = sorted(zip(*rows, strict=True), key=sorted)
    lines = list(map(_digest, zip(*columns, strict=True)))
    # Where every row is the same, there is no order to disagree about.
    return _digest([b"ordered", *lines] if is_ordered and len(set(lines)) > 1 else sorted(lines))


def _authorize(action: int, name: str | None, *rest: str | None) -> int:
    # To open a virtual table, SQLite prepares writes to its schema and an R-tree's own tables, and runs none of them.
    name = (name or "").lower()
    opens_table = action in _SQLITE_WRITES and name.endswith(("sqlite_master", "_node", "_parent", "_rowid"))
    describes = action == sqlite3.SQLITE_PRAGMA and name in _SQLITE_PRAGMAS
    return sqlite3.SQLITE_OK if action in _SQLITE_READS or opens_table or describes else sqlite3.SQLITE_DENY


def _checked_url(given: "str | URL") -> "URL":
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    url = None
    # The parser's own error may quote the password.
    with suppress(ArgumentError, ValueError):
        url = make_url(given)
    if url is None or "@" in (url.host or ""):
        raise ValueError(
            'url must be a database URL, such as "sqlite:///shop.db" or "postgresql://reader:password@host/shop". '
            "Percent-encode any punctuation in the password."
        )
    if url.get_backend_name() != "sqlite":
        return url
    name = url.database or ""
    path = Path(unquote(name.removeprefix("file:")) if "uri" in url.query else name)
    if name in ("", ":memory:") or url.query.get("mode") == "memory":
        raise ValueError("an in-memory SQLite database cannot be opened a second time; save it to a file")
    if not path.is_file():
        raise FileNotFoundError(f"there is no SQLite database at {path.absolute()}")
    return url.set(drivername="sqlite", database=str(path.resolve()), query={})


@dataclass(frozen=True)
class Database:
    """A database to read from. It holds no connection, so it can be shared by threads and sent to processes."""

    url: "URL" = field(repr=False)
    timeout: float
    max_rows: int

    @classmethod
    def at(cls, url: "str | URL", timeout: float, max_rows: int, *, trust_role: bool) -> "Database":
        """Check the URL and its driver, without connecting."""
        database = cls(_checked_url(url), timeout, max_rows)
        if database.backend not in _ENFORCED and not trust_role:
            raise ValueError(
                f"Sql cannot make a {database.backend} connection read-only, or limit its time. "
                "Connect with a role that has both limits, and pass trust_role=True."
            )
        try:
            database._engine()
        except ImportError as error:
            raise ImportError(f"{database.url.drivername} needs its driver: install {error.name}") from None
        return database

    @property
    def backend(self) -> str:
        return self.url.get_backend_name()

    @property
    def dialect(self) -> str | None:
        """The parser's name for this database's SQL, if it has one."""
        from sqlglot import Dialect

        name = _PARSED_AS.get(self.backend, self.backend)
        return name if Dialect.get(name) else None

    def _open_sqlite(self) -> sqlite3.Connection:
        connection = sqlite3.connect(f"{Path(self.url.database or '').as_uri()}?mode=ro", self.timeout, uri=True)
        connection.text_factory = lambda raw: raw.decode(errors="backslashreplace")
        if hasattr(connection, "setlimit"):  # From Python 3.11.
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LARGEST_VALUE)
        return connection

    def _engine(self) -> "Engine":
        from sqlalchemy import NullPool, create_engine

        if self.backend == "sqlite":
            return create_engine("sqlite://", creator=self._open_sqlite, poolclass=NullPool)
        can_wait = self.url.get_driver_name() in ("psycopg", "psycopg2", "pymysql", "mysqldb")
        wait = {"connect_timeout": str(math.ceil(self.timeout))} if can_wait else {}
        return create_engine(self.url.set(query={**wait, **self.url.query}), poolclass=NullPool)

    def _forbid_writes(self, connection: "Connection") -> None:
        run = connection.exec_driver_sql
        if isinstance(driver := connection.connection.driver_connection, sqlite3.Connection):
            run("PRAGMA query_only = ON")
            # A file that is locked, or is no database, fails here and is not blamed on the query.
            run("SELECT count(*) FROM sqlite_master").close()
            driver.set_authorizer(_authorize)
        elif self.backend == "postgresql":
            run("SET TRANSACTION READ ONLY")
            # The server must end each string where the parser did.
            run("SET LOCAL standard_conforming_strings = on")
        elif self.backend in _ENFORCED:
            run("SET SESSION TRANSACTION READ ONLY")
            run("START TRANSACTION READ ONLY")

    def _stop_at(self, connection: "Connection", deadline: float) -> None:
        milliseconds = max(1, math.ceil((deadline - time.monotonic()) * 1000))
        if isinstance(driver := connection.connection.driver_connection, sqlite3.Connection):
            driver.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
        elif self.backend == "postgresql":
            connection.exec_driver_sql(f"SET LOCAL statement_timeout = {milliseconds}")
        elif getattr(connection.dialect, "is_mariadb", False):
            connection.exec_driver_sql(f"SET SESSION max_statement_time = {milliseconds / 1000}")
        elif self.backend in _ENFORCED:
            connection.exec_driver_sql(f"SET SESSION max_execution_time = {milliseconds}")

    def _read(self, connection: "Connection", query: Query, deadline: float) -> Rows | Failed:
        """Digest the rows, up to the limits on their number and their size."""
        self._stop_at(connection, deadline)
        is_sized = self.backend == "postgresql" and not query.describes
        text = _SIZED.format(query.text, _MOST_BYTES) if is_sized else query.text
        options = {
            "stream_results": not query.describes,
            "max_row_buffer": 1000 if is_sized else 1,
            "no_parameters": True,
        }
        rows: list[list[bytes]] = []
        size, is_cut, is_void = 0, False, False
        with connection.exec_driver_sql(text, None, options) as result:
            for row in result:
                # A server's limit starts anew with each batch of rows.
                if time.monotonic() > deadline:
                    raise TimeoutError
                if is_cut := len(rows) == self.max_rows or size > _MOST_BYTES or (is_sized and row[-1] is None):
                    break
                cells = list(map(_cell, row[:-1] if is_sized else row))
                size += sum(len(cell) + _BYTES_FOR_A_DIGEST for cell in cells)
                # Over no rows, an aggregate still gives one: NULL for a sum, and 0 for a count beside it.
                is_void = query.aggregates and not rows and b"None" in cells and set(cells) <= {b"None", b"0"}
                rows.append([_digest([cell]) for cell in cells])
        if is_cut and not rows:
            return Failed(f"Its first row is larger than {_MOST_BYTES // 10**6} MB.")
        total = len(rows) + is_cut
        if is_cut and not query.describes:
            # The database counts the rest, which tells a long result from one that never ends.
            names = ", ".join(f"c{place}" for place in range(len(rows[0])))  # MySQL refuses a name that repeats.
            counting = f"WITH elgate_rows({names}) AS ({query.text}) SELECT count(*) FROM elgate_rows"
            self._stop_at(connection, deadline)
            total = connection.exec_driver_sql(counting, None, options).scalar_one()
        digest = _digest([_table(rows, query.is_ordered), _cell(total)])
        return Rows(0 if is_void and not is_cut else min(total, self.max_rows + 1), digest)

    def _without_password(self, text: str) -> str:
        secrets = [self.url.password, *self.url.normalized_query.get("password", ())]
        for secret in map(str, filter(None, secrets)):
            text = text.replace(secret, "***").replace(quote(secret, safe=""), "***")
        return text

    def _message(self, connection: "Connection", query: Query, error: BaseException) -> str:
        """Give the database's error. One that arose among the rows may quote a value, so it is cut before any."""
        if isinstance(driver := connection.connection.driver_connection, sqlite3.Connection):
            try:
                driver.execute(query.text if query.describes else f"EXPLAIN {query.text}").close()
            except (sqlite3.Error, sqlite3.Warning, ValueError) as compiling:
                return str(compiling)
        elif (report := getattr(error, "diag", None)) and report.statement_position:
            return ". ".join(filter(None, [report.message_primary, report.message_hint]))
        elif error.args and error.args[0] in _MYSQL_COMPILE_ERRORS:
            return str(error.args[-1])
        opening = _BEFORE_ANY_VALUE.match(str(error.args[-1] if error.args else ""))
        return (opening and opening[0].strip()) or type(error).__name__

    def run(self, query: Query) -> Rows | Failed | Unavailable:
        """Run a query. `Rows.total` stops at one more than `max_rows`."""
        from sqlalchemy.exc import SQLAlchemyError

        try:
            with self._engine().connect() as connection:
                self._forbid_writes(connection)
                deadline = time.monotonic() + self.timeout
                try:
                    return self._read(connection, query, deadline)
                except (SQLAlchemyError, TimeoutError, ValueError, sqlite3.Warning) as error:
                    if time.monotonic() >= deadline:
                        return Failed(f"It did not finish within {self.timeout:g} seconds.")
                    if connection.invalidated:
                        raise
                    message = self._message(connection, query, getattr(error, "orig", error))
                    return Failed(f"It fails: {self._without_password(message)}")
        except SQLAlchemyError as error:
            cause = self._without_password(str(getattr(error, "orig", error))).partition("\n")[0]
            return Unavailable(f"The database could not be read: {cause}")
