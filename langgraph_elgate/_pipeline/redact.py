"""Keeps keys, and what the user calls private, out of what is stored."""

import re
import warnings
from collections import Counter
from collections.abc import Callable
from typing import Any, get_args

from pydantic import BaseModel

from .._core import proof
from .._core.policy import PolicyName
from .._core.proof import Speaker, Support
from .._core.record import Decision, Limit, Outcome
from .._kinds import KINDS
from .._language.text import word_spans, words
from .._verifier.form import VERDICTS
from .._version import __version__

Redactor = Callable[[str], str]

_SECRET = re.compile(
    r"\b(?:(?:sk|pk|gsk|xai|hf|lsv2|pplx|nvapi|ghp)[-_][\w*-]{6,}|AIza[\w-]{6,}|A[KS]IA[A-Z\d]{12,}|ya29\.[\w.-]+"
    r"|eyJ[\w-]{8,}\.[\w.-]+)|(?<=://)[^/\s]+(?=@)"
)
_NAMED_SECRET = re.compile(
    r"""(?P<name>(?:key|token|secret|passw(?:or)?d|signature|\bsig|credential|authorization)"""
    r"""(?:=|\\?["']\s*[:=,]\s*b?(?=\\?["'])|:\s*(?=[^\s"']*\d)(?=[^\s"']{8})|:\s*(?=Bearer|Basic))\\?["']?"""
    r"""(?:(?:Bearer|Basic) )?|(?-i:Bearer ))[^\s&"'\\,;]+""",
    re.IGNORECASE,
)
_VOCABULARIES = (Limit, Outcome, PolicyName, Speaker, Support)
# A record or a trace no longer opens if a hook rewrites one of these.
_FIXED = {
    __version__,
    "assistant",
    "success",
    *KINDS,
    *VERDICTS,
    *(word for vocabulary in _VOCABULARIES for word in get_args(vocabulary)),
}
_FIXED_KEYS = {
    *(
        name
        for model in (Decision, *vars(proof).values())
        if isinstance(model, type) and issubclass(model, BaseModel) and model is not BaseModel
        for name in model.model_fields
    ),
    *"retrieve sample certify judge repair derive_repair gate input output total".split(),
    *"inputs outputs error extra metadata decision messages content type".split(),
    *"prove says verdict quotes working why".split(),
    *"role tool_calls tool_call_id name args id status".split(),
}
_PIECES = frozenset("answer unit consensus reason missing quote note cell value sum claims steps fields".split())
"""Fields that hold a piece of a longer text, which a hook may no longer recognise."""
_WITHHELD = "[withheld]"


def without_keys(error: str) -> str:
    """Hide the credentials that providers quote in their error messages."""
    return _SECRET.sub("[hidden]", _NAMED_SECRET.sub(r"\g<name>[hidden]", error))


def rewritten(text: str, hook: Redactor) -> str:
    """Apply `hook` to one string. A string on which it fails is withheld."""
    try:
        if isinstance(result := hook(text), str):
            return result
        problem = f"returned a {type(result).__name__}"
    except Exception as error:
        problem = f"raised {type(error).__name__}"
    warnings.warn(f"redact {problem}, so a string was withheld. It must map text to text.", stacklevel=1)
    return _WITHHELD


def _without_pieces(value: Any, hidden: set[str], is_piece: bool = False) -> Any:
    if isinstance(value, dict):
        return {key: _without_pieces(item, hidden, is_piece or key in _PIECES) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_pieces(item, hidden, is_piece) for item in value]
    if not is_piece or not isinstance(value, str) or value in _FIXED:
        return value
    for word, (start, end) in reversed(list(zip(words(value), word_spans(value), strict=True))):
        shortened = value.startswith("…", end) or (word[0].isdigit() and len(word) > 2)
        if word in hidden or (shortened and any(whole.startswith(word) for whole in hidden)):
            value = value[:start] + _WITHHELD + value[end:]
    return value


def redacted(value: Any, hook: Redactor) -> Any:
    """Apply `hook` to each string and key of plain JSON.

    The gate splits and shortens text, and a hook does not know a third of an ID when it sees one. So a
    word that the hook takes out of any string is also withheld from every field that holds such a piece.
    """
    done: dict[str, str] = {}

    def text(original: str) -> str:
        if original not in done:
            done[original] = rewritten(original, hook)
        return done[original]

    def walk(item: Any) -> Any:
        if isinstance(item, list):
            return list(map(walk, item))
        if not isinstance(item, dict):
            return text(item) if isinstance(item, str) and item not in _FIXED else item
        entries: dict[str, Any] = {}
        for key, inner in item.items():
            name = key if key in _FIXED_KEYS or key.startswith("elgate") else text(key)
            entries[f"{name} ({len(entries)})" if name in entries else name] = walk(inner)
        return entries

    result = walk(value)
    hidden = {word for was, now in done.items() if was != now for word in Counter(words(was)) - Counter(words(now))}
    return _without_pieces(result, hidden) if hidden else result
