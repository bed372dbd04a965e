"""Finds the SQL in a reply, and says whether it only reads. `sqlglot` is imported on use."""

import re
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from .text import STOPWORDS

if TYPE_CHECKING:
    from sqlglot import exp

SCHEMA_PRAGMAS = "foreign_key_list index_info index_list index_xinfo table_info table_list table_xinfo".split()

_LONGEST = 20_000
_MOST_TRIES = 30
_WHOLE_STATEMENTS = ("begin", "checkpoint", "commit", "reindex", "rollback", "vacuum")
_ASKING = ("analyze", "describe", "fetch", "show")  # A note on a query's purpose often opens so.

_OPENING = (
    r"(?:\(\s*){0,9}\b(?:select\b|values\s*\(|(?:insert|replace|merge)\s+(?:or\s+\w+\s+)?into\b|delete\s+from\b"
    r"|with\s+(?:recursive\s+)?[^\s(]{1,99}\s*(?:\([^()]{0,999}\)\s*)?as\s*(?:not\s+)?(?:materialized\s*)?\("
    r"|update\s+(?:\S{1,99}\s+){1,3}set\b|(?:create|drop|alter)\s+(?:\w+\s+){0,3}(?:table|view|index|schema|database)\b"
    r"|attach\s+(?:database\b|')|truncate\s+(?:table\b|\S{1,99}\s*\Z)|pragma\b|vacuum\s+into\b|explain\s+analyze\b)"
)
_COMMAND = r"(?-i:INSERT|UPDATE|DELETE|CREATE|DROP|ALTER|TRUNCATE|VACUUM|GRANT|REVOKE|COPY|CALL|DO|SET|BEGIN|COMMIT)\b"
_COMMENT = r"--[^\n]*(?:\n|\Z)|/\*(?:[^*]|\*(?!/))*(?:\*/|\Z)"
_START = re.compile(_OPENING, re.IGNORECASE)
_STATEMENT = re.compile(rf"(?:\s|{_COMMENT})*(?:{_OPENING}|{_COMMAND})", re.IGNORECASE)
_FENCED = re.compile(r"```(?:[\w+-]*[ \t]*\r?\n|sql\b)?(.*?)(?:```|\Z)", re.DOTALL | re.IGNORECASE)
_INLINE = re.compile(r"`([^`]+)`")
_END = re.compile(rf"""'[^']*'|"[^"]*"|`[^`]*`|{_COMMENT}|(?P<end>;|\.(?=\s|\Z)|\n(?=[ \t]*[A-Z][a-z]+ [a-z])|["`])""")
_DESCRIBES = re.compile(
    rf"pragma\s+(?:\w+\.)?(?:{'|'.join(SCHEMA_PRAGMAS)})\b[^;]*|show\s[^;(/]+|desc(?:ribe)?\s+[^\s;(/]+"
    r"|explain\s(?:\([\w\s,]*\)|query\s+plan|analyze|verbose|\s)*(?P<query>(?:select|with)\b[^;]*)",
    re.IGNORECASE,
)
_PLAIN_WORDS = re.compile(r",?(?: [a-z]+,?)+")
# A read-only transaction lets these through: they reach files, settings, other sessions or other connections.
_REACHES_OUT = re.compile(
    r"pg_(?!typeof$|get_|sleep|size_|is_|has_role$|partition_|options_to_table$|my_temp_schema$|collation_for$"
    r"|(?:describe|identify)_object|\w+_(?:size|is_visible|is_updatable|has_property|encoding|to_char)$)"
    r"|lo_|dblink|set_config$|query_to_xml|ts_stat$|ts_rewrite$|load_(?:file|extension)$|(?:read|write)file$|get_lock$"
)
# MySQL runs what these comments hold, and the parser skips it.
_LIVE_COMMENT = re.compile(r"/\*(?:M?!|\+)")


class Query(NamedTuple):
    """One statement that only reads, with no closing semicolon."""

    text: str
    is_ordered: bool
    aggregates: bool = False
    describes: bool = False  # It asks for the schema or a plan, so it cannot go inside another query.


def _statements(text: str, dialect: str | None) -> "list[exp.Expr] | str":
    """Parse a text, or say why it cannot be parsed."""
    from sqlglot import exp, parse
    from sqlglot.errors import ParseError

    if len(text) > _LONGEST:
        return f"It is longer than {_LONGEST:,} characters."
    try:
        return [part for part in parse(text, read=dialect) if part and not isinstance(part, exp.Semicolon)]
    except ParseError as error:
        near = error.errors[0].get("highlight") if error.errors else None
        return f"It has a syntax error near {near!r}." if near else "It has a syntax error."
    except Exception:  # On malformed text, the parser also raises built-in errors.
        return "It has a syntax error."


def _parses(text: str, dialect: str | None) -> bool:
    return not isinstance(_statements(text, dialect), str)


def is_statement(text: str, dialect: str | None = None) -> bool:
    """Say whether a text is SQL, sound or not. "Select the best plan" opens like a sentence, so it must also parse."""
    opening = _STATEMENT.match(text[:_LONGEST])
    return opening is not None and (not text.split()[0].istitle() or _parses(text, dialect))


def is_sql(text: str, dialect: str) -> bool:
    """Say whether an argument is SQL, sound or not. If it opens as English may ("Drop duplicates"), it must parse."""
    from sqlglot import Dialect, TokenError, exp

    grammar = Dialect.get_or_raise(dialect)
    tokenizer, parser = grammar.tokenizer(), grammar.parser_class
    with suppress(TokenError):  # The tokens before an unclosed quote are kept.
        tokenizer.tokenize(text[:_LONGEST])
    first = next((token for token in tokenizer.tokens if token.text not in "(;"), None)
    verb, *rest = (first and text[first.start :].split()) or [""]
    if text.strip().lower() in _WHOLE_STATEMENTS or (verb.rstrip(";").isalpha() and text.rstrip().endswith(";")):
        return True
    opens = first and first.token_type in {*parser.STATEMENT_PARSERS, *tokenizer.COMMANDS}
    if not (rest and (opens or is_statement(text))):
        return False
    keyword = tokenizer.KEYWORDS.get(rest[0].upper())
    is_wordy = rest[0].lower() in STOPWORDS and not keyword
    is_doubtful = is_wordy or verb.lower() in _ASKING or (verb.istitle() and keyword not in parser.CREATABLES)
    if verb.isupper() or not is_doubtful:
        return True
    # The parser accepts "update the list", and keeps what it cannot read as a command.
    parsed = "" if is_wordy and len(rest[0]) > 1 and len(rest) < 3 else _statements(text, dialect)
    return not isinstance(parsed, str) and not isinstance(parsed[0], exp.Command)


def _cut(text: str) -> str:
    """Cut a text where its SQL ends. A second statement is kept, so that the first is never certified for both."""
    for match in _END.finditer(text, 0, 2 * _LONGEST):
        rest = text[match.end() :]
        if match["end"] and not _STATEMENT.match(rest) and not (match["end"] == ";" and rest.rstrip().endswith(";")):
            return text[: match.start()].strip()
    return text.strip()


def _without_trailing_words(text: str, dialect: str | None) -> str:
    """Drop the rest of the sentence from "SELECT name FROM lines to list them"."""
    from sqlglot.tokens import Tokenizer

    for space in list(re.finditer(r",? ", text))[-_MOST_TRIES:]:
        head, tail = text[: space.start()], text[space.start() :]
        is_prose = _PLAIN_WORDS.fullmatch(tail) and tail.strip(", ").split()[0].upper() not in Tokenizer.KEYWORDS
        if is_prose and _parses(head, dialect):
            return head
    return text


def find_sql(reply: str, dialect: str | None) -> str | None:
    """Return a reply's SQL: its last code block that holds any, all of it, or a part of a sentence."""
    if blocks := [block.strip() for block in _FENCED.findall(reply) if is_statement(block, dialect)]:
        return str(blocks[-1])
    if is_statement(reply, dialect):
        return reply if _parses(reply, dialect) else _cut(reply)
    if spans := [span.strip() for span in _INLINE.findall(reply) if is_statement(span, dialect) and " " in span]:
        return str(max(spans, key=len))
    for start in list(_START.finditer(reply, 0, _LONGEST))[:_MOST_TRIES]:
        text = _cut(reply[start.start() :])
        if start[0].lstrip("( \n")[:2].isupper():
            return text if _parses(text, dialect) else _without_trailing_words(text, dialect)
        if reply[: start.start()].rstrip(" ").endswith((":", "\n")) and _parses(text, dialect):
            return text
    return None


def _with_strict_names(text: str, tree: "exp.Expr") -> str:
    """Put backticks on each "name" that must be a column, or SQLite would read an unknown one as a string."""
    from sqlglot import exp

    arithmetic = exp.Add | exp.Sub | exp.Mul | exp.Div
    columns = [column for column in tree.find_all(exp.Column) if isinstance(column.parent, arithmetic)]
    for part in tree.find_all(exp.Condition):
        stands_alone = isinstance(part, exp.Predicate | exp.AggFunc) and type(part.parent) is not type(part)
        if isinstance(part.parent, exp.Condition | exp.Tuple) and not stands_alone:
            continue
        # A string goes with a column. So where every name in an expression is quoted, the first is the column.
        if all(name.this and name.this.args.get("quoted") for name in part.find_all(exp.Column, exp.Star)):
            columns += islice(part.find_all(exp.Column, bfs=False), 1)
    for column in columns:
        start, end = column.this.meta.get("start", 0), column.this.meta.get("end", 0)
        if text[start : end + 1] == f'"{column.name}"' and "`" not in column.name:
            text = f"{text[:start]}`{column.name}`{text[end + 1 :]}"
    return text


def as_query(text: str, dialect: str | None) -> Query | str:
    """Take a text as one statement that only reads, or say why it is not one."""
    from sqlglot import exp, tokenize

    if found := _DESCRIBES.fullmatch(text.strip().rstrip(";").rstrip()):
        explained = found["query"] and as_query(found["query"], dialect)
        return explained if isinstance(explained, str) else Query(found[0], is_ordered=False, describes=True)
    if isinstance(statements := _statements(text, dialect), str):
        return statements
    if len(statements) != 1:
        return f"It has {len(statements)} statements, and only one is allowed."
    [tree] = statements
    writes = tree.find(exp.DML, exp.DDL, exp.Drop, exp.Command, exp.Into, exp.Lock)
    if writes or not isinstance(tree, exp.Query | exp.Values) or (dialect == "mysql" and _LIVE_COMMENT.search(text)):
        return "It is not a read-only query."
    for function in tree.find_all(exp.Anonymous):
        if _REACHES_OUT.match(function.name.lower()):
            return f"It calls {function.name}, which reaches beyond the data."
    text = _with_strict_names(text, tree) if dialect == "sqlite" else text
    aggregates = any(not call.find_ancestor(exp.Where, exp.Having, exp.Order) for call in tree.find_all(exp.AggFunc))
    while isinstance(tree, exp.Subquery) and not tree.args.get("order"):
        tree = tree.this
    tokens = [token for token in tokenize(text, read=dialect) if token.token_type.name != "SEMICOLON"]
    return Query(text[tokens[0].start : tokens[-1].end + 1], bool(tree.args.get("order")), aggregates)
