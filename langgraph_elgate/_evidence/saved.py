"""A corpus on disk: bm25s's arrays, and the passages as JSON Lines with their offsets. All are memory-mapped."""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from .._core.files import InputError
from .._core.proof import Passage

INDEX_FORMAT = 1

_MANIFEST = "elgate-index.json"
_LOCK = "lock"


class _Passages(Sequence[Passage]):
    def __init__(self, folder: Path) -> None:
        import numpy as np

        self._bytes = np.memmap(folder / "passages.jsonl", mode="r").data
        self._offsets = np.asarray(np.load(folder / "offsets.npy", mmap_mode="r"))
        if self._offsets[-1] != len(self._bytes):
            raise ValueError("its passages have changed size")

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: Any) -> Any:
        return Passage(**json.loads(bytes(self._bytes[self._offsets[index] : self._offsets[index + 1]])))


def is_saved(folder: Path) -> bool:
    return (folder / _MANIFEST).is_file()


def check_target(folder: Path) -> None:
    if folder.exists() and not is_saved(folder) and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} already holds something that is not an index. Choose a new folder.")


@contextmanager
def _draft_of(folder: Path) -> Iterator[Path]:
    """Make a hidden folder beside the index, locked while in use. Those that killed writers left are removed."""
    import portalocker

    folder.parent.mkdir(parents=True, exist_ok=True)
    for left in folder.parent.iterdir():
        if re.fullmatch(rf"\.{re.escape(folder.name)}\.[0-9a-f]{{32}}", left.name):
            with suppress(OSError, portalocker.LockException):
                with (left / _LOCK).open("a") as lock:
                    portalocker.lock(lock, portalocker.LOCK_EX | portalocker.LOCK_NB)
                shutil.rmtree(left)
    draft = folder.with_name(f".{folder.name}.{uuid4().hex}")
    draft.mkdir()
    try:
        with (draft / _LOCK).open("a") as lock:
            portalocker.lock(lock, portalocker.LOCK_EX)
            yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def save(folder: Path, index: Any, passages: Sequence[Passage]) -> None:
    """Write an index to a folder. Files are written aside and renamed, so a process with the old one keeps it."""
    import numpy as np

    check_target(folder)
    with _draft_of(folder.resolve()) as draft:
        index.save(draft, show_progress=False)
        with (draft / "passages.jsonl").open("wb") as file:
            sizes = [file.write(json.dumps(p.model_dump(exclude_defaults=True)).encode() + b"\n") for p in passages]
        np.save(draft / "offsets.npy", np.cumsum([0, *sizes]))
        (draft / _MANIFEST).write_text(json.dumps({"format": INDEX_FORMAT}) + "\n")
        folder.mkdir(exist_ok=True)
        # The manifest goes first, so that a folder left half filled is still known as an index, and can be rebuilt.
        for written in sorted(draft.iterdir(), key=lambda file: file.name != _MANIFEST):
            if written.name != _LOCK:
                written.replace(folder / written.name)


def open_saved(folder: Path) -> tuple[Any, Sequence[Passage]]:
    import bm25s

    try:
        if (version := json.loads((folder / _MANIFEST).read_bytes())["format"]) <= INDEX_FORMAT:
            index, passages = bm25s.BM25.load(folder, mmap=True, show_progress=False), _Passages(folder)
            if index.scores["num_docs"] != len(passages):
                raise ValueError("its files are from different builds")
            return index, passages
    except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
        raise InputError(f"The index in {folder} is damaged ({error}). Run `elgate index` again.") from None
    raise InputError(f"The index in {folder} has format {version}. Upgrade langgraph-elgate to read it.")
