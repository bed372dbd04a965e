"""Reads users' text files, and names the file and line when one is bad."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any


class InputError(ValueError):
    """A user's file cannot be used. The message names the cause and the fix."""


def lines(path: Path) -> Iterator[str]:
    """The file's lines with their own endings, so that offsets match the original."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from file
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _refuse(problem: str) -> None:
    raise InputError(f"{problem}. Each line must hold one JSON object.")


def json_lines(path: Path, on_bad_line: Callable[[str], None] = _refuse) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number. Blank lines are passed over."""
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
