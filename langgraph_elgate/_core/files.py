"""Reads users' text files, naming the file and line when one is bad, and writes files safely."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from uuid import uuid4


class InputError(ValueError):
    """A user's file cannot be used. The message names the cause and the fix."""


def lines(path: Path) -> Iterator[str]:
    """Yield the file's lines with their own endings, so that offsets match the original."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from file
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def refuse_line(problem: str) -> None:
    raise InputError(f"{problem}. Each line must hold one JSON object.")


def json_lines(path: Path, on_bad_line: Callable[[str], None] = refuse_line) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object with its line number. Blank lines are passed over."""
    for number, line in enumerate(lines(path), 1):
        if not (line := line.strip().lstrip("\ufeff")):
            continue
        try:
            value = json.loads(line, strict=False)
        except (ValueError, RecursionError) as error:
            on_bad_line(f"{path}:{number}: not valid JSON ({getattr(error, 'msg', 'too deep or too long')})")
            continue
        if isinstance(value, dict):
            yield number, value
        else:
            on_bad_line(f"{path}:{number}: found a {type(value).__name__}, not an object")


def write_whole(path: Path, text: str) -> None:
    """Replace a file's text. It is written aside and renamed, so that a failed write leaves the old file."""
    data = text.encode(errors="replace")
    if path.exists() and not path.is_file():
        # A pipe or a device, such as /dev/stdout, must not be replaced.
        path.write_bytes(data)
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".elgate-{uuid4().hex}")
    try:
        with draft.open("wb") as file:
            if target.exists():
                # A rename would pass over a file's being read-only.
                target.open("ab").close()
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(f"Cannot write {path}: {error.strerror}. It was left as it was.") from None
    finally:
        draft.unlink(missing_ok=True)


def append_line(path: Path, value: object) -> None:
    """Add a line of JSON under a lock. Half a line, left by a killed writer, is ended first."""
    import portalocker

    line = json.dumps(value).encode() + b"\n"
    with path.open("a+b") as file:
        portalocker.lock(file, portalocker.LOCK_EX)
        if size := os.fstat(file.fileno()).st_size:
            file.seek(size - 1)
            line = line if file.read(1) == b"\n" else b"\n" + line
        file.write(line)
