"""Marks the words in which two replies differ."""

import re
from difflib import SequenceMatcher

Pieces = list[tuple[str, str]]
"""A text in parts, each with the name of its mark, or with `""` for none."""

_TOKEN = re.compile(r"(?:\d+(?:[.,]\d+)+|\w+|\S)\s*|\s+")


def _pieces(tokens: list[str], mark: str) -> Pieces:
    text = "".join(tokens)
    words = text.rstrip() if mark else text
    return [piece for piece in ((words, mark), (text[len(words) :], "")) if piece[0]]


def difference(before: str, after: str) -> tuple[Pieces, Pieces]:
    """Cut both texts into pieces, with the words `removed` from the first and `added` to the second marked."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    matcher = SequenceMatcher(None, [token.strip() for token in old], [token.strip() for token in new])
    left: Pieces = []
    right: Pieces = []
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        left += _pieces(old[old_start:old_end], "" if change == "equal" else "removed")
        right += _pieces(new[new_start:new_end], "" if change == "equal" else "added")
    return left, right
