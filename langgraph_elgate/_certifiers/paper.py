"""The paper's certificates. It does not specify the derivation's check, so that part is our reconstruction."""

import re
from collections.abc import Sequence

from .._core.proof import Certificate, unchecked
from .._evidence.search import Page
from .._language.votes import Group
from .derivation import Derived
from .protocol import Inquiry, Rule

TOP = 5


def substring(answer: str, pages: Sequence[Page]) -> Certificate:
    """Certify an answer that one of the top five passages contains, even inside a word."""
    pattern = re.compile(re.escape(answer), re.IGNORECASE)
    for page in pages[:TOP]:
        if match := pattern.search(page.text):
            return Certificate(method="substring", **page.cite(*match.span()))
    return Certificate(support="unsupported", method="substring", note="The top five passages do not contain it.")


def one_derivation(group: Group, derived: Derived) -> Certificate:
    """Certify the answer that the one derivation gives."""
    if group.derivations:
        return derived.certificate()
    return Certificate(support="unsupported", method="derivation", note="The derivation gives another result.")


def _check(turn: Inquiry) -> list[Certificate]:
    if derived := next(filter(None, turn.ballot.derived), None):
        return [one_derivation(group, derived) for group in turn.ballot.groups]
    return [
        substring(c.answer or c.text or "", turn.pages) if turn.pages else unchecked() for c in turn.record.candidates
    ]


PAPER = Rule(_check)
