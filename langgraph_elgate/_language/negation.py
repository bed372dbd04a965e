"""Finds negation."""

import re

_NT = "n['’‘ʼ]t"
NOT = re.compile(rf"(?:\b(?:not|never)|{_NT})\b", re.IGNORECASE)
"""What denies a verb."""
NEGATION = re.compile(
    rf"\b(?:no(?!:|\. ?\d)|not(?! just| only)|never|none|cannot|without|lacks?|lacking|neither|nor"
    rf"|unavailable|avoid)\b|{_NT}\b",
    re.IGNORECASE,
)
"""What denies a verb or a thing. "Invoice No: 5" and "No. 5" deny nothing."""


def denies(sentence: str) -> bool:
    """Say whether a sentence has "no" or "not" in lower case. With a capital, the word may be part of a title."""
    return any(match[0].islower() for match in NOT.finditer(sentence)) or "no" in sentence.split()
