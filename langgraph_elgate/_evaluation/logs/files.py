"""Finds a log's files, and reads the JSON in them a value at a time."""

import gzip
import io
import json
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, TextIO, cast

from ..._core.files import InputError

_CHUNK = 1 << 20
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".log", ".gz")
_DECODER = json.JSONDecoder(strict=False)


def files_of(paths: Sequence[Path]) -> list[Path]:
    """List each file once. A folder gives the logs in it, at any depth."""
    inside = {p: sorted(f for f in p.rglob("[!.]*") if f.suffix.lower() in _SUFFIXES and f.is_file()) for p in paths}
    return list({f.resolve(): f for path in paths for f in inside[path] or [path]}.values())


def _items(text: str, file: TextIO) -> Iterator[str]:
    """Yield the text of each value in an array, or in a run of indented values, and then whatever is left."""
    while True:
        text += (more := file.read(len(text) + 4096))
        with suppress(ValueError, RecursionError):
            while text := text.lstrip(" \t\r\n,]"):
                yield text[: (end := _DECODER.raw_decode(text)[1])]
                text = text[end:]
        if not more:
            yield text
            return


def _texts(file: TextIO) -> tuple[str, Iterable[str]]:
    """Cut a file into the texts of its values, and say what joins its name to a value's number."""
    head = "".join(file.readline(_CHUNK) for _ in range(3))
    line, _, rest = head.lstrip().partition("\n")
    is_a_line = line.rstrip().endswith("]") and rest.lstrip().startswith(("[", "{"))
    is_indented = line.startswith("{") and not line.rstrip().endswith("}") and rest.startswith((" ", "\t", '"'))
    if is_indented or (line.startswith("[") and not is_a_line):
        return ", item ", _items(head.lstrip().removeprefix("["), file)
    return ":", chain(io.StringIO(head + file.readline()), file)


def values(path: Path, name: str, skip: Callable[[str], None]) -> Iterator[tuple[str, int, Any]]:
    """Yield each line of JSON Lines, or each item of an array, with its place and its number."""
    try:
        with io.BufferedReader(cast(Any, sys.stdin.buffer)) if str(path) == "-" else path.open("rb") as raw:
            file = gzip.GzipFile(fileobj=raw) if raw.peek().startswith(b"\x1f") else raw
            joint, texts = _texts(io.TextIOWrapper(file, "utf-8-sig", "surrogateescape", "\n"))
            for number, text in enumerate(texts, 1):
                place = f"{name}{joint}{number}"
                try:
                    if text := text.encode().decode("utf-8-sig").strip():
                        yield place, number, _DECODER.decode(text)
                except UnicodeError:
                    skip(f"{place}: not UTF-8 text; save the file as UTF-8")
                except (ValueError, RecursionError) as error:
                    rest = "" if joint == ":" else ", so nothing after it could be read"
                    skip(f"{place}: not valid JSON ({getattr(error, 'msg', 'too deep or too long')}){rest}")
    except (EOFError, zlib.error, gzip.BadGzipFile):
        skip(f"{name}: the gzip is cut short or damaged, so its end could not be read")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Name a log, or a folder that holds some.") from None
