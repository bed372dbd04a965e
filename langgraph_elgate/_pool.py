"""Pools: questions with recorded replies, one JSON object on each line."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._evidence.passages import as_passages
from ._files import InputError, json_lines
from ._record import Decision, Passage
from ._select import decide
from ._stages.settings import Settings


@dataclass(frozen=True)
class Row:
    """`gold` and `correct` are for scoring. No selector sees them."""

    id: Any
    question: str
    replies: list[str]
    documents: list[Passage]
    derivations: list[str]
    gold: list[str]
    correct: list[bool | None]

    def decide(self, settings: Settings) -> Decision:
        """Evidence in the settings replaces the row's own."""
        documents = self.documents if settings.evidence is None else ()
        return decide(settings, self.question, self.replies, self.derivations, documents)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _texts(items: Any, key: str) -> list[str]:
    if not isinstance(items, list | None):
        raise ValueError(f"`{key}` must be a list")
    texts = []
    for item in items or ():
        if isinstance(item, dict) and "text" not in item:
            raise ValueError(f"each object in `{key}` needs a `text`")
        text = item["text"] if isinstance(item, dict) else item
        if isinstance(text, dict | list):
            raise ValueError(f"a text in `{key}` must be a string, not a {type(text).__name__}")
        texts.append("" if text is None else str(text))
    return texts


def as_row(data: dict[str, Any], line: int, *, needs_replies: bool = True) -> Row:
    question = data.get("question")
    if not isinstance(question, str) or not question.strip():
        raise ValueError("it needs a `question` that is a non-empty string")
    replies = _texts(data.get("candidates"), "candidates")
    if needs_replies and not replies:
        raise ValueError("it needs `candidates`, a list of at least one reply")
    return Row(
        id=line if data.get("id") in (None, "") else data["id"],
        question=question,
        replies=replies,
        documents=as_passages(_listed(data.get("documents"))),
        derivations=_texts(data.get("derivations"), "derivations"),
        gold=[str(answer) for answer in _listed(data.get("answer")) if answer not in (None, "")],
        correct=[item.get("correct") if isinstance(item, dict) else None for item in data.get("candidates") or ()],
    )


def read_pool(path: Path) -> Iterator[Row]:
    """Rows one at a time. A row with no `id` gets its place in the pool, from 1."""
    count = 0
    for count, (line, data) in enumerate(json_lines(path), 1):
        try:
            yield as_row(data, count)
        except (ValueError, TypeError) as error:
            raise InputError(f"{path}:{line}: {error}.") from None
    if not count:
        raise InputError(f"{path} is empty. A pool has one JSON object on each line.")
