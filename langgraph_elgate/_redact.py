"""Keeps keys, and what the user calls private, out of what is stored."""

import re
import warnings
from collections.abc import Callable
from typing import Any, get_args

from ._record import Kind, Limit, Outcome, Policy, Support
from ._version import __version__

Redactor = Callable[[str], str]

_SECRET = re.compile(r"\b(?:sk|pk|gsk|xai|hf|lsv2)[-_][\w*-]{6,}|(?<=Bearer )\S+|(?<=key=)[^&\s]+|(?<=://)[^/\s]+(?=@)")
# A record no longer opens if a hook rewrites one of these.
_FIXED = {__version__, *(word for words in (Kind, Limit, Outcome, Policy, Support) for word in get_args(words))}


def without_keys(error: str) -> str:
    """Providers quote the key in their error messages."""
    return _SECRET.sub("[hidden]", error)


def redacted(value: Any, hook: Redactor) -> Any:
    """Plain JSON with `hook` applied to each string. A string on which it fails is withheld."""
    if isinstance(value, dict):
        return {key: redacted(item, hook) for key, item in value.items()}
    if isinstance(value, list):
        return [redacted(item, hook) for item in value]
    if not isinstance(value, str) or value in _FIXED:
        return value
    try:
        if isinstance(result := hook(value), str):
            return result
        problem = f"returned a {type(result).__name__}"
    except Exception as error:
        problem = f"raised {type(error).__name__}"
    warnings.warn(f"redact {problem}, so a string was withheld. It must map text to text.", stacklevel=1)
    return "[withheld]"
