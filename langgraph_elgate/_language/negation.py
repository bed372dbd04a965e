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
_OFF = re.compile(r"(?:out[ -]of|not(?: yet)?|non)[ -]", re.IGNORECASE)
STATE = re.compile(rf"\b(?P<off>(?:{_OFF.pattern}){{0,2}})(?:in[ -])?(?P<core>[a-z]+)\b", re.IGNORECASE)
"""A state or its opposite: "in stock" and "out of stock", or "refundable" and "non-refundable"."""


def is_off(state: re.Match[str]) -> bool:
    """Say whether a match of `STATE` denies its core. "Not out of stock" does not."""
    return len(_OFF.findall(state["off"])) == 1


def agrees(one: re.Match[str], other: re.Match[str]) -> bool | None:
    """Say whether two matches of `STATE` are one state or opposites, as "paid" and "unpaid" are. `None` if neither."""
    short, long = sorted((one["core"].lower(), other["core"].lower()), key=len)
    if long not in (short, f"un{short}", f"in{short}"):
        return None
    return (is_off(one) == is_off(other)) == (long == short)


def denies(sentence: str) -> bool:
    """Say whether a sentence has "no" or "not" in lower case. With a capital, it may be a title's."""
    return any(match[0].islower() for match in NOT.finditer(sentence)) or bool(re.search(r"\bno\b", sentence))
