"""Reads scores out of what a judge wrote."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from .._language.reply import visible

_LONGEST = 20_000
_DECODER = json.JSONDecoder(strict=False)
_OPENING = re.compile(
    r"""\{(?=\s*")|(?P<quote>["']?)(?<![a-z])scores["'*_`]*\s*[:=][\s*_`]*(?:json\s*)?(?=[\[{])""", re.I
)
_REASON = re.compile(r"\b(?:reason(?:ing)?|explanation|rationale)\W{0,3}:", re.IGNORECASE)
_PLACE = re.compile(r"\W*(?:(?:reply|answer|candidate|statement|score)[\W_]*)?(?:(\d{1,3})|([a-z]))\W*", re.IGNORECASE)
_PLACE_KEYS = ("reply", "candidate", "statement", "index", "id", "number", "answer")
_BARE_LIST = re.compile(r"(?:```(?:json)?\s*)?(\[[^\[\]]*\])\s*(?:```)?")
_LINE = re.compile(
    r"^\W{0,4}(?:reply|answer|candidate)? ?(\d{1,3})\W{0,3}[:=]\W{0,3}?(-?\d+(?:\.\d+)?)(?:/10)?\W{0,3}$",
    re.I | re.M,
)


def as_scores(values: object, count: int) -> list[float]:
    """Return one finite number for each reply, or raise a `ValueError`."""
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


class _Found(NamedTuple):
    """Scores somewhere in a verdict. `values` is `None` if they are not valid JSON."""

    values: object
    in_object: bool
    opens_line: bool
    in_reason: bool


def _scores_in(value: object) -> object:
    """Return what an object holds under `scores`, at any depth. Its strings are never searched."""
    if not isinstance(value, dict):
        return None
    own = [item for key, item in value.items() if key.strip().lower() == "scores"]
    return next((item for item in [*own, *map(_scores_in, value.values())] if item is not None), None)


def _found(text: str) -> Iterator[_Found]:
    """Yield the scores in each JSON object, and after each label outside one. Those between quotes are left out."""
    at = 0
    while match := _OPENING.search(text, at):
        in_object, at, values = match[0] == "{", match.end(), None
        with suppress(ValueError, RecursionError):
            value, at = _DECODER.raw_decode(text, match.start() if in_object else at)
            values = _scores_in(value) if in_object else value
        if in_object and values is None:
            continue
        before = text[text.rfind("\n", 0, match.start()) + 1 : match.start()]
        quoted = before.replace('\\"', "").count('"') % 2 or before.count("“") > before.count("”")
        # A stray quote in a reason must not hide the key that follows it.
        is_key = match["quote"] and before.rstrip().endswith(",")
        if is_key or not (quoted or before.endswith("\\")):
            opens_line = not any(map(str.isalnum, before.replace("```json", "")))
            yield _Found(values, in_object, opens_line, bool(_REASON.search(before)))


def _chosen(found: list[_Found]) -> object:
    """Pick the judge's own scores: the last that open a line, as those in a sentence may be a reply's."""
    found = [each for each in found if not each.in_reason] or found
    at = max(range(len(found)), key=lambda at: (found[at].opens_line, at))
    if found[at].values is None:
        raise ValueError("the scores are not valid JSON")
    if not found[at].in_object and any(later.values != found[at].values for later in found[at:]):
        raise ValueError("it holds two different lists of scores")
    return found[at].values


def _in_order(values: object) -> object:
    """Put scores that name their reply, by its number or letter, in the replies' order."""
    if isinstance(values, dict):
        labelled = list(values.items())
    elif isinstance(values, list) and all(isinstance(value, dict) for value in values):
        labelled = [(next((value[key] for key in _PLACE_KEYS if key in value), ""), value) for value in values]
    else:
        return values
    matches = [match for label, _ in labelled if (match := _PLACE.fullmatch(str(label)))]
    if not matches or len(matches) < len(labelled):
        return values
    places = [int(match[1]) if match[1] else ord(match[2].lower()[0]) - ord("a") for match in matches]
    if (first := min(places)) > 1 or sorted(places) != list(range(first, first + len(places))):
        # Bare labels may be the answers themselves.
        if all(str(label) in match.groups() for (label, _), match in zip(labelled, matches, strict=True)):
            return values
        raise ValueError(f"the scores are for replies {places[:10]}")
    return [labelled[places.index(place)][1] for place in sorted(places)]


def read_verdict(text: str, count: int) -> list[float]:
    """Read the scores in the replies' order, from JSON, a labelled or bare list, or one line for each reply."""
    text = "".join(char for char in (visible(text) or "")[-_LONGEST:] if unicodedata.category(char) != "Cf").strip()
    if bare := _BARE_LIST.fullmatch(text):
        text = f"scores: {bare[1]}"
    found = list(_found(text))
    lines = {f"reply {int(index)}": score for index, score in _LINE.findall(text)}
    if not found and not lines:
        raise ValueError("it holds no scores")
    by_line = lines and all(each.in_reason for each in found)
    return as_scores(_in_order(lines if by_line else _chosen(found)), count)
