"""Reads scores out of what a judge wrote."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

from .._answers.reply import visible

_LONGEST = 20_000
_SCORES = re.compile(r"""(?<!\\)["']?\bscores["'*]*\s*[:=]\s*(\[[^\[\]]*\]|\{[^{}]*\})""", re.IGNORECASE)
_BARE_LIST = re.compile(r"(?:```(?:json)?\s*)?(\[[^\[\]]*\])\s*(?:```)?")
_LINE = re.compile(
    r"^\W{0,4}(?:reply|answer|candidate)? ?(\d{1,3})\W{0,3}[:=]\W{0,3}?(-?\d+(?:\.\d+)?)(?:/10)?\W{0,3}$",
    re.I | re.M,
)


def as_scores(values: Any, count: int) -> list[float]:
    """One finite number for each reply, or a `ValueError`."""
    if isinstance(values, dict):
        values = list(values.values())
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise ValueError(f"expected {count} scores, and got {type(values).__name__}")
    try:
        scores = [float(value["score"] if isinstance(value, dict) else value) for value in values]
    except (TypeError, KeyError, ValueError, OverflowError):
        raise ValueError("a score is not a number") from None
    if len(scores) != count or not all(map(math.isfinite, scores)):
        raise ValueError(f"expected {count} finite scores, and got {scores[:10]}")
    return scores


def read_verdict(text: str, count: int) -> list[float]:
    """The last scores in the text count: earlier ones may be quoted from a reply."""
    text = (visible(text) or "")[-_LONGEST:]
    found = _SCORES.findall(text) or ([bare[1]] if (bare := _BARE_LIST.fullmatch(text)) else [])
    if found:
        try:
            return as_scores(json.loads(found[-1]), count)
        except (json.JSONDecodeError, RecursionError):
            raise ValueError("the scores are not valid JSON") from None
    lines = sorted({int(index): score for index, score in _LINE.findall(text)}.items())
    if not lines:
        raise ValueError("it holds no scores")
    return as_scores([score for _, score in lines], count)
