"""Files of questions, as JSON Lines or CSV."""

import csv
import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from .._core.describe import shorten
from .._core.files import InputError, json_lines, lines
from .._models.types import Json
from .pool import Row, as_row

_COLUMNS = {"questions": "question", "answers": "answer", "context": "documents", "document": "documents"}
_KNOWN = {"id", "question", "answer", "gold", "documents"}


def _column(cell: str) -> str:
    name = cell.strip(' \t\u00a0"').lower()
    return _COLUMNS.get(name, name)


def _header(text: list[str], path: Path) -> tuple[int, str, list[str]]:
    """Find the header's place, delimiter and names. A title may say "Questions" too, so the most names win."""
    heads = [
        (at, delimiter, names)
        for at, line in enumerate(text[:20])
        for delimiter in ",;\t|"
        for cells in csv.reader([line], delimiter=delimiter, skipinitialspace=True)
        if "question" in (names := list(map(_column, cells)))
    ]
    if not heads:
        raise InputError(f"{path} has no column named `question`. Add a header row.")
    at, delimiter, names = max(heads, key=lambda head: (len(_KNOWN.intersection(head[2])), sum(map(bool, head[2]))))
    if not any(names[1:]):
        below = next(csv.reader((line for line in text[at + 1 :] if line.strip()), delimiter=delimiter), [])
        if len(names) > 1 and any(cell.strip() for cell in below[1:]):
            raise InputError(f"{path}:{at + 1} looks like a title. Name each column in a header, one as `question`.")
    return at, delimiter, names


def _table(path: Path) -> Iterator[tuple[int, Json]]:
    text = list(lines(path))
    csv.field_size_limit(10**8)
    at, delimiter, names = _header(text, path)
    reader = csv.reader(text[at + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            line = at + 1 + reader.line_num
            if any(cell.strip() for cell in cells[len(names) :]):
                raise InputError(f"{path}:{line}: more cells than columns. Quote any cell that holds {delimiter!r}.")
            if any(cell.strip() for cell in cells) and list(map(_column, cells)) != names:
                yield line, {name: cell.strip() for name, cell in zip(names, cells, strict=False) if cell.strip()}
    except csv.Error as error:
        raise InputError(f"{path}:{at + 1 + reader.line_num}: {error}. Check the quotes in this row.") from None


def read_questions(path: Path, *, by_place: bool = False) -> list[Row]:
    """Read a file of questions. A missing `id` is the row's place, or by default is made from the question."""
    rows: dict[str, Row] = {}
    seen: Counter[str] = Counter()
    for line, data in _table(path) if path.suffix.lower() in (".csv", ".tsv") else json_lines(path):
        digest = hashlib.sha256(json.dumps([data.get("question"), data.get("documents")]).encode()).hexdigest()[:12]
        seen[digest] += 1
        try:
            name = len(rows) + 1 if by_place else digest + (f"-{seen[digest]}" if seen[digest] > 1 else "")
            row = as_row(data, name, needs_replies=False)
        except (ValueError, TypeError) as error:
            raise InputError(f"{path}:{line}: {error}.") from None
        if rows.setdefault(str(row.id), row) is not row:
            raise InputError(f"{path}:{line}: the id {row.id!r} is used twice. Give each question its own.")
    if not rows:
        raise InputError(f"{path} holds no questions.")
    return list(rows.values())


def with_gold(rows: Iterable[Row], path: Path | None) -> Iterator[Row]:
    """Add the gold answers in a file of questions. Rows are matched by question, and among equal ones by id.

    A file that labels no row is refused, once the rows have run out.
    """
    matched, labelled, example = False, False, ""
    known: dict[str, list[Row]] = {}
    for row in read_questions(path, by_place=True) if path else ():
        known.setdefault(" ".join(row.question.split()), []).append(row)
    for row in rows:
        example = example or row.question
        if alike := known.get(" ".join(row.question.split())):
            source = next((other for other in alike if str(other.id) == str(row.id)), alike[0])
            labels = {reply["text"]: label for reply, label in zip(source.replies, source.correct, strict=True)}
            correct = [labels.get(reply["text"], own) for reply, own in zip(row.replies, row.correct, strict=True)]
            matched = True
            labelled |= bool(source.gold) or any(labels.get(reply["text"]) is not None for reply in row.replies)
            row = replace(row, gold=source.gold or row.gold, correct=correct)
        yield row
    if path and not matched:
        raise InputError(
            f"The gold answers in {path} match no row. Rows are matched by the words of the question: it has "
            f"{shorten(next(iter(known)), 80)!r}, and a row has {shorten(example, 80)!r}. Word them as the rows do."
        )
    if path and not labelled:
        raise InputError(f"{path} has no gold answer for any question that matches. Put each one under `answer`.")
