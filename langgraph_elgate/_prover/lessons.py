"""A reviewer's marks on earlier flags, as examples for the prover. They are no evidence, so no proof can quote them."""

import os
from collections.abc import Sequence
from pathlib import Path

from .._core.files import InputError, json_lines
from .._core.proof import Passage
from .._evidence.search import rank
from .._models.prompts import clip

_SHOWN = 10
_MARKS = {"right": "The objection was right.", "wrong": "That was a false alarm."}


def read_lessons(path: str | os.PathLike[str]) -> list[Passage]:
    """Read the marks that say what was flagged. Of two marks on one turn, the later holds."""
    marks = {(str(m.get("id")), str(m.get("key"))): m for _, m in json_lines(Path(path)) if m.get("said")}
    lessons = [
        f"Said: {mark['said']} Objection: {mark.get('why', '')} Reviewer: {verdict} {mark.get('note', '')}"
        for mark in marks.values()
        if (verdict := _MARKS.get(str(mark.get("flag"))))
    ]
    if not lessons:
        raise InputError(
            f"{path} has no mark with its flagged words. Mark some flags on an audit's page, and save them."
        )
    return [Passage(text=clip(lesson)) for lesson in lessons]


def most_alike(lessons: Sequence[Passage], items: Sequence[str]) -> list[str]:
    """Give the lessons that are most like the claims to prove, by BM25."""
    return [page.text for page in rank(" ".join(items), lessons)[:_SHOWN]]
