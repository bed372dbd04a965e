"""A standing body of text, chunked and indexed once."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from .._core.files import InputError, json_lines, lines
from .._core.proof import Passage
from .._language.text import NAME, STOPWORDS, words
from .passages import as_passage, as_passages
from .saved import is_saved, open_saved, save
from .search import DEPTH, query_words

_LEADS, _SECOND_HOP = 2, 15
_TEXT = (".txt", ".md", ".markdown")
_JSON_LINES = (".jsonl", ".ndjson")


def _read_file(path: Path, name: str) -> Iterator[Passage]:
    if path.suffix.lower() not in _JSON_LINES:
        text = "".join(lines(path))
        if "\0" in text:
            raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
        yield Passage(text=text, source=name)
        return
    for number, row in json_lines(path):
        yield as_passage(row, f"{name}:{number}")


def _read(path: Path) -> Iterator[Passage]:
    if not path.is_dir():
        if path.exists() and path.suffix.lower() not in (*_TEXT, *_JSON_LINES, ""):
            raise InputError(f"{path}: a corpus is text (.txt, .md) or JSON Lines (.jsonl). Convert or rename it.")
        yield from _read_file(path, path.name)
        return
    for file in sorted(path.rglob("*")):
        name = file.relative_to(path)
        hidden = any(part.startswith(".") for part in name.parts)
        if file.suffix.lower() in _TEXT + _JSON_LINES and file.is_file() and not hidden and not is_saved(file.parent):
            yield from _read_file(file, name.as_posix())


def _chunks(passage: Passage, size: int) -> Iterator[Passage]:
    if len(passage.text) <= size:
        yield passage
        return
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    splitter = RecursiveCharacterTextSplitter(
        ["\r\n\r\n", "\n\n", "\n", ". ", "。", " ", ""],
        keep_separator="end",
        chunk_size=size,
        chunk_overlap=size // 8,
        add_start_index=True,
    )
    for chunk in splitter.create_documents([passage.text]):
        offset = passage.offset + chunk.metadata["start_index"]
        yield passage.model_copy(update={"text": chunk.page_content, "offset": offset})


class Corpus:
    """Passages to search with BM25.

    `source` is a folder of text, Markdown and JSON Lines, one such file, or the documents
    themselves. Longer documents are cut into overlapping chunks of `chunk_size` characters.
    A folder that `save` or `elgate index` wrote opens memory-mapped, with no indexing.
    """

    _passages: Sequence[Passage]

    def __init__(self, source: str | os.PathLike[str] | Iterable[object], *, chunk_size: int = 1500) -> None:
        import bm25s

        if chunk_size < 50:
            raise ValueError(f"chunk_size must be at least 50 characters, not {chunk_size}")
        if isinstance(source, str | os.PathLike) and is_saved(Path(source)):
            self._index, self._passages = open_saved(Path(source))
            return
        documents = _read(Path(source)) if isinstance(source, str | os.PathLike) else as_passages(source)
        self._passages = [
            chunk for document in documents if document.text.strip() for chunk in _chunks(document, chunk_size)
        ]
        vocabulary: dict[str, int] = {}
        ids = [
            [vocabulary.setdefault(w, len(vocabulary)) for w in words(f"{p.title} {p.text}") if w not in STOPWORDS]
            for p in self._passages
        ]
        if not vocabulary:
            name = source if isinstance(source, str | os.PathLike) else "The corpus"
            raise InputError(f"{name} holds no text. Give it .txt, .md or .jsonl files, or documents.")
        self._index = bm25s.BM25()
        self._index.index((ids, vocabulary), show_progress=False)

    def __len__(self) -> int:
        return len(self._passages)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the index to a new folder, or over an older index."""
        save(Path(folder), self._index, self._passages)

    def _two_hops(self, query: str) -> list[Passage]:
        """Find the best passages, and then those that the names in the very best lead to."""
        found = self.search(query, DEPTH - _SECOND_HOP)
        if len(found) == len(self):
            return found
        asked = set(query_words(query))
        names = (w for p in found[:_LEADS] for name in NAME.findall(p.text) for w in words(name) if w not in asked)
        hop = self.search(" ".join(names), _SECOND_HOP + _LEADS)
        return list(dict.fromkeys([*found, *hop]))[:DEPTH]

    def search(self, query: str, k: int = DEPTH) -> list[Passage]:
        """Return the `k` best passages, best first."""
        import numpy as np

        known = self._index.get_tokens_ids(query_words(query))
        scores = self._index.get_scores_from_ids(known) if known else np.zeros(len(self))
        best = np.flatnonzero(scores)
        if len(best) < k:
            best = np.union1d(best, np.arange(min(k, len(self))))
        if len(best) > k:
            best = best[np.argpartition(-scores[best], k)[:k]]
        return [self._passages[i] for i in best[np.lexsort((best, -scores[best]))].tolist()]
