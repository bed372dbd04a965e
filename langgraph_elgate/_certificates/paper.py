"""The paper's certificates. It does not specify the derivation's check, so that part is our reconstruction."""

import re
from collections.abc import Sequence

from .._answers.vote import Group
from .._evidence.search import Page
from .._record import Certificate
from .derivation import Derived

TOP = 5


def substring(answer: str, pages: Sequence[Page]) -> Certificate:
    """Supported if one of the top five passages contains it, even inside a word."""
    pattern = re.compile(re.escape(answer), re.IGNORECASE)
    for page in pages[:TOP]:
        if match := pattern.search(page.text):
            return Certificate(method="substring", **page.cite(*match.span()))
    return Certificate(support="unsupported", method="substring", note="The top five passages do not contain it.")


def one_derivation(group: Group, derived: Derived) -> Certificate:
    """Supported if the one derivation gives it."""
    if group.derivations:
        return derived.certificate()
    return Certificate(support="unsupported", method="derivation", note="The derivation gives another result.")
